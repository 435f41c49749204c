import type { Entry, Finding, Way } from '../model/report.js';
import { placeOf, problemOf, someOf } from '../model/wording.js';
import { entryKey } from './record.js';

export interface OpenFinding extends Finding {
  /** Where the baseline accepts its site: the routes for which it does not. */
  newEntries?: Entry[];
}

/** Says why a finding that was accepted counts again, and shows the new way in, not the one that is known. */
export function reopened(finding: Finding, newEntries: Entry[], ways: Way[]): OpenFinding {
  const routes = newEntries.map((entry) => `${entry.label} (${placeOf(entry)})`);
  const news = `The baseline accepts it, but not from ${someOf(routes, 3)}.`;
  const told = {
    ...finding,
    message: `${problemOf(finding)} ${news} ${finding.advice}`.trimEnd(),
    newEntries,
  };

  const added = new Set(newEntries.map(entryKey));
  const [start] = finding.path;
  if (start && added.has(entryKey({ ...start, label: start.function }))) return told;
  const way = ways.find(({ entry }) => added.has(entryKey(entry)));
  // The input belongs to the route whose path is being replaced.
  return way ? { ...told, path: way.path, input: undefined } : told;
}

/** The routes on which a finding counts. */
export function openEntriesOf({ newEntries, entries = [] }: OpenFinding): Entry[] {
  return newEntries ?? entries;
}
