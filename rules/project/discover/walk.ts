import { realpathSync } from 'node:fs';
import { join, posix, sep } from 'node:path';
import type { Gap } from '../../model/report.js';
import type { Config } from '../../config/config.js';
import { isWithin } from '../../support/paths.js';
import type { Disk, FolderEntry } from '../disk.js';
import { isPartOfProject } from '../file-kinds.js';
import { Globs } from '../globs.js';
import {
  fileStanding,
  folderStanding,
  isBundleName,
  type Standing,
  worseOf,
  type Zone,
  zoneInside,
} from './conventions.js';
import { GitIgnores, trackedDespiteIgnores } from './git-ignores.js';

export interface FoundFile {
  standing: 'source' | 'doubtful';
  /** With every symbolic link resolved. */
  realPath: string;
  isLink: boolean;
  /** The config's `include` names it, so it is read even if it is a bundle. */
  isIncluded: boolean;
  /** The outermost folder among real source whose name made this file doubtful. */
  suspect?: string;
}

interface Found {
  /** Source files, schemas and manifests, by their path from the root. */
  files: Map<string, FoundFile>;
  gaps: Gap[];
}

interface Folder {
  path: string;
  realPath: string;
  standing: Standing;
  zone: Zone;
  ignores: GitIgnores;
  /** Git ignores it, but tracks something in it. */
  ignored: boolean;
  suspect?: string;
}

/** Lists a tree, leaving out what git or the config ignores. `unsaved` is a file to treat as present. */
export function walk(root: string, config: Config, disk: Disk, unsaved?: string): Found {
  return new Walk(root, config, disk, unsaved).run();
}

class Walk {
  readonly #found: Found = { files: new Map(), gaps: [] };
  readonly #visited = new Set<string>();
  /** Links wait for the end, so that a file is known by its real path wherever it has one. */
  readonly #links: (() => void)[] = [];
  readonly #ignore: Globs;
  readonly #include: Globs;
  readonly #realRoot: string;
  #tracked: Set<string> | undefined;

  constructor(
    private readonly root: string,
    config: Config,
    private readonly disk: Disk,
    private readonly unsaved: string | undefined,
  ) {
    this.#ignore = new Globs(config.ignore, root, config);
    this.#include = new Globs(config.include, root, config);
    this.#realRoot = realpathSync(root);
  }

  run(): Found {
    const ignores = GitIgnores.above(this.root, this.disk);
    this.#enter({
      path: '',
      realPath: this.#realRoot,
      standing: 'source',
      zone: 'top',
      ignores,
      ignored: false,
    });
    for (const follow of this.#links) follow();
    return this.#found;
  }

  #enter(folder: Folder): void {
    this.#visited.add(folder.realPath);
    const absolute = join(this.root, folder.path);
    const { entries, failure } = this.disk.list(absolute);
    if (failure && folder.standing === 'source') {
      this.#found.gaps.push({
        file: folder.path || '.',
        line: 1,
        kind: 'unreadable-file',
        reason: `cannot list the folder: ${failure}`,
      });
    }
    if (entries.has('.gitignore')) {
      folder.ignores = folder.ignores.with(folder.path, this.disk.text(join(absolute, '.gitignore')));
    }
    for (const [name, entry] of [...entries, ...this.#unsavedEntry(folder.path, entries)]) {
      if (entry.target) this.#links.push(() => this.#followLink(folder, name, entry));
      else this.#visit(folder, name, entry);
    }
  }

  #unsavedEntry(folder: string, entries: Map<string, FolderEntry>): [string, FolderEntry][] {
    const prefix = folder === '' ? '' : `${folder}/`;
    if (!this.unsaved?.startsWith(prefix)) return [];
    const [name = '', ...rest] = this.unsaved.slice(prefix.length).split('/');
    return entries.has(name) ? [] : [[name, { kind: rest.length > 0 ? 'folder' : 'file' }]];
  }

  #followLink(parent: Folder, name: string, entry: FolderEntry): void {
    const target = entry.target!;
    const installed = target.split(sep).includes('node_modules') && !this.#realRoot.includes('node_modules');
    if (!installed && !this.#visited.has(target) && !isWithin(target, this.#realRoot))
      this.#visit(parent, name, entry);
  }

  #visit(parent: Folder, name: string, { kind, target }: FolderEntry): void {
    const path = parent.path === '' ? name : `${parent.path}/${name}`;
    const realPath = target ?? parent.realPath + sep + name;
    if (this.#visited.has(realPath) || this.#ignore.matches(path)) return;
    if (kind === 'folder') return this.#visitFolder(parent, path, realPath);

    if (!isPartOfProject(name)) return;
    const byName = fileStanding(name, parent.standing);
    const wanted = byName !== 'out' && !this.#isIgnored(parent, path);
    const isIncluded = this.#include.matches(path);
    const standing = isIncluded ? 'source' : wanted ? byName : undefined;
    if (!standing && parent.standing === 'source' && isBundleName(name) && !this.#isIgnored(parent, path))
      this.#found.gaps.push({
        file: path,
        line: 1,
        kind: 'bundle',
        reason: 'left out as a bundle by its name',
      });
    if (!standing) return;
    if (kind === 'file') {
      this.#visited.add(realPath);
      this.#found.files.set(path, {
        standing,
        realPath,
        isLink: target !== undefined,
        isIncluded,
        suspect: parent.suspect,
      });
    } else if (standing === 'source' && name !== 'package.json' && !name.startsWith('.#')) {
      // `.#name` is the lock that Emacs keeps as a dangling link.
      this.#found.gaps.push({
        file: path,
        line: 1,
        kind: 'unreadable-file',
        reason: 'a symbolic link that leads nowhere',
      });
    }
  }

  #visitFolder(parent: Folder, path: string, realPath: string): void {
    const name = posix.basename(path);
    if (name === 'node_modules' || name === '.git') return;
    const ignored = parent.ignored || parent.ignores.ignores(`${path}/`);
    const hidden = parent.standing === 'out' || (ignored && !this.#isTracked(path));
    const isPackage = !hidden && this.disk.isFile(join(this.root, path, 'package.json'));
    const own = hidden ? 'out' : folderStanding(name, parent.zone, isPackage);
    if (own === 'out' && !this.#include.mayMatchBelow(path)) return;
    const suspected = own === 'doubtful' && parent.standing === 'source' && parent.zone !== 'top';
    this.#enter({
      path,
      realPath,
      standing: worseOf(parent.standing, own),
      zone: zoneInside(name, parent.zone, isPackage),
      ignores: parent.ignores,
      ignored,
      suspect: suspected ? path : parent.suspect,
    });
  }

  #isIgnored(parent: Folder, path: string): boolean {
    return (parent.ignored || parent.ignores.ignores(path)) && !this.#isTracked(path);
  }

  #isTracked(path: string): boolean {
    this.#tracked ??= trackedDespiteIgnores(this.root, this.disk);
    return this.#tracked.has(path);
  }
}
