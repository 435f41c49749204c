import { Pairing } from '../../baseline/pairing.js';
import type { Report } from '../../model/report.js';
import { callOf, placeOf } from '../../model/wording.js';
import { uniqueBy } from '../../support/collections.js';
import { isWorseSource, type Route, routesOf, sourceOf } from '../routes.js';

interface ChangedRoute {
  route: Route;
  /** With its earlier places. */
  before: Route;
  /** Whether it gained a finding, lost a check, or takes its tenant from a worse source. */
  weakened: boolean;
  /** Each difference, in words. */
  differences: string[];
}

export interface RouteChanges {
  newRoutes: Route[];
  changedRoutes: ChangedRoute[];
}

export function compareRoutes(before: Report, after: Report): RouteChanges {
  const routes = routesOf(after);
  const { pairs, added } = new Pairing(routesOf(before), routes)
    .by(({ label, file }) => [label, file])
    .by(({ label }) => [label]);
  const changes = routes.flatMap((route) => (pairs.has(route) ? changeOf(pairs.get(route)!, route) : []));
  return { newRoutes: added, changedRoutes: changes.filter(({ differences }) => differences.length > 0) };
}

function changeOf(before: Route, route: Route): ChangedRoute {
  const diff = (wordsOf: (route: Route) => string[]): Record<'added' | 'removed', string[]> => {
    const [then, now] = [before, route].map((each) => wordsOf(each).map((text) => ({ text })));
    // A place in the words may have moved.
    const { added, removed } = new Pairing(then!, now!).by(({ text }) => [text.replace(/:\d+/g, '')]);
    return { added: added.map(({ text }) => text), removed: removed.map(({ text }) => text) };
  };
  const checks = diff((each) => each.checks.map(({ text }) => text));
  const [findings, reads, writes] = [
    diff(findingsIn),
    diff((each) => each.reads),
    diff((each) => each.writes),
  ];
  const lists: [string, string[]][] = [
    ['new finding:', findings.added],
    ['lost check:', checks.removed],
    ['new check:', checks.added],
    ['now writes', writes.added],
    ['now reads', reads.added],
    ['no longer writes', writes.removed],
    ['no longer reads', reads.removed],
    ['fixed:', findings.removed],
  ];
  const [source, earlier] = [sourceOf(route), sourceOf(before)];
  const isWorse = source !== earlier && route.touchesTenantData && isWorseSource(route.tenant, before.tenant);
  return {
    route,
    before,
    weakened: isWorse || findings.added.length > 0 || checks.removed.length > checks.added.length,
    differences: [
      ...(source === earlier ? [] : [`tenant ${earlier} → ${source}`]),
      ...lists.filter(([, list]) => list.length > 0).map(([lead, list]) => `${lead} ${list.join(', ')}`),
    ],
  };
}

/** One for each site and rule, so that a finding that only moves to a caller is no change. */
function findingsIn({ findings }: Route): string[] {
  return uniqueBy(findings, (finding) => `${finding.rule} ${placeOf(finding.site ?? finding)}`).map(
    (finding) => (finding.operation ? `${finding.rule} (${callOf(finding)})` : finding.rule),
  );
}
