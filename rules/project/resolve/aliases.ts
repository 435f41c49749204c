import { dirname, isAbsolute, join, resolve } from 'node:path';
import { BUNDLER_CONFIG, CONVENTIONS } from '../../adapters/conventions.js';
import { recordOf, stringsOf } from '../../support/json.js';
import { memoise } from '../../support/collections.js';
import { bundlerAliases } from './bundler-config.js';
import type { JsonFiles } from './json-files.js';
import type { Packages } from './packages.js';
import { exportMap, lookUpSubpath } from './subpath-map.js';

/** As a tsconfig's `paths`. A target is an absolute path or a package's specifier. None is one that could not be read. */
type AliasMap = Record<string, string[]>;

const DENO_CONFIG = /^deno\.jsonc?$/;

/** The aliases that no tsconfig holds: those of bundlers, of Deno's import maps and of frameworks. */
export class Aliases {
  constructor(
    private readonly packages: Packages,
    private readonly json: JsonFiles,
  ) {}

  /** What a specifier stands for in a folder, nearest config first. Nothing, if it is no alias. */
  targets(specifier: string, folder: string): string[] | undefined {
    const found = this.packages
      .foldersAround(folder)
      .flatMap(this.#mapsAt)
      .flatMap((map) => lookUpSubpath(map, specifier) ?? []);
    return found.length > 0 ? found.flatMap(({ targets }) => targets) : undefined;
  }

  /** The framework that makes up a module, as SvelteKit does `$app/server`. */
  makerOf(specifier: string, folder: string): string | undefined {
    return CONVENTIONS.filter(({ virtual }) =>
      lookUpSubpath(Object.fromEntries(virtual.map((name) => [name, []])), specifier),
    )
      .flatMap(({ packages }) => packages)
      .find((name) => this.packages.dependency(name, folder));
  }

  readonly #mapsAt = memoise((folder): AliasMap[] => {
    const names = this.json.disk.projectFiles(folder);
    const paths = (pattern: RegExp): string[] =>
      names.filter((name) => pattern.test(name)).map((name) => join(folder, name));
    return [
      ...paths(BUNDLER_CONFIG).map((path) =>
        prefixMap(folder, bundlerAliases(path, this.json.disk.text(path) ?? '')),
      ),
      ...paths(DENO_CONFIG).flatMap((path) => this.#denoMaps(path)),
      ...paths(/^import_map\.json$/).map((path) => this.#importMap(path)),
      ...(names.includes('package.json') ? this.#packageMaps(folder) : []),
    ];
  });

  #packageMaps(folder: string): AliasMap[] {
    const declared = Object.entries(recordOf(this.json.read(join(folder, 'package.json'))._moduleAliases));
    const conventions = CONVENTIONS.filter(({ packages }) =>
      packages.some((name) => this.packages.dependency(name, folder)),
    );
    return [
      prefixMap(
        folder,
        declared.map(([name, target]) => [name, String(target)]),
      ),
      ...conventions.map(({ aliases }) => mapTargets(aliases, (target) => join(folder, target))),
    ];
  }

  /** A config's own imports, its import map, and the names of its workspace's members. */
  #denoMaps(path: string): AliasMap[] {
    const { importMap, workspace } = this.json.read(path);
    const beside = (name: string): string => resolve(dirname(path), name);
    const members = [workspace, recordOf(workspace).members]
      .flatMap(stringsOf)
      .map(beside)
      .flatMap((folder) =>
        this.json.disk
          .projectFiles(folder)
          .filter((name) => DENO_CONFIG.test(name))
          .map((name) => join(folder, name)),
      );
    const maps = [
      path,
      ...stringsOf(importMap)
        .map(beside)
        .filter((file) => this.json.disk.isFile(file)),
    ];
    return [...maps.map((file) => this.#importMap(file)), ...members.map((file) => this.#memberMap(file))];
  }

  #importMap(path: string): AliasMap {
    const map: AliasMap = {};
    for (const [name, written] of Object.entries(recordOf(this.json.read(path).imports))) {
      if (typeof written !== 'string') continue;
      const target = written.startsWith('.') ? join(dirname(path), written) : written;
      if (name.endsWith('/')) map[`${name}*`] = [`${target}*`];
      else
        Object.assign(map, { [name]: [target] }, !isAbsolute(target) && { [`${name}/*`]: [`${target}/*`] });
    }
    return map;
  }

  #memberMap(path: string): AliasMap {
    const { name, exports } = this.json.read(path);
    const entries = typeof name === 'string' ? Object.entries(exportMap(exports)) : [];
    return Object.fromEntries(
      entries.map(([subpath, target]) => [
        `${name as string}${subpath.slice(1)}`,
        stringsOf(target).map((file) => join(dirname(path), file)),
      ]),
    );
  }
}

/** A bundler's alias also stands for the start of a path. Its target may be a package, or start from the project's root. */
function prefixMap(folder: string, aliases: [name: string, target: string | undefined][]): AliasMap {
  const map: AliasMap = {};
  for (const [written, target] of aliases) {
    const name = written.replace(/(?<=.)\$$|\/\*?$/, '');
    const paths = target === undefined ? [] : [join(folder, target.replace(/\/\*$/, ''))];
    const targets = /^@?\w/.test(target ?? '') ? [...paths, target!] : paths;
    map[name] = targets;
    map[`${name}/*`] = targets.map((start) => `${start}/*`);
  }
  return map;
}

function mapTargets(map: AliasMap, change: (target: string) => string): AliasMap {
  return Object.fromEntries(Object.entries(map).map(([name, targets]) => [name, targets.map(change)]));
}
