import type { Frame, Invocation } from '../../calls/flow/frame.js';
import type { Expr, Fn } from '../../facts/syntax.js';
import { armOf, choice, join } from '../origins/choices.js';
import { ALWAYS, any, factsSince, hasAtom, NEVER, type Fact, type Path } from '../origins/fact.js';
import { UNDEFINED, type Binding, type Option, type Origin } from '../origins/origin.js';
import { carries, Trait } from '../origins/traits.js';
import type { Event, Pass } from './contract.js';
import { member } from './members.js';
import type { Trace, TraceServices } from './trace.js';

/** The variables and facts at one point. */
export interface State {
  variables: ReadonlyMap<Binding, Origin>;
  path: Path | undefined;
  /** How many facts had been established and executions ended, in the whole activation. */
  narrowings?: number;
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

/** One function, as it is being run on origins. */
export class Activation {
  readonly events: Event[] = [];
  readonly passes: Pass[] = [];
  readonly returns: Outcome[] = [];
  readonly yields: Origin[] = [];
  readonly targets: JumpTarget[] = [];
  readonly values = new Map<Expr, Origin>();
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

  #variables: Map<Binding, Origin>;
  /** A saved state holds the same map, so it is copied before the next write. */
  #isShared = false;

  constructor(
    readonly trace: Trace,
    readonly fn: Fn,
    variables: Map<Binding, Origin>,
    readonly link: {
      caller?: Activation | undefined;
      invocation?: Invocation | undefined;
      /** The activations whose variables it shares. */
      homes?: readonly object[];
      /** It evaluates a top-level value, so it runs no query and no callback. */
      isStatic?: boolean | undefined;
    } = {},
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
    const { invocation, caller, homes = [] } = this.link;
    if (!invocation || depth === 0) return undefined;
    const outer = (homes[0] as Activation | undefined)?.frame(depth);
    if (outer && !invocation.args) return outer;
    return this.services.flow.frames.of(invocation, caller?.frame(depth - 1), outer);
  }

  get(binding: Binding): Origin | undefined {
    return this.#variables.get(binding);
  }

  set(binding: Binding, origin: Origin): void {
    if (this.#isShared) [this.#variables, this.#isShared] = [new Map(this.#variables), false];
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
    this.#isShared = true;
    return { variables: this.#variables, path: this.path, narrowings: this.narrowings, value };
  }

  restore({ variables, path }: State): void {
    [this.#variables, this.#isShared, this.path, this.isDead] = [
      variables as Map<Binding, Origin>,
      true,
      path,
      false,
    ];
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
      arms.flatMap(([condition, run]) => this.branch(start, condition, run)),
    );
  }

  /** Goes on from whichever of these outcomes came about. `isKept` picks the variables that are still needed. */
  merge(start: State, outcomes: readonly Outcome[], isKept?: (binding: Binding) => boolean): Origin {
    const [first] = outcomes;
    this.restore(first ?? start);
    this.isDead = !first;
    if (outcomes.length < 2) return first?.value ?? UNDEFINED;

    const fork = {};
    const whens = outcomes.map(({ path }, position) => armOf(fork, position, factsSince(path, start.path)));
    const optionsOf = (pick: (outcome: Outcome) => Origin | undefined): Option[] =>
      outcomes.flatMap((outcome, at) => {
        const origin = pick(outcome);
        return origin ? { when: whens[at]!, origin } : [];
      });
    const joined = (options: Option[]): Origin => join(options, (holder, name) => member(this, holder, name));
    for (const binding of differingIn(outcomes)) {
      if (isKept?.(binding) !== false)
        this.set(binding, joined(optionsOf(({ variables }) => variables.get(binding))));
    }
    this.path = start.path;
    const isTautology =
      start.narrowings === this.narrowings || outcomes.some(({ path }) => path === start.path);
    if (!isTautology && whens.some(isWorthKeeping)) this.suppose(any(whens));
    const values = optionsOf(({ value }) => value);
    return values.every(({ origin }) => origin === first!.value) ? first!.value : choice(values);
  }
}

/** The variables that are not the same in all of these states. */
function differingIn(states: readonly State[]): Binding[] {
  const first = states[0]!.variables;
  const others = states.map(({ variables }) => variables).filter((variables) => variables !== first);
  if (others.length === 0) return [];
  const differing: Binding[] = [];
  first.forEach((own, binding) => {
    if (others.some((variables) => variables.get(binding) !== own)) differing.push(binding);
  });
  for (const variables of others)
    for (const binding of variables.keys())
      if (!first.has(binding) && !differing.includes(binding)) differing.push(binding);
  return differing;
}

/** Most branches test flags and formats. Their facts would only slow every later proof down. */
const isWorthKeeping = hasAtom((atom) => {
  if (atom.kind === 'truth') return atom.holds && /^(?:row|column|session)$/.test(atom.of.kind);
  return (
    atom.kind !== 'equal' || (atom.holds && (atom.right.kind !== 'constant' || atom.left.kind !== 'unknown'))
  );
});
