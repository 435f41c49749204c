import { gather, uniqueBy } from '../../support/collections.js';
import { hasAtom, type Any, type Fact } from '../origins/fact.js';
import { isTracked } from '../origins/traits.js';
import { Knowledge, type Held } from './knowledge.js';
import { Lemmas } from './lemmas.js';
import type { Proof } from './proof.js';
import type { Relevance } from './relevance.js';

/** A case in which the goal fails. */
interface Failure<Fault> {
  fault: Fault | undefined;
  /** The case splits that it came through by a test of something stored. */
  policies: ReadonlySet<number>;
}

/** Tries one case. It adds to `asked` what it looked at, since only a disjunction about that can help. */
type Goal<Fault> = (knowledge: Knowledge, asked: Set<unknown>) => Proof | { fault: Fault };

/** A try at the goal that failed, with the number of atoms that were known. */
interface Attempt<Fault> {
  /** What it looked at. */
  subjects: bigint;
  fault: Fault;
  atoms: number;
}

/** The work that some searches of one trace share. */
export interface Allowance {
  left: number;
  /** The most for one search. */
  each: number;
  /** The same once nothing is left. */
  least: number;
  /** How far `left` may fall. Below that only a query's own filter is looked at. */
  floor: number;
}

interface SearchOptions {
  relevance: Relevance;
  allowance: Allowance;
  /** With this, a check that some case passes by such a fact instead is the application's policy, and counts. */
  isPolicy?: ((fact: Fact) => boolean) | undefined;
}

/**
 * Whether a goal holds in every case that the facts allow. It splits one disjunction at a time, and skips the other
 * options of one that the proof did not use, so unrelated branches cost a step each and do not multiply.
 */
