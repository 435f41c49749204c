import type { Fn } from '../../facts/syntax.js';
import { append, remember } from '../../support/collections.js';
import type { CallServices } from '../services.js';
import { compareNodes } from '../../program/nodes.js';
import type { Reach } from '../../model/report.js';
import type { Edge } from './edges.js';
import { Heap } from '../../support/heap.js';
import { KINDS, type Entered, type EntryPoint, type Escape, type Hop } from './hop.js';
import { COST, costOf, isEntry, startsOf, type Route, type Survey } from './routes.js';
import { Surveyor } from './surveyor.js';

export { isEntry, type Route };

export interface Reached {
  reach: Reach;
  route?: Route | undefined;
}

/** The best way to a function from one kind of origin, as a link to the next function up. */
interface Link {
  cost: number;
  origin: EntryPoint | Escape;
  start: Fn;
  edge?: Edge;
  above?: Link;
}

type Source = 'request' | 'escape' | 'background' | 'uncalled';
type Links = Partial<Record<Source, Link>>;

/** The part of the call graph that one search has seen. */
interface Found {
  links: Map<Fn, Links>;
  callees: Map<Fn, { fn: Fn; edge: Edge }[]>;
  /** Edges that begin at an entry. */
  ends: { fn: Fn; edge: Edge }[];
}

const LISTING = 'listing the entries that reach this function';
const SOURCES: Source[] = ['request', 'escape', 'background', 'uncalled'];
export const REACH_ORDER: Reach[] = ['request', 'possible', 'background', 'none'];

/** Which entries reach a function, and by which path. */
export class Reaches {
  readonly #resolved = new Map<Edge | Fn, Map<number, Route[]>>();
  readonly #links = new Map<Fn, Links>();
  #surveyor: Surveyor | undefined;

  constructor(private readonly services: CallServices) {}

  /** With `hops`, only by way of that chain of calls into the function. */
  of(fn: Fn, hops: Hop[] = [], entered: Entered = false): Reached {
    return this.services.questions.ask(
      fn,
      'looking for the callers of this function',
      () => this.#reach(fn, hops, entered),
      (reason) => ({
        reach: 'possible',
        route: routeOf({ cost: COST.guess, origin: { node: fn, reason }, start: fn }),
      }),
    );
  }

