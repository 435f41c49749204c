import type { Frame, Term } from '../../calls/flow/frame.js';
import type { Call, Expr, Node } from '../../facts/syntax.js';
import { PROMISE_METHODS } from '../../program/built-ins.js';
import { callOf, offsetOf } from '../../program/nodes.js';
import { locate } from '../../values/locate.js';
import { isWithin } from '../../values/reaching.js';
import { textsOf } from '../../values/texts.js';
import { meaningOf, type Context } from '../context.js';
import { condition } from '../filters/conditions.js';
import { operatorField } from '../filters/operator-filter.js';
import { callsNamed } from '../filters/trusted.js';
import { ANY_ROW, unknownName, unread, type Predicate } from '../predicate.js';
import type { Layer } from './merged-filter.js';

/** A call that goes on from a query. */
export interface Link {
  call: Call;
  /** It is made on a variable that holds the query, in a branch. */
  optional: boolean;
}

/** What the links after a method add to it. */
export interface Chained {
  layers: Layer[];
  /** A link has dropped the method's own filter. */
  replaces: boolean;
  conditions: Predicate[];
  options: Term[];
  changes: Term[];
  /** The arguments that name references to load. */
  loads: Term[];
  throws: boolean;
  /** It takes the place of the whole filter, where a link could not be read. */
  lost?: Predicate | undefined;
}

/** The calls that follow a method: in its own chain, and on the variable that holds the query until it is awaited. */
export function linksAfter(context: Context, first: Call): Link[] {
  if (!context.library.mapper!.steps) return [];
  const own = chainFrom(first);
  const last = own.at(-1) ?? first;
  const { parent } = last;
  const isHeld =
    !own.some(({ name }) => name === 'exec') && parent.kind === 'assign' && parent.target.kind === 'ref';
  const reads = isHeld && parent.target.kind === 'ref' ? parent.target.variable.reads : [];
  const later = reads.flatMap(chainFrom).filter((call) => offsetOf(call) > offsetOf(last));
  return [
    ...own.map((call) => ({ call, optional: false })),
    ...later.map((call) => ({ call, optional: !isWithin(first, blockOf(call)) })),
  ];
}

function blockOf(call: Call): Node {
  let block = call.parent;
  while (
    block.kind !== 'arm' &&
    block.kind !== 'function' &&
    block.kind !== 'choice' &&
    block.kind !== 'operation'
  )
    block = block.parent;
  return block;
}

/** A chain ends where the query runs: at `await`, at a promise's method, or after `exec` or `cursor`. */
function chainFrom(first: Expr): Call[] {
  const links: Call[] = [];
  for (let at = first; !/^(?:exec|cursor)$/.test(links.at(-1)?.name ?? '');) {
    while (at.parent.kind === 'cast') at = at.parent;
    const next = at.parent.kind === 'member' ? callOf(at.parent) : undefined;
    if (!next || PROMISE_METHODS.has(next.name)) break;
    links.push((at = next));
  }
  return links;
}

export function readChain(
  context: Context,
  links: Link[],
  frame: Frame | undefined,
  table: string | undefined,
): Chained {
  const { services, library } = context;
  const chained: Chained = {
    layers: [],
    replaces: false,
    conditions: [],
    options: [],
    changes: [],
    loads: [],
    throws: false,
  };
  let [column, isReshaped]: [string | undefined, boolean] = [undefined, false];
  for (const { call, optional } of links) {
    const [first, second] = call.args.map((expr) => ({ expr, frame }));
    const step = meaningOf(library.mapper!.steps, call.name);
    if (!step && callsNamed(services, services.config.scopes, call)) {
      if (!optional) chained.conditions.push({ kind: 'trusted', name: call.name });
      continue;
    }
    if (!step || step.unread) {
      chained.lost = step
        ? unread(`what ${call.name}() does to its rows is not read`)
        : unknownName(call, 'method', call.name);
      continue;
    }
    isReshaped ||= !!step.reshapes;
    chained.throws ||= !!step.throws && !optional;
    if (!first || isReshaped) continue;
    if (step.options) chained.options.push(first);
    if (step.loads && !optional) chained.loads.push(first);
    if (step.changes) chained.changes.push(first);
    const add = (value: Term, layer: Omit<Layer, 'values'>): unknown =>
      chained.layers.push({ values: [{ value, optional }], ...layer });
    const compare = (value: Term, name: string | undefined, many: boolean): unknown =>
      add(value, { isApart: true, read: (term) => compared(context, name, term, many, table) });
    if (step.compares)
      compare(second ?? first, second ? textsOf(services, first)?.[0] : column, step.compares === 'in');
    if (!step.filter) continue;
    if (locate(first).root.kind === 'literal' || (second && call.name === 'where')) {
      column = textsOf(services, first)?.[0];
      if (second) compare(second, column, false);
      continue;
    }
    if (step.filter === 'replace') Object.assign(chained, { layers: [], replaces: true });
    const list = step.filter === 'or' ? 'or' : 'and';
    add(first, { isApart: step.filter === 'and', read: (term) => condition(context, term, table, list) });
  }
  return chained;
}

function compared(
  context: Context,
  name: string | undefined,
  value: Term,
  many: boolean,
  table?: string,
): Predicate {
  if (name === undefined) return unread('the name of a column could not be read');
  const filter = operatorField(context, name, value, table);
  return !many ? filter : filter.kind === 'equals' ? { ...filter, many } : ANY_ROW;
}
