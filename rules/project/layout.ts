import { SCHEMA_FILE } from '../adapters/conventions.js';
import { dirname, join, posix } from 'node:path';
import type { Gap } from '../model/report.js';
import type { Config } from '../config/config.js';
import { append } from '../support/collections.js';
import { compareText, isWithin, repositoryRoot } from '../support/paths.js';
import { CacheFile } from './cache.js';
import { isTestFile } from './discover/conventions.js';
import { type FoundFile, walk } from './discover/walk.js';
import { Disk, type Observations, UNREADABLE } from './disk.js';
import { isEmittable, isCodeFile, FOREIGN_FILE } from './file-kinds.js';
import { Globs } from './globs.js';
import { JsonFiles } from './resolve/json-files.js';
import { Packages } from './resolve/packages.js';
import { Resolver, type Target } from './resolve/resolver.js';
import { Tsconfigs } from './resolve/tsconfigs.js';
import type { ForeignImport } from './project.js';

interface LayoutOptions {
  /** A file to treat as present, though it is not on disk. */
  unsaved?: string;
  /** Whether to start from the layout that `save` last kept, if the disk still bears it out. */
  cache?: boolean;
}

interface Survey {
  /** Sorted by path. */
  sources: Map<string, FoundFile>;
  manifests: string[];
  foreignImports: ForeignImport[];
  schemas: Map<string, string>;
  dependencies: Map<string, string[]>;
  gaps: Gap[];
  /** Where imports lead, by file and then by specifier, as far as anyone has asked. */
  targets: Map<string, Map<string, Target>>;
}

interface Kept {
  /** All that a survey depends on, apart from what it observed. */
  premises: string;
  observations: Observations;
  survey: Survey;
}

/** Which files a tree has and how imports lead between them: all that holds whatever the files say. */
export class Layout {
  readonly disk: Disk;
  readonly unsaved: string | undefined;
  readonly sources: ReadonlyMap<string, FoundFile>;
  readonly schemas: ReadonlyMap<string, string>;
  readonly dependencies: ReadonlyMap<string, readonly string[]>;
  readonly foreignImports: readonly ForeignImport[];
  readonly #kept: Kept;
  readonly #cache: CacheFile<Kept> | undefined;
  readonly #json: JsonFiles;
  #resolver: Resolver | undefined;