  #reach(fn: Fn, hops: Hop[], entered: Entered): Reached {
    const top = hops.at(-1)?.at.owner ?? fn;
    const above = entered ? this.#origins(top, entered) : this.#solve(top);
    const [request, escape, background, uncalled] = SOURCES.map(
      (source) => above[source] && follow(above[source], { hops }),
    );
    if (request && request.cost < COST.guess) return { reach: 'request', route: routeOf(request) };
    // An escape outranks a background entry only if resolved calls lead from it.
    const unproven = request ?? (escape && (escape.cost < COST.guess || !background) ? escape : undefined);
    if (unproven) return { reach: 'possible', route: routeOf(unproven) };
    if (background && uncalled && uncalled.cost < COST.guess)
      return { reach: 'possible', route: routeOf(uncalled) };
    return background ? { reach: 'background', route: routeOf(background) } : { reach: 'none' };
  }

  /** The best route from every entry, and from every escape, that reaches a function by way of these chains. */
  routes(fn: Fn, chains: Edge[] = [{ hops: [] }]): Survey {
    const found = this.#survey(fn, chains, KINDS);
    const { route } = this.of(fn);
    const isUncalled = route && route.origin === this.services.graph.uncalled(route.start);
    return isUncalled ? { ...found, routes: [...found.routes, route] } : found;
  }

  /** The same for resolved routes alone. Hooks link nearly everything, so they count only where no request calls it. */
  resolvedRoutes(fn: Fn, chains: Edge[]): Route[] {
    // All the sites of a function that hold for every caller have the same routes.
    const [first] = chains;
    const isWhole = chains.length === 1 && first!.hops.length === 0 && !first!.entered;
    return remember(
      remember(this.#resolved, first && !isWhole ? first : fn, () => new Map()),
      chains.length,
      () => {
        const { routes } = this.#survey(fn, chains, ['call']);
        const isRequested = routes.some(({ origin }) => isEntry(origin) && origin.kind === 'request');
        return isRequested ? routes : this.#survey(fn, chains, ['call', 'hook']).routes;
      },
    );
  }

  /** The request entries that those routes start at. */
  requests(fn: Fn, chains: Edge[]): EntryPoint[] {
    const surveyor = (this.#surveyor ??= new Surveyor(this.services));
    const list = (): EntryPoint[] => {
      const calling = surveyor.requests(fn, chains, ['call']);
      return calling.length > 0 ? calling : surveyor.requests(fn, chains, ['call', 'hook']);
    };
    return this.services.questions.ask(fn, LISTING, list, () => []);
  }

  #survey(fn: Fn, chains: Edge[], kinds: readonly Hop['kind'][]): Survey {
    return this.services.questions.ask(
      fn,
      LISTING,
      () => (this.#surveyor ??= new Surveyor(this.services)).survey(fn, chains, kinds),
      () => ({ routes: [], visited: [] }),
    );
  }

  /** A search leaves its results with every function that it passed, so none can be checked on its own after an edit. */
  forget(): void {
    this.#resolved.clear();
    this.#links.clear();
    this.#surveyor = undefined;
  }

  /** `sources` are the kinds of origin that are wanted. Escapes take the most work to find. */
  #origins(fn: Fn, entered: Entered, sources: Source[] = SOURCES): Links {
    const starts = startsOf(this.services, fn, entered);
    const links: Links = {};
    for (const source of sources) {
      const origin =
        source === 'uncalled'
          ? this.services.graph.uncalled(fn)
          : source === 'escape'
            ? starts.escapes[0]
            : starts.entries.find(({ kind }) => kind === source);
      if (origin) links[source] = { cost: 0, origin, start: fn };
    }
    return links;
  }

  /**
   * Searches outward from a function, cheapest callers first, as far as the nearest request entry. Hooks and
   * guesses are looked for only when plain calls run out. The best links then run back down what was found.
   */
  #solve(start: Fn): Links {
    const known = this.#links.get(start);
    if (known) return known;
    const found: Found = { links: new Map(), callees: new Map(), ends: [] };
    const queue = new Heap<{ cost: number; fn: Fn; distance: number; kind?: Hop['kind'] }>();
    let nearest = Infinity;
    queue.push({ cost: 0, distance: 0, fn: start });
    for (let next; (next = queue.pop()) && next.cost <= nearest;) {
      const { fn, distance, kind } = next;
      if (!kind) {
        if (found.links.has(fn)) continue;
        const solved = this.#links.get(fn);
        const links = solved ?? this.#origins(fn, true, ['request']);
        found.links.set(fn, links);
        nearest = Math.min(nearest, distance + (links.request?.cost ?? Infinity));
        for (const each of (solved ?? links.request) ? [] : KINDS)
          queue.push({ cost: distance + COST[each], distance, fn, kind: each });
        continue;
      }
      for (const edge of this.services.graph.edges(fn, kind)) {
        const caller = edge.hops.at(-1)!.at.owner;
        const cost = distance + costOf(edge);
        if (edge.entered) {
          found.ends.push({ fn, edge });
          if (this.#origins(caller, edge.entered, ['request']).request) nearest = Math.min(nearest, cost);
        } else {
          append(found.callees, caller, { fn, edge });
          if (!found.links.has(caller)) queue.push({ cost, distance: cost, fn: caller });
        }
      }
    }
    return this.#settle(start, found, nearest === Infinity);
  }

  /** Keeps what a search has found. If it met no request it saw every caller, so their answers are final as well. */
  #settle(start: Fn, { links, callees, ends }: Found, isWhole: boolean): Links {
    const sources: Source[] = isWhole ? SOURCES : ['request'];
    const isFresh = (fn: Fn): boolean => !this.#links.has(fn);
    if (isWhole) for (const fn of links.keys()) if (isFresh(fn)) links.set(fn, this.#origins(fn, true));
    for (const { fn, edge } of ends) {
      improve(
        links.get(fn)!,
        this.#origins(edge.hops.at(-1)!.at.owner, edge.entered!, sources),
        edge,
        sources,
      );
    }
    const pending = new Set([...links.keys()].reverse());
    for (const caller of pending) {
      pending.delete(caller);
      for (const { fn, edge } of callees.get(caller) ?? []) {
        if (improve(links.get(fn)!, links.get(caller)!, edge, sources)) pending.add(fn);
      }
    }
    if (isWhole) for (const [fn, solved] of links) this.#links.set(fn, solved);
    // Each part of a best path is a best path.
    for (let fn = start, link = links.get(fn)!.request; link && isFresh(fn); link = link.above) {
      this.#links.set(fn, { request: link });
      if (!link.edge || link.edge.entered) break;
      fn = link.edge.hops.at(-1)!.at.owner;
    }
    return this.#links.get(start)!;
  }
}

function follow(above: Link, edge: Edge): Link {
  return { cost: above.cost + costOf(edge), origin: above.origin, start: above.start, edge, above };
}

function improve(links: Links, above: Links, edge: Edge, sources: Source[]): boolean {
  let improved = false;
  for (const source of sources) {
    const from = above[source];
    const own = links[source];
    if (!from || (own && own.cost < from.cost + 1)) continue;
    const link = follow(from, edge);
    if (own && (link.cost - own.cost || compareLinks(link, own)) >= 0) continue;
    links[source] = link;
    improved = true;
  }
  return improved;
}

/** Breaks ties by position, so that the path shown does not depend on the order in which it was found. */
function compareLinks(one: Link | undefined, other: Link | undefined): number {
  for (; one && other && one !== other; [one, other] = [one.above, other.above]) {
    const [left, right] = [one, other].map(({ edge, origin }) => [
      origin.node,
      ...(edge?.hops.map(({ at }) => at) ?? []),
    ]);
    for (const [at, node] of left!.entries()) {
      const order = right![at] ? (node === right![at] ? 0 : compareNodes(node, right![at])) : 1;
      if (order !== 0) return order;
    }
    if (left!.length !== right!.length) return -1;
  }
  return 0;
}

function routeOf(link: Link): Route {
  const hops: Hop[] = [];
  for (let step: Link | undefined = link; step; step = step.above) hops.push(...(step.edge?.hops ?? []));
  return { origin: link.origin, start: link.start, hops, guessed: link.cost >= COST.guess, cost: link.cost };
}
