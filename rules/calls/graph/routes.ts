import type { Fn, Node } from '../../facts/syntax.js';
import { LIMITS } from '../../model/limits.js';
import type { CallServices } from '../services.js';
import type { Edge } from './edges.js';
import { Heap } from '../../support/heap.js';
import type { Callers, Entered, EntryPoint, Escape, Hop } from './hop.js';

/** A path from where a function is started to the function. */
export interface Route {
  origin: EntryPoint | Escape;
  /** The function that the origin starts. */
  start: Fn;
  /** Innermost first. */
  hops: Hop[];
  guessed: boolean;
  /** Fewer guesses, then fewer hooks, then fewer calls. */
  cost: number;
}

export interface Survey {
  routes: Route[];
  visited: Fn[];
}

interface Visit {
  fn: Fn;
  cost: number;
  edge: Edge;
  below: Visit | undefined;
}

/** One guess outweighs any number of hooks, and one hook any number of calls. */
export const COST = { call: 1, hook: 2 ** 16, guess: 2 ** 32 };

export function isEntry(origin: EntryPoint | Escape): origin is EntryPoint {
  return 'label' in origin;
}

export function costOf({ hops }: Edge): number {
  return hops.reduce((sum, { kind, weight = 0 }) => sum + COST[kind] * (1 + weight), 0);
}

export function startsOf(
  services: CallServices,
  fn: Fn,
  entered: Entered | undefined,
): Omit<Callers, 'hops'> {
  return typeof entered === 'object' ? { entries: [entered], escapes: [] } : services.graph.callers(fn);
}

/** Visits every caller of a function by hops of these kinds, and gives the best route from each origin. */
export function survey(
  services: CallServices,
  target: Fn,
  chains: Edge[],
  kinds: readonly Hop['kind'][],
): Survey {
  const guesses = kinds.includes('guess');
  const queue = new Heap<Visit>();
  const visited = new Set<Fn>();
  const routes = new Map<Node | EntryPoint, Route>();
  const enqueue = (edge: Edge, below?: Visit): void => {
    const fn = edge.hops.at(-1)?.at.owner ?? target;
    const cost = (below?.cost ?? 0) + costOf(edge);
    if ((guesses || cost < COST.guess) && !visited.has(fn)) queue.push({ fn, cost, edge, below });
  };
  for (const chain of chains) enqueue(chain);
  for (let visit; (visit = queue.pop());) {
    const { fn, edge } = visit;
    if (visited.has(fn)) continue;
    const starts = startsOf(services, fn, edge.entered);
    const isWrapper = starts.entries.length > LIMITS.listedEntries && edge.hops.length > 0;
    if (isWrapper && !guesses) continue;
    for (const origin of [...starts.entries, ...(guesses ? starts.escapes : [])]) {
      const key = isEntry(origin) ? origin : origin.node;
      if (!routes.has(key)) routes.set(key, routeFrom(origin, visit));
    }
    if (edge.entered) continue;
    visited.add(fn);
    for (const kind of kinds)
      for (const next of services.graph.edges(fn, kind)) if (guesses || !next.isBlurred) enqueue(next, visit);
  }
  return { routes: [...routes.values()], visited: [...visited] };
}

function routeFrom(origin: EntryPoint | Escape, end: Visit): Route {
  return {
    origin,
    start: end.fn,
    cost: end.cost,
    guessed: end.cost >= COST.guess,
    // Thousands of routes may be found, and few are ever shown.
    get hops() {
      const edges: Edge[] = [];
      for (let step: Visit | undefined = end; step; step = step.below) edges.push(step.edge);
      return edges.reverse().flatMap(({ hops }) => hops);
    },
  };
}
