import { grown, NO_ITEMS } from '../../support/collections.js';
import { current, Dependency, switchTo } from '../../support/tracking/dependency.js';
import { step } from '../../support/steps.js';
import type { Filling } from './filling.js';
import type { Solver } from './solver.js';

/** For items that are made anew each time, and are not interned: the node that each is about. */
export type AnchorOf<Item> = (item: Item) => unknown;

export interface Listener<Item> {
  seen: number;
  /** A cell is a listener that takes every item. */
  target: Cell<Item> | ((item: Item) => void);
  filling: Filling | undefined;
}

/** A list this short is searched faster than a set is made. */
const SHORT = 8;

/** A set that tells its listeners of every item once. It only grows, until the program is edited. */
export class Cell<Item> {
  items: Item[] = NO_ITEMS;
  /** When each item arrived. Only a solver that tracks keeps them. */
  times: number[] = NO_ITEMS;
  listeners: Listener<Item>[] = NO_ITEMS;
  #set: Set<Item> | undefined;
  #isQueued = false;
  /** How many of the first listeners are known to have every item, so that a new one does not cost a look at all. */
  #told = 0;
  #readers: Dependency | undefined;

  constructor(
    private readonly solver: Solver,
    readonly anchorOf?: AnchorOf<Item>,
  ) {}

  has(item: Item): boolean {
    if (this.items.length <= SHORT) return this.items.includes(item);
    return (this.#set ??= new Set(this.items)).has(item);
  }

  add(item: Item): void {
    if (!this.has(item)) this.push(item);
  }

  /** Adds an item without looking for it first. The caller knows that it is new. */
  push(item: Item): void {
    const { solver } = this;
    if (solver.isTracking) {
      if (!solver.refill) this.markChanged();
      this.times = grown(this.times, solver.now());
    }
    this.items = grown(this.items, item);
    this.#set?.add(item);
    this.#told = 0;
    this.#queue();
  }

  each(run: (item: Item) => void): void {
    this.#listen(run);
  }

  into(other: Cell<Item>): void {
    if (other !== this) this.#listen(other);
  }

  /** Makes the running computation depend on all the items. */
  observe(): void {
    if (current) (this.#readers ??= new Dependency()).observe();
  }

  markChanged(): void {
    if (!this.#readers) return;
    this.#readers.change();
    this.#readers = undefined;
    // A reader may have kept the list, and compares it with the next.
    this.items = [...this.items];
  }

  /** Forgets its items, so that it can be filled again. */
  empty(): void {
    this.replace(NO_ITEMS, NO_ITEMS);
  }

  replace(items: Item[], times: number[]): void {
    this.items = items;
    this.times = times;
    this.#set = undefined;
    this.#told = 0;
  }

  flush(): void {
    this.#isQueued = false;
    const { length } = this.items;
    for (let at = this.#told; at < this.listeners.length; at++) {
      const listener = this.listeners[at]!;
      const { target, filling } = listener;
      if (filling?.isRetired) continue;
      switchTo(filling);
      while (listener.seen < this.items.length) deliver(this.items[listener.seen++]!, target);
    }
    if (this.items.length === length && !this.solver.refill) this.#told = this.listeners.length;
  }

  #listen(target: Listener<Item>['target']): void {
    const { isTracking, refill } = this.solver;
    const listener = { seen: 0, target, filling: isTracking ? (current as Filling) : undefined };
    if (refill) {
      this.listeners = this.listeners.filter(({ filling }) => !filling!.isRetired);
      this.#told = 0;
      refill.catchUp(this, listener);
    }
    this.listeners = grown(this.listeners, listener);
    if (listener.seen < this.items.length) this.#queue();
  }

  #queue(): void {
    if (this.#isQueued || this.listeners.length === 0) return;
    this.#isQueued = true;
    this.solver.flushLater(this);
  }
}

export function deliver<Item>(item: Item, target: Listener<Item>['target']): void {
  step();
  if (typeof target === 'function') target(item);
  else target.add(item);
}
