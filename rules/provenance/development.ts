import { MODE } from '../adapters/origins/vocabulary.js';
import { nameOf } from '../facts/names.js';
import type { Expr, Node } from '../facts/syntax.js';
import { unwrap } from '../program/nodes.js';
import type { QueryServices } from '../queries/services.js';

/** Whether a route is registered only outside production: under such a test, or in a function that is only called so. */
export function isForDevelopment({ graph }: QueryServices, registration: Node): boolean {
  if (isUnderTest(registration)) return true;
  const { hops, entries, escapes } = graph.callers(registration.owner);
  return hops.length > 0 && entries.length + escapes.length === 0 && hops.every(({ at }) => isUnderTest(at));
}

function isUnderTest(node: Node): boolean {
  for (let inner = node; inner.kind !== 'function'; inner = inner.parent) {
    const { parent } = inner;
    if (parent.kind === 'arm' && parent.test && parent.test !== inner && excludesProduction(parent.test))
      return true;
  }
  return false;
}

function excludesProduction(given: Expr): boolean {
  const test = unwrap(given);
  if (test.kind !== 'operation') return false;
  if (test.operator === '&&') return test.operands.some(excludesProduction);
  const [setting, mode] = test.operands.map(unwrap);
  if (mode?.kind !== 'literal' || nameOf(setting!) !== MODE.setting) return false;
  return test.operator === (mode.value === MODE.deployed ? '!=' : '==');
}
