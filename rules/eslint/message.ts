import type { Diagnostic, Step } from '../model/report.js';
import { printable } from '../support/printable.js';
import { count, placeOf } from '../model/wording.js';

/** A message is one line in most of the places that show it. */
const MAX_STEPS = 5;

/** One call in a handler may lead to many bypasses. It is one mistake, and gets one report. */
export function mergeHandlerMarks(diagnostics: Diagnostic[]): Diagnostic[] {
  const byCall = new Map<number, Diagnostic[]>();
  for (const mark of diagnostics.filter(({ at }) => at === 'handler')) {
    byCall.set(mark.span.start, [...(byCall.get(mark.span.start) ?? []), mark]);
  }
  const merged = [...byCall.values()].map((marks) => {
    const first = marks[0]!;
    const others = count(marks.length - 1, 'more bypass', 'more bypasses');
    return marks.length > 1 ? { ...first, message: `${first.message} It leads to ${others}.` } : first;
  });
  return [...diagnostics.filter(({ at }) => at === 'site'), ...merged];
}

/** What a report says: the check's words, then the path that proves them. */
export function messageOf({ at, message, finding }: Diagnostic): string {
  const [entry, ...steps] = finding.path;
  const hasPath = at === 'site' && entry && steps.length > 0;
  return printable(hasPath ? `${message} Path: ${describePath(entry, steps)}.` : message);
}

function describePath(entry: Step, steps: Step[]): string {
  // A callback goes by the name of the function that it is written in.
  const names = steps.map((step) => step.function).filter((name, at, all) => name !== all[at - 1]);
  const hidden = names.length - MAX_STEPS;
  if (hidden > 0) names.splice(2, hidden + 1, `${hidden + 1} more`);
  return [`${entry.function} (${placeOf(entry)})`, ...names].join(' → ');
}
