import type { Finding, Step } from '../model/report.js';
import { placeOf } from '../model/wording.js';
import { remember } from '../support/collections.js';
import { type BaselineRecord, subjectOf } from './record.js';
import { answersFor, isOfSplitRule } from './succession.js';

/**
 * A version 1 record at a caller does not say where its site is. When the finding has left that caller, the
 * record is matched to the same operation on the same table, on a path through the caller's function.
 */
export function answeredAtCallers(
  records: BaselineRecord[],
  findings: Finding[],
  pathsTo: (finding: Finding) => Step[][],
): Map<Finding, BaselineRecord> {
  const known = new Map<Finding, Step[]>();
  const callsAbove = (finding: Finding): Step[] =>
    remember(known, finding, () => {
      const paths = finding.dataCall ? [finding.path] : [finding.path, ...pathsTo(finding)];
      // The first step is the entry, and the site's own function is no caller.
      return paths.flatMap((path) => path.slice(1)).filter((step) => !isIn(step, subjectOf(finding)));
    });
  const answers = new Map<Finding, BaselineRecord>();
  for (const record of records.filter(isOfSplitRule)) {
    const open = findings.filter((finding) => !answers.has(finding) && answersFor(record, finding.rule));
    const call = open
      .filter((finding) => isSameOperation(record, finding))
      .flatMap(callsAbove)
      .find((step) => isIn(step, record));
    if (!call) continue;
    // One record stood for every query that the call led to.
    for (const finding of open) {
      if (callsAbove(finding).some((step) => placeOf(step) === placeOf(call))) answers.set(finding, record);
    }
  }
  return answers;
}

/** The findings whose other paths could show that one of these records is theirs. */
export function undecidedAmong(findings: Finding[], records: BaselineRecord[]): Finding[] {
  const waiting = records.filter(
    (record) => isOfSplitRule(record) && findings.some((finding) => isSameOperation(record, finding)),
  );
  return findings.filter(({ rule, dataCall }) => !dataCall && waiting.some((one) => answersFor(one, rule)));
}

function isSameOperation(record: BaselineRecord, { table, operation }: Finding): boolean {
  return record.table === table && record.operation === operation;
}

function isIn(step: Step, place: { file: string; function: string }): boolean {
  return step.file === place.file && step.function === place.function;
}
