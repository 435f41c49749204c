import type { Hop } from '../../calls/graph/hop.js';
import type { Call, Fn } from '../../facts/syntax.js';
import { LIMITS } from '../../model/limits.js';
import type { Table } from '../../model/report.js';
import type { Fault } from '../../queries/data-site.js';
import { append, remember } from '../../support/collections.js';
import { step } from '../../support/steps.js';
import { isIdName } from '../../tables/names.js';
import { all, ALWAYS, atomsOf, factsSince, type Fact } from '../origins/fact.js';
import { partsOf, type Origin, type Row } from '../origins/origin.js';
import type { Contract, Event, Exposure, Statement, Use } from '../trace/contract.js';
import type { TraceServices } from '../trace/trace.js';
import { isGeneral } from './evidence.js';
import { bearsOn, subjectOf } from './search.js';
import { Judge, SCOPES, type Ruling, type Standing } from './verdicts.js';

/** A data call, as one trace came to it. */
export interface Visit extends Ruling {
  call: Call;
  /** The handler or middleware that it is under. */
  start: Fn;
  /** Innermost first. */
  hops: Hop[];
  tables: (Table | null)[];
}

/** An event, with all that is known when it happens. */
interface Placed<Kind extends Event> {
  event: Kind;
  facts: readonly Fact[];
  start: Fn;
  hops: Hop[];
}

/** A row that leaves, with the facts under which it does. */
interface Leaving {
  row: Row;
  facts: readonly Fact[];
  steers: Call | undefined;
  /** Only its id or a count leaves. */
  isSlight: boolean;
}

/** Settles what the contracts of one trace need, with the facts on the way to each. */
export function review(
  services: TraceServices,
  events: readonly Event[],
  isPublic: boolean,
): { visits: Visit[]; isCut: boolean } {
  const judge = new Judge(services);
  const { placed, isCut } = flatten(events);
  const leaving = new Map<unknown, Leaving[]>();
  for (const { event, facts } of placed) if (event.kind === 'exposure') collect(event, facts, leaving);

  const faulty = new Set<Call>();
  const visitOf = ({ event, facts, start, hops }: Placed<Use>): Visit[] => {
    step();
    const tables = event.statements.flatMap((statement) => statement.tables);
    const rulings = event.statements
      .filter((statement) => statement.tables.some((table) => table?.tenant !== false))
      .map((statement) => {
        const standing =
          statement.row &&
          (statement.query.action === 'read'
            ? ofRead(statement, facts)
            : judge.standingOf(statement.row, facts));
        return judge.rule(statement, facts, standing);
      });
    const [worst] = rulings.toSorted(
      (a, b) => Number(!a.faults) - Number(!b.faults) || SCOPES.indexOf(a.scope) - SCOPES.indexOf(b.scope),
    );
    const faults = rulings.flatMap((ruling): Fault[] => ruling.faults ?? []);
    const base = { call: event.call.call, start, hops, tables };
    if (!worst)
      return [{ ...base, scope: 'exempt', reason: tables[0]?.evidence ?? '', tenant: 'unknown', checks: [] }];
    if (event.scopedBy)
      return [
        { ...base, scope: 'tenant', reason: `${event.scopedBy} scopes it`, tenant: 'unknown', checks: [] },
      ];
    if (faults.length > 0) faulty.add(event.call.call);
    return [{ ...worst, ...base, faults: faults.length > 0 ? faults : undefined }];
  };

  /** A read needs its facts only where its rows leave, so that "load, then check" is sound. */
  const ofRead = ({ row: target }: Statement, facts: readonly Fact[]): Standing => {
    const own = judge.standingOf(target!, facts, true);
    if (own.kind === 'proved') return own;
    const isTenant =
      own.kind === 'exposed' &&
      !!own.choosing &&
      services.catalogue.isKey(target!.table, own.choosing.column.name);
    const exits = (leaving.get(subjectOf(target!)) ?? []).filter(
      ({ steers }) => !steers || !faulty.has(steers),
    );
    const [known, numbers, standings] = [
      new Set(facts),
      new Map<unknown, number>(),
      new Map<string, Standing>(),
    ];
    const mayMatter = (fact: Fact): boolean =>
      bearsOn(fact, target!) || atomsOf(fact).some((atom) => isGeneral(services, atom));
    let result: Standing | undefined;
    for (const exit of exits.slice(0, LIMITS.exposuresOfRow)) {
      const shown = exit.row.typical === target ? exit.row : target!;
      const later = exit.facts.filter((fact) => !known.has(fact));
      // Most places have the same checks before them, or none that the query had not.
      const key = [shown, ...later.filter(mayMatter)]
        .map((part) => remember(numbers, part, () => numbers.size))
        .join();
      const standing = later.some(mayMatter)
        ? remember(standings, key, () => judge.standingOf(shown, [...facts, ...later], true))
        : own;
      const isShown =
        !exit.isSlight ||
        (standing.kind === 'exposed' && !standing.choosing && !!exit.steers) ||
        (isTenant && !services.catalogue.isRoot(target!.table ?? ''));
      if (standing.kind === 'exposed' && isShown)
        return isPublic ? { kind: 'open', reason: 'its route is public' } : standing;
      if (standing.kind !== 'proved')
        result = standing.kind === 'open' ? standing : { kind: 'open', reason: '' };
      result ??= standing;
    }
    const isChecked = [...target!.members.values()].some(
      (each) => each.kind === 'column' && each.wasRead && services.catalogue.isKey(target!.table, each.name),
    );
    const onlyChecked: Standing = {
      kind: 'proved',
      proof: { support: [], reason: 'the loaded row is checked before use', isCheck: true },
    };
    if (result?.kind === 'proved')
      return { kind: 'proved', proof: { ...result.proof, reason: 'the loaded row is checked before use' } };
    return result ?? (isChecked ? onlyChecked : { kind: 'open', reason: '' });
  };

  const uses = placed.filter((each): each is Placed<Use> => each.event.kind === 'use');
  const isWrite = ({ event }: Placed<Use>): boolean =>
    event.statements.some(({ query }) => query.action !== 'read');
  // A read that only finds the row for a faulty write is part of the same mistake, so writes come first.
  const visits = [...uses.filter(isWrite), ...uses.filter((use) => !isWrite(use))].flatMap(visitOf);
  for (const { event, facts, start, hops } of placed) {
    if (event.kind !== 'engine') continue;
    const { site, tenant } = event;
    const fault = judge.tenantFault(site.call, tenant, facts);
    const source = fault ? 'unchecked input' : tenant.kind === 'session' ? 'session' : 'unknown';
    visits.push({
      call: site.call,
      start,
      hops,
      tables: [],
      scope: 'tenant',
      reason: "its options hold the client's tenant",
      faults: fault && [fault],
      tenant: source,
      checks: [],
    });
  }
  return { visits, isCut };
}

