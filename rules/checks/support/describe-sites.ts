import { gather } from '../../support/collections.js';
import { compareText } from '../../support/paths.js';
import type { SiteServices } from '../../provenance/services.js';
import { isEntry, type Route } from '../../calls/graph/reach.js';
import { entryOf, pathOf } from '../../calls/paths.js';
import type { Directive } from '../../program/directives.js';
import { functionName, unitOf } from '../../program/nodes.js';
import { comparePlaces } from '../../model/places.js';
import type { Entry, Site, Sweep } from '../../model/report.js';
import type { Case, DataSite } from '../../queries/data-site.js';
import { SCOPE_ORDER } from '../../queries/engine/engine-options.js';
import { shapeOf } from '../../program/shape.js';

export function casesWith(site: DataSite, ...scopes: Case['scope'][]): Case[] {
  return site.cases.filter(({ scope }) => scopes.includes(scope));
}

/** A site's reach is that of the callers who give it its scope, so a flag is never blamed on those who pass none. */
export function describeSite(services: SiteServices, site: DataSite): Site {
  const { call, form, operation, access, table } = site;
  const unit = unitOf(call);
  const scope = services.sites.scopeOf(site);
  const { reach, route, case: worst } = services.sites.reachOf(site, casesWith(site, scope));
  const scopes = SCOPE_ORDER.filter((each) => casesWith(site, each).length > 0);
  return {
    file: unit.file,
    line: unit.lineAt(call.start),
    endLine: unit.lineAt(call.end - 1),
    column: unit.columnAt(call.start),
    function: functionName(call.owner),
    form,
    operation,
    access,
    table,
    scope,
    reach,
    path: pathOf(route, call),
    reason: worst!.reason,
    shape: shapeOf(call),
    ...(scopes.length > 1 && {
      cases: scopes.map((each) => ({
        scope: each,
        reach: services.sites.reachOf(site, casesWith(site, each)).reach,
      })),
    }),
  };
}

/** A helper that serves several tables is listed under each. */
export function rowsOf({ tables }: DataSite, site: Site): Site[] {
  return tables?.map((table) => ({ ...site, table })) ?? [site];
}

/** A route from each entry that some of a site's cases hold for. */
export function routesOf({ reach }: SiteServices, { call }: DataSite, cases: Case[]): Route[] {
  const untraced = cases.filter(({ route }) => !route);
  return [
    ...cases.flatMap(({ route }) => route ?? []),
    ...(untraced.length > 0 ? reach.resolvedRoutes(call.owner, untraced) : []),
  ];
}

/** Every entry that reaches some of a site's cases by resolved calls. */
export function entriesReaching(services: SiteServices, site: DataSite, cases: Case[]): Entry[] {
  const entries = gather(routesOf(services, site, cases), (route) => {
    const { origin, start } = route;
    if (!isEntry(origin)) return [];
    if (origin.node !== start.unit.main) return entryOf(origin);
    const { file, line } = pathOf(route, site.call)[0]!;
    return { ...entryOf(origin), file, line };
  });
  return sortedEntries(entries);
}

/** Those of them that are requests. */
export function requestsReaching({ reach }: SiteServices, { call }: DataSite, cases: Case[]): Entry[] {
  const untraced = cases.filter(({ route }) => !route);
  const traced = gather(cases, ({ route }) => (route && isEntry(route.origin) ? route.origin : []));
  return sortedEntries([...traced, ...reach.requests(call.owner, untraced)].map(entryOf));
}

/** Each once. */
export function sortedEntries(entries: Entry[]): Entry[] {
  const sorted = entries.toSorted(compareEntries);
  return sorted.filter((entry, at) => at === 0 || compareEntries(entry, sorted[at - 1]!) !== 0);
}

function compareEntries(a: Entry, b: Entry): number {
  return comparePlaces(a, b) || compareText(a.label, b.label) || compareText(a.kind, b.kind);
}

/** The `sweep` directive on a bypass's flag, or else on its call. */
function warrantOf(services: SiteServices, site: DataSite): Directive | undefined {
  const flags = casesWith(site, 'bypass').flatMap((each) => each.flags ?? []);
  return [...flags, site.call].flatMap((node) => services.directives.covering(node, 'sweep'))[0];
}

export function describeSweep(
  services: SiteServices,
  site: DataSite,
  { file, line, function: name, table, reach }: Site,
): Sweep {
  const directive = warrantOf(services, site);
  const warrant = directive
    ? { file: directive.unit.file, line: directive.unit.lineAt(directive.start), reason: directive.reason }
    : null;
  return {
    file,
    line,
    function: name,
    table,
    reach,
    warrant,
    entries: entriesReaching(services, site, casesWith(site, 'bypass')),
  };
}
