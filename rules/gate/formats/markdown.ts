import type { Finding, Reach, Site, Step } from '../../model/report.js';
import { errorsIn, type Outcome } from '../outcome.js';
import type { Changes } from '../since/changes.js';
import { callOf, number, placeOf, someOf } from '../../model/wording.js';
import { changesTitle, listChanges, NO_CHANGES, whereIs } from './change-list.js';
import { type Charge, Discharges } from './discharge.js';
import type { Context } from './index.js';
import { code, prose, section, table } from './markdown-syntax.js';
import { coverageOf, describeRecord, errorsFirst, verdictOf } from './summary.js';

const UNREACHED: Record<Reach, string> = {
  request: 'a request',
  possible: 'code that is not analysed',
  background: 'the background',
  none: 'nothing',
};

export function markdown(outcome: Outcome, { command }: Context): string {
  const { findings, warnings, changes, gaps, stale } = outcome;
  const blocks = [
    `## Tenant audit: ${errorsIn(outcome) > 0 ? 'failed' : 'passed'}`,
    `**${verdictOf(outcome)}.** ${coverageOf(outcome)}.`,
    ...warnings.map((warning) => `> [!WARNING]\n> ${prose(warning)}`),
    section(
      'Findings',
      ['Finding', 'Site', 'Path from the entry', 'What is wrong'],
      errorsFirst(findings).map(findingRow),
    ),
    ...(changes ? changeBlocks(changes) : []),
    siteSection(outcome, command),
    ...(command === 'census' ? censusBlocks(outcome) : []),
    section(
      'Gaps',
      ['Place', 'What the analysis could not read or follow'],
      (changes && command === 'check' ? [] : gaps).map((gap) => [code(placeOf(gap)), prose(gap.reason)]),
    ),
    section(
      'Stale baseline records',
      ['File', 'Finding that is gone'],
      stale.map((record) => [code(record.file), prose(describeRecord(record))]),
    ),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

function findingRow(finding: Finding): string[] {
  return [
    `**${finding.severity}** ${code(finding.rule)}`,
    `${code(placeOf(finding))}<br>${code(finding.function)}`,
    pathOf(finding.path),
    prose(finding.message),
  ];
}

function pathOf(path: Step[]): string {
  return path.map((step) => code(step.function)).join(' → ');
}

function changeBlocks(changes: Changes): string[] {
  const rows = listChanges(changes).flatMap(({ title, weakens, changes: list }) =>
    list.map((change) => [
      weakens ? `**${title}**` : title,
      code(whereIs(change)),
      prose(change.text) + (change.path ? `<br>${pathOf(change.path)}` : ''),
    ]),
  );
  return [
    `### ${prose(changesTitle(changes))}`,
    rows.length > 0 ? table(['Change', 'Place', 'What'], rows) : NO_CHANGES,
  ];
}

/** `census` lists every site. `check` lists what a reviewer signs off: the change, or else what is at stake. */
function siteSection(outcome: Outcome, command: Context['command']): string {
  const { sites, changes } = outcome;
  const discharges = new Discharges(outcome);
  const list = (title: string, listed: Site[]): string =>
    section(
      title,
      ['Site', 'Reachable from', 'Classification', 'How it is discharged'],
      listed.map((site) => siteRow(site, discharges)),
    );
  if (command === 'census') return list('Sites', sites);
  if (changes) {
    const changed = [...changes.exposedSweeps, ...changes.reclassified].map(({ site }) => site);
    return list('New and changed sites', [...changed, ...changes.newSites]);
  }
  const isAtStake = (site: Site): boolean =>
    site.scope === 'bypass' ||
    (site.access === 'write' && site.scope !== 'exempt') ||
    discharges.chargesAt(site).length > 0;
  return list('Writes and bypasses', sites.filter(isAtStake));
}

function siteRow(site: Site, discharges: Discharges): string[] {
  const sweep = discharges.sweepAt(site);
  const labels = sweep?.reach === 'background' ? sweep.entries.map(({ label }) => label) : [];
  const entries = labels.length > 0 ? labels : site.path.slice(0, 1).map((step) => step.function);
  const charges = discharges.chargesAt(site).map(chargeOf);
  const grounds = sweep?.warrant ? `Warrant: ${sweep.warrant.reason}` : site.reason;
  return [
    `${code(placeOf(site))}<br>${code(site.function)}: ${prose(callOf(site))}`,
    site.reach === 'none'
      ? UNREACHED.none
      : `${site.reach}: ${someOf(entries.map(code), 3) || UNREACHED[site.reach]}`,
    classificationOf(site),
    [...charges, prose(grounds)].filter(Boolean).join('<br>'),
  ];
}

function classificationOf({ scope, reach }: Site): string {
  if (scope === 'bypass') {
    return {
      request: '**bypass on a request path**',
      possible: '**unproven bypass**',
      background: 'global sweep',
      none: 'global sweep',
    }[reach];
  }
  return {
    tenant: 'tenant-scoped',
    guarded: 'guarded',
    system: 'system context',
    none: '**unscoped**',
    unknown: '**unknown**',
    exempt: "not a tenant's table",
  }[scope];
}

function chargeOf({ finding, status, waiver }: Charge): string {
  if (waiver) return `Waived from ${code(finding.rule)}: ${prose(waiver.reason)}`;
  return `${status === 'accepted' ? 'Accepted by the baseline:' : '**Not discharged:**'} ${code(finding.rule)}`;
}

function censusBlocks({ waivers, tables }: Outcome): string[] {
  return [
    section(
      'Waivers',
      ['Place', 'Rule', 'Reason', 'Findings waived'],
      waivers.map((waiver) => [
        code(placeOf(waiver)),
        code(waiver.rule),
        prose(waiver.reason),
        number(waiver.findings.length),
      ]),
    ),
    section(
      'Tables',
      ['Table', 'Belongs to', 'Evidence'],
      tables.map(({ name, tenant, evidence }) => [
        code(name),
        tenant ? 'a tenant' : 'no tenant (exempt)',
        prose(evidence),
      ]),
    ),
  ];
}
