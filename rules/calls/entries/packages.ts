import type { Expr, Variable } from '../../facts/syntax.js';
import type { FlowServices } from './services.js';
import type { Term } from '../flow/frame.js';
import { callGiven, unwrap } from '../../program/nodes.js';
import type { Program } from '../../program/program.js';
import { matchesAny } from '../../program/wildcards.js';
import { present, type Type } from '../../program/types/type.js';
import { LIMITS } from '../../model/limits.js';
import { addNew } from '../../support/collections.js';
import type { Spelling } from './spelling.js';

/** The name that stands for the globals among packages. */
export const GLOBAL = 'globalThis';

/**
 * The packages that a value comes from, by declared types and by names. Value flow would know more, but
 * this is asked of every `get`, `on` and `run`, and following all their receivers is most of a program.
 */
export class Packages {
  constructor(
    private readonly services: FlowServices,
    private readonly spelling: Spelling,
  ) {}

  /** None where it is the project's own, or not known. */
  of(start: Term): string[] {
    const packages = new Set<string>();
    const seen = new Set<Expr>();
    const pending = [start];
    for (let term; seen.size < LIMITS.receiverSteps && (term = pending.pop());) {
      if (!addNew(seen, term.expr)) continue;
      if (this.#isRequest(term.expr)) continue;
      const types = present(this.services.types.of(term.expr));
      const declared = types.flatMap(packagesIn);
      for (const name of declared) packages.add(name);
      if (declared.length > 0 || types.some(({ kind }) => kind === 'object' || kind === 'collection'))
        continue;
      const { expr, frame } = this.spelling.resolve(term);
      if (expr !== unwrap(term.expr)) pending.push({ expr, frame });
      else if (expr.kind === 'global') packages.add(GLOBAL);
      else if (expr.kind === 'module') {
        const target = this.services.program.resolve(expr);
        if (target.kind === 'package') packages.add(target.name);
      } else
        pending.push(
          ...this.#sources(expr)
            .slice(0, LIMITS.receiverSources)
            .map((source) => ({ expr: source, frame })),
        );
    }
    return [...packages];
  }

  isFrom(term: Term, packages: readonly string[]): boolean {
    return this.of(term).some((name) => matchesAny(packages, name));
  }

  /** A request comes from the framework, but carries whatever the application has put on it. */
  #isRequest(expr: Expr): boolean {
    const variable = expr.kind === 'ref' ? expr.variable : undefined;
    return (
      variable?.parameter !== undefined &&
      matchesAny(this.services.adapters.routers.parameters, variable.name)
    );
  }

  #sources(expr: Expr): Expr[] {
    switch (expr.kind) {
      case 'call':
        return this.spelling.calleeOf(expr)?.returned ?? [expr.callee];
      case 'member':
        return [...this.spelling.fieldValues(expr), expr.object];
      case 'index':
        return [expr.object];
      case 'ref':
        return this.#given(expr.variable);
      case 'choice':
        return [expr.then, expr.else];
      case 'operation':
        return /^(?:\?\?|\|\||default)$/.test(expr.operator) ? expr.operands : [];
      case 'assign':
        return [expr.value];
      default:
        return [];
    }
  }

  /** A callback's parameter comes from the call that it is handed to, and any other from its callers. */
  #given({ writes, parameter, owner }: Variable): Expr[] {
    const { program, definitions } = this.services;
    if (!parameter) return writes.map(({ value }) => value);
    const position = owner.parameters.indexOf(parameter);
    const handedTo = callGiven(owner);
    if (handedTo) return [handedTo.callee];
    const subject = owner.parent.kind === 'class' ? owner.parent : owner;
    const calls = subject.name ? program.calls(subject.name) : [];
    return calls.flatMap(({ callee, args }) =>
      args[position] && definitions.of(callee) === subject ? [args[position]] : [],
    );
  }
}

export function importsAny(program: Program, file: string, packages: readonly string[]): boolean {
  const targets = [...program.resolutions(file).values()];
  return targets.some((target) => target.kind === 'package' && matchesAny(packages, target.name));
}

export function packagesIn(type: Type): string[] {
  const libraries = type.kind === 'library' ? [type] : type.kind === 'object' ? type.libraries : [];
  return libraries.map((library) => library.package ?? GLOBAL);
}
