import type { Call, Expr, Fn } from '../../facts/syntax.js';
import { remember } from '../../support/collections.js';
import { globalName, receiverOf, thisClass, unwrap } from '../../program/nodes.js';
import { present } from '../../program/types/type.js';
import * as builtIn from '../../program/built-ins.js';
import { LIMITS } from '../../model/limits.js';
import { keyOf } from './collections.js';
import type { FlowGraph } from './flow-graph.js';
import type { Frame, Invocation } from './frame.js';
import { trim } from './inputs.js';
import { keysOf } from './keys.js';
import type { Cell } from './cell.js';
import { isOpaque, UNKNOWN, type ValueCell } from './value.js';

/** One function that a call runs, with the frame that the function closed over. */
export interface Target {
  invocation: Invocation;
  outer: Frame | undefined;
}

/** Which functions a call runs, and what it gives. */
export class Calls {
  readonly #targets = new Map<Call, Map<Frame | undefined, Cell<Target>>>();

  constructor(private readonly graph: FlowGraph) {}

  targets(call: Call, givenFrame?: Frame): Cell<Target> {
    const frame = trim(this.graph.adapters.sends.has(call.name) ? call : call.callee, givenFrame);
    const cells = remember(this.#targets, call, () => new Map());
    return remember(cells, frame, () =>
      this.graph.solver.cell(
        (cell) => {
          if (this.runsCallbacks(call) && !this.graph.relevance.mayTakeCallback(call)) return;
          this.graph.buses.targetsInto(cell, call, frame);
          for (const callee of calleesOf(call)) {
            this.graph.values.of(callee, frame).each((value) => {
              if (value.kind !== 'function' && value.kind !== 'class') return;
              if (value.kind === 'class' && call.form !== 'new' && call.name !== 'super') return;
              const fn = value.kind === 'class' ? value.node.construct : value.node;
              const bound = value.kind === 'function' ? value.bound : undefined;
              cell.push({ invocation: invocationOf(fn, call, callee, bound), outer: value.frame });
            });
          }
        },
        ({ invocation }) => invocation.fn,
      ),
    );
  }

  /** The frame of a call, cut to the depth that value flow tells apart. */
  enter({ invocation, outer }: Target, frame: Frame | undefined): Frame {
    const shallow = (inner?: Frame): Frame | undefined =>
      inner && inner.depth < LIMITS.frameDepth ? inner : undefined;
    const cut = (inner?: Frame): Frame | undefined =>
      shallow(inner) ?? (inner && this.graph.frames.of(inner, undefined, undefined));
    return this.graph.frames.of(invocation, cut(trim(invocation.at, frame)), cut(outer));
  }

  result(cell: ValueCell, call: Call, frame: Frame | undefined): void {
    const { values, pool, locators, wrappers, adapters } = this.graph;
    if (this.#ofGlobal(cell, call, frame) || locators.lookUp(cell, call, frame)) return;
    if (this.graph.relevance.isDataCall(call)) return cell.add(UNKNOWN);
    if (adapters.results.has(call.name) && this.#ofArgument(cell, call, frame)) return;
    const library = this.graph.relevance.packageOfChain(call);
    if (library) return cell.add(pool.library(library, false, true));
    if (this.graph.relevance.isData(this.graph.types.of(call)) && this.#hasDeclaredResult(call)) return;
    this.#ofBuiltInMethod(cell, call, frame);
    this.targets(call, frame).each((target) => {
      const { fn } = target.invocation;
      const inner = this.enter(target, frame);
      if (fn.parent.kind === 'class')
        return cell.add(pool.made({ kind: 'instance', node: fn.parent, frame: inner }));
      if (call.form === 'new') cell.add(pool.made({ kind: 'object', node: fn }));
      this.#returnsInto(cell, inner);
    });
    let wraps = wrappers.mayWrap(call);
    // A built-in method has no value of its own, and is as opaque as its receiver.
    values
      .of(isBuiltInName(call.name) ? (receiverOf(call) ?? call.callee) : call.callee, frame)
      .each((callee) => {
        if (!isOpaque(callee)) return;
        cell.add(pool.from(callee));
        if (wraps) for (const fn of wrappers.functionsGiven(call)) values.of(fn, frame).into(cell);
        wraps = false;
      });
  }

  /** What the callback at one position of `map` or `then` returns. */
  callbackResult(call: Call, position: number, frame: Frame | undefined): ValueCell {
    const cell = this.graph.valueCell(call);
    const callback = call.args[position];
    if (!callback) return cell;
    this.graph.values.of(callback, frame).each((value) => {
      if (value.kind !== 'function') return;
      const invocation = { fn: value.node, at: call, source: sourceOf(call, position) };
      this.#returnsInto(cell, this.enter({ invocation, outer: value.frame }, frame));
    });
    return cell;
  }

  /** Whether a call runs the functions that it is given as a built-in does, unless it turns out to be the project's own. */
  runsCallbacks(call: Call): boolean {
    const global = this.#globalOf(call);
    if (global && builtIn.CALLBACK_GLOBALS.has(global)) return true;
    const receiver = receiverOf(call);
    if (
      !receiver ||
      !(
        builtIn.ITERATORS.has(call.name) ||
        builtIn.PROMISE_METHODS.has(call.name) ||
        builtIn.CALLBACK_METHODS.has(call.name)
      )
    ) {
      return false;
    }
    return !present(this.graph.types.of(receiver)).some(
      (type) => type.kind === 'object' && type.members.has(call.name),
    );
  }

  /** A timer is the same by any name: `const defer = setImmediate`, or imported from `node:timers`. */
  #globalOf({ callee }: Call): string | undefined {
    const found = this.graph.definitions.of(callee);
    const module = found.kind === 'member' ? this.graph.definitions.of(found.object) : undefined;
    const from = module?.kind === 'member' && module.name === 'default' ? module.object : module;
    const isTimer =
      found.kind === 'member' && from?.kind === 'module' && /^(?:node:)?timers$/.test(from.specifier ?? '');
    return isTimer ? found.name : globalName(found);
  }

  /** `Effect.gen(fn)` stands for what `fn` returns, and `Tag.of({ ... })` for the object. */
  #ofArgument(cell: ValueCell, call: Call, frame: Frame | undefined): boolean {
    const { definitions, values, program } = this.graph;
    const [given, receiver] = [call.args.at(-1), receiverOf(call)];
    if (!given || !receiver || definitions.functionOf(call.callee)) return false;
    // The project's own `account.sync(options)` is followed like any other method.
    const holder = definitions.of(receiver);
    const source = holder.kind === 'member' ? holder.object : holder;
    if (holder.kind !== 'class' && (source.kind !== 'module' || program.resolve(source).kind !== 'package'))
      return false;
    if (definitions.functionOf(given)) this.callbackResult(call, call.args.length - 1, frame).into(cell);
    else values.of(given, frame).into(cell);
    return true;
  }

  #hasDeclaredResult({ callee }: Call): boolean {
    return this.graph.types.of(callee).every((type) => type.kind === 'function' && type.signature.returns);
  }

  #returnsInto(cell: ValueCell, frame: Frame): void {
    for (const expr of frame.fn.returned) {
      // A generator is taken for the list of what it yields, which nothing here can name.
      if (expr.parent.kind !== 'yield') this.graph.values.of(expr, frame).into(cell);
    }
  }

