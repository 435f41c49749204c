import type { Call, Expr, Fn } from '../../facts/syntax.js';
import { gather, uniqueBy } from '../../support/collections.js';
import { derive, derivePair } from '../../support/tracking/derive.js';
import { ifAlike, reusing } from '../../support/tracking/sameness.js';
import type { CallServices } from '../services.js';
import type { Sighting } from '../flow/invocations.js';
import { compareNodes, holderOf, isModule, receiverOf, unwrap } from '../../program/nodes.js';
import { LIMITS } from '../../model/limits.js';
import { Dispatch } from './dispatch.js';
import { Edges, type Edge } from './edges.js';
import { Handovers } from './handovers.js';
import { KINDS, type Callers, type EntryPoint, type Escape, type Hop } from './hop.js';
import { Indirect } from './indirect.js';
import { Listeners } from './listeners.js';
import { split, type Branch, type Effort, type Answerer } from './split-by-callers.js';
import { Surveyor } from './surveyor.js';
import { uncalledExport } from './uncalled.js';

const SAME_HOPS = reusing<Hop>(({ at }) => at);

/** Who may run each function. */
export class CallGraph {
  readonly #dispatch: Dispatch;
  readonly #handovers: Handovers;
  readonly #edges: Edges;
  readonly listeners: Listeners;
  readonly indirect: Indirect;

  constructor(private readonly services: CallServices) {
    this.#dispatch = new Dispatch(services);
    this.#handovers = new Handovers(services);
    this.#edges = new Edges(services);
    this.indirect = new Indirect(services);
    this.listeners = new Listeners(services);
  }

  /** Each part is worked out when it is first read. */
  callers(fn: Fn): Callers {
    return new LazyCallers(fn, this.services);
  }

  readonly entries = derive((fn: Fn): EntryPoint[] =>
    isModule(fn) ? [{ kind: 'background', label: 'module load', node: fn }] : this.services.entries.of(fn),
  );

  readonly escapes = derive(
    (fn: Fn): Escape[] =>
      isModule(fn)
        ? []
        : this.#handovers.escapes(fn, this.#isCalled(fn) || this.services.entries.of(fn).length > 0),
    { reuse: reusing(({ node }) => node) },
  );

  readonly uncalled = derive((fn: Fn): Escape | undefined => uncalledExport(this.services, fn), {
    reuse: ifAlike,
  });

  readonly allHops = derive((fn: Fn): Hop[] => gather(KINDS, (kind) => this.hops(fn, kind)));

  hops(fn: Fn, kind: Hop['kind']): Hop[] {
    return this.#hops(kind, fn);
  }

