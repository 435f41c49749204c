import { Mention } from '../../facts/keys.js';
import { unique, uniqueBy } from '../../support/collections.js';
import type { SiteServices } from '../services.js';
import type { Frame } from '../../calls/flow/frame.js';
import { BRIEF, type Branch, type Judgement } from '../../calls/graph/split.js';
import type { Table } from '../../model/report.js';
import type { Case } from '../../queries/data-site.js';
import { isNullish } from '../../program/types/type.js';
import { isTest } from '../guards/settled.js';
import { leavesOf, type Predicate } from '../../queries/predicate.js';
import { hasUnreadPart, inputsOf, type DataCall, type Query, type Source } from '../../queries/query.js';
import { isOwned, type Grade } from './grade.js';
import type { Judge } from './judge.js';
import { ONE_BRANCH } from './scoping.js';
import type { Usage } from '../../queries/usage.js';

const MAX_CALLING_FILES = 16;

/** A data call, as one chain of callers makes it. */
interface Outlook {
  /** Null stands for a table that could not be read. */
  tables: (Table | null)[];
  /** Missing where none of them is a tenant's. */
  grade: Grade | undefined;
}

/** Gives a data call its verdicts: one for each caller, where callers supply its table, its filter or its proof. */
export class Cases {
  constructor(
    private readonly services: SiteServices,
    private readonly judge: Judge,
    private readonly usage: Usage,
  ) {}

  /** The tables that a call answers for. None, if it reads only subqueries, which are sites themselves. */
  tablesOf(call: DataCall, frame?: Frame): (Table | null)[] {
    const under = (query: Query): Source[] => {
      const target = this.judge.targetOf(query);
      return target.derived?.flatMap(under) ?? [target];
    };
    const sources = this.judge.calls.queries(call, frame).flatMap(under);
    const names = unique(sources.flatMap(({ table, candidates }) => candidates ?? [table]));
    return names.map((name) => (name === null ? null : this.usage.standingOf(name, call)));
  }

  of(call: DataCall): { tables: (Table | null)[]; cases: Case[] } {
    const branches = this.services.graph.split(
      inputsOf(call),
      call.call.owner,
      (frame) => this.#look(call, frame),
      BRIEF,
    );
    const byId = this.judge.isById(call);
    const cases = branches.flatMap((branch) => casesOf(branch, call)).map((one) => ({ ...one, byId }));
    // Where no caller does better than another, the fault is the call's own.
    const isMixed = cases.some(({ scope }) => scope === 'tenant' || scope === 'guarded');
    return {
      tables: uniqueBy(
        branches.flatMap(({ answer }) => answer.tables),
        (table) => table?.name,
      ),
      cases: cases.map((one) => {
        const caller = one.hops.at(-1)?.at;
        const isLacking = one.scope === 'none' || one.scope === 'unknown';
        return isMixed && isLacking && caller?.kind === 'call' ? { ...one, blame: caller } : one;
      }),
    };
  }

  /** A function that is called all over and takes any table is a driver, and has no callers worth telling apart. */
  #isFramework({ call }: DataCall, frame: Frame | undefined): boolean {
    while (frame?.caller) frame = frame.caller;
    const { name } = (frame?.at ?? call).owner;
    return this.services.program.filesWith(Mention.call, name).length > MAX_CALLING_FILES;
  }

  /**
   * Whether it matters that callers pass the tenant. A filter on an optional one never scopes, but it may
   * guard what follows it, and `if (tenantId)` on a required one is no branch once every caller passes it.
   */
  #dependsOnTenant({ call: { owner }, queries }: DataCall, { reason }: Grade): boolean {
    const { tenancy, types } = this.services;
    const parameter = owner.parameters.find(({ name }) => tenancy.isTenantKey(name));
    if (!parameter) return false;
    const isRequired = !parameter.optional && !types.resolve(parameter.type, owner.unit).some(isNullish);
    const isFiltered = (leaf: Predicate): boolean =>
      leaf.kind === 'equals' && tenancy.isTenantKey(leaf.column.name);
    if (queries.some(({ where }) => leavesOf(where).some(isFiltered)))
      return isRequired && reason === ONE_BRANCH;
    return !isRequired || !!owner.unit.variable(parameter.slot)?.reads.some(isTest);
  }

  #look(call: DataCall, frame: Frame | undefined): Judgement<Outlook> {
    const tables = this.tablesOf(call, frame);
    const grade = isExempt(tables) ? undefined : this.judge.grade(call, frame);
    const isOpen = tables.includes(null)
      ? !this.#isFramework(call, frame)
      : this.judge.calls.queries(call, frame).some(hasUnreadPart) ||
        (!frame && !!grade && this.#dependsOnTenant(call, grade));
    return {
      answer: { tables, grade },
      settled: !grade || isOwned(grade) || !isOpen,
      gist: grade?.chains ? undefined : [grade?.scope, ...tables.map((table) => table?.name)].join(),
    };
  }
}

export function isExempt(tables: (Table | null)[]): boolean {
  return tables.every((table) => table?.tenant === false);
}

function casesOf(
  { answer: { tables, grade }, hops, entered }: Branch<Outlook>,
  { queries }: DataCall,
): Case[] {
  if (!grade) return [{ scope: 'exempt', reason: tables[0]?.evidence ?? '', hops, entered }];
  const { scope, chains } = grade;
  const isInsert = queries.every(({ action }) => action === 'insert');
  const reason = grade.reason || `its ${isInsert ? 'row' : 'filter'} has no tenant`;
  if (!chains) return [{ scope, reason, hops, entered }];
  // A proof is sought from where the branch ends, so its calls come after those of the branch.
  const distinct = uniqueBy(chains, (chain) => (chain.proof ? chain : chain.hops.at(-1)));
  return distinct.map(({ proof, hops: further }) => ({
    scope: proof ? 'guarded' : scope,
    reason: proof ?? reason,
    hops: [...hops, ...further],
  }));
}
