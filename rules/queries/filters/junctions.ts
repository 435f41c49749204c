/**
 * Joins conditions as the libraries do, which is by joining their text. An OR with no brackets then splits its
 * neighbours: `and(tenant, sql('a or b'))` is `(tenant and a) or b`.
 */
import { EMPTY_DRAFT, filterOf, withFilter } from '../builders/draft.js';
import { any, ANY_ROW, branchesOf, either, isBareOr, type Predicate } from '../predicate.js';

/** Stands for a condition that is left out, which an OR skips. */
export const ABSENT: Predicate = { kind: 'all', parts: [] };

export function conjunction(parts: Predicate[]): Predicate {
  const whole = filterOf(parts.reduce((draft, part) => withFilter(draft, 'and', part), EMPTY_DRAFT));
  return parts.some(isBareOr) ? unbracketed(whole) : whole;
}

export function disjunction(parts: Predicate[]): Predicate {
  if (parts.every((part) => branchesOf(part).includes(ABSENT)))
    return parts.some(isBareOr) ? splitting() : ANY_ROW;
  const whole = any(parts.flatMap((part) => branchesOf(part).filter((branch) => branch !== ABSENT)));
  return parts.some(isBareOr) ? unbracketed(whole) : whole;
}

export function bracketed(predicate: Predicate): Predicate {
  if (!isBareOr(predicate)) return predicate;
  return either(branchesOf(predicate).map((branch) => (branch.kind === 'any' ? any(branch.parts) : branch)));
}

export function unbracketed(predicate: Predicate): Predicate {
  return {
    kind: 'any',
    parts: predicate.kind === 'any' ? predicate.parts : [predicate, predicate],
    bare: true,
  };
}

/** A bare OR of which nothing else is known. */
export function splitting(): Predicate {
  return unbracketed(ANY_ROW);
}
