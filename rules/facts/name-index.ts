import type { Dependency } from '../support/tracking/dependency.js';
import { Watch } from '../support/tracking/watch.js';

/** What a file has under each name. Whatever reads one name depends on that name alone. */
export class NameIndex<Entry> {
  readonly #watch = new Watch((name: string) => this.entries().get(name));

  constructor(
    private readonly entries: () => ReadonlyMap<string, Entry>,
    private readonly whole: Dependency,
  ) {}

  get(name: string): Entry | undefined {
    this.#watch.observe(name);
    return this.entries().get(name);
  }

  has(name: string): boolean {
    return this.get(name) !== undefined;
  }

  values(): IterableIterator<Entry> {
    this.whole.observe();
    return this.entries().values();
  }

  [Symbol.iterator](): IterableIterator<[string, Entry]> {
    this.whole.observe();
    return this.entries().entries();
  }

  check(): void {
    this.#watch.check();
  }
}
