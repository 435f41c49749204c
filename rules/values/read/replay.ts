import { forEachChild } from '../../facts/children.js';
import type { Block, Expr, Fn, Node, Statement, Variable } from '../../facts/syntax.js';
import { callGiven, isModule, mayReturn, spanOf } from '../../program/nodes.js';
import { leaves, turnsInto, type Turn } from './control.js';

/** One of the ways to a point, with the turns that were taken on it. */
interface Way<State> {
  state: State;
  turns: Turn[];
}

/** What happens to one variable. States are never changed in place. */
interface Machine<State> {
  /** The nodes that change it. Each is applied after its children. */
  events: readonly Node[];
  initial: State;
  apply(state: State, event: Node): State;
  /** Called only where at least two ways meet with different states. */
  join(ways: Way<State>[]): State;
  /** How a test is known to go. */
  decide?(test: Expr): boolean | undefined;
}

/**
 * Walks the code that declares a variable up to a node, or else to its end, and gives the state there.
 * Nothing if that point cannot be reached.
 */
export function replay<State>(
  variable: Variable,
  at: Node | undefined,
  machine: Machine<State>,
): State | undefined {
  return new Replay(variable.owner, at, machine).run();
}

class Replay<State> {
  readonly #events: ReadonlySet<Node>;
  /** The nodes that have an event, or the point asked about, somewhere below them. */
  readonly #relevant = new Set<Node>();
  readonly #seen: Way<State>[] = [];
  /** Functions that may run at any time after the declaring code. */
  readonly #deferred = new Set<Fn>();
  #returned: Way<State>[] = [];
  #jumped: Way<State>[] | undefined;