export function search<Fault>(
  facts: readonly Fact[],
  goal: Goal<Fault>,
  { relevance, allowance, isPolicy }: SearchOptions,
): Proof | Failure<Fault> {
  if (facts.length > 1 && allowance.left < allowance.floor) return { fault: undefined, policies: new Set() };
  const knowledge = new Knowledge();
  for (const fact of facts) knowledge.add(fact, 0);
  const split = new Set<Any>();
  const lemmas = new Lemmas();
  /** For each split, the one that brought its disjunction in. */
  const parents = [0];
  const budget = knowledge.work + (allowance.left > 0 ? allowance.each : allowance.least);

  const policiesNow = (): Set<number> => {
    const levels = new Set<number>();
    const held = isPolicy ? [...knowledge.atoms, ...knowledge.open.filter(isUnsettled)] : [];
    for (const { fact, level } of held) {
      const isStored = level > 0 && (fact.kind === 'any' ? fact.parts.every(isPolicy!) : isPolicy!(fact));
      for (let at = isStored ? level : 0; at > 0; at = parents[at]!) levels.add(at);
    }
    return levels;
  };

  const isKnown = (part: Fact): boolean => knowledge.has(part);
  const isUnsettled = ({ fact }: Held<Any>): boolean => !split.has(fact) && !fact.parts.some(isKnown);

  /** The likeliest check is a disjunction of which every option bears on the goal: the innermost, or else the earliest. */
  const next = (subjects: bigint): Held<Any> | undefined => {
    const bears = (part: Fact): boolean => relevance.isAbout(part, subjects) || relevance.isGeneral(part);
    let best: Held<Any> | undefined;
    let bestRank = 0;
    for (const held of knowledge.open) {
      const { fact, level } = held;
      if (!bears(fact) || !isUnsettled(held)) continue;
      const rank = !relevance.isAbout(fact, subjects) ? 1 : fact.parts.every(bears) ? 3 : 2;
      if (rank > bestRank || (rank === bestRank && level > best!.level)) [best, bestRank] = [held, rank];
    }
    return best;
  };

  /** Most options only name the arm of a branch, or test a flag, and give the goal nothing new. */
  const isStale = ({ atoms, subjects }: Attempt<Fault>): boolean => {
    for (let at = atoms; at < knowledge.atoms.length; at++)
      if (relevance.mayChange(knowledge.atoms[at]!.fact, subjects)) return true;
    return false;
  };

  /** A disjunction with at most one option left. It says nothing of the goal, but may show that the case cannot arise. */
  const refuted = (): Held<Any> | undefined => {
    const isPossible = (option: Fact): boolean => {
      const mark = knowledge.mark();
      knowledge.add(option, Infinity);
      const isConsistent = !knowledge.conflict;
      knowledge.rollBack(mark);
      return isConsistent;
    };
    return knowledge.open.filter(isUnsettled).find(({ fact: { parts } }) => {
      const first = parts.findIndex(isPossible);
      return first < 0 || !parts.slice(first + 1).some(isPossible);
    });
  };

  const solve = (level: number, last?: Attempt<Fault>): Proof | Failure<Fault> => {
    if (knowledge.conflict) return { support: knowledge.conflict, reason: '', isCheck: false };
    if (level > 0 && (knowledge.work += knowledge.open.length) > budget)
      return { fault: undefined, policies: new Set() };
    const learnt = lemmas.proofIn(knowledge);
    if (learnt) return learnt;
    let attempt = last && !isStale(last) ? { ...last, atoms: knowledge.atoms.length } : undefined;
    if (!attempt) {
      const asked = new Set<unknown>();
      const outcome = goal(knowledge, asked);
      knowledge.work += knowledge.atoms.length;
      if ('support' in outcome) return outcome;
      attempt = { subjects: relevance.setOf(asked), fault: outcome.fault, atoms: knowledge.atoms.length };
    }
    const chosen = next(attempt.subjects) ?? (level > 0 ? refuted() : undefined);
    if (!chosen) return { fault: attempt.fault, policies: policiesNow() };

    parents[level + 1] = chosen.level;
    split.add(chosen.fact);
    const result = solveEach(chosen, level + 1, attempt);
    split.delete(chosen.fact);
    return result;
  };

  const solveEach = (chosen: Held<Any>, level: number, attempt: Attempt<Fault>): Proof | Failure<Fault> => {
    const proofs: Proof[] = [];
    let excused: Failure<Fault> | undefined;
    let isBySetting = true;
    for (const option of chosen.fact.parts) {
      const mark = knowledge.mark();
      knowledge.add(option, level);
      const result = solve(level, attempt);
      knowledge.rollBack(mark);
      if ('support' in result) {
        if (!result.support.some((held) => held.level === level) && !excused) return result;
        proofs.push(result);
      } else if (result.policies.has(level)) {
        excused ??= result;
        isBySetting &&= !testsRequest(option);
      } else return result.fault === undefined ? (excused ?? result) : result;
    }
    // `if (isCloud && !isOperator) throw`: a setting may switch a gate for staff off, but no caller can.
    const counts = ({ isCheck, isAuthority, reason }: Proof): boolean =>
      isCheck ||
      (!!excused && isBySetting && (isAuthority === true || reason === PRIVILEGE || reason === POLICY));
    const check = proofs.find(
      (proof) => counts(proof) && (!excused || proof.support.some((held) => held.level === level)),
    );
    if (excused && !check) return excused;
    // What the options brought in is now as certain as the disjunction itself.
    const used = gather(proofs, (proof) => proof.support);
    const isInner = (held: Held): boolean => held.isInner === true || held.level >= level;
    const support = uniqueBy([...used.filter((held) => !isInner(held)), ...used], ({ fact }) => fact).map(
      (held) => (held.level >= level ? { fact: held.fact, level: chosen.level, isInner: true } : held),
    );
    const reason = excused ? POLICY : ([check, ...proofs].find((proof) => proof?.reason)?.reason ?? '');
    const proof = {
      support: [...support, chosen],
      reason,
      isCheck: check !== undefined,
      isAuthority: (check ?? proofs.find((each) => each.isAuthority))?.isAuthority,
    };
    if (level > 1 && !excused) lemmas.add(proof);
    return proof;
  };

  const result = solve(0);
  allowance.left -= knowledge.work;
  return result;
}

const testsRequest = hasAtom((atom) => atom.kind !== 'truth' || isTracked(atom.of));

export const PRIVILEGE = 'its check also lets through what is public, or a role on the platform';
export const POLICY = 'its check also passes on something stored, such as a role or a setting';
