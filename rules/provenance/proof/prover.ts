import type { Node } from '../../facts/syntax.js';
import { LIMITS } from '../../model/limits.js';
import { remember } from '../../support/collections.js';
import { inEachOption } from '../origins/choices.js';
import { truthOf } from '../origins/conditions.js';
import { asList, columnOf, row } from '../origins/containers.js';
import { atomsOf, NEVER, type Fact } from '../origins/fact.js';
import { isNothing, type Origin, type Row } from '../origins/origin.js';
import type { TraceServices } from '../trace/trace.js';
import { asksAboutCaller, hasStoredTest, isGeneral } from './atom-kinds.js';
import { Evidence, type Choosing } from './evidence.js';
import { Ownership, type Standard } from './ownership.js';
import type { Proof } from './proof.js';
import { Relevance, subjectOf } from './relevance.js';
import { PRIVILEGE, search, type Allowance } from './search.js';

/** How a row stands under some facts. */
export type Standing =
  | { kind: 'proved'; proof: Proof }
  /** Nothing shows it either way. */
  | { kind: 'open'; reason: string; helper?: string | undefined }
  /** In some case nothing relates it to the caller. Without `choosing`, the filter names no row at all. */
  | { kind: 'exposed'; choosing: Choosing | undefined };

/** What hangs on an answer: a finding, or only a detail of the report. */
export type Stake = 'finding' | 'detail';

export const WEAK = 'the value that is checked is raw input, which may be absent or an operator';

/** Puts the questions about one row, for one trace. */
export class Prover {
  readonly relevance = new Relevance((atom) => isGeneral(this.services, atom));

  readonly #allowances: Record<Stake, Allowance>;
  readonly #byFilter = new Map<Row, Proof | undefined>();
  readonly #unchecked = new Map<Row, Standing>();
  readonly #tenantRows = new Map<Origin, Row>();

