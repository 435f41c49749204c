import { dirname, join, resolve, sep } from 'node:path';
import { recordOf } from '../../support/json.js';
import { foldersUpward, isWithin, relativePosix } from '../../support/paths.js';
import { memoise } from '../../support/collections.js';
import type { JsonFiles } from './json-files.js';
import { workspaceMembers } from './workspaces.js';

export interface Package {
  folder: string;
  manifest: Record<string, unknown>;
  /** The version range of each dependency, of whatever kind. */
  dependencies: Map<string, string>;
}

const DEPENDENCY_FIELDS = ['peerDependencies', 'optionalDependencies', 'devDependencies', 'dependencies'];

/** The `package.json` files in and above the analysed folder, and which of them a name refers to. */
export class Packages {
  readonly all: Package[];
  readonly #byFolder = new Map<string, Package>();
  readonly #byName = new Map<unknown, Package[]>();
  readonly #outerFolders: string[];

  constructor(
    private readonly root: string,
    manifests: string[],
    private readonly json: JsonFiles,
  ) {
    this.#outerFolders = foldersUpward(root);
    const above = this.#outerFolders.slice(1).map((folder) => join(folder, 'package.json'));
    this.all = [...manifests, ...above.filter((path) => json.disk.text(path) !== undefined)].map((path) =>
      this.#read(path),
    );
    for (const found of this.all) {
      this.#byFolder.set(found.folder, found);
      this.#byName.set(found.manifest.name, [...(this.#byName.get(found.manifest.name) ?? []), found]);
    }
  }

  /** A folder and its parents, as far as the repository goes. */
  readonly foldersAround = memoise((folder): string[] =>
    folder !== this.root && isWithin(this.root, folder)
      ? [folder, ...this.foldersAround(dirname(folder))]
      : this.#outerFolders.filter((outer) => isWithin(outer, folder)),
  );

  /** The packages that hold a folder, nearest first. */
  readonly around = memoise((folder): Package[] =>
    this.foldersAround(folder).flatMap((outer) => this.#byFolder.get(outer) ?? []),
  );

  /** The range with which the code in `folder` depends on a name, and the package that says so. */
  dependency(name: string, folder: string): { range: string; owner: Package } | undefined {
    const owner = this.around(folder).find(({ dependencies }) => dependencies.has(name));
    return owner && { range: owner.dependencies.get(name)!, owner };
  }

  /** The project's own package that a name means in `folder`, if it is not one from a registry. */
  local(name: string, folder: string): Package | undefined {
    const { range = '', owner } = this.dependency(name, folder) ?? {};
    const linkedPath = /^(?:file:|link:|portal:|workspace:(?=\.))(.+)/.exec(range)?.[1];
    if (owner && linkedPath) return this.#byFolder.get(resolve(owner.folder, linkedPath));
    if (range.startsWith('npm:')) return undefined;

    const realName = /^workspace:(.+)@/.exec(range)?.[1] ?? name;
    const namesakes = (this.#byName.get(realName) ?? []).toSorted(
      (a, b) => sharedDepth(b.folder, folder) - sharedDepth(a.folder, folder),
    );
    // An example that calls itself `express` must not stand in for the real one.
    const own = namesakes.find(
      (found) => found === this.around(folder)[0] && found.manifest.exports && !owner,
    );
    const unclaimed = !owner || range === '*' || range.startsWith('workspace:');
    const nearest = unclaimed ? namesakes.find((found) => isWithin(this.root, found.folder)) : undefined;
    // The usual case needs no workspace file, and pnpm's takes a YAML parser to read.
    if (nearest && namesakes.length === 1) return nearest;
    return own ?? namesakes.find((found) => this.#isMember(found)) ?? nearest;
  }

  readonly #members = memoise((folder) => workspaceMembers(folder, this.json));

  #isMember({ folder }: Package): boolean {
    return this.foldersAround(folder)
      .slice(1)
      .some((outer) => this.#members(outer)(relativePosix(outer, folder)));
  }

  #read(path: string): Package {
    const manifest = this.json.read(path);
    const ranges = DEPENDENCY_FIELDS.flatMap((field) => Object.entries(recordOf(manifest[field])));
    const dependencies = new Map(ranges.map(([name, range]) => [name, String(range)]));
    return { folder: dirname(path), manifest, dependencies };
  }
}

/** Splits `@scope/name/deep/file` into the package's name and `./deep/file`. */
export function splitSpecifier(specifier: string): { name: string; subpath: string } | undefined {
  const name = /^(?:@[\w.-]+\/)?\w[\w.-]*(?=\/|$)/.exec(specifier)?.[0];
  return name === undefined ? undefined : { name, subpath: `.${specifier.slice(name.length)}` };
}

function sharedDepth(a: string, b: string): number {
  const others = b.split(sep);
  return [...a.split(sep), undefined].findIndex(
    (segment, index) => segment === undefined || segment !== others[index],
  );
}
