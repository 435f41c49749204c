import type { Operator } from '../../adapters/data/library.js';
import type { Call, Expr } from '../../facts/syntax.js';
import type { Frame, Term } from '../../calls/flow/frame.js';
import { functionName, receiverOf, unwrap } from '../../program/nodes.js';
import { matchesAny } from '../../program/wildcards.js';
import { opaque, type Opaque, type Reading } from '../../values/read/reading.js';
import { subqueryOf } from '../builders/builder-calls.js';
import { matchArms } from '../builders/chains.js';
import { EMPTY_DRAFT, filterOf } from '../builders/draft.js';
import { BuilderWalk } from '../builders/walk.js';
import { meaningOf, type Context } from '../context.js';
import { ANY_ROW, either, isBareOr, unknownName, unread, type Predicate } from '../predicate.js';
import { sqlCondition } from '../sql/sql-reader.js';
import { locate } from '../../values/locate.js';
import { isLibraryExport } from '../calls/clients.js';
import { possibleReadings, type Found } from '../calls/options.js';
import { LIMITS } from '../../model/limits.js';
import { scopeBehind } from './trusted.js';
import { columnOf, comparison, tableColumn } from './comparisons.js';
import { ABSENT, bracketed, conjunction, disjunction, splitting, unbracketed } from './junctions.js';
import { objectFilter } from './object-filter.js';
import { compared } from './step-filter.js';

let depth = 0;

/** Reads a value that is a condition: an object, a list, a callback or what the library's functions make. */
export function condition(
  context: Context,
  term: Term,
  table?: string,
  list: 'and' | 'or' = 'or',
): Predicate {
  const trusted = scopeBehind(context.services, term);
  if (trusted) return trusted;
  if (depth >= LIMITS.filterDepth) return unread('the filter is nested too deeply');
  depth++;
  try {
    const { root, path, frame } = locate(term);
    // The reader would ask value flow what the library's own functions run, which is costly and tells nothing.
    if (path.length === 0 && isLibraryMade(context, root))
      return fromOpaque(context, opaque({ expr: root, frame }), term, table, list);
    const readings = possibleReadings(context, term);
    if (readings.length === 0) return unread('the filter could not be read', term);
    return either(readings.map((reading) => fromReading(context, reading, term, table, list)));
  } finally {
    depth--;
  }
}

/** The condition that an option holds. */
export function filterAt(context: Context, { value, path }: Found, table: string | undefined): Predicate {
  return path
    ? { ...unread('its options could not be read', value), path }
    : condition(context, value, table);
}

function isLibraryMade({ services, library }: Context, expr: Expr): boolean {
  if (expr.kind !== 'call') return false;
  const isOwn =
    expr.form === 'tagged' ||
    !!meaningOf(library.filters?.functions, expr.name) ||
    !!library.builder?.subqueryMakers?.includes(expr.name);
  return isOwn && !services.definitions.functionOf(expr.callee);
}

function fromReading(
  context: Context,
  reading: Reading,
  term: Term,
  table: string | undefined,
  list: 'and' | 'or',
): Predicate {
  const { scopes } = context.services.config;
  const maker = scopes.length > 0 && reading.node.owner;
  if (maker && (matchesAny(scopes, maker.name) || matchesAny(scopes, functionName(maker))))
    return {
      kind: 'trusted',
      name: maker.name,
      call: reading.frame && { expr: reading.frame.at, frame: reading.frame.caller },
    };
  switch (reading.kind) {
    case 'constant':
      return reading.value ? ANY_ROW : ABSENT;
    case 'bag':
      return objectFilter(context, reading, table);
    case 'list': {
      const read = (item: Term): Predicate => condition(context, item, table, list);
      const sometimes = (reading.sometimes ?? []).map(read);
      // An item that may be missing narrows nothing for certain, but it may still split the others.
      const parts = [
        ...reading.items.map(read),
        ...(list === 'and' ? sometimes.filter(isBareOr).map(splitting) : sometimes),
      ];
      const rest = reading.unread.map((part) => fromOpaque(context, part, undefined, table, list));
      return list === 'and' ? conjunction([...parts, ...rest]) : disjunction([...parts, ...rest]);
    }
    case 'opaque':
      return fromOpaque(context, reading, term, table, list);
  }
}

export function fromOpaque(
  context: Context,
  { node, frame, path }: Opaque,
  term: Term | undefined,
  table: string | undefined,
  list: 'and' | 'or',
): Predicate {
  const trusted = scopeBehind(context.services, { expr: node, frame });
  if (trusted) return trusted;
  if (path.length === 0 && node.kind === 'function')
    return fromCallback(context, { expr: node, frame }, table);
  const made = path.length === 0 && node.kind === 'call' && fromCall(context, node, frame, table, list);
  return (
    made ||
    unread('the filter could not be read', term ?? (path.length === 0 ? { expr: node, frame } : undefined))
  );
}

/** A callback either adds conditions to the builder that it is given, or returns one. */
function fromCallback(context: Context, callback: Term, table: string | undefined): Predicate {
  const { builder } = context.library;
  if (builder?.mutable && builder.conditions !== 'expression') {
    const group = new BuilderWalk(context).apply(callback, EMPTY_DRAFT);
    return group ? filterOf(group) : unread('a group of conditions could not be read');
  }
  const fn = context.services.definitions.functionOf(callback.expr);
  return either(
    (fn?.returned ?? []).map((expr) => condition(context, { expr, frame: callback.frame }, table)),
  );
}

