import { nameOf } from '../../facts/names.js';
import type { Call, Expr, Fn } from '../../facts/syntax.js';
import type { FlowServices } from './services.js';
import type { Frame, Term } from '../flow/frame.js';
import { callOf, chainNames, receiverOf, unwrap } from '../../program/nodes.js';
import { matchesAny } from '../../program/wildcards.js';
import { present } from '../../program/types/type.js';
import { GLOBAL, type Packages } from './packages.js';
import { routeArguments, soundsLikePath, type RouteArguments } from './route-arguments.js';
import { isUnread, isUrlPath, type Spelling } from './spelling.js';

const HANDLER_NAME = /handler|controller|middleware/i;
/** The verbs that no map or cache has as a method. */
const ONLY_VERB = /^(?:post|patch)$/;

/** A call that adds a route or a middleware to a router. */
export interface Route extends RouteArguments {
  /** Nothing could be read of its path. */
  unnamed: boolean;
  /** It is a route even if no function is found among its arguments. */
  certain: boolean;
  /** It is on a router, so whatever its options hold runs for its requests. */
  takesAll: boolean;
}

/** What is known of a receiver: a router by its package or by its name, another package's, or named like none. */
type Receiver = 'router' | 'named' | 'unknown' | 'foreign' | 'unlike';

/** Tells the routes from the many other calls of `get`, `delete` and `use`. */
export class Routes {
  constructor(
    private readonly services: FlowServices,
    private readonly spelling: Spelling,
    private readonly packages: Packages,
  ) {}

  at(call: Call, frame: Frame | undefined): Route | undefined {
    const isMount = this.services.adapters.mounts.has(call.name);
    const parts = routeArguments(this.services, this.spelling, call, frame);
    const last = parts.handlers.at(-1);
    // `app.get('setting')` has no handler, and `map.get(key)` no path.
    if (!last || (!parts.path && !isMount)) return undefined;
    const path = parts.path && this.spelling.plain(parts.path);
    const handler = { expr: last, frame };
    const receiver = this.#receiver(call, frame);
    if (!this.#isRoute(receiver, call, parts, path, handler)) return undefined;
    const hasPath = path !== undefined && isUrlPath(path);
    const unnamed = path !== undefined && isUnread(path);
    const isSure =
      receiver === 'router'
        ? hasPath || unnamed
        : receiver === 'named' && hasPath && HANDLER_NAME.test(nameOf(last));
    return {
      ...parts,
      unnamed,
      certain: isSure && !isMount,
      takesAll: !isMount && (receiver === 'router' || receiver === 'named'),
    };
  }

  /** The less the receiver says, the more the path and the handler have to. */
  #isRoute(
    receiver: Receiver,
    call: Call,
    { method }: RouteArguments,
    path: string | undefined,
    handler: Term,
  ): boolean {
    if (receiver === 'router') return true;
    const fn = this.spelling.functionIn(handler);
    const hasPath = path !== undefined && isUrlPath(path);
    const unnamed = path !== undefined && isUnread(path);
    const isHandler = this.#looksLikeHandler(handler, fn);
    let isLikely: boolean;
    if (!receiverOf(call)) isLikely = hasPath && (isHandler || method !== undefined);
    else if (receiver === 'named') isLikely = hasPath || unnamed || isHandler || path === undefined;
    else if (receiver === 'foreign') isLikely = isHandler && (hasPath || this.#byName(call) === 'named');
    else if (receiver === 'unlike') isLikely = isHandler && hasPath && fn?.parameters.length !== 1;
    else if (path === undefined) isLikely = isHandler && takesNext(fn);
    else isLikely = hasPath || (unnamed && (isHandler || soundsLikePath(path) || ONLY_VERB.test(call.name)));
    return isLikely && !awaitsAnswer(fn) && !this.#runsAtOnce(call, handler.expr);
  }

  #receiver(call: Call, frame: Frame | undefined): Receiver {
    const { types, adapters } = this.services;
    const expr = receiverOf(call);
    if (!expr) return 'unknown';
    const declared = present(types.of(expr));
    if (declared.length > 0 && declared.every(({ kind }) => kind === 'collection')) return 'unlike';
    const packages = this.packages.of({ expr, frame }).filter((name) => name !== GLOBAL);
    if (packages.length === 0) return this.#byName(call);
    return packages.some((name) => matchesAny(adapters.routers.from, name)) ? 'router' : 'foreign';
  }

  #byName(call: Call): Receiver {
    const { receivers, unlike } = this.services.adapters.routers;
    let root: Expr = call;
    while (root.kind === 'call' && root.args.length > 0 && receiverOf(root)) root = unwrap(receiverOf(root)!);
    const name = (root.kind === 'call' ? root.name : nameOf(root)).toLowerCase();
    return matchesAny(receivers, name) ? 'named' : matchesAny(unlike, name) ? 'unlike' : 'unknown';
  }

  #looksLikeHandler({ expr }: Term, fn: Fn | undefined): boolean {
    const first = fn?.parameters[0];
    if (!first) return chainNames(expr).some((name) => HANDLER_NAME.test(name));
    const isTyped = first.type?.kind === 'name' && /Request|Context|IncomingMessage/.test(first.type.name);
    return isTyped || matchesAny(this.services.adapters.routers.parameters, first.name.replace(/^_/, ''));
  }

  /** A router keeps its handler for later, where a cache or a test client calls it. */
  #runsAtOnce(call: Call, handler: Expr): boolean {
    const fn = this.spelling.calleeOf(call);
    const parameter = fn?.unit.variable(fn.parameters[call.args.indexOf(handler)]?.slot);
    return parameter?.reads.some((read) => read.owner === fn && callOf(read)) ?? false;
  }
}

function takesNext(fn: Fn | undefined): boolean {
  return fn?.parameters.some(({ name }) => /^_?next$/.test(name)) ?? false;
}

/** An HTTP client's callback. Middleware for errors starts with `err` too, but takes four parameters. */
function awaitsAnswer(fn: Fn | undefined): boolean {
  const names = fn?.parameters.map(({ name }) => name.replace(/^_/, '')) ?? [];
  return /^(?:err(?:or)?(?:,\w*){0,2}|res(?:ponse)?)$/.test(names.join());
}
