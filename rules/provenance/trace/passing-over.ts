import { CHECK_NAME, CHECK_VERB } from '../../adapters/origins/vocabulary.js';
import type { Expr, Fn } from '../../facts/syntax.js';
import { LIMITS } from '../../model/limits.js';
import { COMMON_METHODS } from '../../program/built-ins.js';
import { unwrap } from '../../program/nodes.js';
import { derivePair } from '../../support/tracking/derive.js';
import { partsOf, unknown, type Closure, type Origin } from '../origins/origin.js';
import { carries, holdsCode, Trait } from '../origins/traits.js';
import type { Activation } from './activation.js';
import type { Made } from './calls.js';
import { isAsked } from './declared.js';
import { traceFunction } from './alone.js';
import { isOutward, mayBeLong } from './survey.js';
import { Trace, type TraceServices } from './trace.js';
import { unreadCall } from './unread-calls.js';

/** The result of a call that is not worth a trace. Nothing, for one that is. */
export function passOver(run: Activation, made: Made, { fn, captured }: Closure): Origin | undefined {
  const { at, args, receiver } = made;
  const given = receiver?.kind === 'struct' ? [receiver, ...args] : args;
  if (captured.size > 0 || given.some((part) => leadsOn(part, 2)) || mayGiveCode(fn)) return undefined;
  const has = (traits: number): boolean => given.some((part) => carries(part, traits));
  // A long computation whose answer about the caller is tested may be a policy.
  const mayCheck = !fn.async && isAsked(at) && has(Trait.session | Trait.row);
  if (isOutward(run.services, fn)) return unreadCall(run, made, mayCheck);
  const length = run.trace.isRehearsal ? undefined : rehearse(run.services, fn);
  if (length === 'computation' || length === 'check')
    return unreadCall(run, made, mayCheck || length === 'check');
  const isApart = length === 'work' && !run.link.isStatic && !has(Trait.input | Trait.row);
  return isApart ? unknown(at, args) : undefined;
}

/**
 * Why a function may not be worth a trace for each entry, as one run of it by itself shows. A `computation` runs no
 * query. A `check` is an engine of permissions, which no proof would come through. Other `work` matters only where it
 * is given something that the client may have chosen.
 */
const rehearse = derivePair(
  (services: TraceServices, fn: Fn): 'computation' | 'check' | 'work' | undefined => {
    if (!mayBeLong(services, fn)) return undefined;
    const trace = new Trace(services, LIMITS.rehearsalSteps);
    trace.isRehearsal = true;
    const { events } = traceFunction(trace, fn);
    if (trace.sessionFrom.size > 0 || trace.readsInput) return undefined;
    if (trace.steps <= 0) return CHECK_NAME.test(fn.name) || CHECK_VERB.test(fn.name) ? 'check' : 'work';
    return events.length === 0 && LIMITS.rehearsalSteps - trace.steps > LIMITS.computingSteps
      ? 'computation'
      : undefined;
  },
  { weak: true },
);

/** The request or a function, alone or among options. What lies deeper, as in a context's logger, leads nowhere. */
function leadsOn(origin: Origin, depth: number): boolean {
  if (depth === 0 || !holdsCode(origin)) return false;
  if (origin.kind === 'unknown') return origin.wraps !== undefined;
  const parts = partsOf(origin);
  return (
    parts.length === 0 || parts.some((part) => leadsOn(part, origin.kind === 'struct' ? depth - 1 : depth))
  );
}

/** A factory of middleware, or of an object with methods. */
function mayGiveCode({ returned }: Fn): boolean {
  const isCode = (expr: Expr | undefined): boolean => expr !== undefined && unwrap(expr).kind === 'function';
  return returned.some(
    (value) =>
      isCode(value) ||
      (value.kind === 'call' && value.args.some(isCode) && !COMMON_METHODS.has(value.name)) ||
      (value.kind === 'object' && value.properties.some((property) => isCode(property.value))),
  );
}
