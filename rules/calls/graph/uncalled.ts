import type { Expr, Fn } from '../../facts/syntax.js';
import { functionName, holderOf, isModule, propertyOf, rewrap } from '../../program/nodes.js';
import type { CallServices } from '../services.js';
import type { Escape } from './hop.js';

/**
 * A function that nothing calls, and that a framework with no adapter could find by its export. It proves nothing
 * about its callees: a timer that also calls one of them does not make that one `background`.
 */
export function uncalledExport(services: CallServices, fn: Fn): Escape | undefined {
  if (isModule(fn) || !isWithinReach(services, fn)) return undefined;
  const { entries, hops, escapes } = services.graph.callers(fn);
  if (entries.length + escapes.length > 0 || hops.some(({ at }) => at.owner !== fn)) return undefined;
  return { node: fn, reason: `${functionName(fn)} is exported, and what calls it was not found` };
}

/** Whoever constructs a class in the project, by `new` or in a container, is seen to call its methods. */
function isWithinReach({ flow }: CallServices, fn: Fn): boolean {
  const isExported = (subject: Expr): boolean =>
    flow.places(subject).some(({ expr }) => rewrap(expr).parent.kind === 'export');
  const holder = holderOf(fn);
  if (isExported(fn)) return true;
  if (!holder || propertyOf(fn)?.private || !isExported(holder)) return false;
  if (holder.kind === 'object' || propertyOf(fn)?.static) return true;
  const isRegistered =
    holder.decorators !== undefined && flow.places(holder).some(({ expr }) => expr.parent.kind === 'array');
  return !isRegistered && flow.sightings(holder.construct).length === 0;
}
