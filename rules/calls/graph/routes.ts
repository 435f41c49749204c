import type { Fn } from '../../facts/syntax.js';
import type { CallServices } from '../services.js';
import type { Edge } from './edges.js';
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
