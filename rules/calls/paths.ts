import type { Fn, Node } from '../facts/syntax.js';
import { isEntry, type Route } from './graph/reach.js';
import type { EntryPoint } from './graph/hop.js';
import { functionName, placeOf, unitOf } from '../program/nodes.js';
import { type Entry, type Place, type Step } from '../model/report.js';
import { derive } from '../support/tracking/derive.js';

/** A report names one entry at hundreds of sites. */
export const entryOf = derive(
  ({ kind, label, node }: EntryPoint): Entry => {
    const { file, line } = placeOf(node);
    return { kind, label, file, line };
  },
  { weak: true },
);

/** A route as a reader follows it: where the entry is registered, each call on the way, then the end. */
export function pathOf(route: Route | undefined, end: Node): Step[] {
  if (!route) return [];
  const { origin, hops } = route;
  const steps = hops.toReversed().map(({ at, note }) => stepAt(placeOf(at), at.owner, note));
  const last =
    end.kind === 'call' ? { file: unitOf(end).file, line: unitOf(end).lineAt(end.start) } : placeOf(end);
  steps.push(stepAt(last, end.kind === 'function' ? end : end.owner));
  // Top-level code is registered nowhere: its entry is the statement that starts the path.
  const first = origin.node === route.start.unit.main ? steps[0]! : placeOf(origin.node);
  return [
    { file: first.file, line: first.line, function: isEntry(origin) ? origin.label : origin.reason },
    ...steps,
  ];
}

function stepAt({ file, line }: Place, fn: Fn, note?: string): Step {
  return note ? { file, line, function: functionName(fn), note } : { file, line, function: functionName(fn) };
}
