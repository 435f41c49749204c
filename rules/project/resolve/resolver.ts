import { realpathSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { recordOf } from '../../support/json.js';
import { isWithin } from '../../support/paths.js';
import type { FoundFile } from '../discover/walk.js';
import type { Disk } from '../disk.js';
import { DECLARATION_FILE } from '../file-kinds.js';
import type { Resolution } from '../project.js';
import { memoise } from '../../support/collections.js';
import { Aliases } from './aliases.js';
import type { JsonFiles } from './json-files.js';
import { withSuffixes, customaryEntries, declaredEntries, sourcesOfOutput, spellings } from './candidates.js';
import { type Package, type Packages, splitSpecifier } from './packages.js';
import { lookUpSubpath } from './subpath-map.js';
import type { Tsconfigs } from './tsconfigs.js';

/** `outside` is source that lies beyond the analysed folder. */
export type Target = Resolution | { kind: 'outside' };

const SKIPPED: Target = { kind: 'skipped' };
const MISSING: Target = { kind: 'missing' };
const RELATIVE = /^\.\.?(?:\/|$)/;
const ASSET =
  /\?|\.(?:json[5c]?|ya?ml|toml|s?css|sass|less|svg|png|jpe?g|gif|webp|avif|ico|woff2?|ttf|otf|mp[34]|wav|html|mdx?|txt|csv|xml|pdf|po|sql|graphql|gql|wasm|node|vue|svelte|astro)$/;

/** Finds the source that an import means, in a checkout that need be neither installed nor built. */
export class Resolver {
  readonly #byPath = new Map<string, string>();
  readonly #disk: Disk;
  readonly #aliases: Aliases;

  constructor(
    private readonly root: string,
    private readonly sources: ReadonlyMap<string, FoundFile>,
    private readonly packages: Packages,
    private readonly tsconfigs: Tsconfigs,
    json: JsonFiles,
  ) {
    this.#disk = json.disk;
    this.#aliases = new Aliases(packages, json);
    for (const [file, { realPath }] of sources) this.#byPath.set(realPath, file).set(join(root, file), file);
  }

  resolve(specifier: string, fromFile: string): Target {
    return this.#inFile(fromFile)(specifier);
  }

  readonly #inFile = memoise((file) => {
    const found = this.sources.get(file);
    // Node reads a linked file's imports from where it really is.
    return this.#inFolder(dirname(found?.isLink ? found.realPath : join(this.root, file)));
  });

  readonly #inFolder = memoise((folder) => memoise((specifier) => this.#resolve(specifier, folder)));

  #resolve(specifier: string, folder: string): Target {
    const isPath = RELATIVE.test(specifier) || isAbsolute(specifier);
    const target = isPath ? this.#resolvePath(specifier, folder) : this.#resolveName(specifier, folder);
    if (target !== MISSING) return target;
    const maker = this.#aliases.makerOf(specifier, folder);
    return maker ? { kind: 'package', name: maker } : ASSET.test(specifier) ? SKIPPED : MISSING;
  }

  #resolvePath(specifier: string, folder: string): Target {
    const path = resolve(folder, specifier) + (/(?:^|\/)\.{0,2}$/.test(specifier) ? sep : '');
    const suffixes = this.tsconfigs.around(folder)[0]?.moduleSuffixes ?? [];
    const found = this.#findFirst(withSuffixes(path, suffixes));
    if (found) return found;
    for (const { rootDirs } of this.tsconfigs.around(folder)) {
      const home = rootDirs.find((rootDir) => isWithin(rootDir, path));
      if (!home) continue;
      const merged = this.#findFirst(rootDirs.map((rootDir) => join(rootDir, relative(home, path))));
      // A root that is not there yet is one that a generator writes, such as a router's types.
      return merged ?? (specifier.includes('/+types') ? SKIPPED : MISSING);
    }
    return MISSING;
  }

  /** Another's alias is asked for only where the tsconfig and the manifests have no answer. */
  #resolveName(specifier: string, folder: string): Target {
    const target = this.#resolveDeclared(specifier, folder);
    const aliased = this.#isCertain(specifier, target, folder)
      ? undefined
      : this.#aliases.targets(specifier, folder);
    if (!aliased) return target;
    const named = aliased
      .filter((name) => !isAbsolute(name))
      .find((name) => this.#isCertain(name, this.#resolveDeclared(name, folder), folder));
    const found =
      this.#findFirst(aliased.filter(isAbsolute)) ?? (named && this.#resolveDeclared(named, folder));
    return found || (target.kind === 'package' ? MISSING : target);
  }

  /** Any other name that has the form of a package's is taken for one only for want of an alias. */
  #isCertain(specifier: string, { kind }: Target, folder: string): boolean {
    if (kind !== 'package') return kind === 'file';
    const name = splitSpecifier(specifier)?.name;
    return name === undefined || isBuiltin(specifier) || this.packages.dependency(name, folder) !== undefined;
  }

  #resolveDeclared(specifier: string, folder: string): Target {
    const scheme = /^(node|npm|jsr):(.+)|^(\w+:)/.exec(specifier);
    if (scheme?.[2]) return asPackage(scheme[2].replace(/(?<=.)@[^/]*/, ''));

    let claimed = false;
    let unanalysed: Target | undefined;
    for (const { paths, locate, baseUrl, moduleSuffixes } of this.tsconfigs.around(folder)) {
      const alias = lookUpSubpath(paths, specifier);
      const fromBase = baseUrl && !isBuiltin(specifier) ? [join(baseUrl, specifier)] : [];
      const candidates = [...(alias?.targets.map(locate) ?? []), ...fromBase].flatMap((path) =>
        withSuffixes(path, moduleSuffixes),
      );
      const found = this.#findFirst(candidates.filter((path) => !isInstalled(this.root, path)));
      if (found?.kind === 'file') return found;
      unanalysed ??= found;
      claimed ||= alias !== undefined && alias.pattern !== '*';
    }
    if (specifier.startsWith('#'))
      return this.#resolveImportsField(specifier, folder) ?? unanalysed ?? MISSING;
    if (scheme) return { kind: 'package', name: specifier };

    const { name, subpath } = splitSpecifier(specifier) ?? {};
    if (!name || !subpath) return unanalysed ?? MISSING;
    if (isBuiltin(specifier)) return { kind: 'package', name };
    const local = this.packages.local(name, folder);
    if (local) return this.#findInPackage(local, subpath) ?? MISSING;
    const range = this.packages.dependency(name, folder)?.range;
    if (range === undefined) return unanalysed ?? (claimed ? MISSING : { kind: 'package', name });
    return range.startsWith('workspace:') ? MISSING : asPackage(/^npm:(.+)@/.exec(range)?.[1] ?? name);
  }

  #resolveImportsField(specifier: string, folder: string): Target | undefined {
    const [owner] = this.packages.around(folder);
    const targets = lookUpSubpath(recordOf(owner?.manifest.imports), specifier)?.targets ?? [];
    const paths = targets
      .filter((target) => RELATIVE.test(target))
      .map((target) => join(owner!.folder, target));
    const name = targets.find((target) => !/^[.#]/.test(target));
    return this.#findFirst(paths) ?? (name === undefined ? undefined : this.#resolveName(name, folder));
  }

  #findInPackage(local: Package, subpath: string): Target | undefined {
    return this.#findFirst([...declaredEntries(local, subpath), ...customaryEntries(local, subpath)]);
  }

  /** Analysed code beats an analysed declaration, which beats whatever merely exists. */
  #findFirst(paths: Iterable<string>, find = this.#find): Target | undefined {
    let fallback: Target | undefined;
    for (const path of paths) {
      const found = find(path);
      if (isCode(found)) return found;
      if (!fallback || (found?.kind === 'file' && fallback.kind !== 'file')) fallback = found;
    }
    return fallback;
  }

  readonly #find = memoise((path): Target | undefined => this.#findFirst(this.#meanings(path), this.#probe));

  /** A path itself, then the source that it is built from, then the entry of the package that it names. */
  *#meanings(path: string): Generator<string> {
    const folder = resolve(path);
    const [owner] = this.packages.around(folder);
    const entries = owner?.folder === folder ? declaredEntries(owner, '.') : [];
    for (const meaning of [...entries, path]) {
      yield meaning;
      yield* sourcesOfOutput(meaning, this.tsconfigs.above(dirname(meaning)), owner);
    }
    if (owner?.folder === folder) yield* customaryEntries(owner, '.');
  }

  readonly #probe = (path: string): Target | undefined => {
    for (const candidate of spellings(path)) {
      const file = this.#byPath.get(candidate);
      if (file) return { kind: 'file', file };
    }
    const existing = [...spellings(path)].find((candidate) => this.#disk.isFile(candidate));
    if (!existing) return this.#disk.isFile(`${path}.json`) ? SKIPPED : undefined;
    const file = this.#byPath.get(realpathSync(existing));
    if (file) return { kind: 'file', file };
    return isWithin(this.root, existing) || isInstalled(this.root, existing) ? SKIPPED : { kind: 'outside' };
  };
}

function asPackage(specifier: string): Target {
  return { kind: 'package', name: splitSpecifier(specifier)?.name ?? specifier };
}

function isCode(target: Target | undefined): boolean {
  return target?.kind === 'file' && !DECLARATION_FILE.test(target.file);
}

function isInstalled(root: string, path: string): boolean {
  return relative(root, path).split(sep).includes('node_modules');
}