  #ofGlobal(cell: ValueCell, call: Call, frame: Frame | undefined): boolean {
    const { values, pool, collections } = this.graph;
    const global = globalName(call.callee) ?? '';
    if (builtIn.COLLECTORS.has(global) || (global === 'Object.create' && call.args[0]?.kind === 'literal'))
      cell.add(pool.made({ kind: 'collection', node: call, frame, plain: true }));
    else if (builtIn.PASS_THROUGH.has(global)) {
      for (const arg of global === 'Object.assign' ? call.args : call.args.slice(0, 1))
        values.of(arg, frame).into(cell);
      // A proxy's traps may answer with anything.
      if (global === 'Proxy') cell.add(pool.library(global, true, true));
    } else if (/^Promise\.(?:race|any)$/.test(global) && call.args[0]) {
      collections.itemsInto(values.of(call.args[0], frame), cell);
    } else return false;
    return true;
  }

  #ofBuiltInMethod(cell: ValueCell, call: Call, frame: Frame | undefined): void {
    const { values, pool, collections, definitions } = this.graph;
    const { name, args } = call;
    const receiver = receiverOf(call);
    if (!receiver || !isBuiltInName(name)) return;
    if (builtIn.PROMISE_METHODS.has(name)) {
      if (name !== 'finally') this.callbackResult(call, 0, frame).into(cell);
      if (name !== 'then') values.of(receiver, frame).into(cell);
      return;
    }
    if (name === 'map' || name === 'flatMap')
      return cell.add(pool.made({ kind: 'collection', node: call, frame, plain: true }));
    if (name === 'reduce' || name === 'reduceRight') {
      this.callbackResult(call, 0, frame).into(cell);
      return void (args[1] && values.of(args[1], frame).into(cell));
    }
    values.of(receiver, frame).each((value) => {
      if (value.kind === 'function' && name === 'bind')
        cell.add(pool.made({ ...value, bound: value.bound ?? call }));
      if (value.kind !== 'collection') return;
      if (builtIn.SAME_ITEMS.has(name) || name === 'set' || name === 'add') cell.add(value);
      if (name === 'concat')
        for (const more of args)
          values.of(more, frame).each((other) => other.kind === 'collection' && cell.add(other));
      const key = keyOf(call);
      if (builtIn.ITEM_METHODS.has(name))
        collections.contentsInto(value, cell, key && keysOf(definitions, key, frame));
    });
  }
}

