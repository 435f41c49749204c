import type { Fn, Node } from '../facts/syntax.js';
import { isEntry, type Route } from './graph/reach.js';
import type { EntryPoint } from './graph/hop.js';
import { functionName, placeOf, unitOf } from '../program/nodes.js';
import type { Entry, Step } from '../model/report.js';

export function entryOf({ kind, label, node }: EntryPoint): Entry {
  return { kind, label, ...placeOf(node) };
}

/** A route as a reader follows it: where the entry is registered, each call on the way, then the end. */
export function pathOf(route: Route | undefined, end: Node): Step[] {
  if (!route) return [];
  const { origin, hops } = route;
  const calls = hops
    .toReversed()
    .map(({ at, note }) => ({ ...placeOf(at), function: functionName(at.owner), ...(note && { note }) }));
  const last =
    end.kind === 'call' ? { file: unitOf(end).file, line: unitOf(end).lineAt(end.start) } : placeOf(end);
  const steps = [...calls, { ...last, function: functionName(ownerOf(end)) }];
  // Top-level code is registered nowhere: its entry is the statement that starts the path.
  const first = origin.node === route.start.unit.main ? steps[0]! : placeOf(origin.node);
  return [
    { file: first.file, line: first.line, function: isEntry(origin) ? origin.label : origin.reason },
    ...steps,
  ];
}

function ownerOf(node: Node): Fn {
  return node.kind === 'function' ? node : node.owner;
}
