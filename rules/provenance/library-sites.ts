import type { SourceUnit } from '../facts/unit.js';
import { unitOf } from '../program/nodes.js';
import { derive } from '../support/tracking/derive.js';
import type { SiteServices } from './services.js';
import { type Case, type DataSite, unknownSite } from '../queries/data-site.js';
import { configuredBypass, scopedByWrapper, statedBypass, withWrappedCallers } from './bypasses.js';
import { hasUnreadPart, type DataCall } from '../queries/query.js';
import type { Table } from '../model/report.js';
import { hasBranches } from '../queries/predicate.js';
import { uniqueBy } from '../support/collections.js';
import { casesOf } from './callers.js';
import { tablesOf } from './trace/data-calls.js';

/** The sites that are calls of a data library. */
export class LibrarySites {
  constructor(private readonly services: SiteServices) {}

  in(unit: SourceUnit): DataSite[] {
    return this.services.dataCalls.in(unit).flatMap(
      (call) =>
        this.services.questions.ask(
          call.call,
          'judging this call',
          () => this.#site(call),
          (reason) => unknownSite(call.call, call.form, reason),
        ) ?? [],
    );
  }

  readonly #site = derive((call: DataCall): DataSite | undefined => {
    const { services } = this;
    const own = tablesOf(services.provenance.services, call, call.queries);
    if (own.length === 0) return undefined;
    const bypass =
      statedBypass(services, call) ?? (isExempt(own) ? undefined : configuredBypass(services, call));
    const { tables, cases } = bypass
      ? { tables: own, cases: [{ ...bypass, hops: [] }] }
      : this.#judged(call, own);
    const known = tables.filter((table) => table !== null);
    const query = call.queries.find(({ action }) => action !== 'read') ?? call.queries[0]!;
    const isOneTable = tables.length === 1 || (own.length === call.queries.length && !own.includes(null));
    return {
      ...this.#placeOf(call, cases),
      form: call.form,
      operation: query.operation,
      access: query.action === 'read' ? 'read' : 'write',
      table: isOneTable ? ((known.find(({ tenant }) => tenant) ?? known[0])?.name ?? null) : null,
      ...(!isOneTable && known.length === tables.length && { tables: known.map(({ name }) => name) }),
      standings: known,
      cases: (bypass ?? isExempt(own)) ? cases : withWrappedCallers(services, call, cases),
    };
  });

  /** A prepared statement that one call runs, for requests alone, is reported where it is written and can be mended. */
  #placeOf({ call, prepared }: DataCall, cases: Case[]): Pick<DataSite, 'call' | 'runBy'> {
    const isNear = prepared && unitOf(prepared) === unitOf(call) && cases.every(({ route }) => route);
    const isOnlyRun =
      isNear &&
      this.services.dataCalls.in(unitOf(call)).filter((other) => other.prepared === prepared).length === 1;
    return isOnlyRun ? { call: prepared, runBy: call } : { call };
  }

  #judged(call: DataCall, own: (Table | null)[]): { tables: (Table | null)[]; cases: Case[] } {
    if (isExempt(own))
      return { tables: own, cases: [{ scope: 'exempt', reason: own[0]!.evidence, hops: [] }] };
    const isPlain =
      !own.includes(null) && !call.queries.some((query) => hasUnreadPart(query) || hasBranches(query.where));
    // An unproven read is a finding only under `no-unscoped-read`, so its other callers are not worth a search.
    const isMinor =
      call.queries.every(({ action }) => action === 'read') &&
      !own.includes(null) &&
      this.services.config.rules['no-unscoped-read'] === 'off';
    const cases = casesOf(this.services.provenance, call.call, { isPlain, isMinor });
    const tables = uniqueBy(
      cases.flatMap((each) => (each.tables.length > 0 ? each.tables : own)),
      (table) => table?.name,
    );
    const scoped = cases.every(({ scope }) => scope === 'tenant')
      ? undefined
      : scopedByWrapper(this.services, call);
    return { tables, cases: scoped ? [{ ...scoped, hops: [] }] : cases };
  }
}

function isExempt(tables: (Table | null)[]): boolean {
  return tables.every((table) => table?.tenant === false);
}
