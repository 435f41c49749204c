import type { Held, Support } from './knowledge.js';

/** Why a goal holds in one case. */
export interface Proof {
  support: Support;
  reason: string;
  /** It rests on a check, and not on the case being harmless or unknown. */
  isCheck: boolean;
  isAuthority?: boolean | undefined;
}

export function proof(reason: string, support: readonly Held[] = []): Proof {
  return { reason, support, isCheck: true };
}

export function withSupport(found: Proof | undefined, more: readonly Held[]): Proof | undefined {
  return found && { ...found, support: [...found.support, ...more] };
}

export function first<Item>(
  items: readonly Item[],
  proofOf: (item: Item) => Proof | undefined,
): Proof | undefined {
  for (const item of items) {
    const found = proofOf(item);
    if (found) return found;
  }
  return undefined;
}
