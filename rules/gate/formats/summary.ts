import type { Finding, Reach, Scope, Site } from '../../model/report.js';
import type { BaselineRecord } from '../../baseline/record.js';
import { groupBy } from '../../support/collections.js';
import { type Route, sourceOf, TENANT_SOURCES } from '../routes.js';
import { errorsIn, type Outcome, unreadIn } from '../outcome.js';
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
  const unread = unreadIn(outcome);
  const open =
    findings.length > 0
      ? `${count(errors, 'error')}, ${count(findings.length - errors, 'warning')}`
      : `No ${accepted.length > 0 ? 'new ' : ''}findings`;
  const rest = [
    accepted.length > 0 && `${number(accepted.length)} accepted by the baseline`,
    waived > 0 && `${number(waived)} waived`,
    stale.length > 0 && count(stale.length, 'stale baseline record'),
    unread.length > 0 && `not read: ${unread.join(', ')}`,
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

/** For example "12 routes, by the source of their tenant: 1 unchecked input, 11 session". */
export function routeTotalsOf(routes: Route[]): string {
  const bySource = groupBy(routes, sourceOf);
  const totals = [...Object.keys(TENANT_SOURCES), 'no tenant table']
    .filter((source) => bySource.has(source))
    .map((source) => `${number(bySource.get(source)!.length)} ${source}`);
  return routes.length > 0
    ? `${count(routes.length, 'route')}, by the source of their tenant: ${totals.join(', ')}`
    : 'No routes';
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

/** GitHub code scanning shows no more results of one run than this. */
const SHOWN_BY_GITHUB = 5000;

export function overflowOf(outcome: Outcome): string | undefined {
  const { length } = outcome.findings;
  if (length <= SHOWN_BY_GITHUB) return undefined;
  const hidden = Math.max(errorsIn(outcome) - SHOWN_BY_GITHUB, 0);
  return (
    `GitHub shows only ${number(SHOWN_BY_GITHUB)} of these ${number(length)} results. Errors come first, and ` +
    `${hidden > 0 ? `${number(hidden)} of them are` : 'none of them is'} among the rest. --format json has them all.`
  );
}
