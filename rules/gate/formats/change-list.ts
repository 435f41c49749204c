import type { Site, Step } from '../../model/report.js';
import { unique } from '../../support/collections.js';
import { type Route, sourceOf } from '../routes.js';
import type { Changes, Reclassified } from '../since/changes.js';
import { callOf, placeOf, someOf } from '../../model/wording.js';
import { describeRecord } from './summary.js';

interface Change {
  file: string;
  /** Missing where the change has no line in today's code. */
  line?: number;
  text: string;
  path?: Step[];
  /** The label of the route that changed. */
  route?: string;
}

export interface ChangeGroup {
  title: string;
  /** Whether it weakens the proof, perhaps without failing the gate. */
  weakens: boolean;
  changes: Change[];
}

export function changesTitle({ ref, commit }: Changes): string {
  return `Changes since ${commit.startsWith(ref) ? ref.slice(0, 10) : `${ref} (${commit.slice(0, 10)})`}`;
}

export const NO_CHANGES = 'The census did not change.';

function group(title: string, weakens: boolean, changes: Change[]): ChangeGroup[] {
  return changes.length > 0 ? [{ title, weakens, changes }] : [];
}

/** What a change did to the table of routes. */
export function listRouteChanges(changes: Changes): ChangeGroup[] {
  const removed = changes.lostEntries.filter(({ kind }) => kind === 'request');
  return [
    ...routeGroups(changes),
    ...group(
      'Removed routes',
      false,
      removed.map(({ file, label }) => ({ file, text: label })),
    ),
  ];
}

function routeGroups({ newRoutes, changedRoutes }: Changes): ChangeGroup[] {
  const about = ({ file, line, label }: Route, words: string[]): Change => ({
    file,
    line,
    route: label,
    text: `${label}: ${words.join('; ')}`,
  });
  const added = (hasFindings: boolean): Change[] =>
    newRoutes
      .filter(({ findings }) => findings.length > 0 === hasFindings)
      .map((route) => about(route, describeRoute(route)));
  const changed = (weakened: boolean): Change[] =>
    changedRoutes
      .filter((change) => change.weakened === weakened)
      .map(({ route, differences }) => about(route, differences));
  return [
    ...group('Weakened routes', true, changed(true)),
    ...group('New routes with findings', true, added(true)),
    ...group('New routes', false, added(false)),
    ...group('Changed routes', false, changed(false)),
  ];
}

function describeRoute(route: Route): string[] {
  const lists = {
    'checks:': route.checks.map(({ text }) => text),
    writes: route.writes,
    reads: route.reads,
    breaks: unique(route.findings.map(({ rule }) => rule)),
  };
  const filled = Object.entries(lists).filter(([, list]) => list.length > 0);
  return [`tenant ${sourceOf(route)}`, ...filled.map(([lead, list]) => `${lead} ${list.join(', ')}`)];
}

/** The changes in words, the gravest first, for every format that people read. */
export function listChanges(changes: Changes): ChangeGroup[] {
  const waivedRoutes = changes.newWaivedRoutes.map(({ finding, entries }) => ({
    file: finding.file,
    line: finding.line,
    text: `${finding.function}, waived from ${finding.rule}, is now reached from ${someOf(
      entries.map((entry) => `${entry.label} (${placeOf(entry)})`),
      5,
    )}`,
  }));
  const groups = [
    ...routeGroups(changes),
    ...group('Sweeps that a request now reaches', true, changes.exposedSweeps.map(exposedSweep)),
    ...group('New routes into waived sites', true, waivedRoutes),
    ...group(
      'Added waivers',
      true,
      changes.newWaivers.map(({ file, line, rule, reason }) => ({
        file,
        line,
        text: `allow ${rule}: ${reason}`,
      })),
    ),
    ...group(
      'Added baseline records',
      true,
      changes.newBaselineRecords.map((record) => ({
        file: record.file,
        text: describeRecord(record) + (record.entries?.length ? `, from ${someOf(record.entries, 5)}` : ''),
      })),
    ),
    ...group(
      'Changed settings',
      true,
      changes.changedSettings.map((key) => ({ file: 'config', text: `"${key}" changed` })),
    ),
    ...group(
      'New gaps',
      true,
      changes.newGaps.map(({ file, line, reason }) => ({ file, line, text: reason })),
    ),
    ...group(
      'Lost entries',
      true,
      changes.lostEntries.map(({ file, kind, label }) => ({
        file,
        text: `${label} is no longer a ${kind} entry`,
      })),
    ),
    ...group('Changed classifications', false, changes.reclassified.map(reclassified)),
    ...group(
      'New sites',
      false,
      changes.newSites.map((site) => ({ file: site.file, line: site.line, text: describeSite(site) })),
    ),
    ...group(
      'Removed sites',
      false,
      changes.removedSites.map((site) => ({ file: site.file, text: describeSite(site) })),
    ),
  ];
  return groups.sort((a, b) => Number(b.weakens) - Number(a.weakens));
}

function exposedSweep(change: Reclassified): Change {
  return { ...reclassified(change), path: change.site.path };
}

function reclassified({ site, before, fileChanged }: Reclassified): Change {
  const moves = (['scope', 'reach'] as const)
    .filter((key) => before[key] !== site[key])
    .map((key) => `${key} ${before[key]} → ${site[key]}`);
  const cause = fileChanged ? '' : ', though its file did not change';
  return {
    file: site.file,
    line: site.line,
    text: `${callOf(site)} in ${site.function}: ${moves.join(', ')}${cause}`,
  };
}

function describeSite(site: Site): string {
  return `${callOf(site)} in ${site.function}: scope ${site.scope}, reach ${site.reach}`;
}

export function whereIs({ file, line }: Change): string {
  return line === undefined ? file : placeOf({ file, line });
}
