import type { Term } from '../../calls/flow/frame.js';
import { reachingWrites } from '../../values/reaching.js';

/** The values of a conditional, of `a ?? b`, or of a variable that is assigned more than once. */
export function alternativesOf({ expr, frame }: Term): Term[] {
  const values =
    expr.kind === 'choice'
      ? [expr.then, expr.else]
      : expr.kind === 'operation' && /^(?:\?\?|\|\||default)$/.test(expr.operator)
        ? expr.operands
        : expr.kind === 'ref'
          ? reachingWrites(expr).flatMap((write) => write?.value ?? [])
          : [];
  return values.flatMap((value) => (value.kind === 'literal' ? [] : { expr: value, frame }));
}
