import type { Call } from '../facts/syntax.js';
import type { SourceUnit } from '../facts/unit.js';
import { derive } from '../support/tracking/derive.js';
import type { SiteServices } from './services.js';
import { type DataSite, unknownSite } from '../queries/data-site.js';
import { configuredBypass, statedBypass, withWrappedCallers } from './grants/bypass.js';
import type { DataCall } from '../queries/query.js';
import { Cases, isExempt } from './verdicts/cases.js';
import { Judge } from './verdicts/judge.js';
import { Usage } from '../queries/usage.js';

/** The sites that are calls of a data library. */
export class LibrarySites {
  readonly #cases: Cases;

  constructor(private readonly services: SiteServices) {
    this.#cases = new Cases(
      services,
      new Judge(services, services.dataCalls),
      new Usage(services, services.dataCalls),
    );
  }

  in(unit: SourceUnit): DataSite[] {
    return this.where(unit, () => true);
  }

  /** Only the calls that are wanted are judged. */
  where(unit: SourceUnit, wanted: (call: Call) => boolean): DataSite[] {
    const calls = this.services.dataCalls.in(unit).filter(({ call }) => wanted(call));
    return calls.flatMap(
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
    const own = this.#cases.tablesOf(call);
    if (own.length === 0) return undefined;
    const bypass =
      statedBypass(services, call) ?? (isExempt(own) ? undefined : configuredBypass(services, call));
    const { tables, cases } = bypass
      ? { tables: own, cases: [{ ...bypass, hops: [] }] }
      : this.#cases.of(call);
    const known = tables.filter((table) => table !== null);
    const query = call.queries.find(({ action }) => action !== 'read') ?? call.queries[0]!;
    const isOneTable = tables.length === 1 || (own.length === call.queries.length && !own.includes(null));
    return {
      call: call.call,
      form: call.form,
      operation: query.operation,
      access: query.action === 'read' ? 'read' : 'write',
      table: isOneTable ? ((known.find(({ tenant }) => tenant) ?? known[0])?.name ?? null) : null,
      ...(!isOneTable && known.length === tables.length && { tables: known.map(({ name }) => name) }),
      standings: known,
      cases: (bypass ?? isExempt(own)) ? cases : withWrappedCallers(services, call, cases),
    };
  });
}
