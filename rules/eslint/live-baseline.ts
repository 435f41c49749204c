import { Baseline } from '../baseline/baseline.js';
import { isUnchanged, type Stamp, stampOf } from '../project/stamp.js';

/** A project's baseline, read again whenever its file changes, appears or vanishes. */
export class LiveBaseline {
  #known: { stamp: Stamp; baseline: Baseline } | undefined;

  constructor(private readonly root: string) {}

  current(): Baseline | undefined {
    const file = Baseline.find(this.root);
    if (!file) return undefined;
    const stamp = stampOf(file);
    if (!this.#known || !isUnchanged(this.#known.stamp, stamp)) {
      this.#known = { stamp, baseline: Baseline.read(this.root) };
    }
    return this.#known.baseline;
  }
}
