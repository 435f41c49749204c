import { comparePlaces } from '../model/places.js';
import type { Finding, ListedEntry, Place, Report, TenantSource } from '../model/report.js';
import { unique } from '../support/collections.js';
import { compareText } from '../support/paths.js';
import { CrossReference, type Status, STATUSES } from './cross-reference.js';

export interface RouteFinding extends Pick<
  Finding,
  'rule' | 'file' | 'line' | 'table' | 'operation' | 'message'
> {
  status: Status;
  site?: Place;
}

/** A request entry as a reviewer asks about it. */
export interface Route extends Place {
  label: string;
  tenant: TenantSource;
  checks: NonNullable<ListedEntry['checks']>;
  reads: string[];
  writes: string[];
  /** Whether any of those tables may be a tenant's. If none is, the route needs no tenant. */
  touchesTenantData: boolean;
  findings: RouteFinding[];
}

/** The worst first. */
export const TENANT_SOURCES: Record<TenantSource, string> = {
  'unchecked input': 'The client names the tenant or the row, and nothing relates it to the caller.',
  none: 'No tenant is involved in some data call.',
  unknown: 'The analysis could not tell where the tenant comes from.',
  authority: 'Access is granted by other means than a tenant, such as a staff flag or a signed token.',
  'checked input': 'The client names the tenant or the row, and a check relates it to the caller.',
  session: "The tenant is the signed-in caller's own.",
};

const SOURCE_ORDER = Object.keys(TENANT_SOURCES);

export const UNKNOWN_TABLE = '(unknown table)';

/** One for each request entry, the worst first. */
export function routesOf(report: Report, links = new CrossReference(report)): Route[] {
  return report.entries
    .filter(({ kind }) => kind === 'request')
    .map((entry) => routeOf(entry, links))
    .map((route) => ({ route, rank: rankOf(route) }))
    .sort((a, b) => a.rank - b.rank || comparePlaces(a.route, b.route))
    .map(({ route }) => route);
}

function routeOf(entry: ListedEntry, links: CrossReference): Route {
  const { label, file, line, tenant = 'none', checks = [] } = entry;
  const sites = links.visitsBy(entry).map(({ site }) => site);
  const tables = (access: string): string[] =>
    unique(sites.filter((site) => site.access === access).map(({ table }) => table ?? UNKNOWN_TABLE)).sort(
      compareText,
    );
  return {
    label,
    file,
    line,
    tenant,
    checks,
    reads: tables('read'),
    writes: tables('write'),
    touchesTenantData: sites.some(({ scope }) => scope !== 'exempt'),
    findings: links.chargesOn(entry).map(({ finding, status }) => {
      const { rule, file, line, site, table, operation, message } = finding;
      return { rule, status, file, line, site, table, operation, message };
    }),
  };
}

/** Each digit outranks those after it. */
function rankOf({ findings: [gravest], touchesTenantData, tenant, reads, writes }: Route): number {
  const digits = [
    gravest ? STATUSES.indexOf(gravest.status) : STATUSES.length,
    Number(!touchesTenantData),
    SOURCE_ORDER.indexOf(tenant),
    writes.length > 0 ? 0 : reads.length > 0 ? 1 : 2,
  ];
  return Number(digits.join(''));
}

export function isWorseSource(source: TenantSource, than: TenantSource): boolean {
  return SOURCE_ORDER.indexOf(source) < SOURCE_ORDER.indexOf(than);
}

/** "none" is a fault only on a route that touches a tenant's data. */
export function sourceOf({ tenant, touchesTenantData }: Route): TenantSource | 'no tenant table' {
  return tenant === 'none' && !touchesTenantData ? 'no tenant table' : tenant;
}
