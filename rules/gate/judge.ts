import type { Baseline, Judgement } from '../baseline/baseline.js';
import { type OpenFinding, reopened } from '../baseline/reopened.js';
import type { Finding, Place } from '../model/report.js';
import type { Analysis } from './analysis.js';
import type { Analysed } from './report-cache.js';

/** A report has one path for each finding. The others take the analyser, so they are asked for only when needed. */
export async function judge(
  baseline: Baseline,
  analysis: Analysis,
  { report, inputs }: Analysed,
): Promise<Judgement> {
  const judgement = baseline.judge(report.findings);
  if (judgement.undecided.length === 0) return judgement;
  const waysTo = await analysis.waysTo('undecided', judgement.undecided.map(siteOf), inputs);
  return baseline.judge(report.findings, (finding) => waysTo(siteOf(finding)).map(({ path }) => path));
}

export async function openFindings(
  { open, newEntries }: Judgement,
  analysis: Analysis,
  inputs: string,
): Promise<OpenFinding[]> {
  if (newEntries.size === 0) return open;
  const waysTo = await analysis.waysTo('reopened', [...newEntries.keys()].map(siteOf), inputs);
  return open.map((finding) => {
    const entries = newEntries.get(finding);
    return entries ? reopened(finding, entries, waysTo(siteOf(finding))) : finding;
  });
}

function siteOf(finding: Finding): Place {
  return finding.site ?? finding;
}
