import type { Frame, Invocation } from '../../calls/flow/frame.js';
import type { Fn } from '../../facts/syntax.js';
import { gather, NO_ITEMS } from '../../support/collections.js';
import { armOf, choice } from '../origins/choices.js';
import { ALWAYS, any, factsSince, hasAtom, NEVER, type Fact, type Path } from '../origins/fact.js';
import { join } from '../origins/join.js';
import { UNDEFINED, type Binding, type Option, type Origin } from '../origins/origin.js';
import { carries, Trait } from '../origins/traits.js';
import type { Event, Pass } from './contract.js';
import { member } from './members.js';
import type { Trace, TraceServices } from './trace.js';
import { ValueLog } from './value-log.js';
import { Variables, type Snapshot } from './variables.js';

/** The variables and facts at one point. */
export interface State {
  variables: Snapshot;
  path: Path | undefined;
  /** How many facts had been established and executions ended, in the whole activation. */
  narrowings?: number | undefined;
}

/** How one branch ends, with the value that it gives. */
export interface Outcome extends State {
  value: Origin;
}

/** A loop or a `switch` that is being run. */
export interface JumpTarget {
  breaks: Outcome[];
  /** Missing for a `switch`. */
  continues?: Outcome[];
}

/** How an activation stands to those around it. */
interface Link {
  caller: Activation | undefined;
  invocation: Invocation | undefined;
  /** The activations whose variables it shares. */
  homes: readonly object[];
  /** It evaluates a top-level value, so it runs no query and no callback. */
  isStatic: boolean;
}

/** An activation that no call has started. */
export function outermost(trace: Trace, fn: Fn, slots: Origin, isStatic = false): Activation {
  const variables = new Variables();
  variables.set('slots', slots);
  return new Activation(trace, fn, variables, {
    caller: undefined,
    invocation: undefined,
    homes: NO_ITEMS,
    isStatic,
  });
}

/** One function, as it is being run on origins. */
export class Activation {
  readonly events: Event[] = [];
  readonly passes: Pass[] = [];
  readonly returns: Outcome[] = [];
  readonly yields: Origin[] = [];
  readonly targets: JumpTarget[] = [];
  readonly values = new ValueLog();
  /** Queries that are still being built. Each is run when it is awaited, or else at the end. */
  readonly unfinished: (() => void)[] = [];
  /** Variables whose object has been changed in place, which their other holders must see. */
  readonly mutated = new Set<Binding>();
  path: Path | undefined;
  /** No execution gets here. */
  isDead = false;
  hasLooseEnd = false;
  /** Counts the facts that were established and the executions that ended. Branches with none of either prove nothing. */
  narrowings = 0;

  readonly #variables: Variables;

  constructor(
    readonly trace: Trace,
    readonly fn: Fn,
    variables: Variables,
    readonly link: Link,
  ) {
    this.#variables = variables;
  }

  get services(): TraceServices {
    return this.trace.services;
  }

  get slots(): Origin {
    return this.#variables.get('slots')!;
  }

  /** Its nearest callers, for a reader of queries. */
  frame(depth: number): Frame | undefined {
    const { invocation, caller, homes } = this.link;
    if (!invocation || depth === 0) return undefined;
    const outer = (homes[0] as Activation | undefined)?.frame(depth);
    if (outer && !invocation.args) return outer;
    return this.services.flow.frames.of(invocation, caller?.frame(depth - 1), outer);
  }

  get(binding: Binding): Origin | undefined {
    return this.#variables.get(binding);
  }

  set(binding: Binding, origin: Origin): void {
    this.#variables.set(binding, origin);
  }

  assume(fact: Fact): void {
    if (fact !== ALWAYS) this.narrowings++;
    this.suppose(fact);
  }

  /** Ends this execution. */
  stop(): void {
    this.assume(NEVER);
  }

  /** Adds the condition of a branch, which its sibling lacks. */
  suppose(fact: Fact): void {
    if (fact === NEVER) this.isDead = true;
    else if (fact !== ALWAYS) this.path = { fact, before: this.path };
  }

  expose(value: Origin): void {
    if (carries(value, Trait.row)) this.events.push({ kind: 'exposure', path: this.path, value });
  }

  save(value: Origin = UNDEFINED): Outcome {
    return { variables: this.#variables.save(), path: this.path, narrowings: this.narrowings, value };
  }

  restore({ variables, path }: State): void {
    this.#variables.restore(variables);
    this.path = path;
    this.isDead = false;
  }

  /** Runs one branch from a state. Nothing, if it does not come to its end. */
  branch(start: State, condition: Fact, run: () => Origin | void): Outcome[] {
    if (condition === NEVER) return [];
    this.restore(start);
    this.suppose(condition);
    const value = run();
    return this.isDead ? [] : [this.save(value ?? UNDEFINED)];
  }

  /** Runs branches that exclude each other, and goes on where they meet. */
  fork(...arms: [condition: Fact, run: () => Origin | void][]): Origin {
    const start = this.save();
    return this.merge(
      start,
      gather(arms, (arm) => this.branch(start, arm[0], arm[1])),
    );
  }

  /** Goes on from whichever of these outcomes came about. `isKept` picks the variables that are still needed. */
  merge(start: State, outcomes: readonly Outcome[], isKept?: (binding: Binding) => boolean): Origin {
    const first = outcomes[0];
    this.restore(first ?? start);
    this.isDead = !first;
    if (!first || outcomes.length < 2) return first?.value ?? UNDEFINED;

    const fork = {};
    const whens = outcomes.map(({ path }, position) => armOf(fork, position, factsSince(path, start.path)));
    if (outcomes.some(({ variables }) => variables !== first.variables)) this.#join(outcomes, whens, isKept);
    this.path = start.path;
    const isTautology =
      start.narrowings === this.narrowings || outcomes.some(({ path }) => path === start.path);
    if (!isTautology && whens.some(isWorthKeeping)) this.suppose(any(whens));
    if (outcomes.every(({ value }) => value === first.value)) return first.value;
    return choice(outcomes.map(({ value }, at) => ({ when: whens[at]!, origin: value })));
  }

  #join(outcomes: readonly Outcome[], whens: readonly Fact[], isKept?: (binding: Binding) => boolean): void {
    const first = outcomes[0]!.variables;
    this.#variables.bindings.forEach((binding, position) => {
      const isSame = outcomes.every(({ variables }) => variables[position] === first[position]);
      if (isSame || isKept?.(binding) === false) return;
      const options: Option[] = [];
      outcomes.forEach(({ variables }, at) => {
        const origin = variables[position];
        if (origin) options.push({ when: whens[at]!, origin });
      });
      this.set(
        binding,
        join(options, (holder, name) => member(this, holder, name)),
      );
    });
  }

  /** The variables that had a value in an earlier state, and have another now. */
  changedSince({ variables }: State): Binding[] {
    const now = this.#variables.save();
    return this.#variables.bindings.filter((_, at) => variables[at] && variables[at] !== now[at]);
  }
}

/** Most branches test flags and formats. Their facts would only slow every later proof down. */
const isWorthKeeping = hasAtom((atom) => {
  if (atom.kind === 'truth')
    return atom.holds && (atom.of.kind === 'row' || atom.of.kind === 'column' || atom.of.kind === 'session');
  return (
    atom.kind !== 'equal' || (atom.holds && (atom.right.kind !== 'constant' || atom.left.kind !== 'unknown'))
  );
});
