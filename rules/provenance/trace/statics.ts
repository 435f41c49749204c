import { argumentAt, type Frame } from '../../calls/flow/frame.js';
import type { Expr, Variable } from '../../facts/syntax.js';
import { constantValue } from '../../program/definitions.js';
import { unwrap } from '../../program/nodes.js';
import { constant, unknown, type Origin } from '../origins/origin.js';
import { outermost, type Activation } from './activation.js';
import { evaluate } from './expressions.js';

/** The value of code that ran before the request: a top-level constant, or the argument of a route's registration. */
export function staticValue(run: Activation, given: Expr): Origin {
  const { trace, services } = run;
  const expr = services.definitions.of(given);
  if (expr.kind === 'literal') return constant(expr.value);
  const known = trace.statics.get(expr);
  if (known) return known;
  // It stands in for a value that refers to itself.
  trace.statics.set(expr, unknown(expr));
  const isLazy = expr.kind === 'object' || expr.kind === 'class' || expr.kind === 'module';
  const isFilledLater = expr.kind === 'array' && expr.items.length === 0;
  const value: Origin = isLazy
    ? { kind: 'definition', expr }
    : isFilledLater
      ? unknown(expr)
      : evaluateStatically(run, expr);
  trace.statics.set(expr, value);
  return value;
}

export function evaluateStatically(run: Activation, expr: Expr): Origin {
  const outside = outermost(run.trace, expr.owner, run.slots, true);
  const value = evaluate(outside, expr);
  return outside.isDead ? unknown(expr) : value;
}

/** A variable of a function that is not being run. */
export function outerVariable(run: Activation, variable: Variable, at: Expr): Origin {
  const { trace } = run;
  const value = variable.self ?? constantValue(variable) ?? registeredWith(variable, trace.frame);
  const found = value && unwrap(value);
  // A function declaration may be called above the place where it stands.
  if (found?.kind === 'function' && found.owner === run.fn && !run.link.isStatic) return evaluate(run, found);
  const isFixed =
    value && value.kind !== 'await' && !(found?.kind === 'literal' && found.value === undefined);
  const origin = isFixed ? staticValue(run, value) : (trace.statics.get(variable) ?? unknown(at));
  if (origin.kind === 'unknown') origin.name ||= variable.name;
  if (!isFixed) trace.statics.set(variable, origin);
  return origin;
}

function registeredWith({ parameter, owner }: Variable, start: Frame | undefined): Expr | undefined {
  let frame = start;
  while (frame && frame.fn !== owner) frame = frame.outer?.fn === owner ? frame.outer : frame.caller;
  if (!parameter || parameter.rest || !frame?.args) return undefined;
  const [given, other] = argumentAt(frame.args, owner.parameters.indexOf(parameter)).exprs;
  return other || given?.kind === 'spread' ? undefined : given;
}
