import type { Call, Expr, Fn } from '../../facts/syntax.js';
import { remember } from '../../support/collections.js';
import { callGiven, callOf, globalName, propertyOf, rewrap } from '../../program/nodes.js';
import { invocationOf, sourceOf } from './calls.js';
import type { FlowGraph } from './flow-graph.js';
import type { Invocation } from './frame.js';
import type { Place } from './place.js';
import type { Cell } from './cell.js';
import { isOpaque, type Value } from './value.js';

/** An invocation, with the place from which the function was taken. */
export interface Sighting extends Invocation {
  place: Place;
  /** Run by `map`, `then`, `setTimeout` or the like. */
  builtIn?: true;
}

/** The calls that run a function, found by following the function forward. */
export class Invocations {
  readonly #cells = new Map<Fn, Cell<Sighting>>();
  readonly #suppliers = new Map<Fn, Cell<Value>>();

  constructor(private readonly graph: FlowGraph) {}

  of(fn: Fn): Cell<Sighting> {
    return remember(this.#cells, fn, () =>
      this.graph.solver.cell(
        (cell) => {
          if (propertyOf(fn)?.accessor) return this.#accessed(cell, fn);
          this.graph.buses.sightingsInto(cell, fn);
          this.placesOf(fn).each((place) => {
            for (const sighting of this.#at(fn, place)) cell.push(sighting);
          });
        },
        ({ at }) => at,
      ),
    );
  }

  /** A constructor is wherever its class is. */
  placesOf(fn: Fn): Cell<Place> {
    return this.graph.places.of(fn.parent.kind === 'class' ? fn.parent : fn);
  }

  /** What the libraries that are handed a function may pass to it. */
  suppliers(fn: Fn): Cell<Value> {
    const { solver, values, pool, calls } = this.graph;
    return remember(this.#suppliers, fn, () =>
      solver.cell((cell) =>
        this.placesOf(fn).each(({ expr }) => {
          const call = callGiven(expr);
          if (!call || calls.runsCallbacks(call)) return;
          values.of(call.callee).each((callee) => isOpaque(callee) && cell.add(pool.from(callee)));
        }),
      ),
    );
  }

  #at(fn: Fn, place: Place): Sighting[] {
    const expr = rewrap(place.expr);
    const { parent } = expr;
    const run = (call: Call): Sighting => ({ ...invocationOf(fn, call, expr, place.bound), place });
    if (parent.kind === 'class' && parent.extends === expr) {
      const calls = parent.owner.unit.calls.get('super') ?? [];
      return calls.filter(({ owner }) => owner === parent.construct).map(run);
    }
    const direct = callOf(expr);
    if (direct) return fn.parent.kind !== 'class' || direct.form === 'new' ? [run(direct)] : [];
    if (parent.kind === 'member') {
      const call = parent.name === 'call' || parent.name === 'apply' ? callOf(parent) : undefined;
      return call ? [run(call)] : [];
    }
    const at = callGiven(expr);
    if (at && globalName(at.callee) === 'Reflect.apply') return at.args[0] === expr ? [run(at)] : [];
    if (!at || !this.graph.calls.runsCallbacks(at)) return [];
    const isTimer = /^(?:setTimeout|setImmediate|process\.nextTick)$/.test(globalName(at.callee) ?? '');
    const given = isTimer ? at.args.slice(at.name === 'setTimeout' ? 2 : 1) : undefined;
    const args = given && [...(place.bound?.args.slice(1) ?? []), ...given];
    const source = sourceOf(at, at.args.indexOf(expr));
    return [{ fn, at, args, source, receiver: place.bound?.args[0], place, builtIn: true }];
  }

  /** A getter is run by a read of its name, and a setter by an assignment. */
  #accessed(cell: Cell<Sighting>, fn: Fn): void {
    const { program, values, definitions, types } = this.graph;
    const { name, accessor, parent: holder } = propertyOf(fn)!;
    const uses = accessor === 'get' ? program.reads(name) : program.writes(name).map(({ target }) => target);
    for (const at of uses) {
      if (at.kind !== 'member') continue;
      const args: Expr[] = at.parent.kind === 'assign' && accessor === 'set' ? [at.parent.value] : [];
      const sighting = { fn, at, args, receiver: at.object, place: { expr: at } };
      if (types.of(at.object).some((type) => type.kind === 'object' && type.class === holder))
        cell.add(sighting);
      values.of(at.object).each(({ kind, node }) => {
        const holders = kind === 'instance' ? definitions.lineage(node) : [node];
        if (holders.some((other) => other === holder)) cell.add(sighting);
      });
    }
  }
}
