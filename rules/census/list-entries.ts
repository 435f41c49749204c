import { entryOf } from '../calls/paths.js';
import { comparePlaces } from '../model/places.js';
import type { Entry, ListedEntry, Scope, TenantSource } from '../model/report.js';
import { placeOf, unitOf } from '../program/nodes.js';
import type { Visit } from '../provenance/provenance.js';
import type { SiteServices } from '../provenance/services.js';
import type { DataSite } from '../queries/data-site.js';
import { SCOPE_ORDER } from '../queries/engine/engine-options.js';
import { groupBy, memoise, uniqueBy } from '../support/collections.js';

/** Worst first. */
const SOURCES: TenantSource[] = [
  'unchecked input',
  'none',
  'unknown',
  'authority',
  'checked input',
  'session',
];

/** Gives each request entry the sites that it was followed to, where its tenant comes from, and its checks. */
export function listEntries(services: SiteServices, entries: Entry[], sites: DataSite[]): ListedEntry[] {
  const keyOf = ({ kind, label, file, line }: Entry): string => `${kind}\n${label}\n${file}\n${line}`;
  const requests = services.entries.all().filter(({ kind }) => kind === 'request');
  const points = groupBy(requests, (point) => keyOf(entryOf(point)));
  const byCall = new Map(sites.map((site) => [site.runBy ?? site.call, site]));
  // Only a library's call is judged by the trace. A bypass, and any call in the engine form, has the site's scope.
  const scopeOfSite = memoise((site: DataSite): Scope | undefined =>
    site.cases.some(({ route }) => route) ? undefined : services.sites.scopeOf(site),
  );
  const scopeOf = ({ call, scope }: Visit): Scope => scopeOfSite(byCall.get(call)!) ?? scope;
  return entries.map((entry) => {
    if (entry.kind !== 'request') return entry;
    const visits = (points.get(keyOf(entry)) ?? [])
      .flatMap((point) => services.provenance.visitsOf(point))
      .filter(({ call }) => byCall.has(call));
    const worstFirst = visits.toSorted(
      (a, b) => SCOPE_ORDER.indexOf(scopeOf(a)) - SCOPE_ORDER.indexOf(scopeOf(b)),
    );
    const reached = uniqueBy(worstFirst, ({ call }) => call).map((visit) => {
      const { call } = byCall.get(visit.call)!;
      const unit = unitOf(call);
      return {
        file: unit.file,
        line: unit.lineAt(call.start),
        column: unit.columnAt(call.start),
        scope: scopeOf(visit),
      };
    });
    const sources = visits
      .filter((visit) => scopeOf(visit) !== 'exempt')
      .map((visit) =>
        (visit.faults ?? !/^(?:none|system|bypass)$/.test(scopeOf(visit))) ? visit.tenant : 'none',
      );
    const checks = visits
      .flatMap((visit) => visit.checks)
      .map(({ at, text }) => {
        const { file, line } = placeOf(at);
        return { file, line, text };
      });
    const tenant = SOURCES.find((source) => sources.includes(source));
    const { kind, label, file, line } = entry;
    return {
      kind,
      label,
      file,
      line,
      sites: reached.sort((a, b) => comparePlaces(a, b) || a.column - b.column),
      ...(tenant && { tenant }),
      checks: uniqueBy(checks, ({ file, line, text }) => `${file}:${line} ${text}`).sort(comparePlaces),
    };
  });
}
