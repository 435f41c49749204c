import { descendants } from '../../facts/children.js';
import type { Call, Fn } from '../../facts/syntax.js';
import type { QueryServices } from '../../queries/services.js';

/**
 * Whether a function makes a call in the engine form, itself or through what it calls. A library's call needs no such
 * question: the input is followed to it, and it is reported if a tenant was needed there.
 */
export function leadsToEngine({ adapters, engineSites, flow }: QueryServices, start: Fn): boolean {
  if (![...adapters.dataCalls.keys()].some((operation) => engineSites.calls(operation).length > 0))
    return false;
  const reached = new Set([start]);
  for (const fn of reached) {
    const calls = descendants(fn, (node): node is Call => node.kind === 'call');
    if (calls.some((call) => engineSites.isEngineCall(call))) return true;
    for (const expr of calls) for (const callee of flow.callees({ expr })) reached.add(callee.fn);
  }
  return false;
}
