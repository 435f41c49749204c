import type { Operator } from '../../adapters/data/library.js';
import type { Call, Expr } from '../../facts/syntax.js';
import type { Frame, Term } from '../../calls/flow/frame.js';
import { functionName, receiverOf, unwrap } from '../../program/nodes.js';
import { matchesAny } from '../../program/wildcards.js';
import { opaque, type Opaque, type Reading } from '../../values/read/reading.js';
import { subqueryOf } from '../builders/builder-calls.js';
import { matchArms } from '../builders/chains.js';
import { EMPTY_DRAFT, filterOf, withFilter } from '../builders/draft.js';
import { BuilderWalk } from '../builders/walk.js';
import { meaningOf, type Context } from '../context.js';
import { any, ANY_ROW, columnRef, either, unread, type ColumnRef, type Predicate } from '../predicate.js';
import { definedSource } from '../sources.js';
import { sqlCondition } from '../sql/sql-reader.js';
import { locate } from '../../values/place.js';
import { textsOf } from '../../values/texts.js';
import { possibleReadings, type Found } from '../calls/options.js';
import { LIMITS } from '../../model/limits.js';
import { scopeBehind } from './trusted.js';
import { objectFilter } from './object-filter.js';
import { compared } from './step-filter.js';

/** Stands for a condition that is left out, which an OR skips. */
const ABSENT: Predicate = { kind: 'all', parts: [] };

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
      const items = list === 'and' ? reading.items : [...reading.items, ...(reading.sometimes ?? [])];
      const parts = items.map((item) => condition(context, item, table, list));
      const rest = reading.unread.map((part) => fromOpaque(context, part, undefined, table, list));
      return list === 'and' ? conjunction([...parts, ...rest]) : disjunction([...parts, ...rest]);
    }
    case 'opaque':
      return fromOpaque(context, reading, term, table, list);
  }
}

/** Text is joined as it is, so an OR in it with no brackets splits the whole. */
function conjunction(parts: Predicate[]): Predicate {
  return filterOf(parts.reduce((draft, part) => withFilter(draft, 'and', part), EMPTY_DRAFT));
}

function disjunction(parts: Predicate[]): Predicate {
  const branches = (part: Predicate): readonly Predicate[] => (part.kind === 'either' ? part.parts : [part]);
  if (parts.every((part) => branches(part).includes(ABSENT))) return ANY_ROW;
  return any(parts.flatMap((part) => branches(part).filter((branch) => branch !== ABSENT)));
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
  const operator = meaningOf(context.library.filters?.functions, call.name);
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
    return operator === 'and' ? conjunction(parts) : disjunction(parts);
  }
  if (operator && first) return applied(context, operator, args, call, table);
  const isComparison = context.library.builder?.conditions === 'columns' && args.length === 3;
  return isComparison ? compared(context, args) : undefined;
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
  if (list === 'or' && expr.kind === 'object' && expr.properties.length > 1) return ANY_ROW;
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
      return condition(context, first, table);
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

/** A column of a table that the project defines, as in `documents.id`. */
export function tableColumn(context: Context, term: Term): ColumnRef | undefined {
  if (!context.schema.tableOf) return undefined;
  const { expr, frame } = locate(term).source;
  const source = expr.kind === 'member' ? definedSource(context, { expr: expr.object, frame }) : undefined;
  return source && expr.kind === 'member'
    ? { name: expr.name, of: source.alias ?? source.table ?? undefined }
    : undefined;
}

/** Also a member of a table that is only a parameter. */
function columnOf(context: Context, term: Term): ColumnRef | undefined {
  const { expr } = locate(term).source;
  return tableColumn(context, term) ?? (expr.kind === 'member' ? { name: expr.name } : undefined);
}

/** The column is equal to a value, another column, or one of a list or a subquery. */
export function comparison(context: Context, column: ColumnRef, value: Term, many: boolean): Predicate {
  const { root, path, frame } = locate(value);
  if (root.kind === 'literal' && root.value === null) return { kind: 'null', column, at: value };
  const right = tableColumn(context, value);
  if (right) return { kind: 'link', left: column, right };
  if (root.kind === 'call' && path.length === 0 && root.name === 'ref' && root.args[0]) {
    const other = textsOf(context.services, { expr: root.args[0], frame })?.[0];
    return other ? { kind: 'link', left: column, right: columnRef(other) } : ANY_ROW;
  }
  const isQuery =
    root.kind === 'function' ||
    (many && !locate(value).awaited && context.starts.beneath(unwrap(value.expr)));
  const query = isQuery && subqueryOf(context, value);
  return query ? { kind: 'subquery', column, query } : { kind: 'equals', column, value, many };
}
