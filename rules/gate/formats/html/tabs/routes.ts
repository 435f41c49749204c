import { entryKey } from '../../../../baseline/record.js';
import type { ListedEntry } from '../../../../model/report.js';
import { placeOf, someOf } from '../../../../model/wording.js';
import { append, unique } from '../../../../support/collections.js';
import { type Route, sourceOf, TENANT_SOURCES } from '../../../routes.js';
import { SCOPES } from '../../summary.js';
import type { Item, Line } from '../item.js';
import { NO_FINDING, SCOPE_BADGES, sourceBadge, statusBadge } from '../labels.js';
import { findingLine, type Sources, tableLine } from './sources.js';

export function routeItems(sources: Sources, routes: Route[]): Item[] {
  const entries = new Map(sources.outcome.entries.map((entry) => [entryKey(entry), entry]));
  return routes.map((route) => routeItem(sources, route, entries.get(entryKey(route))!));
}

function routeItem(sources: Sources, route: Route, entry: ListedEntry): Item {
  const { links, ids, excerpts } = sources;
  const { label, checks, reads, writes, findings } = route;
  const source = sourceOf(route);
  const tables = unique([...writes, ...reads]);
  const visits = links.visitsBy(entry).toSorted((a, b) => SCOPES.indexOf(a.scope) - SCOPES.indexOf(b.scope));
  const accessTo = (table: string): string =>
    [writes.includes(table) && 'writes', reads.includes(table) && 'reads'].filter(Boolean).join(' and ');
  return {
    id: ids.ofEntry(entry)!,
    title: label,
    detail:
      writes.length > 0
        ? `writes ${someOf(writes, 2)}`
        : reads.length > 0
          ? `reads ${someOf(reads, 2)}`
          : undefined,
    place: placeOf(route),
    badges: [...findings.slice(0, 1).map(({ status }) => statusBadge(status)), sourceBadge(route)],
    facets: {
      tenant: sourceBadge(route)[0],
      finding: findings.length > 0 ? unique(findings.map(({ status }) => status)) : NO_FINDING,
      access: unique(visits.map(({ site }) => site.access)),
      table: tables,
    },
    facts: [
      [
        'Tenant',
        source === 'no tenant table'
          ? "It reaches no call on a tenant's table that the analysis could follow."
          : TENANT_SOURCES[source],
      ],
    ],
    steps: excerpts.along([], label, entry),
    sections: [
      ['Findings', links.chargesOn(entry).map((charge) => findingLine(sources, charge))],
      [
        'Checks',
        checks.map((check) => ({
          label: check.text,
          place: placeOf(check),
          steps: excerpts.along([], 'Check', check),
        })),
      ],
      ['Sites', visits.map(({ site, scope }) => ({ to: ids.of(site), badge: SCOPE_BADGES[scope] }))],
      [
        'Tables',
        tables.map((table): Line => ({ ...tableLine(sources, table), badge: [accessTo(table), 'plain'] })),
      ],
    ],
  };
}

export function backgroundItems(sources: Sources): Item[] {
  const { outcome, ids, excerpts } = sources;
  const reached = new Map<string, Line[]>();
  for (const site of outcome.sites) {
    for (const { entry } of sources.waysTo(site))
      if (entry.kind === 'background') append(reached, entryKey(entry), { to: ids.of(site) });
  }
  return outcome.entries
    .filter(({ kind }) => kind === 'background')
    .map((entry) => ({
      id: ids.ofEntry(entry)!,
      title: entry.label,
      place: placeOf(entry),
      badges: [],
      facets: {},
      steps: excerpts.along([], entry.label, entry),
      sections: [['Sites', reached.get(entryKey(entry)) ?? []]],
    }));
}
