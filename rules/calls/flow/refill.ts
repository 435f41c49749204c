import { switchTo } from '../../support/tracking/dependency.js';
import { twinFinder } from '../../support/tracking/sameness.js';
import { Heap } from '../../support/heap.js';
import { deliver, type Cell, type Listener } from './cell.js';
import type { Filling } from './filling.js';

interface Earlier {
  items: unknown[];
  times: number[];
  /** The listeners that other fillings had put on the cell. */
  listeners: Listener<unknown>[];
}

/**
 * Fills cells again after an edit, and compares. The items of other cells are handed over in the order in which they
 * first arrived, and an old item stays only if it comes back from items that are older than itself. Otherwise two cells
 * of a cycle could vouch for each other, and keep what the edit has removed.
 */
export class Refill {
  /** When the item that is being handed over first arrived. */
  time = 0;
  readonly #events = new Heap<{ cost: number; run: () => void }>();
  readonly #gains: [Cell<unknown>, unknown[]][] = [];

  constructor(private readonly filling: Filling) {}

  /** Takes out what the cells have lost, and retires whatever listened to those. */
  run(): void {
    const { filling } = this;
    const earlier = filling.cells.map(setAside);
    switchTo(filling);
    filling.fill();
    for (let event; (event = this.#events.pop());) {
      this.time = event.cost;
      switchTo(filling);
      event.run();
    }
    filling.cells.forEach((cell, at) => this.#compare(cell, earlier[at]));
  }

  /** New items wait until every loss is known, or a lost one could go round a cycle for ever. */
  addGains(): void {
    if (this.filling.isRetired) return;
    for (const [cell, items] of this.#gains) for (const item of items) cell.push(item);
  }

  catchUp<Item>({ items, times }: Cell<Item>, listener: Listener<Item>): void {
    listener.seen = items.length;
    items.forEach((item, at) => this.schedule(() => deliver(item, listener.target), times[at]));
  }

  schedule(run: () => void, time = 0): void {
    this.#events.push({ cost: Math.max(time, this.time), run });
  }

  #compare(
    cell: Cell<unknown>,
    { items, times, listeners }: Earlier = { items: [], times: [], listeners: [] },
  ): void {
    const twinOf = twinFinder(items, cell.anchorOf ?? ((item) => item));
    const stayed = new Map<number, unknown>();
    const gained = cell.items.filter((item, at) => {
      const twin = twinOf(item);
      const stays = twin !== undefined && cell.times[at]! < times[twin]!;
      if (stays) stayed.set(twin, item);
      return !stays;
    });
    const positions = [...stayed.keys()].sort((a, b) => a - b);
    cell.replace(
      positions.map((at) => stayed.get(at)),
      positions.map((at) => times[at]!),
    );
    this.#gains.push([cell, gained]);
    if (positions.length === items.length) return void (cell.listeners = [...cell.listeners, ...listeners]);
    cell.markChanged();
    for (const { filling } of listeners) filling!.retire();
  }
}

function setAside(cell: Cell<unknown>): Earlier {
  const { items, times } = cell;
  const listeners = cell.listeners.filter(({ filling }) => !filling!.isRetired);
  cell.listeners = [];
  cell.empty();
  return { items, times, listeners };
}
