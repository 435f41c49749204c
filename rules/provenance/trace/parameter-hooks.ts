import { PARAMETER_HOOK } from '../../adapters/origins/vocabulary.js';
import type { Call, Expr } from '../../facts/syntax.js';
import { receiverOf, unwrap } from '../../program/nodes.js';
import type { TraceServices } from './trace.js';

/** `router.param('id', (req, res, next, id) => …)` runs before each route of that router whose path has `:id`. */
export function parameterHooksOf(
  { definitions, program }: TraceServices,
  route: Call,
  label: string,
): { name: string; hook: Expr }[] {
  const routerOf = (call: Call): Expr | undefined => {
    const receiver = receiverOf(call);
    const link = receiver && unwrap(receiver);
    return link?.kind === 'call' ? (routerOf(link) ?? link) : link && definitions.of(link);
  };
  const names: string[] = label.match(/(?<=:)\w+/g) ?? [];
  return (names.length > 0 ? program.calls(PARAMETER_HOOK) : []).flatMap((call) => {
    const [key, hook] = call.args;
    const name = hook && definitions.textOf(key!);
    return name && names.includes(name) && routerOf(call) === routerOf(route) ? { name, hook } : [];
  });
}
