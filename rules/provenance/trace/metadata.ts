import { METADATA } from '../../adapters/http/vocabulary.js';
import type { Call, Expr } from '../../facts/syntax.js';
import { LIMITS } from '../../model/limits.js';
import { holderName, unwrap } from '../../program/nodes.js';
import { constant, instanceOf, UNDEFINED, type Origin } from '../origins/origin.js';
import type { Trace } from './trace.js';

/** `reflector.get(KEY, handler)`: what the route's own decorators have set. Nothing, where one cannot be read. */
export function metadataCall({ decorators, services }: Trace, at: Call): Origin | undefined {
  const { definitions, program } = services;
  const isRead = METADATA.methods.includes(at.name) && METADATA.reader.test(holderName(at.callee));
  if (!isRead || !at.args[0] || decorators.length === 0) return undefined;
  const key = definitions.of(at.args[0]);
  const text = definitions.textOf(key);
  if (text === undefined && key.kind !== 'call') return undefined;
  const isKey = (expr: Expr): boolean =>
    definitions.of(expr) === key || (text !== undefined && definitions.textOf(expr) === text);
  // A key that the project never sets is set by the decorator of a package, which cannot be read.
  const isOwn =
    key.kind === 'call' || program.calls(METADATA.setter).some(({ args }) => args[0] && isKey(args[0]));
  if (!isOwn) return undefined;
  const valueOf = (expr: Expr | undefined): Origin => {
    const value = expr && unwrap(expr);
    return value?.kind === 'literal' ? constant(value.value) : instanceOf('Metadata', value);
  };

  const setBy = (given: Expr, depth: number): (Origin | undefined)[] => {
    const expr = definitions.of(given);
    if (expr.kind === 'function' || depth > LIMITS.decoratorDepth) return [undefined];
    if (expr.kind !== 'call') return [];
    if (isKey(expr.callee)) return [valueOf(expr.args[0])];
    if (expr.name === METADATA.setter)
      return expr.args[0] && isKey(expr.args[0]) ? [valueOf(expr.args[1])] : [];
    const parts =
      definitions.functionOf(expr.callee)?.returned ?? expr.args.filter(({ kind }) => kind === 'call');
    return parts.flatMap((part) => setBy(part, depth + 1));
  };
  const found = decorators.flatMap((decorator) => setBy(decorator, 0));
  return found.length > 0 ? found.find(Boolean) : UNDEFINED;
}
