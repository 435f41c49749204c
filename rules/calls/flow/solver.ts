import { remember } from '../../support/collections.js';
import { isTracking, runIn, switchTo } from '../../support/tracking/dependency.js';
import { LIMITS } from '../../model/limits.js';
import { withinSteps } from '../../support/steps.js';
import { Cell, type AnchorOf } from './cell.js';
import { Filling } from './filling.js';
import { Refill } from './refill.js';

export type Buckets<Key, Item> = (key: Key) => Cell<Item>;

type Task = (() => void) | Filling | Cell<unknown>;

/**
 * Grows cells until nothing changes. Only cells that a question needs are ever made, cycles need no care,
 * the stack stays flat however long a chain is, and the answer does not depend on the order of questions.
 */
export class Solver {
  readonly isTracking = isTracking;
  /** Set while cells are being filled again. */
  refill: Refill | undefined;
  #tasks: Task[] = [];
  readonly #suspects: Filling[] = [];
  #clock = 0;

  /**
   * `fill` runs later, so that it may ask for this very cell, and again after an edit, so it must itself read all that
   * it needs of the program. A cell without one is for the use of the fill that makes it.
   */
  cell<Item>(fill?: (cell: Cell<Item>) => void, anchorOf?: AnchorOf<Item>): Cell<Item> {
    return this.start(new Cell(this, anchorOf), fill);
  }

  start<Item, Made extends Cell<Item>>(cell: Made & Cell<Item>, fill?: (cell: Made) => void): Made {
    if (fill) this.#fillLater(() => fill(cell), this.isTracking ? [cell as Cell<unknown>] : undefined);
    return cell;
  }

  /** Cells by key, all filled by one pass, so that many keys and many candidates cost their sum and not their product. */
  buckets<Key, Item>(
    fill: (bucket: Buckets<Key, Item>) => void,
    anchorOf?: AnchorOf<Item>,
  ): Buckets<Key, Item> {
    const byKey = new Map<Key, Cell<Item>>();
    const cells = this.isTracking ? new Array<Cell<unknown>>() : undefined;
    const make = (): Cell<Item> => {
      const cell = new Cell(this, anchorOf);
      cells?.push(cell as Cell<unknown>);
      return cell;
    };
    const bucket = (key: Key): Cell<Item> => remember(byKey, key, make);
    this.#fillLater(() => fill(bucket), cells);
    return bucket;
  }

  /** The final items of a cell. Not for use while cells are being filled. */
  solve<Item>(cell: Cell<Item>): readonly Item[] {
    if (this.#tasks.length > 0) runIn(undefined, () => this.#drain());
    cell.observe();
    return cell.items;
  }

  /** Brings every cell up to date with an edit: first all that is lost, then all that is gained. */
  repair(): void {
    runIn(undefined, () => {
      const refills: Refill[] = [];
      for (let suspect; (suspect = this.#suspects.pop());) {
        if (!suspect.isOutOfDate()) continue;
        refills.push((this.refill = new Refill(suspect.successor())));
        this.refill.run();
        this.refill = undefined;
      }
      for (const refill of refills) refill.addGains();
      this.#drain();
    });
  }

  /** The time of an item that arrives now. */
  now(): number {
    return this.refill ? this.refill.time : ++this.#clock;
  }

  flushLater<Item>(cell: Cell<Item>): void {
    if (this.refill) this.refill.schedule(() => cell.flush());
    else this.#tasks.push(cell as Cell<unknown>);
  }

  #fillLater(fill: () => void, cells: Cell<unknown>[] | undefined): void {
    this.#tasks.push(cells ? new Filling(fill, cells, this.#suspects) : fill);
  }

  /** A task that fails is the fault of the question that waits for it. The others still run, as later ones need them. */
  #drain(): void {
    const errors: unknown[] = [];
    while (this.#tasks.length > 0) {
      const tasks = this.#tasks;
      this.#tasks = [];
      for (const task of tasks) {
        try {
          withinSteps(LIMITS.questionSteps, () => run(task));
        } catch (error) {
          errors.push(error);
          // Its other listeners have yet to be told.
          if (task instanceof Cell) this.#tasks.push(task);
        }
      }
    }
    if (errors.length > 0) throw errors[0];
  }
}

function run(task: Task): void {
  if (typeof task === 'function') task();
  else if (task instanceof Cell) task.flush();
  else {
    switchTo(task);
    task.fill();
  }
}
