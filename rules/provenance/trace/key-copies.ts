import type { Expr, Node } from '../../facts/syntax.js';
import { rewrap } from '../../program/nodes.js';
import { unknown, type Origin } from '../origins/origin.js';

// `for (const key in body) patch[key] = body[key]` is a spread by other means, unless the key is tested on the way.

/** The typical key of an object. */
export function keyOf(object: Origin, at: Node): Origin {
  const key = unknown(at, [object]);
  key.keyOf = object;
  return key;
}

/** A key that is put to any use but naming a member may be checked against a list, and then copies nothing for certain. */
export function noteUse(origin: Origin, expr: Expr): void {
  if (origin.kind !== 'unknown' || !origin.keyOf || expr.kind !== 'ref') return;
  const { kind } = rewrap(expr).parent;
  if (kind !== 'index' && kind !== 'array') origin.keyOf = undefined;
}

/** The object whose every field is copied by storing a value under this key. */
export function copiedBy(key: Origin | undefined): Origin | undefined {
  return key?.kind === 'unknown' ? key.keyOf : undefined;
}
