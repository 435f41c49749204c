import type { Call, Fn, Node } from '../../facts/syntax.js';
import type { SiteServices } from '../services.js';
import type { EntryPoint } from '../../calls/graph/hop.js';
import { callGiven, isModule } from '../../program/nodes.js';

/** Something that a path to a data call may pass through. Each test gives the thing that it found. */
export interface Gate<Found> {
  /** It is passed on the way to a node, within the functions written around that node. */
  before(node: Node): Found | undefined;
  /** It is passed before an entry's handler. */
  atEntry?(entry: EntryPoint): Found | undefined;
  /** Paths from background entries need not pass it. */
  requestsOnly: boolean;
}

/** What the paths to a node pass, provided that there is one and that none goes round it. */
export function onEveryPath<Found>(
  services: SiteServices,
  start: Node,
  gate: Gate<Found>,
): Found | undefined {
  let found = gate.before(start);
  const open = new Set<Fn>(found ? [] : [start.owner]);
  for (const fn of open) {
    if (isModule(fn) && !gate.requestsOnly) return undefined;
    const { hops, entries, escapes } = services.graph.callers(fn);
    if (hops.length + entries.length + escapes.length === 0 && !gate.requestsOnly) return undefined;
    for (const entry of entries) {
      const passed = gate.atEntry?.(entry);
      if (!passed && (entry.kind === 'request' || !gate.requestsOnly)) return undefined;
      found ??= passed;
    }
    for (const { node } of escapes) {
      const passed = gate.before(node);
      // A callback that is handed to a library runs for whoever runs the code around it.
      if (!passed && (fn.name || isModule(node.owner))) return undefined;
      if (!passed) open.add(node.owner);
      found ??= passed;
    }
    for (const { at } of hops) {
      const passed = gate.before(at);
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
