import { Computation } from '../../support/tracking/dependency.js';
import type { Cell } from './cell.js';

/** One run of the code that fills a cell, with all that its listeners go on to do. Nothing else adds to its cells. */
export class Filling extends Computation {
  constructor(
    readonly fill: () => void,
    /** Those that others may listen to. */
    readonly cells: Cell<unknown>[],
    private readonly suspects: Filling[],
  ) {
    super();
  }

  override suspect(): boolean {
    if (super.suspect()) this.suspects.push(this);
    // What reads its cells is told only if they come out differently.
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

  /** For a suspect, which retiring does not queue again. */
  successor(): Filling {
    this.retire();
    return new Filling(this.fill, this.cells, this.suspects);
  }
}
