import { SHARED_PLUGIN } from '../../adapters/http/vocabulary.js';
import type { Call, Expr } from '../../facts/syntax.js';
import type { FlowServices } from './services.js';
import type { Frame, Term } from '../flow/frame.js';
import { compareNodes, offsetOf, receiverOf, rewrap } from '../../program/nodes.js';
import { describeLimit, LIMITS } from '../../model/limits.js';
import { linksBefore } from './arguments.js';
import type { Packages } from './packages.js';
import type { Registration } from './registration.js';
import { Routers } from './routers.js';
import { soundsLikePath, type RouteArguments } from './route-arguments.js';
import { choicesIn, isUnread, isUrlPath, joinPaths, type Spelling } from './spelling.js';

/** One router on a request's way from the application to a route. */
interface Stop {
  origin: Expr;
  /** The call that adds the route, or the next router, to it. */
  at: Call;
  /** What this router and that call add to the path. */
  paths: Term[];
  /** The middleware that the same call puts before the next router. */
  before: Expr[];
}

/** How requests get to a route: under which prefix, and past which middleware. */
export class Mounts {
  readonly #routers: Routers;

  constructor(
    private readonly services: FlowServices,
    private readonly spelling: Spelling,
    private readonly packages: Packages,
    private readonly registrationAt: (call: Call) => Registration | undefined,
  ) {
    this.#routers = new Routers(services, spelling);
  }

  /** Of a router that is mounted twice, the first place. */
  prefixOf(call: Call, frame?: Frame): string {
    const [stops = []] = this.#waysToRoute(call, frame);
    return this.#pathOf(stops);
  }

  /** The middleware of a procedure, which is all in its own chain. */
  chained(call: Call): Term[] {
    const links = linksBefore(call, (expr) => this.services.definitions.of(expr));
    const uses = links.filter(({ name }) => this.services.adapters.mounts.has(name));
    return uses.reverse().flatMap(({ args }) => args.map((expr) => ({ expr })));
  }

