import type { CallServices } from '../calls/services.js';
import type { Call, Fn, Node } from '../facts/syntax.js';
import { callGiven, isModule } from '../program/nodes.js';

/** What every path to a node passes, if none goes round it. `before` looks within the functions around one node. */
export function onEveryPath<Found>(
  { graph }: CallServices,
  start: Node,
  before: (node: Node) => Found | undefined,
): Found | undefined {
  let found = before(start);
  const open = new Set<Fn>(found ? [] : [start.owner]);
  for (const fn of open) {
    if (isModule(fn)) return undefined;
    const { hops, entries, escapes } = graph.callers(fn);
    if (entries.length > 0 || hops.length + escapes.length === 0) return undefined;
    for (const { node } of escapes) {
      const passed = before(node);
      // A callback that is handed to a library runs for whoever runs the code around it.
      if (!passed && (fn.name || isModule(node.owner))) return undefined;
      if (!passed) open.add(node.owner);
      found ??= passed;
    }
    for (const { at } of hops) {
      const passed = before(at);
      if (!passed) open.add(at.owner);
      found ??= passed;
    }
  }
  return found;
}

/** The calls that are given a node, or one of the functions that it is written in. */
export function wrappersOf(node: Node): Call[] {
  const calls: Call[] = [];
  for (let fn = node.kind === 'function' ? node : node.owner; !isModule(fn); fn = fn.owner) {
    for (let call = callGiven(fn); call; call = callGiven(call)) calls.push(call);
  }
  return calls;
}
