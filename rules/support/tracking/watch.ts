import { current, Dependency } from './dependency.js';
import { isSame } from './sameness.js';

/**
 * Notes which parts of something mutable were read, and what they held. The owner replaces a part and never
 * changes it in place, and then calls `check`.
 */
export class Watch<Key> {
  #seen: Map<Key, Seen> | undefined;

  constructor(private readonly peek: (key: Key) => unknown) {}

  observe(key: Key): void {
    if (!current) return;
    let seen = (this.#seen ??= new Map<Key, Seen>()).get(key);
    if (!seen) this.#seen.set(key, (seen = new Seen(this.peek(key))));
    seen.observe();
  }

  /** Tells the readers of each part that now holds something else. */
  check(keys: Iterable<Key> = this.#seen?.keys() ?? []): void {
    for (const key of keys) {
      const seen = this.#seen?.get(key);
      if (!seen) continue;
      const before = seen.value;
      seen.value = this.peek(key);
      if (!isSame(before, seen.value)) seen.change();
    }
  }
}

class Seen extends Dependency {
  constructor(public value: unknown) {
    super();
  }
}
