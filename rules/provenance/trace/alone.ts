import type { Fn } from '../../facts/syntax.js';
import { truthOf } from '../origins/conditions.js';
import { closed, unknown } from '../origins/origin.js';
import { outermost, type Activation } from './activation.js';
import { apply } from './functions.js';
import { awaited } from './promises.js';
import { emptySlots } from './request.js';
import type { Trace } from './trace.js';

/** Runs a function by itself, on arguments of which nothing is known. */
export function traceFunction(trace: Trace, fn: Fn): Activation {
  const run = outermost(trace, fn.unit.main, emptySlots());
  const closure = closed(fn);
  const args = fn.parameters.map(({ name }) => unknown(fn, [], name));
  for (const arg of args) if (isRequiredTenant(run, fn, arg.name)) run.assume(truthOf(arg, true));
  run.expose(awaited(run, apply(run, { closure, args })));
  return run;
}

function isRequiredTenant({ services }: Activation, fn: Fn, name: string): boolean {
  const { optional, type } = fn.parameters.find((each) => each.name === name)!;
  const types = services.types.resolve(type, fn.unit);
  return (
    services.tenancy.isTenantKey(name) &&
    !optional &&
    types.length > 0 &&
    types.every(({ kind }) => kind === 'primitive')
  );
}
