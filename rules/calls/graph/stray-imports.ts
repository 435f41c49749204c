import { isBuiltin } from 'node:module';
import { posix } from 'node:path';
import { Mention, Trait } from '../../facts/keys.js';
import type { Export, Expr, Fn, ModuleRef } from '../../facts/syntax.js';
import { compareNodes, holderOf, rewrap, unitOf } from '../../program/nodes.js';
import type { Resolution } from '../../project/project.js';
import { append } from '../../support/collections.js';
import { deriveOnce } from '../../support/tracking/derive.js';
import type { CallServices } from '../services.js';
import type { Escape } from './hop.js';

/** An import whose name is computed, and the start and end that a file's path must have. */
interface Computed {
  module: ModuleRef;
  prefix: string;
  suffix: string;
}

const EXTENSION = /\.[cm]?[jt]sx?$/;

/** Imports that may be of an exported function, though they could not be followed to it. */
export class StrayImports {
  constructor(private readonly services: CallServices) {}

  of(fn: Fn): Escape[] {
    const own = this.#exportsOf(fn);
    const isRare = this.#foreign().size + this.#computed().length > 0;
    const held = isRare ? this.#holders(fn).flatMap((holder) => this.#exportsOf(holder)) : [];
    const escapes = [
      ...own.flatMap((exported) => this.#unresolved(exported)),
      ...[...own, ...held].flatMap((exported) => [...this.#unread(exported), ...this.#loaded(exported)]),
    ];
    return escapes.sort((a, b) => compareNodes(a.node, b.node)).slice(0, 1);
  }

  #exportsOf(subject: Expr): Export[] {
    return this.services.flow.places(subject).flatMap(({ expr }) => {
      const { parent } = rewrap(expr);
      return parent.kind === 'export' ? [parent] : [];
    });
  }

  /** The object or the class of a method, and the instances of that class. */
  #holders(fn: Fn): Expr[] {
    const holder = holderOf(fn);
    if (holder?.kind !== 'class') return holder ? [holder] : [];
    return [holder, ...this.services.flow.sightings(holder.construct).map(({ at }) => at)];
  }

  /** An import that leads nowhere counts if it asks for this name. One of an undeclared package must fit the path too. */
  #unresolved(exported: Export): Escape[] {
    const { program, definitions } = this.services;
    if (this.#strays().size === 0) return [];
    const segments = unitOf(exported)
      .file.replace(/(?:\/index)?\.\w+$/, '')
      .split('/');
    const isWhole = exported.name === 'default' || exported.name === '=';
    const candidates = isWhole
      ? (this.#strays().get(segments.at(-1)!) ?? []).flatMap((file) => program.unit(file)!.modules)
      : program.reads(exported.name).map(({ object }) => definitions.of(object));
    return candidates.flatMap((module) => {
      if (module.kind !== 'module' || module.specifier === undefined) return [];
      const target = program.resolve(module);
      if (!this.#isStray(module.specifier, target)) return [];
      const name = lastSegment(module.specifier);
      const isDefault = module.parent.kind !== 'member' || module.parent.name === 'default';
      const fits = isWhole
        ? isDefault && name === segments.at(-1)
        : target.kind === 'missing' || segments.includes(name);
      return fits
        ? [{ node: module, reason: `may be what "${module.specifier}" means, an import that leads nowhere` }]
        : [];
    });
  }

  #isStray(specifier: string, target: Resolution): boolean {
    if (target.kind !== 'package') return target.kind === 'missing';
    const isOwnName = specifier.startsWith(target.name) && !specifier.includes(':');
    return isOwnName && !isBuiltin(specifier) && !this.services.project.dependencies.has(target.name);
  }

  /** The files that have such an import, by the last segment of its specifier. */
  readonly #strays = deriveOnce((): Map<string, string[]> => {
    const { program, project } = this.services;
    const files = new Map<string, string[]>();
    for (const file of project.files.keys())
      for (const [specifier, target] of program.resolutions(file))
        if (this.#isStray(specifier, target)) append(files, lastSegment(specifier), file);
    return files;
  });

  #unread(exported: Export): Escape[] {
    const from = this.#foreign().get(exported.value);
    return from === undefined ? [] : [{ node: exported, reason: `imported by ${from}, which is not read` }];
  }

  readonly #foreign = deriveOnce((): Map<Expr, string> => {
    const { program, project, definitions } = this.services;
    const importers = new Map<Expr, string>();
    for (const { from, file, names } of project.foreignImports.toReversed()) {
      const unit = program.unit(file);
      if (!unit) continue;
      for (const name of [...(names ?? [...unit.exports].map(([own]) => own)), '='])
        for (const value of definitions.exported(unit, name)) importers.set(value, from);
    }
    return importers;
  });

  #loaded(exported: Export): Escape[] {
    const stem = unitOf(exported).file.replace(EXTENSION, '');
    return this.#computed()
      .filter(
        ({ prefix, suffix }) =>
          stem.startsWith(prefix) &&
          [stem, stem.replace(/\/index$/, '')].some((path) => path.endsWith(suffix)),
      )
      .filter(({ module }) => unitOf(module) !== unitOf(exported))
      .map(({ module }) => ({ node: module, reason: 'may be loaded by an import whose name is computed' }));
  }

  /** The computed imports that name a folder, as ``import(`./jobs/${name}.js`)`` does. Any other is only a gap. */
  readonly #computed = deriveOnce((): Computed[] =>
    this.services.program
      .unitsWith(Mention.trait, Trait.dynamic)
      .flatMap(({ modules }) => modules)
      .flatMap((module) => {
        const [written] =
          module.specifier === undefined && module.parent.kind === 'operation' ? module.parent.operands : [];
        const path = written && this.services.definitions.of(written);
        if (path?.kind !== 'template' || !/^\.\.?\//.test(path.parts[0]!)) return [];
        const prefix = posix.join(posix.dirname(unitOf(module).file), path.parts[0]!).replace(/^\.\/?$/, '');
        return [{ module, prefix, suffix: path.parts.at(-1)!.replace(EXTENSION, '') }];
      }),
  );
}

function lastSegment(specifier: string): string {
  return specifier
    .replace(EXTENSION, '')
    .replace(/\/index$/, '')
    .replace(/^.*[/@~#$]/, '');
}
