import { EACH_HELPERS } from '../adapters/origins/vocabulary.js';
import type { Call, Expr, Fn, ObjectLiteral, Ref } from '../facts/syntax.js';
import { words } from '../support/collections.js';
import { derive, derivePair } from '../support/tracking/derive.js';
import { ITERATORS } from '../program/built-ins.js';
import { argumentAt, frameOf, type Frame, type Term } from '../calls/flow/frame.js';
import { callGiven, globalName, receiverOf, unwrap } from '../program/nodes.js';
import { LIMITS } from '../model/limits.js';
import { reachingWrites } from './reaching.js';

/** In a path: any one item of a list. */
export const ITEM = '*';

const SAME_VALUE = words(`
  String Number BigInt parseInt Number.parseInt Promise.resolve Promise.all Object.freeze structuredClone
  Set Array.from
`);
const SAME_RECEIVER = words('catch finally toString trim');

/** A value, by where it certainly comes from: `id` after `const { id } = req.params` is `req` and two names. */
export interface Located {
  root: Expr;
  path: readonly string[];
  frame: Frame | undefined;
  /** The last expression on the way that is the whole value, and not something that holds it. */
  source: Term;
  /** An `await` was passed on the way. */
  awaited: boolean;
}

const NO_PATH: readonly string[] = [];
const frameless = derive((expr: Expr) => follow({ expr }, NO_PATH), { weak: true });
const framed = derivePair((frame: Frame, expr: Expr) => follow({ expr, frame }, NO_PATH), { weak: true });

type Step = Pick<Located, 'root' | 'path' | 'frame'>;

/** Follows constants, destructuring, literals and the arguments of the given frames. It never guesses. */
export function locate(term: Term, path: readonly string[] = NO_PATH): Located {
  if (path.length > 0) return follow(term, path);
  return term.frame ? framed(term.frame, term.expr) : frameless(term.expr);
}

function follow(term: Term, path: readonly string[]): Located {
  let at: Step = { root: term.expr, path, frame: term.frame };
  let [source, awaited] = [term, false];
  for (let steps = 0; steps < LIMITS.accessSteps; steps++) {
    if (at.path.length === path.length) source = { expr: at.root, frame: at.frame };
    awaited ||= at.root.kind === 'await';
    const next = step(at);
    if (!next) break;
    at = next;
  }
  return { root: at.root, path: at.path, frame: at.frame, source, awaited };
}

function step({ root, path, frame }: Step): Step | undefined {
  const to = (expr: Expr | undefined, rest = path): Step | undefined =>
    expr && { root: expr, path: rest, frame };
  switch (root.kind) {
    case 'cast':
    case 'await':
    case 'assign':
      return to(root.value);
    case 'member':
      return root.object.kind === 'module' ? undefined : to(root.object, [root.name, ...path]);
    case 'index':
      return to(root.object, [ITEM, ...path]);
    case 'element':
      return to(root.value, [ITEM, ...path]);
    case 'rest':
      return path[0] === undefined || root.without.includes(path[0]) ? undefined : to(root.value);
    case 'ref':
      return stepRef(root, path, frame);
    case 'object':
      return to(fieldOf(root, path[0]), path.slice(1));
    case 'array': {
      const [first] = root.items;
      if (first?.kind === 'spread') return root.items.length === 1 ? to(first.value) : undefined;
      const item = path[0] === ITEM && root.items.length === 1 ? first : root.items[Number(path[0])];
      return root.items.some(({ kind }) => kind === 'spread') ? undefined : to(item, path.slice(1));
    }
    case 'call':
      return stepCall(root, path, frame);
    default:
      return undefined;
  }
}

function fieldOf({ properties }: ObjectLiteral, name: string | undefined): Expr | undefined {
  const last = properties.findLast((item) => item.kind !== 'property' || item.name === name);
  return last?.kind === 'property' && !last.accessor ? last.value : undefined;
}

