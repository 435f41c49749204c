import type { DriverResult } from '../../adapters/data/library.js';
import { DRIVER_RESULTS } from '../../adapters/data/sql.js';
import type { Call, Expr } from '../../facts/syntax.js';
import { rewrap } from '../../program/nodes.js';
import { matchesAny } from '../../program/wildcards.js';
import { once } from '../../support/collections.js';
import type { Context } from '../context.js';
import type { Query } from '../query.js';

/** Adds to a query how the driver hands over its result. `last` is the call that runs it. */
export function resultsOf(
  context: Context,
  last: Call,
  client: Expr,
  isPrepared: boolean,
): (query: Query) => Query {
  const driver = once(() => driverOf(context, last, client));
  return (query) => {
    const { rows, count, outcome = query.outcome, missing } = driver() ?? {};
    const isCount = query.result?.shape === 'count';
    // A count that the driver keeps somewhere unknown must not be taken for rows.
    const holder = isCount
      ? { shape: count === undefined ? 'summary' : 'count', under: count }
      : { under: rows, count: rows && !query.result?.shape ? count : undefined };
    return {
      ...query,
      outcome,
      immediate: isPrepared && missing !== 'null' && rows === undefined,
      result: { ...query.result, ...holder, under: holder.under || undefined, missing },
    } as Query;
  };
}

function driverOf({ services }: Context, call: Call, client: Expr): DriverResult | undefined {
  const { program, definitions, flow } = services;
  const members = membersRead(call);
  const isRead = ({ rows, count }: DriverResult): boolean =>
    members.some((name) => (name === rows && name !== '0') || name === count);
  const used = DRIVER_RESULTS.filter(({ packages }) => packages.some((name) => program.uses(name)));
  const named = used.filter(({ calls }) => calls.includes(call.name));
  // A wrapper of the project's own may give the driver's result or only its rows. Its use tells which.
  if (definitions.functionOf(call.callee)) return used.find(isRead) ?? named.find(({ outcome }) => outcome);
  if (named.length <= 1) return named[0];
  const origins = (): string[] => flow.packagesOf(client);
  return (
    named.find(isRead) ??
    named.find(({ packages }) => origins().some((name) => matchesAny(packages, name))) ??
    named[0]
  );
}

/** The members that are read off the value of a call, at once or through a variable. */
function membersRead(call: Call): string[] {
  const outer = rewrap(call);
  const { parent } = outer;
  const uses =
    parent.kind === 'assign' && parent.target.kind === 'ref' ? parent.target.variable.reads : [outer];
  return uses.flatMap((use) => (use.parent.kind === 'member' ? use.parent.name : []));
}
