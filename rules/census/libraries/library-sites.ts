import type { DataLibrary } from '../../adapters/data/library.js';
import type { Call } from '../../facts/syntax.js';
import type { SourceUnit } from '../../facts/unit.js';
import { unique } from '../../support/collections.js';
import { derive } from '../../support/tracking/derive.js';
import type { Census } from '../census.js';
import type { Table } from '../report.js';
import type { DataSite } from '../sites/data-site.js';
import { activeLibraries } from './active.js';
import { DataCalls } from './calls/data-calls.js';
import { configuredBypass, statedBypass, withWrappedCallers } from './grants/bypass.js';
import type { DataCall } from './query/query.js';
import { Cases, isExempt } from './verdicts/cases.js';
import { Judge } from './verdicts/judge.js';
import { Usage } from './verdicts/usage.js';

export interface LibrarySite extends DataSite {
  /** The tables that it answers for, and what says whether each is a tenant's. */
  standings: Table[];
}

/** The sites that are calls of a data library. */
export class LibrarySites {
  /** The libraries that the project's dependencies or imports switch on. */
  readonly libraries: DataLibrary[];
  /** Their names. */
  readonly active: string[];
  readonly #calls: DataCalls;
  readonly #cases: Cases;

  constructor(private readonly census: Census) {
    const libraries = (this.libraries = activeLibraries(census));
    this.active = unique(libraries.map(({ name }) => name));
    this.#calls = new DataCalls(census, libraries);
    this.#cases = new Cases(census, new Judge(census, this.#calls), new Usage(census, this.#calls));
  }

  /** A file that calls none of these has no site. */
  get callNames(): string[] {
    return this.#calls.names;
  }

  in(unit: SourceUnit): LibrarySite[] {
    return this.where(unit, () => true);
  }

  /** Only the calls that are wanted are judged. */
  where(unit: SourceUnit, wanted: (call: Call) => boolean): LibrarySite[] {
    const calls = this.#calls.in(unit).filter(({ call }) => wanted(call));
    return calls.flatMap((call) => this.#site(call) ?? []);
  }

  readonly #site = derive((call: DataCall): LibrarySite | undefined => {
    const { census } = this;
    const own = this.#cases.tablesOf(call);
    if (own.length === 0) return undefined;
    const bypass = statedBypass(census, call) ?? (isExempt(own) ? undefined : configuredBypass(census, call));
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
      cases: (bypass ?? isExempt(own)) ? cases : withWrappedCallers(census, call, cases),
    };
  });
}