  constructor(
    private readonly root: string,
    config: Config,
    { unsaved, cache = false }: LayoutOptions = {},
  ) {
    const premises = JSON.stringify([config.file, config.ignore, config.include, repositoryRoot(root)]);
    this.unsaved = unsaved;
    this.#cache = cache && unsaved === undefined ? new CacheFile(root, 'layout') : undefined;
    const kept = this.#cache?.read();
    const holds = kept?.premises === premises && !new Disk(kept.observations).hasChanged();
    this.disk = new Disk(holds ? kept.observations : undefined);
    this.#json = new JsonFiles(root, this.disk);
    this.#kept = holds
      ? kept
      : { premises, observations: this.disk.observations, survey: this.#survey(config) };
    ({ sources: this.sources, schemas: this.schemas, dependencies: this.dependencies } = this.#kept.survey);
    this.foreignImports = this.#kept.survey.foreignImports;
  }

  resolve(specifier: string, fromFile: string): Target {
    const { targets, manifests } = this.#kept.survey;
    let known = targets.get(fromFile);
    if (!known) targets.set(fromFile, (known = new Map<string, Target>()));
    let target = known.get(specifier);
    if (!target) {
      this.#resolver ??= new Resolver(this.root, this.sources, ...this.#readManifests(manifests), this.#json);
      known.set(specifier, (target = this.#resolver.resolve(specifier, fromFile)));
    }
    return target;
  }

  /** Keeps what was learnt. A broken manifest is a gap only if it is read, so it has to be read each time. */
  save(): void {
    if (this.#resolver && this.#json.gaps.length === 0) this.#cache?.write(this.#kept);
  }

  /** What could not be read so far, and each folder among real source that was left out on its name alone. */
  gaps(isAnalysed: (file: string) => boolean): Gap[] {
    const suspects = new Set<string>();
    const withTests = new Set<string>();
    for (const [file, { suspect, standing }] of this.sources) {
      if (!suspect || standing === 'source' || !/\/tests?$/.test(suspect)) continue;
      if (isTestFile(file)) withTests.add(suspect);
      else if (!isAnalysed(file)) suspects.add(suspect);
    }
    const reason = 'left out as tests by its name alone: list it under "include" or "ignore" in the config';
    const guessed = [...suspects].filter((folder) => !withTests.has(folder));
    return [
      ...this.#kept.survey.gaps,
      ...this.#json.gaps,
      ...guessed.map((file): Gap => ({ file, line: 1, kind: 'assumed-tests', reason })),
    ];
  }

  #readManifests(manifests: string[]): [Packages, Tsconfigs] {
    const packages = new Packages(this.root, manifests, this.#json);
    return [packages, new Tsconfigs(packages, this.#json)];
  }

  #survey(config: Config): Survey {
    const { root, disk } = this;
    const { files, gaps } = walk(root, config, disk, this.unsaved);
    const paths = [...files.keys()].sort(compareText);
    const certain = paths.filter((path) => files.get(path)!.standing === 'source');
    const manifests = certain
      .filter((path) => posix.basename(path) === 'package.json')
      .map((path) => join(root, path));
    const [packages, tsconfigs] = this.#readManifests(manifests);

    const include = new Globs(config.include, root, config);
    const isEmitted = (path: string): boolean =>
      isEmittable(path) &&
      !include.matches(path) &&
      (hasSourceBeside(path, files) ||
        (files.get(path)!.standing === 'source' && isInOutDir(join(root, path), tsconfigs)));
    const sources = new Map(
      paths.filter((path) => isCodeFile(path) && !isEmitted(path)).map((path) => [path, files.get(path)!]),
    );

    const schemas = new Map<string, string>();
    for (const file of certain.filter((path) => SCHEMA_FILE.test(path))) {
      const text = disk.text(join(root, file));
      if (text === undefined)
        gaps.push({ file, line: 1, kind: 'unreadable-file', reason: `the file ${UNREADABLE}` });
      else schemas.set(file, text.replace(/\r\n?/g, '\n'));
    }
    const dependencies = new Map<string, string[]>();
    const ranges = packages.all.flatMap(({ dependencies }) => [...dependencies]);
    for (const [name, range] of ranges.sort(([a], [b]) => compareText(a, b)))
      append(dependencies, name, range);
    const resolver = (this.#resolver = new Resolver(root, sources, packages, tsconfigs, this.#json));
    const foreignImports = certain
      .filter((path) => FOREIGN_FILE.test(path))
      .flatMap((from) =>
        disk.imports(join(root, from)).flatMap(({ specifier, names }) => {
          const target = resolver.resolve(specifier, from);
          return target.kind === 'file' ? [{ from, file: target.file, names }] : [];
        }),
      );
    return { sources, manifests, foreignImports, schemas, dependencies, gaps, targets: new Map() };
  }
}

/** `a.js` or `a.d.ts` beside `a.ts` is what the compiler wrote. */
function hasSourceBeside(path: string, files: ReadonlyMap<string, unknown>): boolean {
  const typed = path.replace(/(?:\.d)?\.([cm]?)[jt]sx?$/, '.$1ts');
  return files.has(typed) || files.has(`${typed}x`);
}

function isInOutDir(path: string, tsconfigs: Tsconfigs): boolean {
  return tsconfigs.above(dirname(path)).some(({ outDirs, covers }) =>
    // An `outDir` that holds the sources too says nothing about any one file.
    outDirs.some((outDir) => isWithin(outDir, path) && !covers.some((covered) => isWithin(outDir, covered))),
  );
}
