import type { Fn, Node } from '../../facts/syntax.js';
import { LIMITS } from '../../model/limits.js';
import { remember } from '../../support/collections.js';
import { Heap } from '../../support/heap.js';
import { step } from '../../support/steps.js';
import type { CallServices } from '../services.js';
import type { Edge } from './edges.js';
import type { EntryPoint, Escape, Hop } from './hop.js';
import { COST, costOf, isEntry, startsOf, type Route, type Survey } from './routes.js';

/** A function, with the ways into it that have been asked for. */
interface Vertex {
  fn: Fn;
  entries: EntryPoint[] | undefined;
  ways: Record<Hop['kind'], Way[] | undefined>;
  /** The number of the last survey that visited it. */
  visitedBy: number;
  /** The cheapest way to it that is waiting, and the survey that found that. */
  queuedCost: number;
  queuedBy: number;
}

interface Way {
  edge: Edge;
  cost: number;
  from: Vertex;
  isBlurred: boolean;
  isEntered: boolean;
}

interface Visit {
  way: Way;
  /** Of all the ways from here down to the target. */
  cost: number;
  below: Visit | undefined;
}

/**
 * Visits all the callers of one function after another. Those are mostly the same thousands, so it keeps the part of
 * the call graph that it has seen. It is of no use after an edit.
 */
export class Surveyor {
  readonly #vertices = new Map<Fn, Vertex>();
  #surveys = 0;

  constructor(private readonly services: CallServices) {}

  /** Goes by hops of these kinds, and gives the best route from each origin. */
  survey(target: Fn, chains: readonly Edge[], kinds: readonly Hop['kind'][]): Survey {
    const number = ++this.#surveys;
    const guesses = kinds.includes('guess');
    const queue = new Heap<Visit>();
    const visited: Fn[] = [];
    const routes = new Map<Node | EntryPoint, Route>();
    const enqueue = (way: Way, below?: Visit): void => {
      const cost = (below?.cost ?? 0) + way.cost;
      const { from } = way;
      // A wrapper is not visited, and is still started by the entry that a way names.
      const isBeaten = !way.isEntered && from.queuedBy === number && from.queuedCost <= cost;
      if (isBeaten || (!guesses && (cost >= COST.guess || (below && way.isBlurred)))) return;
      if (below && !way.isEntered) {
        from.queuedBy = number;
        from.queuedCost = cost;
      }
      if (from.visitedBy !== number) queue.push({ way, cost, below });
    };
    for (const chain of chains) enqueue(this.#wayOf(chain, target));

    for (let visit; (visit = queue.pop());) {
      const { from, edge } = visit.way;
      if (from.visitedBy === number) continue;
      step();
      const { fn } = from;
      const entries = this.#entriesAt(visit.way);
      if (!guesses && isWrapper(entries, edge)) continue;
      for (const origin of guesses
        ? [...entries, ...startsOf(this.services, fn, edge.entered).escapes]
        : entries) {
        const key = isEntry(origin) ? origin : origin.node;
        if (!routes.has(key)) routes.set(key, new SurveyedRoute(origin, visit));
      }
      if (edge.entered) continue;
      from.visitedBy = number;
      visited.push(fn);
      for (const kind of kinds) for (const way of this.#waysInto(from, kind)) enqueue(way, visit);
    }
    return { routes: [...routes.values()], visited };
  }

  /** The request entries among the origins of a survey without guesses. With no routes to rank, it takes a fraction of the time. */
  requests(
    target: Fn,
    chains: readonly Edge[],
    kinds: readonly Exclude<Hop['kind'], 'guess'>[],
  ): EntryPoint[] {
    const number = ++this.#surveys;
    const found = new Set<EntryPoint>();
    const pending = chains.map((chain) => this.#wayOf(chain, target));
    for (let way; (way = pending.pop());) {
      const { from, edge, cost } = way;
      if (from.visitedBy === number || cost >= COST.guess) continue;
      step();
      const entries = this.#entriesAt(way);
      if (isWrapper(entries, edge)) continue;
      for (const entry of entries) if (entry.kind === 'request') found.add(entry);
      if (edge.entered) continue;
      from.visitedBy = number;
      for (const kind of kinds) {
        for (const next of this.#waysInto(from, kind))
          if (!next.isBlurred && next.from.visitedBy !== number) pending.push(next);
      }
    }
    return [...found];
  }

  #entriesAt({ edge, from }: Way): EntryPoint[] {
    if (typeof edge.entered === 'object') return [edge.entered];
    return (from.entries ??= this.services.graph.entries(from.fn));
  }

  #waysInto({ fn, ways }: Vertex, kind: Hop['kind']): Way[] {
    return (ways[kind] ??= this.services.graph.edges(fn, kind).map((edge) => this.#wayOf(edge, fn)));
  }

  #wayOf(edge: Edge, target: Fn): Way {
    const from = remember(this.#vertices, edge.hops.at(-1)?.at.owner ?? target, vertexOf);
    return { edge, cost: costOf(edge), from, isBlurred: !!edge.isBlurred, isEntered: !!edge.entered };
  }
}

/** A function that very many entries start is not taken to pass each of them on. */
function isWrapper(entries: readonly EntryPoint[], { hops }: Edge): boolean {
  return entries.length > LIMITS.listedEntries && hops.length > 0;
}

function vertexOf(fn: Fn): Vertex {
  return {
    fn,
    entries: undefined,
    ways: { call: undefined, hook: undefined, guess: undefined },
    visitedBy: 0,
    queuedCost: 0,
    queuedBy: 0,
  };
}

/** Thousands of routes may be found, and the hops of few are ever asked for. */
class SurveyedRoute implements Route {
  readonly start: Fn;
  readonly cost: number;
  readonly guessed: boolean;

  constructor(
    readonly origin: EntryPoint | Escape,
    private readonly end: Visit,
  ) {
    this.start = end.way.from.fn;
    this.cost = end.cost;
    this.guessed = end.cost >= COST.guess;
  }

  get hops(): Hop[] {
    const edges: Edge[] = [];
    for (let visit: Visit | undefined = this.end; visit; visit = visit.below) edges.push(visit.way.edge);
    return edges.reverse().flatMap(({ hops }) => hops);
  }
}