function flatten(events: readonly Event[]): { placed: Placed<Event>[]; isCut: boolean } {
  const placed: Placed<Event>[] = [];
  const counts = new Map<Contract, number>();
  let isCut = false;
  const visit = (
    inner: readonly Event[],
    known: readonly Fact[],
    start: Fn | undefined,
    hops: Hop[],
  ): void => {
    for (const event of inner) {
      const facts = event.path ? [...known, ...factsSince(event.path)] : known;
      if (event.kind !== 'inner') {
        placed.push({ event, facts, start: start!, hops });
        continue;
      }
      const { contract, hop } = event;
      // A helper that is called again with the same arguments mostly meets the same facts, and more.
      const count = counts.get(contract) ?? 0;
      counts.set(contract, count + 1);
      if (count >= LIMITS.contractUses) continue;
      if (placed.length >= LIMITS.tracedEvents) isCut = true;
      else visit(contract.events, facts, start ?? contract.fn, hop ? [hop, ...hops] : hops);
    }
  };
  visit(events, [], undefined, []);
  return { placed, isCut };
}

function collect(
  { value, steers, isStored }: Exposure,
  facts: readonly Fact[],
  leaving: Map<unknown, Leaving[]>,
): void {
  const seen = new Set<Origin>();
  const rows = new Map<Row, Leaving>();
  const visit = (origin: Origin, when: Fact, isCount: boolean): void => {
    if (seen.has(origin)) return;
    seen.add(origin);
    if (origin.kind === 'choice')
      for (const option of origin.options) visit(option.origin, all([when, option.when]), isCount);
    else if (origin.kind === 'row' || origin.kind === 'column') {
      const row = origin.kind === 'row' ? origin : origin.row;
      const isSlight =
        isCount || (!!steers && !isStored) || (origin.kind === 'column' && isIdName(origin.name));
      if (rows.get(row)?.isSlight !== false)
        rows.set(row, { row, facts: when === ALWAYS ? facts : [...facts, when], steers, isSlight });
    } else for (const part of partsOf(origin)) visit(part, when, isCount || origin.kind === 'size');
  };
  visit(value, ALWAYS, false);
  for (const exit of rows.values()) append(leaving, subjectOf(exit.row), exit);
}
