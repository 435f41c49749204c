import { dirname, isAbsolute, join, resolve } from 'node:path';
import picomatch from 'picomatch';
import { isRecord, recordOf, stringsOf } from '../../support/json.js';
import { isWithin } from '../../support/paths.js';
import { memoise } from '../../support/collections.js';
import type { JsonFiles } from './json-files.js';
import { type Packages, splitSpecifier } from './packages.js';
import { exportMap, lookUpSubpath } from './subpath-map.js';

/** What module resolution needs of one tsconfig, with `extends` applied and every path absolute. */
export interface Tsconfig {
  paths: Record<string, unknown>;
  /** Makes one target of `paths` absolute. */
  locate: (target: string) => string;
  baseUrl?: string;
  rootDir?: string;
  rootDirs: string[];
  moduleSuffixes: string[];
  outDirs: string[];
  /** The folders that `include` and `files` reach into. */
  covers: string[];
  references: string[];
}

/** A setting, and the folder of the file that wrote it, against which its paths are read. */
type Settings = Map<string, { value: unknown; folder: string }>;

/** Reads tsconfigs without the compiler, which is slow to load and refuses an `extends` that is not installed. */
export class Tsconfigs {
  constructor(
    private readonly packages: Packages,
    private readonly json: JsonFiles,
  ) {}

  /** The tsconfigs that stand in a folder, the plain `tsconfig.json` first, and those that they refer to. */
  readonly at = memoise((folder): Tsconfig[] => {
    const names = this.json.disk.projectFiles(folder).filter((name) => /^[jt]sconfig/.test(name));
    const paths = new Set(names.sort((a, b) => a.length - b.length).map((name) => join(folder, name)));
    for (const path of paths) {
      for (const reference of this.#read(path).references)
        if (isWithin(folder, reference)) paths.add(reference);
    }
    return [...paths].map(this.#read);
  });

  /** The tsconfigs of a folder and of its parents, nearest first. */
  readonly above = memoise((folder): Tsconfig[] => [
    ...new Set(this.packages.foldersAround(folder).flatMap(this.at)),
  ]);

  /** The tsconfigs that may govern the files of a folder, likeliest first. */
  readonly around = memoise((folder): Tsconfig[] => {
    const all = this.above(folder);
    const covering = all.filter(({ covers }) => covers.some((covered) => isWithin(covered, folder)));
    return [...new Set([...covering, ...all.slice(0, 1)])];
  });

  readonly #read = memoise((path): Tsconfig => {
    const home = dirname(path);
    const settings = this.#settings(path, []);
    const locate = (folder: string, target: string): string =>
      resolve(
        folder,
        target.replace('${configDir}', () => home),
      );
    const pathsOf = (key: string, map = (item: string): string => item): string[] => {
      const { value, folder = home } = settings.get(key) ?? {};
      return stringsOf(value).map((item) => locate(folder, map(item)));
    };
    const [baseUrl] = pathsOf('baseUrl');
    const listed = [...pathsOf('include', fixedPart), ...pathsOf('files', dirname)];
    return {
      paths: recordOf(settings.get('paths')?.value),
      locate: (target) => locate(baseUrl ?? settings.get('paths')?.folder ?? home, target),
      baseUrl,
      rootDir: pathsOf('rootDir')[0],
      rootDirs: pathsOf('rootDirs'),
      moduleSuffixes: stringsOf(settings.get('moduleSuffixes')?.value),
      outDirs: [...pathsOf('outDir'), ...pathsOf('declarationDir')],
      covers: settings.has('include') || settings.has('files') ? listed : [home],
      references: [this.json.read(path).references]
        .flat()
        .flatMap((reference) => stringsOf(recordOf(reference).path))
        .flatMap((reference) => this.#existing(resolve(home, reference)) ?? []),
    };
  });

  #settings(path: string, extendedBy: string[]): Settings {
    if (extendedBy.includes(path)) return new Map();
    const folder = dirname(path);
    const { extends: bases, compilerOptions, include, files } = this.json.read(path);
    const inherited = stringsOf(bases)
      .flatMap((base) => this.#findBase(base, folder) ?? [])
      .flatMap((base) => [...this.#settings(base, [...extendedBy, path])]);
    const own = Object.entries({ ...(isRecord(compilerOptions) && compilerOptions), include, files })
      .filter(([, value]) => value !== undefined)
      .map(([key, value]) => [key, { value, folder }] as const);
    return new Map([...inherited, ...own]);
  }

  /** A base that is not there is passed over: an alias that it would have defined shows up as a gap. */
  #findBase(base: string, folder: string): string | undefined {
    if (base.startsWith('.') || isAbsolute(base)) return this.#existing(resolve(folder, base));
    const { name = base, subpath = '.' } = splitSpecifier(base) ?? {};
    const local = this.packages.local(name, folder);
    const exported = local && lookUpSubpath(exportMap(local.manifest.exports), subpath)?.targets;
    const candidates = local
      ? [...(exported ?? []), subpath].map((target) => join(local.folder, target))
      : this.packages.foldersAround(folder).map((outer) => join(outer, 'node_modules', base));
    return candidates.map((candidate) => this.#existing(candidate)).find(Boolean);
  }

  #existing(path: string): string | undefined {
    return [path, `${path}.json`, join(path, 'tsconfig.json')].find(
      (candidate) => candidate.endsWith('.json') && this.json.disk.isFile(candidate),
    );
  }
}

/** The folder that a glob or a file name of `include` starts from. */
function fixedPart(pattern: string): string {
  const { base, isGlob } = picomatch.scan(pattern.replace('${configDir}', '.'));
  const part = !isGlob && /\.\w+$/.test(base) ? dirname(base) : base;
  return pattern.startsWith('${configDir}') ? `\${configDir}/${part}` : part;
}
