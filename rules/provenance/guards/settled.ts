import type { Call, Expr, Node } from '../../facts/syntax.js';
import type { SiteServices } from '../services.js';
import { callOf, globalName } from '../../program/nodes.js';
import { Dominance } from '../../values/dominance.js';

/** Whether a rejection of this promise stops the code after it: it is awaited or returned, and not swallowed. */
export function isAwaited(services: SiteServices, promise: Expr): boolean {
  const { parent } = promise;
  switch (parent.kind) {
    case 'await':
    case 'return':
      return true;
    case 'cast':
      return isAwaited(services, parent);
    case 'member': {
      const next = callOf(parent);
      const handler = next?.args[next.name === 'then' ? 1 : next.name === 'catch' ? 0 : -1];
      const fn = handler && services.definitions.functionOf(handler);
      const rethrows =
        !handler ||
        (!!fn &&
          fn.body.every(({ kind }) => kind !== 'branch' || fn.returned.length === 0) &&
          new Dominance(services.definitions, {}).leaves(fn.body, true));
      return !!next && /^(?:then|catch|finally)$/.test(next.name) && rethrows && isAwaited(services, next);
    }
    case 'array': {
      const all = parent.parent;
      return (
        all.kind === 'call' &&
        (globalName(all.callee) === 'Promise.all' || /transaction$/i.test(all.name)) &&
        isAwaited(services, all)
      );
    }
    default:
      return false;
  }
}

/** Whether a call has finished, and would have thrown, by the time that the next statement runs. */
export function hasFinished(services: SiteServices, call: Call, isAsync: boolean): boolean {
  return !isAsync || isAwaited(services, call);
}

/** Whether a value goes nowhere but into the test of a branch. */
export function isTest(expr: Node): boolean {
  const { parent } = expr;
  if (parent.kind === 'arm' || parent.kind === 'choice') return parent.test === expr;
  if (parent.kind === 'await' || parent.kind === 'cast') return isTest(parent);
  if (parent.kind !== 'operation') return false;
  return /^(?:!|==|!=|<)$/.test(parent.operator) || (/^(?:&&|\|\|)$/.test(parent.operator) && isTest(parent));
}

/** Whether a call answers by its result, which the code then tests, and not by throwing. */
export function isAsked(call: Call): boolean {
  let outer: Expr = call;
  while (outer.parent.kind === 'await' || outer.parent.kind === 'cast') outer = outer.parent;
  const { parent } = outer;
  return (
    isTest(call) ||
    (parent.kind === 'assign' && parent.target.kind === 'ref' && parent.target.variable.reads.some(isTest))
  );
}
