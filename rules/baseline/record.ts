import type { Entry, Finding } from '../model/report.js';
import { placeOf } from '../model/wording.js';
import { groupBy, uniqueBy } from '../support/collections.js';
import { compareText } from '../support/paths.js';
import { Pairing } from './pairing.js';

/** A site, a rule that it breaks, and the routes on which it may. It has no line number, so it outlives edits. */
export interface BaselineRecord {
  file: string;
  rule: string;
  function: string;
  table: string | null;
  operation: string | null;
  shape: string;
  /** Each unchecked reference of a call has a record of its own. */
  field?: string;
  /** The label of each accepted route. Version 1 named them only for a bypass, and otherwise accepts any. */
  entries?: string[];
}

/** What a call or a signature is, wherever in its file it stands. */
export type Subject = Pick<BaselineRecord, 'file' | 'function' | 'table' | 'operation' | 'shape' | 'field'>;

/** The data call that a finding is about, also when the finding stands at a caller. */
export function subjectOf(finding: Finding): Subject {
  const { table, operation, field, site = finding, dataCall = finding } = finding;
  return {
    file: site.file,
    function: dataCall.function,
    table,
    operation,
    shape: dataCall.shape,
    ...(field && { field }),
  };
}

export function unfolded(finding: Finding): Finding[] {
  return [finding, ...(finding.folded ?? [])];
}

/** The findings of each data call or signature. Identical calls on different lines are kept apart. */
export function bySubject(findings: readonly Finding[]): Finding[][] {
  const keyOf = (finding: Finding): string =>
    JSON.stringify([placeOf(finding.site ?? finding), ...callIdentity(subjectOf(finding))]);
  return [...groupBy(findings, keyOf).values()];
}

/** One record for each site and rule, however many callers its findings stand at. */
export function recordsOf(findings: readonly Finding[]): BaselineRecord[] {
  return bySubject(findings).flatMap((group) =>
    [...groupBy(group, ({ rule }) => rule)].map(([rule, same]) => ({
      ...subjectOf(same[0]!),
      rule,
      entries: entriesOf(same)
        .map(({ label }) => label)
        .sort(compareText),
    })),
  );
}

export function entriesOf(findings: readonly Finding[]): Entry[] {
  return uniqueBy(
    findings.flatMap(({ entries = [] }) => entries),
    entryKey,
  );
}

export function entryKey({ label, file, line }: Omit<Entry, 'kind'>): string {
  return `${label}\0${file}:${line}`;
}

export function callIdentity(item: Subject): unknown[] {
  return [item.function, item.table, item.operation, item.shape, item.field];
}

/** All that identifies a finding within its file. */
export function identityOf(item: BaselineRecord | Finding): unknown[] {
  return [item.function, item.rule, item.table, item.operation, item.shape];
}

export function identityWithFile(item: BaselineRecord | Finding): unknown[] {
  return [item.file, ...identityOf(item)];
}

/** Each known label answers for one entry, so a second route under the same label is new. */
export function entriesBeyond(known: string[], entries: Entry[] = []): Entry[] {
  const labelled = known.map((label) => ({ label }));
  return new Pairing(labelled, entries).by(({ label }) => [label]).added;
}
