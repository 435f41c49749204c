import type { Entry, Finding } from '../model/report.js';
import { compareText } from '../support/paths.js';
import { Pairing } from './pairing.js';

/** What a finding is. It has no line number, so it outlives edits around the code that it names. */
export interface BaselineRecord {
  file: string;
  rule: string;
  function: string;
  table: string | null;
  operation: string | null;
  shape: string;
  /** For a bypass: the label of each request entry that reached it when it was accepted. */
  entries?: string[];
}

const BYPASS_RULES: ReadonlySet<string> = new Set(['no-request-bypass', 'no-unproven-bypass']);

export function recordOf(finding: Finding): BaselineRecord {
  const { file, rule, table, operation, shape, entries } = finding;
  const record = { file, rule, function: finding.function, table, operation, shape };
  return entries || BYPASS_RULES.has(rule)
    ? { ...record, entries: (entries ?? []).map(({ label }) => label).sort(compareText) }
    : record;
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