function fromCall(
  context: Context,
  call: Call,
  frame: Frame | undefined,
  table: string | undefined,
  list: 'and' | 'or',
): Predicate | undefined {
  const args = call.args.map((expr) => ({ expr, frame }));
  const [first] = args;
  const receiver = receiverOf(call);
  if (call.form === 'tagged') return sqlCondition(context, { expr: call, frame }, []);
  const arms = matchArms(call);
  if (arms) return either(arms.map((expr) => condition(context, { expr, frame }, table, list)));
  const operator = operatorOf(context, call);
  if (operator === 'and' || operator === 'or') {
    // `eb('a', '=', a).or('b', '=', b)` goes on from a condition, and `eb.or([...])` does not.
    const earlier =
      receiver &&
      locate({ expr: receiver, frame }).root.kind === 'call' &&
      isCondition(context, receiver, frame);
    const own =
      earlier && args.length === 3
        ? [compared(context, args)]
        : args.map((arg) => operand(context, arg, table, operator));
    const parts = earlier ? [condition(context, { expr: receiver, frame }, table), ...own] : own;
    const whole = operator === 'and' ? conjunction(parts) : disjunction(parts);
    if (!parts.some(isBareOr)) return whole;
    // A condition that turns out to be alone gets no brackets.
    return earlier || certainOperands(call).length > 1 ? bracketed(whole) : unbracketed(whole);
  }
  if (operator && first) return applied(context, operator, args, call, table);
  const isComparison = context.library.builder?.conditions === 'columns' && args.length === 3;
  if (isComparison) return compared(context, args);
  const isUnknown = !operator && call.callee.kind !== 'call' && isOperatorLike(context, call);
  return isUnknown ? unknownName(call, 'operator', call.name) : undefined;
}

/** Also under another name, as after `const { eq: equals } = operators`. */
function operatorOf({ library }: Context, call: Call): Operator | undefined {
  const { functions } = library.filters ?? {};
  const { expr } = locate({ expr: call.callee }).source;
  return (
    meaningOf(functions, call.name) ?? (expr.kind === 'member' ? meaningOf(functions, expr.name) : undefined)
  );
}

/** A function that the library exports by itself. Those under its `sql` make text, and are no operators. */
function isOperatorLike(context: Context, call: Call): boolean {
  return !receiverOf(call) && isLibraryExport(context, call.callee);
}

/** The operands of `and(a, b)` or `and([a, b])` that are surely there, which a nested `and` may not be. */
function certainOperands(call: Call): Expr[] {
  return call.args
    .flatMap((arg) => (arg.kind === 'array' ? arg.items : [arg]))
    .filter(
      (arg) =>
        arg.kind === 'call' &&
        arg.args.some(({ kind }) => kind === 'member' || kind === 'template' || kind === 'literal'),
    );
}

function isCondition(context: Context, expr: Expr, frame: Frame | undefined): boolean {
  const { root } = locate({ expr, frame });
  return (
    root.kind === 'call' &&
    (root.args.length === 3 || meaningOf(context.library.filters?.functions, root.name) !== undefined)
  );
}

function operand(
  context: Context,
  { expr, frame }: Term,
  table: string | undefined,
  list: 'and' | 'or',
): Predicate {
  const term = { expr: expr.kind === 'spread' ? expr.value : expr, frame };
  // `eb.or({ a, b })` joins the fields of one object by OR.
  const { root, path } = locate(term);
  if (list === 'or' && root.kind === 'object' && path.length === 0 && root.properties.length > 1)
    return ANY_ROW;
  return condition(context, term, table, list);
}

function applied(
  context: Context,
  operator: Operator,
  args: Term[],
  call: Call,
  table: string | undefined,
): Predicate {
  const [first, second] = args as [Term, Term?];
  switch (operator) {
    case 'group':
      return args.length === 3 ? compared(context, args) : bracketed(condition(context, first, table));
    case 'not': {
      // `not` puts no brackets round text, so an OR in it still splits the whole.
      const inner = condition(context, first, table);
      return isBareOr(inner) ? splitting() : ANY_ROW;
    }
    case 'raw':
      return sqlCondition(context, first, args.slice(1));
    case 'exists': {
      const query = subqueryOf(context, first);
      return query ? { kind: 'subquery', query } : unread('a subquery could not be read');
    }
    case 'null': {
      const column = columnOf(context, first);
      return column ? { kind: 'null', column, at: { expr: call, frame: first.frame } } : ANY_ROW;
    }
    case 'equal':
    case 'in': {
      if (!second) return ANY_ROW;
      const [column, value] =
        tableColumn(context, second) && !tableColumn(context, first) ? [second, first] : [first, second];
      const name = columnOf(context, column);
      return name
        ? comparison(context, name, value, operator === 'in')
        : unwrap(column.expr).kind === 'call'
          ? ANY_ROW
          : unread('a column could not be read');
    }
    default:
      return ANY_ROW;
  }
}
