import type { Entry, Finding, Gap, Reach, Report, Scope, Site, Waiver } from '../../model/report.js';
import {
  type BaselineRecord,
  callIdentity,
  entriesBeyond,
  identityOf,
  identityWithFile,
} from '../../baseline/record.js';
import { answersFor } from '../../baseline/succession.js';
import { Pairing } from '../../baseline/pairing.js';
import { compareRoutes, type RouteChanges } from './route-changes.js';

/** One version of a project. */
export interface Snapshot {
  report: Report;
  baseline: readonly BaselineRecord[];
  /** The content hash of each source file. */
  hashes: ReadonlyMap<string, string>;
  /** Each setting's value, as JSON. */
  settings: Record<string, string>;
}

export interface Reclassified {
  site: Site;
  before: { scope: Scope; reach: Reach };
  /** If not, the cause lies elsewhere and the diff of the change does not show this site. */
  fileChanged: boolean;
}

/** What a change did to the census. Removed sites and lost entries have their earlier places. */
export interface Changes extends RouteChanges {
  ref: string;
  commit: string;
  exposedSweeps: Reclassified[];
  reclassified: Reclassified[];
  newSites: Site[];
  removedSites: Site[];
  newWaivedRoutes: { finding: Finding; entries: Entry[] }[];
  newWaivers: Waiver[];
  newBaselineRecords: BaselineRecord[];
  newGaps: Gap[];
  lostEntries: Entry[];
  changedSettings: string[];
}

const EXPOSURE: Record<Reach, number> = { none: 0, background: 0, possible: 1, request: 2 };

/** Things are matched by what they are and never by line, so code that only moved shows no change. */
export function compare(before: Snapshot, after: Snapshot): Omit<Changes, 'ref' | 'commit'> {
  const sites = pairSites(before.report.sites, after.report.sites);
  const changed = after.report.sites.flatMap((site): Reclassified[] => {
    const { scope, reach, file } = sites.pairs.get(site) ?? site;
    if (scope === site.scope && reach === site.reach) return [];
    return [
      {
        site,
        before: { scope, reach },
        fileChanged: before.hashes.get(file) !== after.hashes.get(site.file),
      },
    ];
  });
  const isExposedSweep = ({ site, before }: Reclassified): boolean =>
    site.scope === 'bypass' && before.scope === 'bypass' && EXPOSURE[site.reach] > EXPOSURE[before.reach];

  return {
    ...compareRoutes(before.report, after.report),
    exposedSweeps: changed.filter(isExposedSweep),
    reclassified: changed.filter((change) => !isExposedSweep(change)),
    newSites: sites.added,
    removedSites: sites.removed,
    newWaivedRoutes: newWaivedRoutes(before.report.waivers, after.report.waivers),
    newWaivers: new Pairing(before.report.waivers, after.report.waivers)
      .by(({ file, rule, reason, findings }) => [file, rule, reason, findings.map(identityOf)])
      .by(({ file, rule, reason }) => [file, rule, reason])
      .by(({ rule, reason, findings }) => [rule, reason, findings.map(identityOf)]).added,
    newBaselineRecords: new Pairing(before.baseline, after.baseline)
      .by((record) => [record.file, ...callIdentity(record)], acceptsNoMore)
      .by(callIdentity, acceptsNoMore).added,
    newGaps: new Pairing(before.report.gaps, after.report.gaps)
      .by(({ file, reason }) => [file, withoutLines(reason)])
      .by(
        ({ reason }) => [withoutLines(reason)],
        ({ file }) => !after.hashes.has(file),
      ).added,
    lostEntries: new Pairing(before.report.entries, after.report.entries)
      .by(({ kind, label, file }) => [kind, label, file])
      .by(({ kind, label }) => [kind, label]).removed,
    changedSettings: Object.keys(after.settings).filter(
      (key) => before.settings[key] !== after.settings[key],
    ),
  };
}

/** The same call; then one that moved; then one that was edited where it stands. */
function pairSites(before: Site[], after: Site[]): Pairing<Site, Site> {
  const call = (site: Site): unknown[] => [site.operation, site.table];
  return new Pairing(before, after)
    .by((site) => [site.file, site.function, ...call(site), site.shape, site.scope, site.reach])
    .by((site) => [site.file, site.function, ...call(site), site.shape])
    .by((site) => [site.function, ...call(site), site.shape])
    .by((site) => [site.file, ...call(site), site.shape])
    .by((site) => [site.file, site.function, ...call(site)]);
}

/** Under a waiver that was already there, a new route, or a new site with its routes, fails nothing. */
function newWaivedRoutes(before: Waiver[], after: Waiver[]): Changes['newWaivedRoutes'] {
  const stated = new Set(before.map(({ rule, reason }) => `${rule} ${reason}`));
  const findings = after
    .filter(({ rule, reason }) => stated.has(`${rule} ${reason}`))
    .flatMap((waiver) => waiver.findings);
  const { pairs } = new Pairing(
    before.flatMap((waiver) => waiver.findings),
    findings,
  )
    .by(identityWithFile)
    .by(identityOf)
    .by((finding) => [finding.file, finding.function, finding.rule, finding.table, finding.operation]);
  return findings.flatMap((finding) => {
    const known = pairs.get(finding)?.entries?.map(({ label }) => label) ?? [];
    const entries = entriesBeyond(known, finding.entries);
    return entries.length > 0 ? [{ finding, entries }] : [];
  });
}

function acceptsNoMore(before: BaselineRecord, after: BaselineRecord): boolean {
  if (!answersFor(before, after.rule)) return false;
  if (!before.entries || !after.entries) return !before.entries;
  return new Pairing(before.entries, after.entries).by((label) => [label]).added.length === 0;
}

export function withoutLines(reason: string): string {
  return reason.replace(/:\d+/g, '');
}
