import { count, evidenceOf, placeOf } from '../../../../model/wording.js';
import { groupBy, unique } from '../../../../support/collections.js';
import type { Item, Line } from '../item.js';
import { entryLine, findingLine, type Sources } from './sources.js';

/** Exempt tables come first: a wrong one there hides every call on it. */
export function tableItems(sources: Sources): Item[] {
  const { outcome, links, ids, excerpts } = sources;
  const sitesOf = groupBy(outcome.sites, ({ table }) => table ?? '');
  const chargesOf = groupBy(links.charges, ({ finding }) => finding.table ?? '');
  const tables = outcome.tables.toSorted((a, b) => Number(a.tenant) - Number(b.tenant));
  return tables.map((table) => {
    const { name, tenant, evidence, file, line } = table;
    const sites = sitesOf.get(name) ?? [];
    const visits = sites.flatMap((site) => links.visitsTo(site));
    const writers = new Set(visits.filter(({ site }) => site.access === 'write').map(({ entry }) => entry));
    const routes = unique([...writers, ...visits.map(({ entry }) => entry)]);
    const place = file === undefined || line === undefined ? undefined : { file, line };
    return {
      id: ids.ofTable(name)!,
      title: name,
      detail: count(sites.length, 'site'),
      place: place ? placeOf(place) : evidence,
      badges: [tenant ? ['tenant', 'good'] : ['exempt', 'plain']],
      facets: { kind: tenant ? 'tenant' : 'exempt' },
      facts: [
        ['Evidence', evidenceOf(table)],
        tenant
          ? ['If it is shared', 'List it under "tables.global" in the config.']
          : [
              "If it is a tenant's",
              'Calls on it are not checked. List it under "tables.tenant" in the config.',
            ],
      ],
      steps: place && excerpts.along([], name, place),
      sections: [
        ['Findings', (chargesOf.get(name) ?? []).map((charge) => findingLine(sources, charge))],
        [
          'Routes',
          routes.map((entry): Line => ({
            ...entryLine(sources, entry),
            badge: [writers.has(entry) ? 'writes' : 'reads', 'plain'],
          })),
        ],
        ['Sites', sites.map((site) => ({ to: ids.of(site) }))],
      ],
    };
  });
}
