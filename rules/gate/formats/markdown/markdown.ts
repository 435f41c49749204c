import type { Reach, Site } from '../../../model/report.js';
import { callOf, evidenceOf, number, placeOf, someOf } from '../../../model/wording.js';
import { unique } from '../../../support/collections.js';
import { type Charge, CrossReference } from '../../cross-reference.js';
import { errorsIn, type Outcome } from '../../outcome.js';
import { listChanges } from '../change-list.js';
import type { Context } from '../index.js';
import { coverageOf, describeRecord, verdictOf } from '../summary.js';
import { changeBlocks, gapSection, warningBlocks } from './blocks.js';
import { findingBlocks } from './findings.js';
import { code, documentOf, prose, section } from './syntax.js';

const UNREACHED: Record<Reach, string> = {
  request: 'a request',
  possible: 'code that is not analysed',
  background: 'the background',
  none: 'nothing',
};

export function markdown(outcome: Outcome, { command, all }: Context): string {
  const { findings, warnings, changes, gaps, stale } = outcome;
  return documentOf([
    `## Tenant audit: ${errorsIn(outcome) > 0 ? 'failed' : 'passed'}`,
    `**${verdictOf(outcome)}.** ${coverageOf(outcome)}.`,
    ...warningBlocks(warnings),
    ...findingBlocks(findings, all),
    ...(changes ? changeBlocks(changes, listChanges(changes)) : []),
    siteSection(outcome, command),
    ...(command === 'census' ? censusBlocks(outcome) : []),
    gapSection(changes && command === 'check' ? [] : gaps),
    section(
      'Stale baseline records',
      ['File', 'Finding that is gone'],
      stale.map((record) => [code(record.file), prose(describeRecord(record))]),
    ),
  ]);
}

/** `census` lists every site. `check` lists what a reviewer signs off: the change, or else what is at stake. */
function siteSection(outcome: Outcome, command: Context['command']): string {
  const { sites, changes } = outcome;
  const links = new CrossReference(outcome);
  const list = (title: string, listed: Site[]): string =>
    section(
      title,
      ['Site', 'Reachable from', 'Classification', 'How it is discharged'],
      listed.map((site) => siteRow(site, links)),
    );
  if (command === 'census') return list('Sites', sites);
  if (changes) {
    const changed = [...changes.exposedSweeps, ...changes.reclassified].map(({ site }) => site);
    return list('New and changed sites', [...changed, ...changes.newSites]);
  }
  const isAtStake = (site: Site): boolean =>
    site.scope === 'bypass' ||
    (site.access === 'write' && site.scope !== 'exempt') ||
    links.chargesAt(site).length > 0;
  return list('Writes and bypasses', sites.filter(isAtStake));
}

function siteRow(site: Site, links: CrossReference): string[] {
  const sweep = links.sweepAt(site);
  const reaching =
    sweep?.reach === 'background' ? sweep.entries : links.visitsTo(site).map(({ entry }) => entry);
  const labels = reaching.map(({ label }) => label);
  const entries = labels.length > 0 ? labels : site.path.slice(0, 1).map((step) => step.function);
  const charges = unique(links.chargesAt(site).map(chargeOf));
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
      tables.map((table) => [
        code(table.name),
        table.tenant ? 'a tenant' : 'no tenant (exempt)',
        prose(evidenceOf(table)),
      ]),
    ),
  ];
}
