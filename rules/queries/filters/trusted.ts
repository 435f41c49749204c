import type { Call, Expr } from '../../facts/syntax.js';
import type { TableServices } from '../../tables/services.js';
import type { Term } from '../../calls/flow/frame.js';
import { chainNames, functionName } from '../../program/nodes.js';
import { matchesAny } from '../../program/wildcards.js';
import type { Predicate } from '../predicate.js';
import { locate } from '../../values/locate.js';

/** Whether a setting names an expression: by its last name, or with its holder as in `teams.assertMember`. */
export function isNamed(services: TableServices, patterns: readonly string[], expr: Expr): boolean {
  if (patterns.length === 0) return false;
  const [name = '', holder = ''] = chainNames(expr);
  if (matchesAny(patterns, name) || matchesAny(patterns, `${holder}.${name}`)) return true;
  const fn = services.definitions.functionOf(expr);
  return !!fn?.name && (matchesAny(patterns, fn.name) || matchesAny(patterns, functionName(fn)));
}

export function callsNamed(services: TableServices, patterns: readonly string[], call: Call): boolean {
  if (patterns.length === 0) return false;
  if (isNamed(services, patterns, call.callee)) return true;
  if (!patterns.some((pattern) => pattern.endsWith(`.${call.name}`))) return false;
  return services.flow.callees({ expr: call }).some(({ fn }) => matchesAny(patterns, functionName(fn)));
}

/** Where a function of the `scopes` setting made a value, the condition that it stands for. */
export function scopeBehind(services: TableServices, term: Term): Predicate | undefined {
  if (services.config.scopes.length === 0) return undefined;
  const { root, frame } = locate(term);
  return root.kind === 'call' && callsNamed(services, services.config.scopes, root)
    ? { kind: 'trusted', name: root.name, call: { expr: root, frame } }
    : undefined;
}
