import { METHOD_OPTIONS, PATH_OPTIONS } from '../../adapters/http/vocabulary.js';
import type { Call, Expr } from '../../facts/syntax.js';
import type { FlowServices } from './services.js';
import type { Frame, Term } from '../flow/frame.js';
import { unwrap } from '../../program/nodes.js';
import { linksBefore } from './arguments.js';
import { isUnread, isUrlPath, type Spelling } from './spelling.js';

export const VERB = /^(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS|ALL)$/;

export interface RouteArguments {
  /** Missing where the call's own name is the verb. */
  method?: Term | undefined;
  path?: Term | undefined;
  /** The arguments that are left for functions. */
  handlers: Expr[];
}

/** Whether a spelling that could not be read is of something that is named like a path. */
export function soundsLikePath(text: string): boolean {
  return /path|route(?!r|s)|url|prefix|base|endpoint|pattern/i.test(text);
}

/** Which of a call's arguments are the verb, the path and the handlers, supposing that it adds a route. */
export function routeArguments(
  services: FlowServices,
  spelling: Spelling,
  call: Call,
  frame: Frame | undefined,
): RouteArguments {
  const { args } = call;
  const { mounts } = services.adapters;
  const callee = unwrap(call.callee);
  const method = callee.kind === 'index' ? { expr: callee.key, frame } : undefined;
  const [first, second] = args.map((expr) => ({ expr, frame })) as [Term, Term?];
  const isText = (term: Term): boolean => !isUnread(spelling.plain(term));
  const mayBePath = (term: Term): boolean =>
    isText(term) ||
    (!/^(?:function|call)$/.test(spelling.resolve(term).expr.kind) && soundsLikePath(spelling.plain(term)));

  // `openapi({ method, path }, handler)`
  const described = second && spelling.option(first, PATH_OPTIONS);
  const verb = described && spelling.option(first, METHOD_OPTIONS);
  if (verb) return { method: verb, path: described, handlers: args };

  // `on('POST', path, handler)`, and `post('name', path, handler)`
  if (second && args.length > 2 && !isUrlPath(spelling.plain(first)) && isUrlPath(spelling.plain(second))) {
    return { method: isVerb(call) ? method : first, path: second, handlers: args.slice(2) };
  }

  // `route(path).get(handler).post(handler)`
  const links = linksBefore(call, (expr) => services.definitions.of(expr));
  const link = links.find((each) => !isVerb(each));
  const shared =
    link?.args.length === 1 && mounts.has(link.name) ? { expr: link.args[0]!, frame } : undefined;
  const isMount = mounts.has(call.name);
  if (shared && !isMount && !isText(first) && mayBePath(shared))
    return { method, path: shared, handlers: args };

  // `get(path, handler).post(handler)`
  const earlier =
    isVerb(call) && !second ? links.find((each) => isVerb(each) && each.args.length > 1) : undefined;
  if (earlier && spelling.functionIn(first))
    return { method, path: { expr: earlier.args[0]!, frame }, handlers: args };

  const hasPath = isText(first) || (second !== undefined && (!isMount || mayBePath(first)));
  return hasPath ? { method, path: first, handlers: args.slice(1) } : { method, handlers: args };
}

function isVerb({ name }: Call): boolean {
  return VERB.test(name.toUpperCase());
}
