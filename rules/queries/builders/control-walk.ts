import type { Frame } from '../../calls/flow/frame.js';
import { forEachChild } from '../../facts/children.js';
import type { Block, Expr, Fn, Node, Statement, Variable } from '../../facts/syntax.js';
import { isInside } from '../../program/nodes.js';
import { isPossible } from '../../values/presence.js';
import type { Context } from '../context.js';
import { merge, type Draft } from './draft.js';

/** A variable, or a function standing for its `this`. */
export type Holder = Variable | Fn;
type Holdings = Map<Holder, Draft>;

/** The builder as the value of an expression. A step of a mutable builder also changes its holder. */
export interface Held {
  draft: Draft;
  holder?: Holder | undefined;
  /** It came back from a function that is not analysed, which may have given its result instead. */
  mayHaveRun?: boolean | undefined;
}

interface Exit {
  held: Held | undefined;
  holdings: Holdings;
}

/** Carries what each variable holds through branches, loops, closures and returns. */
export abstract class ControlWalk {
  /** The states in which the builder is sent to the database. */
  readonly ends: Draft[] = [];
  /** Missing once control has left. */
  protected holdings: Holdings | undefined = new Map();
  protected exits: Exit[] = [];
  protected frame: Frame | undefined;
  protected depth = 0;

  constructor(
    protected readonly context: Context,
    protected readonly start?: Expr,
  ) {}

  /** Runs a node, and gives the builder if that is its value. */
  protected abstract visit(node: Node): Held | undefined;

  /** Runs a node that is no step. A builder among the operands of an `await` or a literal is taken to be sent. */
  protected control(node: Node): Held | undefined {
    switch (node.kind) {
      case 'choice':
        return this.#branches([node.then, node.else], node.test);
      case 'operation':
        if (!/^(?:&&|\|\||\?\?)$/.test(node.operator)) break;
        return this.#branches([node.operands.at(-1)!, node.operands[0]!], undefined);
      case 'branch':
      case 'loop':
      case 'try':
        return this.#arms(node);
      case 'return':
      case 'throw': {
        const held = node.value && this.visit(node.value);
        if (node.kind === 'return' && this.holdings) this.exits.push({ held, holdings: this.holdings });
        return (this.holdings = undefined);
      }
      case 'function':
        return this.#closure(node);
    }
    forEachChild(node, (child) => this.run(this.visit(child)));
    return undefined;
  }

  protected block(body: readonly Statement[]): void {
    for (const statement of body) if (this.holdings) this.visit(statement);
  }

  protected run(held: Held | undefined): undefined {
    if (held) this.ends.push(held.draft);
  }

  protected hold(holder: Holder, draft: Draft): void {
    this.holdings &&= new Map(this.holdings).set(holder, draft);
  }

  /** Runs a function's body, and gives the state at each of its exits. */
  protected enter(frame: Frame, holdings: [Holder, Draft][]): Exit[] {
    const outer = [this.holdings, this.exits, this.frame] as const;
    [this.holdings, this.exits, this.frame] = [new Map(holdings), [], frame];
    const exits = this.#body(frame.fn);
    [this.holdings, this.exits, this.frame] = outer;
    return exits;
  }

  #body(fn: Fn): Exit[] {
    this.depth++;
    this.block(fn.body);
    this.depth--;
    return this.holdings ? [...this.exits, { held: undefined, holdings: this.holdings }] : this.exits;
  }

  /** A function that is written here may run, or may not. */
  #closure(fn: Fn): undefined {
    const [before, outer] = [this.holdings!, this.exits];
    if (before.size === 0 && !(this.start && isInside(this.start.owner, fn))) return;
    this.exits = [];
    const exits = this.#body(fn);
    // What `forEach` is given back is dropped, though an arrow returns it.
    const isDropped = fn.parent.kind === 'call' && fn.parent.name === 'forEach';
    if (!isDropped) for (const { held } of exits) this.run(held);
    [this.holdings, this.exits] = [join([before, ...exits.map(({ holdings }) => holdings)]), outer];
  }

  #branches(arms: [Expr, Expr], test: Expr | undefined): Held | undefined {
    if (test) this.visit(test);
    const before = this.holdings;
    const truth = test && this.#truth(test);
    const taken = truth === undefined ? arms : [arms[truth ? 0 : 1]];
    const results = taken.map((arm) => {
      this.holdings = before;
      return { held: this.visit(arm), after: this.holdings };
    });
    this.holdings = join(results.map(({ after }) => after));
    const drafts = results.flatMap(({ held }) => held?.draft ?? []);
    return drafts.length > 0 ? { draft: drafts.reduce(merge) } : undefined;
  }

  #arms({ kind, arms }: Block): undefined {
    let before = this.holdings;
    const after: (Holdings | undefined)[] = [];
    for (const { test, body } of arms) {
      this.holdings = before;
      if (test) this.visit(test);
      const truth = test ? this.#truth(test) : kind === 'branch' || undefined;
      if (truth === false) continue;
      this.block(body);
      after.push(this.holdings);
      if (truth) before = undefined;
    }
    this.holdings = join(kind === 'try' ? after : [...after, before]);
  }

  /** A test is decided by what is surely there, and in a helper by the arguments of its call. */
  #truth(test: Expr): boolean | undefined {
    const frame = this.frame;
    const { services } = this.context;
    if (!this.holdings?.size) return undefined;
    const term = { expr: test, frame };
    const denied = [true, false].find((holds) => !isPossible(services, { test: term, holds }));
    return denied === undefined ? frame && services.reader.truth(term) : !denied;
  }
}

function join(states: (Holdings | undefined)[]): Holdings | undefined {
  const [first, ...others] = states.filter((state) => state !== undefined);
  if (!first || others.every((other) => other === first)) return first;
  const joined = new Map(first);
  for (const [holder, draft] of others.flatMap((other) => [...other])) {
    joined.set(holder, merge(joined.get(holder) ?? draft, draft));
  }
  return joined;
}
