import type { Call, Expr, Fn, Node } from '../../facts/syntax.js';
import type { CallServices } from '../services.js';
import { addedAt } from '../flow/collections.js';
import type { Place } from '../flow/place.js';
import {
  callGiven,
  compareNodes,
  globalName,
  isModule,
  propertyOf,
  receiverOf,
  rewrap,
  unitOf,
} from '../../program/nodes.js';
import { LIMITS } from '../../model/limits.js';
import type { Escape } from './hop.js';

/** Methods that the language calls with no name in sight. */
export const IMPLICIT = /^(?:|toJSON|toString|valueOf|then)$/;
/** Globals that run, or install elsewhere, the methods of an object that they are given. */
const REFLECTIVE = /^(?:Proxy|Object\.(?:assign|create|definePropert\w+)|Reflect\.defineProperty)$/;
const DROPS = /^(?:off|remove\w*Listener|unsubscribe|unhook|includes|indexOf|has|clear\w+)$/;

/**
 * `none` needs proof. A function that no call was found for is dead only if its value went nowhere that
 * value flow may have lost it.
 */
export class LooseEnds {
  constructor(
    private readonly services: CallServices,
    /** The calls of unanalysed code that are given a subject. */
    private readonly unknownCalls: (subject: Expr) => Call[],
  ) {}

  of(fn: Fn): Escape[] {
    const escape = this.#unnamedUse(fn) ?? this.#lost(fn) ?? this.#handedInside(fn);
    return escape && this.#mayBeMade(fn) ? [escape] : [];
  }

  /** By position, since the order in which they were found depends on earlier questions and edits. */
  #places(subject: Expr): Place[] {
    return this.services.flow.places(subject).toSorted((a, b) => compareNodes(a.expr, b.expr));
  }

  /** A closure exists only if the function around it runs. */
  #mayBeMade({ owner }: Fn): boolean {
    if (isModule(owner)) return true;
    const callers = this.services.graph.callers(owner);
    return callers.entries.length > 0 || callers.hops.length > 0 || callers.escapes.length > 0;
  }

  /** A method of a literal is found by its name, unless it is used without it. */
  #unnamedUse(fn: Fn): Escape | undefined {
    const property = propertyOf(fn);
    if (property?.parent.kind !== 'object') return undefined;
    if (IMPLICIT.test(property.name)) return { node: property, reason: 'called by the language itself' };
    for (const { expr } of this.#places(property.parent)) {
      const { parent } = rewrap(expr);
      const global = globalName(callGiven(expr)?.callee ?? expr) ?? '';
      if (REFLECTIVE.test(global)) return { node: parent, reason: `its object is handed to ${global}()` };
      if (property.accessor && /^(?:spread|rest|call)$/.test(parent.kind))
        return { node: parent, reason: 'a getter of an object that is copied' };
    }
    return undefined;
  }

  #lost(fn: Fn): Escape | undefined {
    const places = this.#places(fn).map(({ expr }) => rewrap(expr));
    const node: Node | undefined = places.find((expr) => this.#goesOn(expr));
    return node && { node, reason: 'passed on here, and the call that runs it was not found' };
  }

  #goesOn(expr: Expr): boolean {
    const { parent } = expr;
    if (parent.kind === 'assign') return parent.value === expr && parent.target.kind === 'index';
    if (parent.kind === 'template') return parent.parent.kind === 'call' && parent.parent.form === 'tagged';
    const call = callGiven(expr);
    return call ? !this.#isIgnored(call, expr) : /^(?:array|return|yield|throw)$/.test(parent.kind);
  }

  #isIgnored(call: Call, argument: Expr): boolean {
    const { flow } = this.services;
    if (globalName(call.callee)?.startsWith('console.') === true || DROPS.test(call.name)) return true;
    return (
      flow.isSettled(call) &&
      flow.targets(call).every(({ invocation: { fn, args } }) => {
        const parameter = fn.parameters[args?.indexOf(argument) ?? -1];
        return fn.unit.variable(parameter?.slot)?.reads.length === 0;
      })
    );
  }

  /** Whether a library is given something that holds the function, however deep, or that returns it. */
  #handedInside(fn: Fn): Escape | undefined {
    const subjects = new Set<Expr>([fn]);
    for (const subject of subjects) {
      const [call] = subject === fn ? [] : this.unknownCalls(subject).toSorted(compareNodes);
      if (call)
        return { node: call, reason: `inside what is handed to ${call.name}(), which is not analysed` };
      if (subjects.size > LIMITS.functionHolders)
        return { node: fn, reason: 'held in too many objects to follow' };
      for (const { expr, wrapped } of this.#places(subject))
        for (const holder of wrapped ? [] : this.#holdersAt(rewrap(expr), subject)) subjects.add(holder);
    }
    return undefined;
  }

  #holdersAt(expr: Expr, subject: Expr): Expr[] {
    const { flow, program } = this.services;
    const { parent } = expr;
    const madeAt = (holder: Expr): Expr[] =>
      flow
        .values({ expr: holder })
        .flatMap(({ kind, node }) => (kind === 'object' || kind === 'collection' ? [node] : []));
    if (parent.kind === 'property') return parent.parent.kind === 'object' ? [parent.parent] : [];
    if (parent.kind === 'array') return [parent];
    if (parent.kind === 'return') return [expr.owner];
    if (parent.kind === 'assign') return 'object' in parent.target ? madeAt(parent.target.object) : [];
    if (parent.kind === 'export' && subject.kind === 'function') {
      const unit = unitOf(parent);
      return program
        .importers(unit)
        .flatMap(({ modules }) => modules)
        .filter((module) => module.parent.kind !== 'member' && program.imported(module) === unit);
    }
    const call = addedAt(expr);
    return call ? madeAt(receiverOf(call)!) : [];
  }
}
