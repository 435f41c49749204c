import { entryKey } from '../../../../baseline/record.js';
import type { Finding, Reach } from '../../../../model/report.js';
import { callOf, count, placeOf } from '../../../../model/wording.js';
import { groupBy, unique, uniqueBy } from '../../../../support/collections.js';
import type { Charge } from '../../../cross-reference.js';
import type { Badge, Item, Line } from '../item.js';
import { noticeOf, reachLabel, statusBadge } from '../labels.js';
import { entryLine, type Sources, tableLine } from './sources.js';

/** One item for each cause. */
export function findingItems(sources: Sources): Item[] {
  const { links, ids } = sources;
  const causes = groupBy(
    links.charges,
    ({ finding, status }) => `${status} ${finding.cause ?? ids.of(finding)}`,
  );
  return [...causes.values()].map((charges) => causeItem(sources, charges));
}

function causeItem(sources: Sources, charges: Charge[]): Item {
  const { links, ids } = sources;
  const [first, ...others] = charges as [Charge, ...Charge[]];
  const { finding, status, waiver } = first;
  const findings = charges.map((charge) => charge.finding);
  const tables = unique(findings.flatMap(({ table }) => table ?? []));
  const sites = unique(findings.flatMap((each) => links.sitesOf(each)));
  const otherLine = (charge: Charge): Line => ({
    id: ids.of(charge.finding),
    label: titleOf(charge.finding),
    place: placeOf(charge.finding),
    notice: noticeOf(charge),
    steps: stepsOf(sources, charge.finding),
  });
  return {
    id: ids.of(finding),
    title: finding.function,
    detail: finding.rule,
    place: placeOf(finding),
    badges: [
      statusBadge(status),
      ...(others.length > 0 ? [[count(charges.length, 'finding'), 'plain'] satisfies Badge] : []),
    ],
    facets: {
      status,
      rule: unique(findings.map(({ rule }) => rule)),
      reach: unique(findings.map((each) => reachLabel(reachOf(sources, each)))),
      table: tables,
    },
    notices: [noticeOf(first)],
    steps: stepsOf(sources, finding),
    sections: [
      ['The same edit fixes', others.map(otherLine)],
      ['Routes', routeLines(sources, charges)],
      ['Sites', sites.map((site) => ({ to: ids.of(site) }))],
      ['Tables', tables.map((table) => tableLine(sources, table))],
      ['Waiver', waiver ? [{ to: ids.of(waiver) }] : []],
    ],
  };
}

function titleOf(finding: Finding): string {
  return finding.operation ? `${finding.function}: ${callOf(finding)}` : finding.function;
}

/** Those that the baseline does not accept come first. */
function routeLines(sources: Sources, charges: Charge[]): Line[] {
  const added = charges.flatMap(({ finding }) => finding.newEntries ?? []);
  const all = charges.flatMap(({ finding }) => sources.links.entriesOf(finding));
  const keys = new Set(added.map(entryKey));
  return uniqueBy([...added, ...all], entryKey).map((entry) => ({
    ...entryLine(sources, entry),
    ...(keys.has(entryKey(entry)) && { badge: ['not in the baseline', 'bad'] }),
  }));
}

/** From the entry, by way of the client's value, to the query. */
function stepsOf({ links, excerpts }: Sources, finding: Finding): number[] {
  const { input, dataCall } = finding;
  const end = links.sitesOf(finding)[0] ?? finding;
  const path = finding.path.map((step) =>
    dataCall && placeOf(step) === placeOf(finding) ? { ...step, note: step.note ?? 'reported here' } : step,
  );
  return excerpts.along(path, titleOf({ ...finding, function: end.function }), end, input);
}

/** A site's own reach is that of its worst callers, who may not be this finding's. */
function reachOf({ links }: Sources, finding: Finding): Reach {
  if (finding.entries?.length) return 'request';
  const start = links.entryStarting(finding.path);
  if (start?.kind === 'background') return 'background';
  return (
    links.sitesOf(finding)[0]?.reach ?? (start ? 'request' : finding.path.length > 0 ? 'possible' : 'none')
  );
}
