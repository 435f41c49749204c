import { remember } from '../../support/collections.js';
import { columnOf } from '../origins/containers.js';
import {
  NEVER,
  type All,
  type Any,
  type Atom,
  type Doubt,
  type Equality,
  type Fact,
  type Truth,
} from '../origins/fact.js';
import type { Origin, Row } from '../origins/origin.js';

/** A fact, with the number of the case split that brought it in. Zero is for what holds in every case. */
export interface Held<Kind extends Fact = Fact> {
  fact: Kind;
  level: number;
  /** In a proof: it comes from a disjunction that the proof splits itself. */
  isInner?: boolean;
}

/** The facts that an answer rests on. */
export type Support = readonly Held[];

const NO_LINKS: readonly Held<Equality>[] = [];

/** The facts of one case, indexed. Facts are added, and taken back in the opposite order. */
export class Knowledge {
  readonly atoms: Held<Atom>[] = [];
  /** Those of them by which the config or a signature answers for something. */
  readonly declared: Held<Atom>[] = [];
  readonly doubts: Held<Doubt>[] = [];
  /** Those that say that a query found no row. */
  readonly unfound: Held<Truth>[] = [];
  /** The disjunctions, of which a search may pick one to split. */
  readonly open: Held<Any>[] = [];
  /** Set when the facts contradict each other, so that the case cannot arise. */
  conflict: Support | undefined;
  /** Counts the facts that were looked at. */
  work = 0;

  readonly #added = new Map<Fact | Row, number | undefined>();
  readonly #truths = new Map<Origin, Held<Atom & { holds: boolean }> | undefined>();
  readonly #links = new Map<Origin, Held<Equality>[]>();
  readonly #arms = new Map<object, Held<All> | undefined>();
  /** In pairs: a list that has grown, or a map and the key that it has gained. */
  readonly #undo: unknown[] = [];

  mark(): number {
    return this.#undo.length;
  }

  rollBack(mark: number): void {
    while (this.#undo.length > mark) {
      const key = this.#undo.pop();
      const store = this.#undo.pop() as unknown[] | Map<unknown, unknown>;
      // A map that keys are deleted from is rebuilt again and again.
      if (Array.isArray(store)) store.pop();
      else store.set(key, undefined);
    }
    this.conflict = undefined;
  }

  add(fact: Fact, level: number): void {
    if (this.conflict || this.has(fact)) return;
    this.work++;
    this.#put(this.#added, fact, level);
    if (fact === NEVER) this.conflict = [{ fact, level }];
    else if (fact.kind === 'any' && fact.parts.length === 1) this.add(fact.parts[0]!, level);
    else if (fact.kind === 'any') this.#push(this.open, { fact, level });
    else if (fact.kind === 'all') {
      const taken = fact.arm && this.#arms.get(fact.arm.fork);
      if (taken && taken.fact.arm!.position !== fact.arm!.position) this.conflict = [taken, { fact, level }];
      else if (fact.arm && !taken) this.#put(this.#arms, fact.arm.fork, { fact, level });
      for (const part of fact.parts) this.add(part, level);
    } else this.#addAtom({ fact, level });
  }

  /** Whether a fact is known already, so that a disjunction which has it says nothing new. */
  has(fact: Fact): boolean {
    return this.#added.get(fact) !== undefined;
  }

  /** The split that brought a fact in, if it is known. */
  levelOf(fact: Fact): number | undefined {
    if (fact.kind !== 'truth') return this.#added.get(fact);
    const held = this.#truths.get(fact.of);
    return held?.fact.holds === fact.holds ? held.level : undefined;
  }

  truthOf(origin: Origin): Held<Atom & { holds: boolean }> | undefined {
    return this.#truths.get(origin);
  }

  linksOf(origin: Origin): readonly Held<Equality>[] {
    return this.#links.get(origin) ?? NO_LINKS;
  }

  /** The typical origin of which this is a witness. What holds of that holds of this. */
  static typicalOf(origin: Origin): Origin | undefined {
    if (origin.kind === 'input') return origin.typical;
    return origin.kind === 'column' && origin.row.typical
      ? columnOf(origin.row.typical, origin.name)
      : undefined;
  }

  #addAtom(held: Held<Atom>): void {
    const { fact, level } = held;
    const isRepeated = fact.kind === 'truth' && this.#truths.get(fact.of)?.fact.holds === fact.holds;
    if (isRepeated) return;
    this.#push(this.atoms, held);
    if (fact.kind === 'scoped' || fact.kind === 'vouched') this.#push(this.declared, held);
    if (fact.kind === 'truth' && !fact.holds && fact.of.kind === 'row')
      this.#push(this.unfound, { fact, level });
    if (fact.kind === 'doubt') this.#push(this.doubts, { fact, level });
    if (fact.kind === 'truth') this.#settle(fact.of, fact.holds, level);
    if (fact.kind !== 'equal') return;
    const opposite = this.linksOf(fact.left).find(({ fact: other }) => contradicts(fact, other));
    if (opposite) this.conflict = [opposite, held];
    for (const side of [fact.left, fact.right]) {
      if (side.kind === 'constant') continue;
      this.#push(
        remember(this.#links, side, () => []),
        { fact, level },
      );
      if (fact.holds && side.kind === 'column') this.#find(side.row, level, isJoin(fact));
    }
  }

  #settle(origin: Origin, holds: boolean, level: number): void {
    const held = { fact: { kind: 'truth' as const, of: origin, holds }, level };
    const known = this.#truths.get(origin);
    if (known) {
      if (known.fact.holds !== holds) this.conflict ??= [known, held];
      return;
    }
    this.#put(this.#truths, origin, held);
    if (holds && (origin.kind === 'row' || origin.kind === 'column'))
      this.#find(origin.kind === 'row' ? origin : origin.row, level);
    // The first row of several is missing only when all are, and a row's id only when the row is.
    else if (origin.kind === 'column' && origin.name === 'id') this.#settle(origin.row, false, level);
    else if (origin.kind !== 'column' && holds && 'holder' in origin && origin.holder)
      this.#settle(origin.holder, true, level);
  }

  /** A row that is there meets the filter of its query. */
  #find(row: Row, level: number, mayBeNull = false): void {
    if (row.on && !mayBeNull) this.add(row.on, level);
    if (this.#added.get(row) !== undefined) return;
    this.#put(this.#added, row, level);
    if (!mayBeNull || !row.on) this.#settle(row, true, level);
    if (row.typical) this.#find(row.typical, level);
    this.add(row.group.where, level);
  }

  #push<Item>(items: Item[], item: Item): void {
    items.push(item);
    this.#undo.push(items, undefined);
  }

  #put<Key, Value>(map: Map<Key, Value>, key: Key, value: Value): void {
    map.set(key, value);
    this.#undo.push(map, key);
  }
}

function isJoin({ left, right }: Equality): boolean {
  return left.kind === 'column' && right.kind === 'column' && left.row.group === right.row.group;
}

function contradicts(one: Equality, other: Equality): boolean {
  if (one.isAmong || other.isAmong) return false;
  const [mine, theirs] = [one.right, other.left === one.left ? other.right : other.left];
  if (mine.kind !== 'constant' || theirs.kind !== 'constant')
    return mine === theirs && one.holds !== other.holds;
  return mine.value === theirs.value ? one.holds !== other.holds : one.holds && other.holds;
}
