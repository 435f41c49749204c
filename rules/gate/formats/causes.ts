import { entryKey } from '../../baseline/record.js';
import { type OpenFinding, openEntriesOf } from '../../baseline/reopened.js';
import type { Entry, Finding } from '../../model/report.js';
import { append, uniqueBy } from '../../support/collections.js';

/** Findings that one edit would fix. The first stands for them all. */
export type Cause = [first: OpenFinding, ...others: OpenFinding[]];

export const ROUTES_SHOWN = 10;

/** Of warnings, which do not fail the gate and must not bury what does. */
export const CAUSES_SHOWN = 10;

/** The causes of the findings of one severity, in the order of their first findings. */
export function causesOf(findings: OpenFinding[], severity: Finding['severity']): Cause[] {
  const causes = new Map<unknown, OpenFinding[]>();
  for (const finding of findings)
    if (finding.severity === severity) append(causes, finding.cause ?? finding, finding);
  return [...causes.values()] as Cause[];
}

export function commonestFirst(causes: Cause[]): Cause[] {
  return causes.toSorted((a, b) => b.length - a.length);
}

function routesOfCause(cause: Cause): Entry[] {
  return uniqueBy(cause.flatMap(openEntriesOf), entryKey);
}

/** Without the route that the first finding's path shows. */
export function otherRoutesOf(cause: Cause): Entry[] {
  const [start] = cause[0].path;
  const shown = start && entryKey({ ...start, label: start.function });
  return routesOfCause(cause).filter((entry) => entryKey(entry) !== shown);
}