function isBuiltInName(name: string): boolean {
  return builtIn.COMMON_METHODS.has(name);
}

/** The expressions that may hold what a call runs: `f.call(x)` runs `f`, or an application's own `call`. */
export function calleesOf(call: Call): Expr[] {
  if (call.name === 'super') {
    const base = thisClass(call)?.class.extends;
    return base ? [base] : [];
  }
  if (globalName(call.callee) === 'Reflect.apply') return call.args.slice(0, 1);
  const receiver = call.name === 'call' || call.name === 'apply' ? receiverOf(call) : undefined;
  return receiver ? [call.callee, receiver] : [call.callee];
}

/** Lines a call's arguments up with a function's parameters, through `call`, `apply` and `bind`. */
export function invocationOf(fn: Fn, call: Call, callee: Expr, bound?: Call): Invocation {
  let [receiver, args]: [Expr | undefined, Expr[] | undefined] = [receiverOf(call), call.args];
  if (call.name === 'super') receiver = call.callee;
  else if (call.form === 'new') receiver = undefined;
  else if (call.form === 'tagged') args = undefined;
  else if (unwrap(callee) !== unwrap(call.callee)) {
    const [self, ...rest] = call.args[0] === callee ? call.args.slice(1) : call.args;
    const list = call.name === 'apply' && rest[0] ? unwrap(rest[0]) : undefined;
    receiver = self;
    args = !list ? rest : list.kind === 'array' ? list.items : [spreadOf(list)];
  }
  if (!bound) return { fn, at: call, args, receiver };
  return { fn, at: call, args: args && [...bound.args.slice(1), ...args], receiver: bound.args[0] };
}

const spreads = new WeakMap<Expr, Expr>();

function spreadOf(value: Expr): Expr {
  return remember(spreads, value, () => ({
    kind: 'spread',
    value,
    parent: value.parent,
    owner: value.owner,
  }));
}

/** What a built-in hands to the callback at one position. */
export function sourceOf(call: Call, position: number): Invocation['source'] {
  const expr = position === 0 ? receiverOf(call) : undefined;
  if (expr && call.name === 'then') return { expr, items: false, position: 0 };
  const item = builtIn.ITERATORS.get(call.name);
  return expr && item !== undefined ? { expr, items: true, position: item } : undefined;
}
