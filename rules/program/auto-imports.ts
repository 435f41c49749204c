import { CONVENTIONS } from '../adapters/conventions.js';
import { Mention } from '../facts/keys.js';
import type { Export, Expr } from '../facts/syntax.js';
import { derive, deriveOnce } from '../support/tracking/derive.js';
import { unitOf } from './nodes.js';
import type { Program } from './program.js';

/** Exports that a framework puts in scope with no import, as Nuxt does those in `server/utils`. */
export class AutoImports {
  constructor(private readonly program: Program) {}

  /** What a free name stands for, or one that is imported from the module that has them all. The nearest wins. */
  definitionOf(expr: Expr): Expr | undefined {
    const name = this.#nameOf(expr);
    const exports = name === undefined ? [] : this.#exportsNamed(name);
    if (exports.length <= 1) return exports[0]?.value;
    const own = unitOf(expr).file.split('/');
    const foldersOf = (other: Export): string[] => unitOf(other).file.split('/');
    const shared = (other: Export): number => foldersOf(other).findIndex((folder, at) => folder !== own[at]);
    return exports.toSorted((a, b) => shared(b) - shared(a) || foldersOf(a).length - foldersOf(b).length)[0]!
      .value;
  }

  /** The free names that stand for an export. */
  usesOf(exported: Export): Expr[] {
    if (!this.#isAutoImported(unitOf(exported).file)) return [];
    const name = exported.name === 'default' ? defaultName(unitOf(exported).file) : exported.name;
    return [...this.program.globals(name), ...this.program.reads(name)].filter(
      (use) => this.definitionOf(use) === exported.value,
    );
  }

  #nameOf(expr: Expr): string | undefined {
    if (expr.kind === 'global') return this.#conventions().length > 0 ? expr.name : undefined;
    if (expr.kind !== 'member' || expr.object.kind !== 'module') return undefined;
    const { specifier } = expr.object;
    return this.#conventions().some(({ module }) => module === specifier) ? expr.name : undefined;
  }

  readonly #exportsNamed = derive((name: string): Export[] => {
    const { program } = this;
    const exportsIn = (exported: string, isWanted: (file: string) => boolean): Export[] =>
      program
        .filesWith(Mention.export, exported)
        .filter((file) => this.#isAutoImported(file) && isWanted(file))
        .flatMap((file) => program.unit(file)!.exports.get(exported) ?? []);
    return [...exportsIn(name, () => true), ...exportsIn('default', (file) => defaultName(file) === name)];
  });

  #isAutoImported(file: string): boolean {
    return this.#conventions().some(({ files }) => files.test(file));
  }

  readonly #conventions = deriveOnce(() =>
    CONVENTIONS.flatMap(({ packages, autoImports }) =>
      autoImports && packages.some((name) => this.program.uses(name)) ? [autoImports] : [],
    ),
  );
}

/** A default export goes by its file: `close-day.ts` gives `closeDay`. */
function defaultName(file: string): string {
  const stem = file.replace(/(?:\/index)?\.\w+$/, '').replace(/^.*\//, '');
  return stem.replace(/[-_.](\w)/g, (_, letter: string) => letter.toUpperCase());
}
