import type { Hop } from '../../calls/graph/hop.js';

/** What is known of a value along one chain of callers. */
export interface Chain {
  /** Innermost first. Empty when it holds for every caller. */
  hops: Hop[];
  /** Why the value is the caller's. Missing where nothing shows it. */
  proof?: string | undefined;
  /** It was loaded by a query that has no tenant. */
  loaded?: boolean | undefined;
}

/** How well a condition ties a query to a tenant. */
export interface Grade {
  scope: 'tenant' | 'guarded' | 'unknown' | 'none';
  reason: string;
  /** Its row is checked only afterwards, so it proves nothing for what comes from it. */
  isLate?: boolean | undefined;
  /** Where only some callers prove the row to be theirs. */
  chains?: Chain[] | undefined;
}

/** An empty reason gives way to any that says more. */
export const UNSCOPED: Grade = { scope: 'none', reason: '' };

function rank({ scope, reason, chains }: Grade): number {
  if (scope !== 'none') return { unknown: 3, guarded: 4, tenant: 5 }[scope];
  return chains ? 2 : reason ? 1 : 0;
}

export function isOwned({ scope }: Grade): boolean {
  return scope === 'tenant' || scope === 'guarded';
}

/** For a conjunction. */
export function best<Item>(items: readonly Item[], gradeOf: (item: Item) => Grade): Grade {
  let found = UNSCOPED;
  for (const item of items) {
    const grade = gradeOf(item);
    if (grade.scope === 'tenant') return grade;
    if (rank(grade) > rank(found)) found = grade;
  }
  return found;
}

/** For the arms of an OR, or the branches of a program. `mixed` is the reason where only some are scoped. */
export function worst(grades: readonly Grade[], mixed: string): Grade {
  const [lowest = { scope: 'tenant', reason: 'it has no rows' }] = grades.toSorted(
    (a, b) => rank(a) - rank(b),
  );
  if (lowest.chains) return { ...lowest, chains: grades.flatMap(({ chains }) => chains ?? []) };
  if (lowest.scope !== 'none' || lowest.reason) return lowest;
  return grades.some(({ scope }) => scope === 'tenant')
    ? { scope: 'none', reason: mixed }
    : (grades.find(({ scope, reason, chains }) => scope === 'none' && reason && !chains) ?? lowest);
}

export function fromChains(chains: Chain[]): Grade {
  const proved = chains.filter(({ proof }) => proof);
  if (proved.length === 0) return UNSCOPED;
  if (proved.length === chains.length) return { scope: 'guarded', reason: proved[0]!.proof! };
  return {
    scope: 'none',
    reason: 'other callers prove that the row is theirs, and this one does not',
    chains,
  };
}
