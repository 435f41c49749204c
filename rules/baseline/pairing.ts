import { groupBy } from '../support/collections.js';

/** Pairs today's items with earlier ones, each at most once, in passes from the strictest to the loosest. */
export class Pairing<Before, After> {
  readonly pairs = new Map<After, Before>();
  #before: readonly Before[];

  constructor(
    before: readonly Before[],
    private readonly after: readonly After[],
  ) {
    this.#before = before;
  }

  /** Pairs what is still single and has equal keys. */
  by(keyOf: (item: Before | After) => unknown[], fits?: (before: Before, after: After) => boolean): this {
    const key = (item: Before | After): string => JSON.stringify(keyOf(item));
    const candidates = groupBy(this.#before.keys(), (index) => key(this.#before[index]!));
    const taken = new Set<number>();
    for (const item of this.added) {
      const match = candidates
        .get(key(item))
        ?.find((index) => !taken.has(index) && (fits?.(this.#before[index]!, item) ?? true));
      if (match === undefined) continue;
      taken.add(match);
      this.pairs.set(item, this.#before[match]!);
    }
    this.#before = this.#before.filter((_, index) => !taken.has(index));
    return this;
  }

  get added(): After[] {
    return this.after.filter((item) => !this.pairs.has(item));
  }

  get removed(): Before[] {
    return [...this.#before];
  }
}
