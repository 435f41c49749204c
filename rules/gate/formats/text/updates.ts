import { Pairing } from '../../../baseline/pairing.js';
import { identityOf, identityWithFile } from '../../../baseline/record.js';
import type { Finding, Gap } from '../../../model/report.js';
import { placeOf, problemOf } from '../../../model/wording.js';
import type { Outcome } from '../../outcome.js';
import { withoutLines } from '../../since/changes.js';
import type { Context, Reporter } from '../index.js';
import { addFindings } from './findings.js';
import { addGaps } from './gaps.js';
import { type Cell, Page } from './page.js';
import { addVerdict, text } from './text.js';

/** The whole report the first time, and after that how each differs from the one before. */
export function textThenUpdates(): Reporter {
  let last: Outcome | undefined;
  return (outcome, context) => {
    const before = last;
    last = outcome;
    return before ? update(before, outcome, context) : text(outcome, context);
  };
}

/** Nothing is matched by line, so code that only moved shows no change. */
function update(before: Outcome, after: Outcome, { palette, all }: Context): string {
  const findings = new Pairing(before.findings, after.findings)
    .by((finding) => [finding.severity, ...identityWithFile(finding)], hasNoNewRoute)
    .by((finding) => [finding.severity, ...identityOf(finding)], hasNoNewRoute);
  // A finding that another route now leads to is shown again, and is not gone.
  const gone = new Pairing(findings.removed, findings.added).by(identityWithFile).removed;
  const gaps = new Pairing(before.gaps, after.gaps).by(gapIdentity);

  const page = new Page(palette);
  const { dim, green } = palette;
  const isSame = gone.length + findings.added.length + gaps.added.length + gaps.removed.length === 0;
  page.line(0, [`[${new Date().toLocaleTimeString()}]${isSame ? ' No finding or gap changed.' : ''}`, dim]);
  page.section('Gone', [
    ...gone.map((finding): Cell[] => [[placeOf(finding), dim], [finding.rule, green], problemOf(finding)]),
    ...gaps.removed.map((gap): Cell[] => [[placeOf(gap), dim], [gap.kind, green], gap.reason]),
  ]);
  if (findings.added.length + gaps.added.length > 0) page.heading('New');
  addGaps(page, gaps.added, !all);
  addFindings(page, findings.added, all);
  return `\n${addVerdict(page, after).toString()}`;
}

function hasNoNewRoute(before: Finding, after: Finding): boolean {
  const known = new Set(before.entries?.map(({ label }) => label));
  return (after.entries ?? []).every(({ label }) => known.has(label));
}

function gapIdentity({ file, kind, reason }: Gap): unknown[] {
  return [file, kind, withoutLines(reason)];
}
