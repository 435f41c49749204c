import type { Variable } from '../../facts/syntax.js';
import { remember } from '../../support/collections.js';
import type { SiteServices } from '../services.js';
import type { Frame, Invocation, Term } from '../../calls/flow/frame.js';
import { BRIEF, type Judgement } from '../../calls/graph/split.js';
import { isInside } from '../../program/nodes.js';
import { listedClient } from '../../queries/calls/clients.js';
import type { DataCalls } from '../../queries/calls/data-calls.js';
import { Authority } from '../grants/authority.js';
import { wrapperAround } from '../grants/bypass.js';
import { isComparedBeforeUse } from '../guards/compared.js';
import type { Knowledge } from '../guards/guard.js';
import { Ownership } from '../guards/ownership.js';
import { subjectOf } from '../guards/subject.js';
import { always } from '../../queries/predicate.js';
import { hasUnreadPart, inputsOf, type DataCall, type Query, type Source } from '../../queries/query.js';
import { Answers } from './answers.js';
import { fromChains, isOwned, UNSCOPED, worst, type Chain, type Grade } from './grade.js';
import { NewRows } from './new-rows.js';
import { ONE_BRANCH, Scoping, type Prover } from './scoping.js';

/** Decides how far a data call is tied to its caller's tenant. */
export class Judge implements Knowledge {
  readonly #answers = new Answers();
  readonly #questions = new Map<unknown, Map<unknown, object>>();
  readonly #authority: Authority;
  readonly #guardMiddleware: Authority;

  constructor(
    readonly services: SiteServices,
    readonly calls: DataCalls,
  ) {
    this.#authority = new Authority(services, services.config.authorities, true);
    this.#guardMiddleware = new Authority(services, services.config.guards, false);
  }

  owns(call: DataCall, frame: Frame | undefined): boolean {
    const isBound = frame !== undefined && isInside(call.call.owner, frame.fn);
    const grade = this.grade(call, isBound ? frame : undefined);
    if (isOwned(grade) || isBound || !call.queries.some(hasUnreadPart))
      return isOwned(grade) && !grade.isLate;
    // Its callers supply the filter or the row, and each of them may put the tenant in.
    const judge = (inner: Frame | undefined): Judgement<boolean> => {
      const answer = inner !== undefined && isOwned(this.grade(call, inner));
      return { answer, settled: answer || !this.calls.queries(call, inner).some(hasUnreadPart) };
    };
    const work = (): boolean =>
      this.services.graph.split(inputsOf(call), call.call.owner, judge, BRIEF).every(({ answer }) => answer);
    return this.#answers.of(this.#question(call, 'every caller'), work, false);
  }

  isOwned(value: Term, path: readonly string[] = []): boolean {
    const work = (): boolean => new Ownership(this).of(value, path, []).every(({ proof }) => proof);
    return this.#answers.of(this.#question(value.expr, value.frame), work, false);
  }

  passedTo(parameter: Variable, what: string, work: () => Chain[]): Chain[] {
    return this.#answers.of(this.#question(parameter, what), work, [], [{ hops: [] }]);
  }

  grade(call: DataCall, frame: Frame | undefined): Grade {
    return this.#answers.of(this.#question(call, frame), () => this.#decide(call, frame), UNSCOPED);
  }

  /** Gives a pair one identity. */
  #question(about: unknown, detail: unknown): object {
    return remember(
      remember(this.#questions, about, () => new Map()),
      detail,
      () => ({}),
    );
  }

  /** The table that a query answers for: its own, or else the first that it joins and that may be a tenant's. */
  targetOf({ sources, action }: Query): Source {
    const mayBeTenants = ({ table }: Source): boolean =>
      !table || this.services.catalogue.tableOf(table)?.tenant !== false;
    return (action === 'read' ? sources.find(mayBeTenants) : undefined) ?? sources[0]!;
  }

  /** Whether a call touches one row, which it names by its key. */
  isById({ queries }: DataCall): boolean {
    return queries.every(
      ({ sources, where, action }) =>
        action === 'save' ||
        always(
          where,
          (leaf) =>
            leaf.kind === 'entity' ||
            (leaf.kind === 'equals' &&
              !leaf.many &&
              subjectOf(this.services.catalogue, sources[0]!.table, leaf.column.name)?.own === true),
        ),
    );
  }

  #decide(call: DataCall, frame: Frame | undefined): Grade {
    const { services } = this;
    const { scopedClients, scopedWrappers } = services.config;
    const queries = this.calls.queries(call, frame);
    const by = (scoping: Scoping): Grade =>
      worst(
        queries.map((query) =>
          query.row
            ? new NewRows(services, scoping, query).grade()
            : scoping.ofQuery(query, this.targetOf(query)),
        ),
        ONE_BRANCH,
      );
    const plain = by(new Scoping(services));
    if (plain.scope === 'tenant') return plain;
    const scoper =
      listedClient(services, scopedClients, call.client) ??
      wrapperAround(services, scopedWrappers, call.call)?.name;
    if (scoper) return { scope: 'tenant', reason: `${scoper} scopes it` };

    const point = { expr: call.results.at(-1) ?? call.call, frame };
    const prove: Prover = (value, path, subject) =>
      new Ownership(this, subject, call).of(value, path, [point]);
    // An id proves nothing until it is known which table it is of.
    const isGeneric = queries.every(({ sources }) =>
      sources.every(({ table, candidates }) => !(table ?? candidates)),
    );
    const proved = isGeneric ? plain : by(new Scoping(services, prove));
    if (isOwned(proved)) return proved;
    if (
      !frame &&
      queries.every(({ action }) => action === 'read') &&
      isComparedBeforeUse(this, point.expr, queries[0]!.sources[0]!.table)
    ) {
      return { scope: 'guarded', reason: 'the loaded row is checked before use', isLate: true };
    }
    const granted =
      this.#authority.over(call.call) ??
      (this.isById(call) ? this.#guardMiddleware.over(call.call) : undefined);
    if (granted) return { scope: 'guarded', reason: granted };
    // A caller that has no proof may have an authority instead.
    const grant = ({ at }: Invocation): string | undefined =>
      at.kind === 'call' ? this.#authority.over(at) : undefined;
    for (let caller = frame; caller; caller = caller.caller) {
      const reason = grant(caller);
      if (reason) return { scope: 'guarded', reason };
    }
    if (!proved.chains) return proved;
    return fromChains(
      proved.chains.map((chain) => ({
        ...chain,
        proof: chain.proof ?? chain.hops.map(grant).find(Boolean),
      })),
    );
  }
}