  /** Without a request there is no input, so a row is either proved or open. */
  constructor(
    private readonly services: TraceServices,
    readonly hasRequest = true,
    share = 1,
  ) {
    const { proofWork, entryProofWork, quickProofWork } = LIMITS;
    this.#allowances = {
      finding: {
        left: share * (hasRequest ? entryProofWork : proofWork / 2),
        each: share * proofWork,
        least: quickProofWork,
        floor: (-share * entryProofWork) / 2,
      },
      detail: { left: share * quickProofWork * 4, each: quickProofWork, least: 0, floor: -share * proofWork },
    };
  }

  /** Whether some question that a finding hangs on may not have been tried. */
  get isSpent(): boolean {
    const { left, floor } = this.#allowances.finding;
    return left < floor;
  }

  /** Why the row's own filter names a tenant, if it does. */
  keyOf(target: Row, facts: readonly Fact[]): string | undefined {
    // The way to a query matters only where it picks among the branches of the filter.
    const proof =
      this.#prove(target, [], 'key') ??
      (this.#hasKeyColumn(target) ? this.#prove(target, facts, 'key') : undefined);
    return proof && (proof.reason || 'it has no rows');
  }

  proofOf(target: Row, facts: readonly Fact[], stake: Stake = 'finding'): Proof | undefined {
    const byFilter = remember(this.#byFilter, target, () => this.#prove(target, [], 'proof', stake));
    return byFilter ?? (facts.length > 0 ? this.#prove(target, facts, 'proof', stake) : undefined);
  }

  standingOf(target: Row, facts: readonly Fact[], isRead = false): Standing {
    const proof = this.proofOf(target, facts);
    return proof ? { kind: 'proved', proof } : this.unprovedStanding(target, facts, isRead);
  }

  /** How a row would stand if nothing were checked on the way. Checks cannot make that worse, and it costs little. */
  uncheckedStanding(target: Row, isRead: boolean): Standing {
    return remember(this.#unchecked, target, () => this.#refute(target, [], isRead, 'finding'));
  }

  /** Whether a row that has no proof is shown to be open to the caller. */
  unprovedStanding(target: Row, facts: readonly Fact[], isRead: boolean): Standing {
    const unchecked = this.uncheckedStanding(target, isRead);
    if (mayBeExposed(unchecked)) {
      const standing = this.#refute(target, facts, isRead, 'finding');
      return this.isIntricate(standing, facts) ? SPENT : standing;
    }
    // All that is left to find is a helper to name in the warning.
    const checked = isRead ? unchecked : this.#refute(target, facts, isRead, 'detail');
    return checked.kind === 'open' && !isSpent(checked) ? checked : unchecked;
  }

  /**
   * Whether the code asks how the caller stands to the input that picks a row, in a great many branches. A case that
   * gets through such a check is far likelier to be misread than to be a way in.
   */
  isIntricate(standing: Standing, facts: Iterable<Fact>): boolean {
    if (standing.kind !== 'exposed' || !standing.choosing) return false;
    const subject = this.relevance.setOf([subjectOf(standing.choosing.input)]);
    const isAbout = (fact: Fact): boolean => this.relevance.isAbout(fact, subject);
    const checks = [...facts].filter(
      (fact) => isAbout(fact) && atomsOf(fact).some((atom) => isAbout(atom) && asksAboutCaller(atom)),
    );
    return new Set(checks.flatMap(atomsOf)).size > LIMITS.checkAtoms;
  }

  /** How a row stands that the client may pick. Nothing, for one that the client has no say in. */
  standingIfChosen(target: Row, facts: readonly Fact[]): Standing | undefined {
    return mayBeExposed(this.uncheckedStanding(target, false)) ? this.standingOf(target, facts) : undefined;
  }

  /** Some row of the tenant that a value names. A request uses few such values, in many queries. */
  rowOfTenant(at: Node, tenant: Origin): Row {
    return remember(this.#tenantRows, tenant, () => {
      const target = row(null, { at, where: NEVER, isSingle: true });
      const left = columnOf(target, this.services.config.tenantKeys[0]!);
      const equal = (right: Origin): Fact =>
        isNothing(right) ? NEVER : { kind: 'equal', left, right, holds: true, isFilter: true };
      target.group.where = inEachOption(tenant, (each) =>
        each.kind === 'list' && asList(each).items[0]
          ? inEachOption(asList(each).items[0]!, equal)
          : equal(each),
      );
      return target;
    });
  }

  #refute(target: Row, facts: readonly Fact[], isRead: boolean, stake: Stake): Standing {
    if (target.group.unread) return { kind: 'open', reason: target.group.unread };
    if (target.table && this.services.catalogue.isConfined(target.table))
      return {
        kind: 'open',
        reason: 'row-level security holds it, if the connection has been given the tenant',
      };
    if (!this.hasRequest && isRead) return { kind: 'open', reason: '' };
    let helper: string | undefined;
    const result = search<{ choosing: Choosing | undefined }>(
      [truthOf(target, true), ...facts],
      (knowledge, asked) => {
        const ownership = new Ownership(this.services, knowledge, asked, 'lenient', target);
        const owned = ownership.mayTouch();
        const isWeak = owned?.support.some(({ fact }) => fact.kind === 'equal' && fact.isWeak);
        const unread = owned?.support.map(({ fact }) => fact).find((fact) => fact.kind === 'doubt');
        helper ??= unread?.helper;
        if (owned) return { ...owned, reason: unread?.reason ?? (isWeak ? WEAK : '') };
        const evidence = new Evidence(this.services, knowledge, ownership);
        const choosing = evidence.choosing(target);
        const doubt = evidence.doubt();
        const excuse = doubt ?? evidence.policy(isRead);
        helper ??= doubt?.fact.helper;
        if (excuse) return { support: [excuse], reason: doubt?.fact.reason ?? PRIVILEGE, isCheck: !!doubt };
        return (!choosing && evidence.isOpaque) || evidence.hasUnknownParent
          ? { support: evidence.support, reason: '', isCheck: false }
          : { fault: { choosing } };
      },
      { relevance: this.relevance, allowance: this.#allowances[stake], isPolicy: hasStoredTest },
    );
    if ('support' in result) return { kind: 'open', reason: result.reason, helper };
    return result.fault ? { kind: 'exposed', ...result.fault } : SPENT;
  }

  #prove(
    target: Row,
    facts: readonly Fact[],
    standard: Standard,
    stake: Stake = 'finding',
  ): Proof | undefined {
    const result = search(
      [truthOf(target, true), ...facts],
      (knowledge, asked) =>
        new Ownership(this.services, knowledge, asked, standard, target).mayTouch() ?? { fault: true },
      { relevance: this.relevance, allowance: this.#allowances[stake] },
    );
    return 'support' in result ? result : undefined;
  }

  #hasKeyColumn({ group }: Row): boolean {
    const isKey = (origin: Origin): boolean =>
      origin.kind === 'column' && this.services.catalogue.roleOf(origin.row.table, origin.name).isKey;
    return atomsOf(group.where).some(
      (atom) => atom.kind === 'scoped' || (atom.kind === 'equal' && isKey(atom.left)),
    );
  }
}

export const SPENT: Standing = { kind: 'open', reason: 'its checks have too many branches to follow' };

function isSpent(standing: Standing): boolean {
  return standing === SPENT;
}

export function mayBeExposed(standing: Standing): boolean {
  return standing.kind === 'exposed' || isSpent(standing);
}
