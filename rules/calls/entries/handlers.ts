import type { Expr, Fn } from '../../facts/syntax.js';
import type { FlowServices } from './services.js';
import type { Term } from '../flow/frame.js';
import type { Value } from '../flow/value.js';
import { matchesAny } from '../../program/wildcards.js';
import { LIMITS } from '../../model/limits.js';
import type { Registration } from './registration.js';

/** Whether a registration takes the function that its handlers hold under these keys. */
export function takes({ paths, direct, takesAll }: Registration, keys: readonly string[]): boolean {
  if (keys.length === 0) return direct;
  return takesAll === true || (paths !== undefined && matchesAny(paths, keys.join('.')));
}

/** The functions of a registration, found backward from it, each with the keys that it is under. */
export function functionsOf(services: FlowServices, registration: Registration): Map<Fn, string[]> {
  const { handlers, frame, paths = [] } = registration;
  const found = new Map<Fn, string[]>();
  const mayLead = (keys: string[]): boolean =>
    paths.some((path) => path.includes('*') || `${path}.`.startsWith(`${keys.join('.')}.`));
  const visit = (term: Term, keys: string[], depth: number): void => {
    for (const value of services.flow.values(term)) {
      if (value.kind === 'function' && takes(registration, keys)) found.set(value.node, keys);
      if (depth >= LIMITS.handlerDepth || (value.kind !== 'collection' && paths.length === 0)) continue;
      for (const [key, expr] of contents(services, value)) {
        const inner = key === undefined ? keys : [...keys, key];
        const isOpen = key === undefined || mayLead(inner);
        if (isOpen) visit({ expr, frame: 'frame' in value ? value.frame : undefined }, inner, depth + 1);
      }
    }
  };
  for (const expr of handlers) visit({ expr, frame }, [], 0);
  return found;
}

/** Whether it is, or holds, a module, a class or an instance, by what is written. Value flow is asked only what was passed in. */
export function showsMembers(services: FlowServices, expr: Expr, depth = 0): boolean {
  const found = services.definitions.of(expr);
  const inner = (part: Expr | undefined): boolean =>
    part !== undefined && depth < LIMITS.handlerDepth && showsMembers(services, part, depth + 1);
  if (found.kind === 'object') return found.properties.some(({ value }) => inner(value));
  if (found.kind === 'array') return found.items.some(inner);
  if (found.kind === 'spread') return inner(found.value);
  if (found.kind === 'module' || found.kind === 'class') return true;
  if (found.kind === 'call' && services.definitions.functionOf(found.callee)?.returned.some(inner))
    return true;
  const isPassedIn = found.kind === 'ref' || found.kind === 'member';
  if (isPassedIn && services.flow.values({ expr }).some(({ kind }) => kind === 'module')) return true;
  return services.types.of(expr).some((type) => type.kind === 'object' && type.class !== undefined);
}

/** What a value holds, each under its key. The items of a list, and what is spread, have none. */
function contents({ definitions }: FlowServices, value: Value): [key: string | undefined, expr: Expr][] {
  switch (value.kind) {
    case 'collection':
      return value.node.kind === 'array' ? value.node.items.map((item) => [undefined, item]) : [];
    case 'object':
      if (value.node.kind !== 'object') return [];
      return value.node.properties.flatMap((item) =>
        item.value ? [[item.kind === 'property' ? item.name : undefined, item.value]] : [],
      );
    case 'class':
    case 'instance':
      return definitions
        .lineage(value.node)
        .flatMap(({ properties }) => properties)
        .flatMap((item) =>
          item.value?.kind === 'function' && !item.private ? [[item.name, item.value]] : [],
        );
    case 'module':
      return [...value.node.unit.exports.values()]
        .flat()
        .map(({ name, value: expr }) => [name === '*' || name === '=' ? undefined : name, expr]);
    default:
      return [];
  }
}