function stepRef(ref: Ref, path: readonly string[], frame: Frame | undefined): Step | undefined {
  const [write, ...others] = reachingWrites(ref);
  if (others.length > 0) return undefined;
  if (write) return isFilledLater(ref, write.value, path) ? undefined : { root: write.value, path, frame };
  const { parameter, owner } = ref.variable;
  if (!parameter) return undefined;
  const bound = frameOf(owner, frame);
  if (bound?.args) {
    const [given] = argumentAt(bound.args, owner.parameters.indexOf(parameter)).exprs;
    return given && given.kind !== 'spread' && !parameter.rest
      ? { root: given, path, frame: bound.caller }
      : undefined;
  }
  const call = callGiven(owner);
  const receiver = call && receiverOf(call);
  const position = owner.parameters.indexOf(parameter);
  const isEach = call && position === 0 && call.args[1] === owner && EACH_HELPERS.has(call.name);
  if (isEach) return { root: call.args[0]!, path: [ITEM, ...path], frame };
  if (receiver && ITERATORS.get(call.name) === position)
    return { root: receiver, path: [ITEM, ...path], frame };
  return receiver && call.name === 'then' && call.args[0] === owner
    ? { root: receiver, path, frame }
    : undefined;
}

/** A list that is pushed to, or an object whose field is set later, is more than its literal says. */
function isFilledLater({ variable }: Ref, value: Expr, path: readonly string[]): boolean {
  const made = unwrap(value);
  const isList = made.kind === 'array' || (made.kind === 'call' && /^(?:Set|Map)$/.test(made.name));
  if (!isList && made.kind !== 'object') return false;
  return variable.reads.some(({ parent }) => {
    if (parent.kind !== 'member') return made.kind === 'array' && made.items.length === 0;
    if (isList) return /^(?:push|unshift|add|set)$/.test(parent.name);
    return parent.name === path[0] && parent.parent.kind === 'assign' && parent.parent.target === parent;
  });
}

function stepCall(call: Call, path: readonly string[], frame: Frame | undefined): Step | undefined {
  const [first] = call.args;
  const receiver = receiverOf(call);
  const mapper = globalName(call.callee) === 'Array.from' ? call.args[1] : undefined;
  if (first && !mapper && SAME_VALUE.has(globalName(call.callee) ?? '')) return { root: first, path, frame };
  if (!receiver) return undefined;
  if (SAME_RECEIVER.has(call.name)) return { root: receiver, path, frame };
  const result = first?.kind === 'function' ? onlyResult(first) : undefined;
  if (result && call.name === 'then') return { root: result, path, frame };
  if (result && call.name === 'map' && path[0] === ITEM) return { root: result, path: path.slice(1), frame };
  // `c.req.param('id')` and `form.get('id')` read a member by another syntax.
  const isAccessor = /^(?:param|query|get|valid|at)$/.test(call.name) && call.args.length === 1;
  const key = isAccessor && first?.kind === 'literal' ? String(first.value) : '';
  return /^[\w-]+$/.test(key) && unwrap(receiver).kind !== 'call'
    ? { root: receiver, path: [call.name === 'at' ? ITEM : `${call.name}:${key}`, ...path], frame }
    : undefined;
}

function onlyResult({ returned }: Fn): Expr | undefined {
  return returned.length === 1 ? returned[0] : undefined;
}

function hasSameRoot({ root: one }: Located, { root: other }: Located): boolean {
  if (one === other) return true;
  if (one.kind === 'ref' && other.kind === 'ref') {
    if (one.variable !== other.variable) return false;
    const [mine, theirs] = [reachingWrites(one), reachingWrites(other)];
    return mine.length === theirs.length && mine.every((write) => theirs.includes(write));
  }
  return one.kind === 'this' && other.kind === 'this';
}

/** Whether `inner` is `outer`, or a part of it. */
export function isPartOf(inner: Located, outer: Located): boolean {
  return hasSameRoot(inner, outer) && outer.path.every((name, at) => name === inner.path[at]);
}

/** Whether a name in a path picks an item of a list. */
export function isPosition(name: string): boolean {
  return name === ITEM || /^\d+$/.test(name);
}

export function isNothing({ root }: Located): boolean {
  return root.kind === 'literal' && root.value == null;
}
