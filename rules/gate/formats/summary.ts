import type { Finding, Reach, Scope, Site } from '../../model/report.js';
import type { BaselineRecord } from '../../baseline/record.js';
import { errorsIn, type Outcome } from '../outcome.js';
import { count, number } from '../../model/wording.js';

/** From what needs a reviewer most to what needs one least. */
export const SCOPES: Scope[] = ['none', 'unknown', 'bypass', 'system', 'guarded', 'tenant', 'exempt'];
export const REACHES: Reach[] = ['request', 'possible', 'background', 'none'];

export const PRUNE_ADVICE = 'Run "tenant-audit baseline --prune" to drop them.';

/** For example "2 errors, 1 warning; 14 accepted by the baseline". */
export function verdictOf(outcome: Outcome): string {
  const { findings, accepted, waivers, stale } = outcome;
  const errors = errorsIn(outcome);
  const waived = waivers.flatMap((waiver) => waiver.findings).length;
  const open =
    findings.length > 0
      ? `${count(errors, 'error')}, ${count(findings.length - errors, 'warning')}`
      : `No ${accepted.length > 0 ? 'new ' : ''}findings`;
  const rest = [
    accepted.length > 0 && `${number(accepted.length)} accepted by the baseline`,
    waived > 0 && `${number(waived)} waived`,
    stale.length > 0 && count(stale.length, 'stale baseline record'),
  ];
  return [open, ...rest.filter(Boolean)].join('; ');
}

/** How much was looked at, which is what a clean result is worth. */
export function coverageOf({ files, entries, sites, gaps }: Outcome): string {
  const requests = entries.filter(({ kind }) => kind === 'request').length;
  const writes = sites.filter(({ access }) => access === 'write').length;
  return [
    count(files, 'file'),
    count(requests, 'request entry', 'request entries'),
    count(entries.length - requests, 'background entry', 'background entries'),
    count(writes, 'write'),
    count(sites.length - writes, 'read'),
    count(gaps.length, 'gap'),
  ].join(', ');
}

/** For each scope that occurs, the number of sites of each reach in `REACHES`. */
export function totalsOf(sites: Site[]): [Scope, number[]][] {
  return SCOPES.flatMap((scope) => {
    const own = sites.filter((site) => site.scope === scope);
    const amounts = REACHES.map((reach) => own.filter((site) => site.reach === reach).length);
    return own.length > 0 ? [[scope, amounts]] : [];
  });
}

export function errorsFirst(findings: Finding[]): Finding[] {
  return findings.toSorted((a, b) => Number(b.severity === 'error') - Number(a.severity === 'error'));
}

export function describeRecord(record: BaselineRecord): string {
  const call = [record.operation, record.table].filter(Boolean).join(' ');
  return `${record.rule} in ${record.function}${call && ` (${call})`}`;
}