  constructor(
    private readonly owner: Fn,
    private readonly at: Node | undefined,
    private readonly machine: Machine<State>,
  ) {
    this.#events = new Set(machine.events);
    for (const start of at ? [at, ...machine.events] : machine.events) {
      for (let node = start; node !== owner && !this.#relevant.has(node); node = node.parent)
        this.#relevant.add(node);
    }
  }

  run(): State | undefined {
    let state = this.#function(this.owner, this.machine.initial) ?? this.machine.initial;
    if (this.#seen.length > 0 && this.at?.owner === this.owner && !isModule(this.owner)) {
      // A closure that was made earlier may have been called by now.
      state = this.#join(this.#seen)!;
      this.#seen.length = 0;
      for (const fn of this.#deferred) if (fn.start < spanOf(this.at).start) state = this.#maybe(fn, state);
      return state;
    }
    const holder = [...this.#deferred].find((fn) => this.#holdsPoint(fn));
    for (const fn of this.#deferred) if (fn !== holder) state = this.#maybe(fn, state);
    if (holder) this.#function(holder, state);
    for (const fn of this.#deferred)
      if (this.#seen.length === 0 && this.#holdsPoint(fn)) this.#function(fn, state);
    return this.at ? this.#join(this.#seen) : state;
  }

  #holdsPoint(fn: Fn): boolean {
    let inner = this.at?.owner;
    while (inner && inner !== fn && inner !== inner.owner) inner = inner.owner;
    return inner === fn;
  }

  #maybe(fn: Fn, state: State): State {
    return this.#meet(state, this.#function(fn, state)) ?? state;
  }

  #function(fn: Fn, state: State): State | undefined {
    const outer = [this.#returned, this.#jumped] as const;
    [this.#returned, this.#jumped] = [[], undefined];
    for (const parameter of fn.parameters) if (parameter.default) this.#visit(parameter.default, state);
    const end = this.#join([...way(this.#body(fn.body, state)), ...this.#returned]);
    [this.#returned, this.#jumped] = outer;
    return end;
  }

  #body(body: readonly Statement[], start: State | undefined): State | undefined {
    let state = start;
    for (const statement of body) {
      // A function declaration is hoisted, so it counts even after a `return`.
      if (state === undefined && statement.kind === 'assign' && statement.value.kind === 'function') {
        if (this.#relevant.has(statement)) this.#deferred.add(statement.value);
      } else if (state !== undefined) state = this.#statement(statement, state);
    }
    return state;
  }

  #statement(statement: Statement, before: State): State | undefined {
    const state = this.#visit(statement, before);
    if (state === undefined) return undefined;
    if (statement.kind === 'jump') return this.#jumped?.push(...way(state)) ? undefined : state;
    if (statement.kind === 'throw') return undefined;
    const isSkipped = 'arms' in statement && !this.#relevant.has(statement);
    if (statement.kind !== 'return' && !isSkipped) return state;
    if (statement.kind === 'return' || (!this.at && mayReturn(statement))) this.#returned.push(...way(state));
    if (!leaves([statement])) return state;
    if (statement.kind !== 'return') this.#jumped?.push(...way(state));
    return undefined;
  }

  #visit(node: Node, before: State): State | undefined {
    if (!this.#relevant.has(node)) return before;
    if (node === this.at) this.#seen.push(...way(before));
    const state = this.#children(node, before);
    return state !== undefined && this.#events.has(node) ? this.machine.apply(state, node) : state;
  }

  #children(node: Node, before: State): State | undefined {
    let state: State | undefined = before;
    switch (node.kind) {
      case 'function':
        // A handler that top-level code registers runs long after it, when any other function may have run too.
        if (callGiven(node) && !(isModule(this.owner) && this.#holdsPoint(node)))
          return this.#maybe(node, before);
        this.#deferred.add(node);
        return before;
      case 'branch':
        return this.#branch(node, before);
      case 'loop':
        return this.#loop(node, before);
      case 'try': {
        const [body, handler] = node.arms;
        const end = this.#body(body!.body, before);
        return handler ? this.#meet(end, this.#body(handler.body, this.#meet(before, end))) : end;
      }
      case 'choice': {
        const { test } = node;
        const start = test ? this.#visit(test, before)! : before;
        const sides = [node.then, node.else].flatMap((side) => {
          const turns = test ? [{ test, holds: side === node.then }] : [];
          return this.#isOpen(turns) ? way(this.#visit(side, start), turns) : [];
        });
        return this.#join(sides);
      }
      case 'operation':
        if (!/^(?:&&|\|\||\?\?|default)$/.test(node.operator)) break;
        for (const [position, operand] of node.operands.entries()) {
          const test = node.operands[position - 1];
          const holds = node.operator === '&&';
          const after = this.#visit(operand, state!);
          state = test
            ? this.#join([...way(after, [{ test, holds }]), ...way(state, [{ test, holds: !holds }])])
            : after;
        }
        return state;
    }
    forEachChild(node, (child) => void (state = state === undefined ? state : this.#visit(child, state)));
    return state;
  }

  #branch(branch: Block, before: State): State | undefined {
    const ways: Way<State>[] = [];
    let state = before;
    for (const [position, { test, body }] of branch.arms.entries()) {
      if (test) state = this.#visit(test, state)!;
      const known = test ? this.machine.decide?.(test) : true;
      const isAskedAbout = this.at && this.#relevant.has(branch.arms[position]!);
      const end = known !== false || isAskedAbout ? this.#body(body, state) : undefined;
      if (known !== false) ways.push(...way(end, turnsInto(branch, position)));
      if (known) return this.#join(ways);
    }
    return this.#join([...ways, ...way(state, turnsInto(branch, branch.arms.length))]);
  }

  /** Twice round is enough for a point inside the loop to see what an earlier turn did. */
  #loop(loop: Block, before: State): State {
    const outer = this.#jumped;
    let state = before;
    const seen = this.#seen.length;
    for (let round = 0; round < (this.#seen.length > seen ? 2 : 1); round++) {
      const jumped = (this.#jumped = []);
      const end = this.#body(loop.arms[0]!.body, state);
      state = this.#join([...way(before), ...way(end), ...jumped])!;
    }
    this.#jumped = outer;
    return state;
  }

  #isOpen(turns: Turn[]): boolean {
    return turns.every(({ test, holds }) => this.machine.decide?.(test) !== !holds);
  }

  #meet(one: State | undefined, other: State | undefined): State | undefined {
    return this.#join([...way(one), ...way(other)]);
  }

  #join(ways: Way<State>[]): State | undefined {
    return ways.every(({ state }) => state === ways[0]!.state) ? ways[0]?.state : this.machine.join(ways);
  }
}

function way<State>(state: State | undefined, turns: Turn[] = []): Way<State>[] {
  return state === undefined ? [] : [{ state, turns }];
}