  readonly #hops = derivePair(
    (kind: Hop['kind'], fn: Fn): Hop[] => {
      if (isModule(fn)) return [];
      const indirect = this.indirect.of(fn).filter((hop) => hop.kind === kind);
      if (kind === 'call')
        return ordered([...this.#resolvedHops(fn), ...this.#handovers.hops(fn, kind), ...indirect]);
      const heard = this.listeners.of(fn).filter((hop) => hop.kind === kind);
      if (kind === 'hook') return ordered(heard);
      const resolved = new Set(this.hops(fn, 'call').map(({ at }) => at));
      const guesses = [
        ...heard,
        ...indirect,
        ...this.#handovers.hops(fn, kind),
        ...this.#dispatch.guesses(fn, this.#isCalled(fn)),
      ];
      return ordered(guesses.filter(({ at }) => !resolved.has(at)));
    },
    { reuse: SAME_HOPS },
  );

  /** The calls whose arguments are known to be this function's. It is open if others may be passed as well. */
  resolvedCallers(fn: Fn): { hops: Hop[]; isOpen: boolean } {
    return { hops: this.#resolvedHops(fn), isOpen: this.#isOpen(fn) };
  }

  readonly #isOpen = derive(
    (fn: Fn): boolean =>
      this.#resolvedHops(fn).length === 0 ||
      this.services.entries.of(fn).length > 0 ||
      this.#handovers.escapes(fn, true).length > 0,
  );

  /** The ways into a function, where a call that runs many functions is charged to whoever chose this one. */
  edges(fn: Fn, kind?: Hop['kind']): Edge[] {
    return kind ? this.#edges.into(fn, kind) : this.#allEdges(fn);
  }

  readonly #allEdges = derive((fn: Fn): Edge[] => gather(KINDS, (kind) => this.#edges.into(fn, kind)));

  /** Whether any entry or escape leads to a function. */
  readonly mayRun = derive(
    (fn: Fn): boolean => new Surveyor(this.services).survey(fn, [{ hops: [] }], KINDS).routes.length > 0,
  );

  /** Judges expressions of a function once for each chain of callers that makes a difference. */
  split<Answer>(exprs: Expr[], fn: Fn, answerFor: Answerer<Answer>, effort?: Effort): Branch<Answer>[] {
    return split(this.services, { exprs, fn, answerFor, effort, edges: (inner) => this.edges(inner) });
  }

  #isCalled(fn: Fn): boolean {
    const isRouted = this.services.entries.of(fn).some(({ kind }) => kind === 'request');
    if (isRouted || this.#resolvedHops(fn).length + this.hops(fn, 'hook').length > 0) return true;
    return this.indirect.of(fn).some(({ kind }) => kind === 'call');
  }

  readonly #resolvedHops = derive(
    (fn: Fn): Hop[] => {
      const sightings = this.services.flow.sightings(fn).filter((sighting) => this.#isReal(sighting));
      // A router of the project's own calls every handler in one place, which says nothing that the entry does not.
      const isRouted =
        sightings.length > 0 && this.services.entries.of(fn).some(({ kind }) => kind === 'request');
      const isRouter = ({ at }: Sighting): boolean =>
        at.kind === 'call' && this.services.flow.targets(at).length > LIMITS.routerTargets;
      const hops = sightings
        .filter((sighting) => !(isRouted && isRouter(sighting)))
        .map(({ at, args, receiver, source, place }): Hop => {
          return { kind: 'call', fn, at, receiver, source, args: place.wrapped ? undefined : args };
        });
      return ordered([...hops, ...this.#dispatch.declared(fn)]);
    },
    { reuse: SAME_HOPS },
  );

  #isReal({ fn, at, builtIn, place }: Sighting): boolean {
    if (!builtIn && !place.wrapped && at.kind === 'call' && this.#isRuledOut(at, fn)) return false;
    if (place.through && this.listeners.takesOver(place.through)) return false;
    return !builtIn || !this.#isOwnMethod(at as Call);
  }

  /** In `take(name).run()`, flow forward reaches every caller of `take`. Flow backward tells them apart. */
  #isRuledOut(call: Call, fn: Fn): boolean {
    const { flow } = this.services;
    const receiver = receiverOf(call);
    if (!receiver || unwrap(receiver).kind !== 'call' || holderOf(fn)?.kind !== 'object') return false;
    return flow.isSettled(call) && flow.targets(call).every(({ invocation }) => invocation.fn !== fn);
  }

  /** The project's own `map` or `then` is followed like any other function. */
  #isOwnMethod(call: Call): boolean {
    const { flow } = this.services;
    const receiver = receiverOf(call);
    if (!receiver || !flow.isSettled(call)) return false;
    return flow.values({ expr: receiver }).every(({ kind }) => kind !== 'collection');
  }
}

class LazyCallers implements Callers {
  constructor(
    private readonly fn: Fn,
    private readonly services: CallServices,
  ) {}

  get entries(): EntryPoint[] {
    return this.services.graph.entries(this.fn);
  }

  get hops(): Hop[] {
    return this.services.graph.allHops(this.fn);
  }

  get escapes(): Escape[] {
    return this.services.graph.escapes(this.fn);
  }
}

/** One hop for each call, in an order that does not depend on how they were found. */
function ordered(hops: Hop[]): Hop[] {
  const sorted = hops.toSorted(
    (a, b) =>
      compareNodes(a.at, b.at) || +!a.args - +!b.args || (b.args?.length ?? 0) - (a.args?.length ?? 0),
  );
  return uniqueBy(sorted, ({ at }) => at);
}
