import type { Summary } from './summarise.js';
import type { Shape, TypeDeclaration, TypeNode } from './type-syntax.js';
import { Binding, isPart, ListHolder, type Part } from './unpack.js';

/** A file as a unit holds it. A slot keeps its meaning for good, so a node that was edited away still makes sense. */
interface Stock {
  main: object;
  variables: Binding[];
  shapes: Shape[];
  types: TypeDeclaration[];
}

/** What the file has now, in the order in which a first reading would list it. */
export type Grafted = Omit<Stock, 'main'>;

const POSITIONS = ['start', 'end', 'nameStart', 'parametersEnd'];
const NOT_COMPARED = new Set([...POSITIONS, 'parent', 'owner', 'variable', 'unit', 'results', 'list']);
/** How far ahead a statement's earlier self is looked for, which keeps a rewritten file from costing its square. */
const LOOK_AHEAD = 32;

/**
 * Brings a file's nodes up to a new summary. Every statement and class member that is as it was keeps its
 * identity, whatever has happened in the bodies inside it, so that what is known of it stays known.
 * `added` counts the new nodes. Nothing, with the stock untouched, if even the top-level function cannot stay.
 */
export function graft(stock: Stock, summary: Summary): (Grafted & { added: number }) | undefined {
  return new Graft(stock, summary).run();
}

/** Which old slot each new one stands for. */
class Pairing {
  readonly older = new Map<number, number>();
  readonly taken = new Set<number>();
}

class Graft {
  readonly #variables = new Pairing();
  readonly #shapes = new Pairing();
  /** The slots that were paired, in order, so that a comparison that fails can take them back. */
  readonly #paired: [Pairing, fresh: number][] = [];
  /** Each part that stays, with the new one that it stands for. */
  readonly #kept: [old: Part, fresh: Part][] = [];

  constructor(
    private readonly stock: Stock,
    private readonly summary: Summary,
  ) {}

  run(): ReturnType<typeof graft> {
    const { stock, summary } = this;
    if (!this.#keeps(stock.main, summary.main)) return undefined;
    const types = this.#align(stock.types, summary.types);
    const lists = new Map<ListHolder, ListHolder['list']>();
    for (const [old, fresh] of this.#kept) {
      if (old instanceof ListHolder && fresh instanceof ListHolder)
        lists.set(old, this.#align(old.list, fresh.list));
    }

    const variables = place(
      summary.variables,
      this.#variables,
      stock.variables,
      ({ name, type }) => new Binding(name, type),
    );
    const shapes = place(summary.shapes, this.#shapes, stock.shapes, (shape) => shape);
    const parts = this.#renumber([summary.main, summary.variables, summary.shapes, summary.types]);
    for (const [holder, list] of lists) holder.list = list;
    for (const [old, fresh] of this.#kept)
      for (const key of POSITIONS) if (key in fresh) old[key] = fresh[key];
    return { variables, shapes, types, added: parts - this.#kept.length - this.#variables.taken.size };
  }

  /** The new list, with the old item in place of each that it can stand for. */
  #align<Item>(old: readonly Item[], fresh: readonly Item[]): Item[] {
    const aligned = [...fresh];
    const keep = (from: number, to: number): boolean => {
      const isKept = this.#keeps(old[from], fresh[to]);
      if (isKept) aligned[to] = old[from]!;
      return isKept;
    };
    let [start, oldEnd, freshEnd] = [0, old.length, fresh.length];
    while (start < oldEnd && start < freshEnd && keep(start, start)) start++;
    while (start < oldEnd && start < freshEnd && keep(oldEnd - 1, freshEnd - 1))
      [oldEnd, freshEnd] = [oldEnd - 1, freshEnd - 1];
    for (let to = start, next = start; to < freshEnd; to++) {
      const limit = Math.min(oldEnd, next + LOOK_AHEAD);
      let from = next;
      while (from < limit && !keep(from, to)) from++;
      if (from < limit) next = from + 1;
    }
    return aligned;
  }

  #keeps(old: unknown, fresh: unknown): boolean {
    const [paired, kept] = [this.#paired.length, this.#kept.length];
    if (this.#matches(old, fresh)) return true;
    this.#kept.length = kept;
    for (const [{ older, taken }, slot] of this.#paired.splice(paired)) {
      taken.delete(older.get(slot)!);
      older.delete(slot);
    }
    return false;
  }

  #matches(old: unknown, fresh: unknown): boolean {
    if (!isPart(old) || !isPart(fresh)) return old === fresh;
    if (Array.isArray(old) || Array.isArray(fresh)) {
      if (!Array.isArray(old) || !Array.isArray(fresh) || old.length !== fresh.length) return false;
      return old.every((item, at) => this.#matches(item, fresh[at]));
    }
    if (old.kind !== fresh.kind) return false;
    for (const key in old) if (!(key in fresh)) return false;
    for (const key in fresh) {
      if (NOT_COMPARED.has(key) || (key === 'name' && fresh.kind === 'call')) continue;
      const [before, now] = [old[key], fresh[key]];
      const pairing = typeof before === 'number' && typeof now === 'number' && this.#pairingFor(fresh, key);
      if (!(pairing ? this.#pairs(pairing, before, now) : this.#matches(before, now))) return false;
    }
    this.#kept.push([old, fresh]);
    return true;
  }

  #pairingFor({ kind }: Part, key: string): Pairing | undefined {
    if (key !== 'slot' && key !== 'selfSlot') return undefined;
    return kind === 'shape' ? this.#shapes : this.#variables;
  }

  #pairs(pairing: Pairing, old: number, fresh: number): boolean {
    const { stock, summary } = this;
    if (pairing.older.has(fresh) || pairing.taken.has(old)) return pairing.older.get(fresh) === old;
    pairing.older.set(fresh, old);
    pairing.taken.add(old);
    this.#paired.push([pairing, fresh]);
    if (pairing === this.#shapes) return this.#matches(stock.shapes[old], summary.shapes[fresh]);
    const [before, now] = [stock.variables[old]!, summary.variables[fresh]!];
    return before.name === now.name && this.#matches(ownTypeOf(before), now.type);
  }

  /** Gives how many records it passed. */
  #renumber(part: unknown): number {
    if (!isPart(part)) return 0;
    if (Array.isArray(part)) return part.reduce<number>((sum, item) => sum + this.#renumber(item), 0);
    let records = 1;
    for (const key in part) {
      const value = part[key];
      const pairing = typeof value === 'number' && this.#pairingFor(part, key);
      if (pairing) part[key] = pairing.older.get(value);
      else records += this.#renumber(value);
    }
    return records;
  }
}

/** A parameter's type is written, and compared, in its function. */
function ownTypeOf({ parameter, type }: Binding): TypeNode | undefined {
  return parameter ? undefined : type;
}

/** What each new slot holds. One that stands for no old slot is given the next free one. */
function place<Fresh, Item>(
  fresh: Fresh[],
  { older }: Pairing,
  slots: Item[],
  make: (item: Fresh) => Item,
): Item[] {
  return fresh.map((item, slot) => {
    if (!older.has(slot)) older.set(slot, slots.push(make(item)) - 1);
    return slots[older.get(slot)!]!;
  });
}