  /** Only what is on every way to the route counts. */
  middleware(call: Call, { path, handlers }: RouteArguments, frame?: Frame): Term[] {
    const own = path ? this.spelling.full(path) : '';
    const [first = [], ...others] = this.#waysToRoute(call, frame).map((stops) =>
      stops.flatMap((stop, at) => [
        ...this.#usedAt(stop, joinPaths(this.#pathOf(stops.slice(at)), own)),
        ...stop.before,
      ]),
    );
    const same = (expr: Expr): Expr => this.services.definitions.of(expr);
    const shared = first.filter((expr) => others.every((list) => list.map(same).includes(same(expr))));
    return [...shared.map((expr) => ({ expr })), ...handlers.slice(0, -1).map((expr) => ({ expr, frame }))];
  }

  #pathOf(stops: Stop[]): string {
    const parts = stops.flatMap(({ paths }) => paths.map((path) => this.spelling.full(path)));
    return parts.length > 0 ? joinPaths(...parts) : '';
  }

  #waysToRoute(call: Call, frame: Frame | undefined): Stop[][] {
    const expr = receiverOf(call);
    return expr ? this.#waysTo({ expr, frame }, call, []) : [];
  }

  /** Each way from an application to a router, outermost stop first. `below` is the rest of the way. */
  #waysTo(term: Term, at: Call, below: Stop[], paths: Term[] = [], before: Expr[] = []): Stop[][] {
    const { origin, prefixes, position } = this.#routers.of(term);
    const stated = this.services.adapters.routers.prefixes
      .flatMap((name) => this.#routers.callsOn(origin, name))
      .flatMap((call) => (call.args[0] && isStatement(call) ? [{ expr: call.args[0] }] : []));
    const stops = [{ origin, at, paths: [...stated, ...prefixes, ...paths], before }, ...below];
    if (stops.length > LIMITS.mountDepth) return [stops];
    const isNew = (call: Call): boolean => !stops.some((stop) => stop.at === call);
    const mounts = this.#routers.mountsOf(origin).filter(({ call }) => isNew(call));
    const mounted = mounts.slice(0, LIMITS.mountsOfRouter).flatMap(({ call, argument }) => {
      const path = this.#mountPath(call, argument);
      const earlier = call.args.slice(0, call.args.indexOf(argument)).filter((arg) => arg !== path?.expr);
      return this.#waysTo({ expr: receiverOf(call)! }, call, stops, path ? [path] : [], earlier);
    });
    const sightings =
      origin.kind === 'function' && position !== undefined ? this.services.flow.sightings(origin) : [];
    if (Math.max(mounts.length, sightings.length) > LIMITS.mountsOfRouter)
      this.services.gap(origin, 'limit', describeLimit('mountsOfRouter'));
    const passed = sightings
      .toSorted((a, b) => compareNodes(a.at, b.at))
      .slice(0, LIMITS.mountsOfRouter)
      .flatMap(({ at: call, args }) => {
        const expr = args?.[position!];
        return expr && call.kind === 'call' && isNew(call) ? this.#waysTo({ expr }, call, stops) : [];
      });
    const ways = [...mounted, ...passed];
    return ways.length > 0 ? ways : [stops];
  }

  #mountPath({ args }: Call, router: Expr): Term | undefined {
    const [first, second] = args.map((expr) => ({ expr }));
    if (first!.expr === router)
      return second && this.spelling.option(second, this.services.adapters.routers.prefixes);
    const { kind } = this.spelling.resolve(first!).expr;
    const text = this.spelling.full(first!);
    const isPath = isUrlPath(text) || (isUnread(text) ? soundsLikePath(text) : kind !== 'array');
    return isPath && kind !== 'function' ? first : undefined;
  }

  /** The middleware that a router was given before the route, for a path that covers it. */
  #usedAt({ origin, at }: Stop, path: string): Expr[] {
    const { mounts, routers } = this.services.adapters;
    const isExact = (call: Call): boolean => this.packages.isFrom({ expr: call.callee }, routers.exact);
    const names = [...mounts, ...routers.hooks];
    const calls = names.flatMap((name) => this.#routers.callsOn(origin, name)).sort(compareNodes);
    return calls.flatMap((call) => {
      const shared = mounts.has(call.name) && isUnconditional(call) ? this.#sharedHooks(call) : [];
      if (shared.length > 0) return shared;
      const isEarlier = call.owner === at.owner && offsetOf(call) < offsetOf(at) && isUnconditional(call);
      const registration = isEarlier ? this.registrationAt(call) : undefined;
      if (registration?.kind !== 'request') return [];
      const [first] = call.args;
      const isScoped = !registration.handlers.includes(first!) && mounts.has(call.name);
      return !isScoped || covers(this.spelling.full({ expr: first! }), path, isExact(call))
        ? registration.handlers
        : [];
    });
  }

  /** `register(fp(plugin))` adds the plugin's hooks to the router itself, wherever its routes stand. */
  #sharedHooks({ args: [given] }: Call): Expr[] {
    const { definitions, adapters } = this.services;
    const made = given && definitions.of(given);
    const isShared = made?.kind === 'call' && this.packages.isFrom({ expr: made.callee }, [SHARED_PLUGIN]);
    const plugin = isShared && made.args[0] && definitions.functionOf(made.args[0]);
    if (!plugin) return [];
    const calls = adapters.routers.hooks.flatMap((name) => this.#routers.callsOn(plugin, name));
    return calls.filter(isUnconditional).flatMap((call) => {
      const registration = this.registrationAt(call);
      return registration?.kind === 'request' ? registration.handlers : [];
    });
  }
}

function isStatement(call: Call): boolean {
  return rewrap(call).parent.kind === 'function';
}

function isUnconditional(call: Call): boolean {
  let node = call.parent;
  while (/^(?:member|call|await|cast|assign|export|return)$/.test(node.kind)) node = node.parent;
  return node.kind === 'function';
}

function covers(pattern: string, path: string, isExact: boolean): boolean {
  return choicesIn(pattern).some((choice) => {
    const base = joinPaths(choice.replace(/\*$/, ''));
    if (path === base) return true;
    return (!isExact || choice.endsWith('*')) && path.startsWith(base === '/' ? base : `${base}/`);
  });
}
