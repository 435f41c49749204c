import type { Call, Expr, Fn, ObjectLiteral } from '../../facts/syntax.js';
import { addNew, remember } from '../../support/collections.js';
import { callGiven, callOf, globalName, receiverOf, rewrap } from '../../program/nodes.js';
import { ADDERS } from '../../program/built-ins.js';
import type { FlowGraph } from './flow-graph.js';
import { frameOf, type Frame } from './frame.js';
import { inputsOf } from './inputs.js';
import { ANY_KEY, keysOf, mayBeEqual, type Keys } from './keys.js';
import type { Cell } from './cell.js';
import { isOpaque, type CollectionValue, type Value, type ValueCell } from './value.js';

type Holder = CollectionValue['node'] | ObjectLiteral;

/** Something that is put into a collection after it is made. */
interface Addition {
  value: Expr;
  key?: Expr | undefined;
  into: Expr;
}

/** What arrays, sets, maps and objects with computed keys hold. */
export class Collections {
  readonly #additions = new Map<Holder, Cell<Addition>>();
  readonly #contents = new Map<CollectionValue, ValueCell>();

  constructor(private readonly graph: FlowGraph) {}

  /** Adds the items of every value in `from`. */
  itemsInto(from: ValueCell, cell: ValueCell, keys?: Keys): void {
    from.each((value) => {
      if (value.kind === 'collection') this.contentsInto(value, cell, keys);
      else if (isOpaque(value)) cell.add(this.graph.pool.from(value));
    });
  }

  contentsInto(collection: CollectionValue, cell: ValueCell, keys = ANY_KEY): void {
    const fill = (target: ValueCell): void => {
      this.#initialInto(collection, target, keys);
      this.computedInto(collection.node, target, keys, collection);
    };
    if (!keys.open) return fill(cell);
    remember(this.#contents, collection, () => this.graph.valueCell(collection.node, fill)).into(cell);
  }

  /** An array that is written out in full keeps its positions, as `Promise.all` and tuples need. */
  positionInto(collection: CollectionValue, cell: ValueCell, position: number | undefined): void {
    const { node, frame } = collection;
    const isFixed = node.kind === 'array' && node.items.every(({ kind }) => kind !== 'spread');
    const item = isFixed && position !== undefined ? node.items[position] : undefined;
    if (item) this.graph.values.of(item, frame).into(cell);
    else this.contentsInto(collection, cell);
  }

  /** Adds what is later put into a collection or an object under a key that may be one of these. */
  computedInto(holder: Holder, cell: ValueCell, keys = ANY_KEY, collection?: CollectionValue): void {
    const { values, definitions, invocations, frames } = this.graph;
    if (holder.kind === 'object' && holder.properties.length > 0 && !holder.owner.unit.writes.has('')) return;
    this.#additionsTo(holder).each(({ value, key, into }) => {
      const { owner } = into;
      const add = (frame?: Frame): void => {
        if (!key || mayBeEqual(keysOf(definitions, key, frame), keys)) values.of(value, frame).into(cell);
      };
      const isGiven = (part: Expr): boolean =>
        inputsOf(part).some((input) => !('kind' in input) && input.owner === owner);
      // In `register(name, handler)`, each call pairs its own name, and its own instance, with its own handler.
      const byKey = key !== undefined && !keys.open && isGiven(key);
      const byInstance = collection?.frame?.fn.parent.kind === 'class' && inputsOf(into).includes(owner);
      if (!(byKey || byInstance) || !isGiven(value)) return add();
      invocations.of(owner).each((call) => {
        const frame = frames.of(call, undefined, undefined);
        if (!byInstance) return add(frame);
        const isThisOne = (other: Value): boolean =>
          other === collection || (other.node === holder && !(other as CollectionValue).frame);
        values.of(into, frame).each((other) => isThisOne(other) && add(frame));
      });
    });
  }

  #additionsTo(holder: Holder): Cell<Addition> {
    return remember(this.#additions, holder, () =>
      this.graph.solver.cell(
        (cell) => {
          const seen = new Set<Expr>();
          this.graph.places.nearby(holder).each(({ expr }) => {
            if (addNew(seen, expr)) for (const addition of additionsAt(expr)) cell.push(addition);
          });
        },
        ({ value }) => value,
      ),
    );
  }

  #initialInto({ node, frame }: CollectionValue, cell: ValueCell, keys: Keys): void {
    const { values, members, calls, invocations, definitions } = this.graph;
    if (node.kind === 'array') return node.items.forEach((item) => values.of(item, frame).into(cell));
    if (node.kind === 'ref') {
      const fn: Fn = node.variable.owner;
      const pass = (args: Expr[] = [], caller?: Frame): void =>
        args.slice(fn.parameters.length - 1).forEach((item) => values.of(item, caller).into(cell));
      const bound = frameOf(fn, frame);
      return bound ? pass(bound.args, bound.caller) : invocations.of(fn).each(({ args }) => pass(args));
    }
    const maker = globalName(node.callee) ?? node.name;
    const [first] = node.args;
    if (!first) return;
    if (/^Object\.(?:values|entries)$/.test(maker)) {
      return values.of(first, frame).each((value) => members.matching(cell, value, ANY_KEY));
    }
    if (maker === 'map' || maker === 'flatMap') {
      const results = calls.callbackResult(node, 0, frame);
      results.into(cell);
      return void (maker === 'flatMap' && this.itemsInto(results, cell));
    }
    const listed = definitions.of(first);
    const hasPairs = maker === 'Map' || maker === 'Object.fromEntries';
    if (hasPairs && listed.kind === 'array' && listed.items.every((pair) => pair.kind === 'array')) {
      for (const {
        items: [key, value],
      } of listed.items) {
        if (key && value && mayBeEqual(keysOf(definitions, key, frame), keys))
          values.of(value, frame).into(cell);
      }
      return;
    }
    const items = hasPairs ? this.graph.valueCell(node) : cell;
    this.itemsInto(values.of(first, frame), items);
    if (hasPairs) items.each((pair) => members.of(pair, '1').into(cell));
  }
}

function additionsAt(place: Expr): Addition[] {
  const holder = rewrap(place);
  const { parent } = holder;
  if (parent.kind === 'index' && parent.object === holder) {
    const assign = parent.parent;
    return assign.kind === 'assign' && assign.target === parent
      ? [{ value: assign.value, key: parent.key, into: holder }]
      : [];
  }
  const call = parent.kind === 'member' ? callOf(parent) : undefined;
  return (
    call?.args.flatMap((value) => (addedAt(value) ? [{ value, key: keyOf(call), into: holder }] : [])) ?? []
  );
}

export function keyOf(call: Call): Expr | undefined {
  return call.name === 'set' || call.name === 'get' ? call.args[0] : undefined;
}

/** The call of `push`, `add` or `set` that takes this expression as an item. */
export function addedAt(expr: Expr): Call | undefined {
  const call = callGiven(expr);
  const first = call && receiverOf(call) && ADDERS.get(call.name);
  return first !== undefined && call!.args.indexOf(rewrap(expr)) >= first ? call : undefined;
}
