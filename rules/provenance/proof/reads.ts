import type { Call } from '../../facts/syntax.js';
import { append, once } from '../../support/collections.js';
import { all, ALWAYS, type Fact } from '../origins/fact.js';
import { loadedWith, partsOf, type Origin, type Row } from '../origins/origin.js';
import { carries, Trait } from '../origins/traits.js';
import type { Exposure } from '../trace/contract.js';
import type { TraceServices } from '../trace/trace.js';
import { mayBeExposed, SPENT, type Prover, type Stake, type Standing } from './prover.js';
import { subjectOf } from './relevance.js';

/** A row that leaves, with the facts under which it does. */
interface Exit {
  row: Row;
  facts: readonly Fact[];
  steers: Call | undefined;
  /** Only an id, a count or a filter's value leaves, and none of the row's data. */
  isSlight: boolean;
}

const CHECKED_LATER = 'the loaded row is checked before use';

/** Judges reads. One needs its facts only where its rows leave, so that "load, then check" is sound. */
export class Reads {
  readonly #exits = new Map<unknown, Exit[]>();
  /** All that holds where any row leaves. */
  readonly #facts = new Set<Fact>();

  constructor(
    private readonly services: TraceServices,
    private readonly prover: Prover,
  ) {}

  note({ value, steers, isStored }: Exposure, facts: readonly Fact[]): void {
    for (const fact of facts) this.#facts.add(fact);
    const seen = new Set<Origin>();
    const rows = new Map<Row, Exit>();
    const visit = (origin: Origin, when: Fact, isCount: boolean): void => {
      if (seen.has(origin) || !carries(origin, Trait.row)) return;
      seen.add(origin);
      if (origin.kind === 'choice') {
        for (const option of origin.options) visit(option.origin, all([when, option.when]), isCount);
      } else if (origin.kind === 'row' || origin.kind === 'column') {
        const row = origin.kind === 'row' ? origin : origin.row;
        const isId = origin.kind === 'column' && this.services.catalogue.roleOf(row.table, origin.name).isId;
        const isSlight = isCount || isId || (!!steers && !isStored);
        if (rows.get(row)?.isSlight !== false)
          rows.set(row, { row, facts: when === ALWAYS ? facts : [...facts, when], steers, isSlight });
      } else {
        for (const part of partsOf(origin)) visit(part, when, isCount || origin.kind === 'size');
      }
    };
    visit(value, ALWAYS, false);
    for (const exit of rows.values()) append(this.#exits, subjectOf(exit.row), exit);
  }

  /** `faulty` are the writes that have a finding. A read that only finds the row for one is the same mistake. */
  standingOf(target: Row, facts: readonly Fact[], faulty: ReadonlySet<Call>): Standing {
    const { prover } = this;
    const exits = (this.#exits.get(subjectOf(target)) ?? []).filter(
      ({ steers }) => !steers || !faulty.has(steers),
    );
    const mayMatter = exits.length > 0 || this.#isStrict;
    const byFilter = prover.proofOf(target, [], mayMatter ? 'finding' : 'detail');
    if (byFilter) return { kind: 'proved', proof: byFilter };
    const risky = exits.filter((exit) => this.#mayShow(exit, target));
    const stake = risky.length > 0 || this.#isStrict ? 'finding' : 'detail';
    const proof = prover.proofOf(target, facts, stake);
    if (proof) return { kind: 'proved', proof };
    const known = new Set(facts);
    const asQueried = once(() => this.#unproved(target, facts, stake));
    const isCheck = (fact: Fact): boolean => !known.has(fact) && prover.relevance.bearsOn(fact, target);
    const passed: { row: Row; checks: Fact[]; standing: Standing }[] = [];
    // Where nothing can be shown, one exit tells whether the row is checked after it is loaded.
    for (const exit of this.#isStrict ? exits : risky.length > 0 ? risky : exits.slice(0, 1)) {
      const row = loadedWith(exit.row).typical === target ? loadedWith(exit.row) : target;
      const checks = exit.facts.filter(isCheck);
      // More facts cannot undo a proof, and most places have the same checks before them.
      const earlier = passed.find(
        (each) => each.row === row && each.checks.every((fact) => checks.includes(fact)),
      );
      const later = (): Fact[] => [...facts, ...exit.facts.filter((fact) => !known.has(fact))];
      const isSame =
        earlier && (earlier.standing.kind !== 'exposed' || earlier.checks.length === checks.length);
      const standing = isSame
        ? earlier.standing
        : checks.length > 0
          ? this.#standingAt(row, later(), stake)
          : asQueried();
      if (standing.kind === 'exposed' && this.#isShown(exit, standing, target))
        return prover.isIntricate(standing, this.#facts) ? SPENT : standing;
      if (!isSame) passed.push({ row, checks, standing });
    }
    const [unproved] = passed.map(({ standing }) => standing).filter(({ kind }) => kind !== 'proved');
    if (unproved) return unproved.kind === 'open' ? unproved : { kind: 'open', reason: '' };
    const later = passed[0]?.standing;
    if (later?.kind === 'proved') return { kind: 'proved', proof: { ...later.proof, reason: CHECKED_LATER } };
    return this.#isTenantRead(target)
      ? { kind: 'proved', proof: { support: [], reason: CHECKED_LATER, isCheck: true } }
      : { kind: 'open', reason: '' };
  }

  /** Under `no-unscoped-read` a read that is merely unproven is a finding too. */
  get #isStrict(): boolean {
    return this.services.config.rules['no-unscoped-read'] !== 'off';
  }

  #standingAt(row: Row, facts: readonly Fact[], stake: Stake): Standing {
    const proof = this.prover.proofOf(row, facts, stake);
    return proof ? { kind: 'proved', proof } : this.#unproved(row, facts, stake);
  }

  #unproved(row: Row, facts: readonly Fact[], stake: Stake): Standing {
    return stake === 'detail'
      ? this.prover.uncheckedStanding(row, true)
      : this.prover.unprovedStanding(row, facts, true);
  }

  /** Whether an exit would be a finding if nothing were checked. */
  #mayShow(exit: Exit, target: Row): boolean {
    const standing = this.prover.uncheckedStanding(target, true);
    return standing.kind === 'exposed' ? this.#isShown(exit, standing, target) : mayBeExposed(standing);
  }

  /** An id or a count tells a caller something only of a whole tenant, or of every tenant. */
  #isShown(
    { isSlight, steers }: Exit,
    { choosing }: Standing & { kind: 'exposed' },
    { table }: Row,
  ): boolean {
    const { catalogue } = this.services;
    if (!isSlight) return true;
    if (!choosing) return steers !== undefined;
    return catalogue.roleOf(table, choosing.column.name).isKey && !catalogue.isRoot(table ?? '') && !steers;
  }

  /** A row that never leaves, and whose tenant or whose parent's is looked at, was loaded for a check. */
  #isTenantRead({ members, table }: Row): boolean {
    return [...members.values()].some((each) =>
      each.kind === 'row'
        ? this.#isTenantRead(each)
        : each.kind === 'column' && each.wasRead && this.services.catalogue.roleOf(table, each.name).isKey,
    );
  }
}
