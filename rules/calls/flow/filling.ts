import { Computation } from '../../support/tracking/dependency.js';
import type { Cell } from './cell.js';

/** One run of the code that fills a cell, with all that its listeners go on to do. Nothing else adds to its cells. */
export class Filling extends Computation {
  constructor(
    readonly fill: () => void,
    /** The cells that it fills and that other fillings may listen to. */
    readonly cells: Cell<unknown>[],
    private readonly suspects: Filling[],
  ) {
    super();
  }

  override suspect(): boolean {
    if (super.suspect()) this.suspects.push(this);
    // The suspicion stops here: readers of these cells are told later, and only if the items have changed.
    return false;
  }

  isOutOfDate(): boolean {
    if (this.isRetired || this.hasChangedInput()) return true;
    this.markChecked();
    return false;
  }

  /** Silences its listeners, and asks for another run. */
  retire(): void {
    this.suspect();
    this.isRetired = true;
    this.inputs = [];
  }

  /** A new run in place of this one. Call it only on a filling that is already suspect, so that it is not queued twice. */
  successor(): Filling {
    this.retire();
    return new Filling(this.fill, this.cells, this.suspects);
  }
}
