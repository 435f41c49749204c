import type { Hop } from '../../calls/graph/hop.js';
import type { Call, Fn } from '../../facts/syntax.js';
import { LIMITS } from '../../model/limits.js';
import type { Table } from '../../model/report.js';
import type { Fault } from '../../queries/data-site.js';
import { step } from '../../support/steps.js';
import { factsSince, hasAtom, type Fact } from '../origins/fact.js';
import { carries, Trait } from '../origins/traits.js';
import type { Contract, Event, Statement, Use } from '../trace/contract.js';
import type { TraceServices } from '../trace/trace.js';
import { isNothing } from '../origins/origin.js';
import type { Prover } from './prover.js';
import { Reads } from './reads.js';
import { Judge, SCOPES, type Ruling } from './verdicts.js';

/** A data call, as one trace came to it. */
export interface Visit extends Ruling {
  call: Call;
  /** The handler or middleware that it is under. */
  start: Fn;
  /** Innermost first. */
  hops: Hop[];
  tables: (Table | null)[];
  /** It may change or delete a row that is there. */
  isChange?: boolean;
  isInsert?: boolean;
}

/** An event, with all that is known when it happens. */
interface Placed<Kind extends Event> {
  event: Kind;
  facts: readonly Fact[];
  start: Fn;
  hops: Hop[];
}

/** Settles what the contracts of one trace need, with the facts on the way to each. */
export function review(
  services: TraceServices,
  events: readonly Event[],
  prover: Prover,
): { visits: Visit[]; isCut: boolean; isGated: boolean } {
  const judge = new Judge(services, prover);
  const { placed, isCut } = flatten(events);
  const reads = new Reads(services, prover);
  for (const { event, facts } of placed) if (event.kind === 'exposure') reads.note(event, facts);

  const faulty = new Set<Call>();
  const visitOf = ({ event, facts, start, hops }: Placed<Use>): Visit[] => {
    step();
    const tables = event.statements.flatMap((statement) => statement.tables);
    const rulings = event.statements
      .filter((statement) => statement.tables.some((table) => table?.tenant !== false))
      .map((statement) => rulingOn(statement, facts));
    const [worst] = rulings.toSorted(
      (a, b) => Number(!a.faults) - Number(!b.faults) || SCOPES.indexOf(a.scope) - SCOPES.indexOf(b.scope),
    );
    // Where some forms of a statement were not read, a filter may be in the part that was left out.
    const isPartial = rulings.some(({ scope }) => scope === 'unknown');
    const faults = rulings
      .flatMap((ruling): Fault[] => ruling.faults ?? [])
      .filter(({ kind }) => !isPartial || kind !== 'unfiltered');
    const isChange = event.statements.some(({ query, row }) => query.action !== 'read' && row !== undefined);
    const isInsert = event.statements.every(({ query }) => query.action === 'insert');
    const base = { call: event.call.call, start, hops, tables, isChange, isInsert };
    if (!worst)
      return [{ ...base, scope: 'exempt', reason: tables[0]?.evidence ?? '', tenant: 'unknown', checks: [] }];
    if (event.scopedBy)
      return [
        { ...base, scope: 'tenant', reason: `${event.scopedBy} scopes it`, tenant: 'unknown', checks: [] },
      ];
    if (faults.length > 0) faulty.add(event.call.call);
    const { doubt, helper } = rulings.find((ruling) => ruling.doubt) ?? worst;
    return [{ ...worst, ...base, doubt, helper, faults: faults.length > 0 ? faults : undefined }];
  };

  /** A helper that is called again with the same arguments has at least the facts that it had. */
  const earlier = new Map<Statement, { facts: readonly Fact[]; ruling: Ruling }>();
  const rulingOn = (statement: Statement, facts: readonly Fact[]): Ruling => {
    const known = earlier.get(statement);
    if (known && !known.ruling.faults && known.facts.every((fact, at) => fact === facts[at]))
      return known.ruling;
    const { row, query, tenant } = statement;
    const isRead = query.action === 'read';
    const proof =
      row &&
      tenant &&
      !isNothing(tenant.value) &&
      prover.proofOf(prover.rowOfTenant(row.group.at, tenant.value), []);
    const standing = proof
      ? { kind: 'proved' as const, proof }
      : row && (isRead ? reads.standingOf(row, facts, faulty) : prover.standingOf(row, facts));
    // Without its table, nothing shows that the rows are a tenant's.
    const isUnnamed =
      standing?.kind === 'exposed' &&
      (row!.table === null || (!standing.choosing && query.sources[0]!.candidates !== undefined));
    const ruling = judge.rule(statement, facts, isUnnamed ? { kind: 'open', reason: '' } : standing);
    earlier.set(statement, { facts, ruling });
    return ruling;
  };

  const uses = placed.filter((each): each is Placed<Use> => each.event.kind === 'use');
  const isWrite = ({ event }: Placed<Use>): boolean =>
    event.statements.some(({ query }) => query.action !== 'read');
  // A read that only finds the row for a faulty write is part of the same mistake, so writes come first.
  // Then come the reads nearest the handler, in case the proofs' allowance runs out.
  const nearestReads = uses.filter((use) => !isWrite(use)).sort((a, b) => a.hops.length - b.hops.length);
  const visits = [...uses.filter(isWrite), ...nearestReads].flatMap(visitOf);
  for (const { event, facts, start, hops } of placed) {
    if (event.kind !== 'engine') continue;
    const { call, tenant } = event;
    const fault = judge.tenantFault(call, tenant, facts);
    const source = fault ? 'unchecked input' : tenant.kind === 'session' ? 'session' : 'unknown';
    visits.push({
      call,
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
  return {
    visits: withoutEchoes(visits),
    isCut: isCut || prover.isSpent,
    isGated: uses.some(({ facts }) => facts.some(testsSender)),
  };
}

/** A test of where a request comes from, by its headers or by code that was not read. */
const testsSender = hasAtom((atom) => {
  const tested =
    atom.kind === 'truth'
      ? [atom.of]
      : atom.kind === 'equal' && !atom.isFilter
        ? [atom.left, atom.right]
        : [];
  return tested.some(
    (origin) =>
      (origin.kind === 'unknown' || origin.kind === 'input') && !carries(origin, Trait.data | Trait.row),
  );
});

/** Where input picks a row that is changed, references to that row are the same mistake. */
function withoutEchoes(visits: Visit[]): Visit[] {
  const isPrimary = ({ isChange }: Visit, { kind }: Fault): boolean =>
    !!isChange && (kind === 'row' || kind === 'tenant');
  const primary = new Set(
    visits.flatMap((visit) =>
      (visit.faults ?? []).flatMap((fault) => (isPrimary(visit, fault) ? (fault.input?.text ?? []) : [])),
    ),
  );
  const isEcho = (fault: Fault): boolean =>
    fault.kind === 'reference' && primary.has(fault.input?.text ?? '');
  return visits.map((visit) =>
    withoutFaults(visit, isEcho, 'the input that picks it is reported at another query'),
  );
}

/** The visit as merely unproven, as far as these faults go. */
export function withoutFaults(visit: Visit, isDropped: (fault: Fault) => boolean, reason: string): Visit {
  const faults = visit.faults?.filter((fault) => !isDropped(fault));
  if (!faults || faults.length > 0) return { ...visit, faults };
  return { ...visit, faults: undefined, reason: visit.scope === 'tenant' ? visit.reason : reason };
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
