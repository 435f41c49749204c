import type { Binding, Origin } from '../origins/origin.js';

/** What the variables held at one point, by position. */
export type Snapshot = readonly (Origin | undefined)[];

/** The variables of one activation. Every branch takes a snapshot, and a list is copied far sooner than a map. */
export class Variables {
  readonly bindings: Binding[] = [];
  #values: (Origin | undefined)[] = [];
  /** A snapshot is the same list, so it is copied before the next write. */
  #isShared = false;

  get(binding: Binding): Origin | undefined {
    const at = this.bindings.indexOf(binding);
    return at < 0 ? undefined : this.#values[at];
  }

  set(binding: Binding, origin: Origin): void {
    const known = this.bindings.indexOf(binding);
    const at = known < 0 ? this.bindings.push(binding) - 1 : known;
    if (this.#isShared) this.#values = this.#values.slice();
    this.#isShared = false;
    while (this.#values.length < at) this.#values.push(undefined);
    this.#values[at] = origin;
  }

  save(): Snapshot {
    this.#isShared = true;
    return this.#values;
  }

  restore(snapshot: Snapshot): void {
    this.#values = snapshot as (Origin | undefined)[];
    this.#isShared = true;
  }
}
