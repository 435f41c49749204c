import type { PackedFacts } from '../facts/packed.js';
import { grown } from '../support/collections.js';
import { Watch } from '../support/tracking/watch.js';

/** Which files mention each name. */
export class KeyIndex {
  /** Most names are in one file, and a list for each would double the index. */
  readonly #files = new Map<string, string | string[]>();
  readonly #watch = new Watch((key: string) => this.#listOf(key));

  /** `files` are sorted by path. */
  constructor(files: ReadonlyMap<string, PackedFacts>) {
    for (const [file, { keys }] of files) {
      for (const key of keys.split('\n')) {
        const found = this.#files.get(key);
        const list =
          found === undefined ? file : typeof found === 'string' ? [found, file] : grown(found, file);
        if (list !== found) this.#files.set(key, list);
      }
    }
  }

  /** Sorted by path. */
  filesWith(key: string): readonly string[] {
    this.#watch.observe(key);
    return this.#listOf(key);
  }

  update(file: string, before: PackedFacts, after: PackedFacts): void {
    const lost = new Set(before.keys.split('\n'));
    const gained = after.keys.split('\n').filter((key) => !lost.delete(key));
    for (const key of gained) this.#files.set(key, [...this.#listOf(key), file].sort());
    for (const key of lost) {
      const rest = this.#listOf(key).filter((other) => other !== file);
      if (rest.length > 0) this.#files.set(key, rest);
      else this.#files.delete(key);
    }
    this.#watch.check([...gained, ...lost]);
  }

  #listOf(key: string): readonly string[] {
    const found = this.#files.get(key) ?? [];
    return typeof found === 'string' ? [found] : found;
  }
}
