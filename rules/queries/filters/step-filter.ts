import type { StepRule } from '../../adapters/data/library.js';
import type { Expr } from '../../facts/syntax.js';
import type { Term } from '../../calls/flow/frame.js';
import { subqueryOf } from '../builders/builder-calls.js';
import { byPrimaryKey, optionsFilter } from '../calls/method-query.js';
import { itemsOf, possibleReadings } from '../calls/options.js';
import type { Context } from '../context.js';
import {
  all,
  any,
  ANY_ROW,
  columnRef,
  either,
  mapLeaves,
  unread,
  type ColumnRef,
  type Predicate,
} from '../predicate.js';
import { postgrestFilter } from '../postgrest/filters.js';
import { sqlCondition } from '../sql/sql-reader.js';
import { locate } from '../../values/locate.js';
import { textsOf } from '../../values/texts.js';
import { comparison } from './comparisons.js';
import { condition } from './conditions.js';

const EQUALITY = /^(?:==?|is|is not distinct from|<=>)$/i;

/** The condition that the arguments of one step state. */
export function stepFilter(
  given: Context,
  { test }: StepRule,
  args: Term[],
  at: Expr,
  table?: string,
): Predicate {
  const context = { ...given, drops: () => given.drops('builder') };
  const [first, second] = args;
  if (!first || test === 'other') return ANY_ROW;
  switch (test) {
    case 'raw':
      return sqlCondition(context, first, args.slice(1));
    case 'postgrest':
      return postgrestFilter(context, args, at);
    case 'ids':
      return { kind: 'equals', column: { name: 'id' }, value: first, many: true };
    case 'entities':
      return byPrimaryKey(context, first, table);
    case 'options':
      return optionsFilter(given, first, table);
    case 'exists': {
      const query = subqueryOf(context, first);
      return query ? { kind: 'subquery', query } : unread('a subquery could not be read');
    }
    case 'null':
      return eachColumn(context, first, (column) => ({
        kind: 'null',
        column,
        at: { expr: at, frame: first.frame },
      }));
    case 'in':
      if (second && locate(first).root.kind === 'array') return inTuples(context, first, second);
      return second
        ? eachColumn(context, first, (column) => comparison(context, column, second, true))
        : ANY_ROW;
    case 'columns':
      return second ? linked(context, args) : linkedFields(context, first);
  }
  const style = context.library.builder!.conditions;
  if (style === 'columns' && second) return compared(context, args);
  const { root } = locate(first);
  // Here a bare callback returns text, while a group of conditions is wrapped in the library's own class.
  if (style === 'text' && root.kind === 'function') return fromTextCallback(context, first, args.slice(1));
  const isText = style === 'text' && root.kind !== 'object' && (!!second || isTextual(context, first));
  return isText ? sqlCondition(context, first, args.slice(1)) : condition(context, first);
}

function fromTextCallback(context: Context, callback: Term, bindings: Term[]): Predicate {
  const { root, frame } = locate(callback);
  const texts = root.kind === 'function' ? root.returned : [];
  if (texts.length === 0) return condition(context, callback);
  return either(texts.map((expr) => sqlCondition(context, { expr, frame }, bindings)));
}

/** Reads `(['tenant_id', 'id'], [[tenantId, id]])`. */
function inTuples(context: Context, columns: Term, tuples: Term): Predicate {
  const names = itemsOf(context, columns);
  const lost = unread('its list of rows could not be read');
  const rows = possibleReadings(context, tuples).flatMap((reading) =>
    reading.kind === 'list' && reading.unread.length === 0
      ? [...reading.items, ...(reading.sometimes ?? [])]
      : [undefined],
  );
  return any(
    rows.map((row) => {
      const values = row ? itemsOf(context, row) : [];
      if (values.length !== names.length || values[0] === row) return lost;
      return all(
        names.map((name, at) =>
          eachColumn(context, name, (column) => comparison(context, column, values[at]!, false)),
        ),
      );
    }),
  );
}

/** In `on({ 'notes.doc_id': 'docs.id' })` the values are columns too. */
function linkedFields(context: Context, term: Term): Predicate {
  const filter = condition(context, term);
  if (possibleReadings(context, term).every(({ kind }) => kind !== 'bag')) return filter;
  return mapLeaves(filter, (leaf) =>
    leaf.kind === 'equals' && leaf.value && locate(leaf.value).root.kind !== 'call'
      ? eachColumn(context, leaf.value, (right) => ({ kind: 'link', left: leaf.column, right }))
      : leaf,
  );
}

function isTextual({ services }: Context, term: Term): boolean {
  return services.reader
    .readLocally(term)
    .some(
      (reading) =>
        reading.node.kind === 'template' ||
        reading.node.kind === 'literal' ||
        (reading.node.kind === 'call' && reading.node.name === 'join'),
    );
}

/** Reads `(column, value)` and `(column, operator, value)`. */
export function compared(context: Context, args: Term[]): Predicate {
  const [column, operator, value = operator] = args as [Term, Term, Term?];
  const operators = args.length > 2 ? textsOf(context.services, operator) : ['='];
  return eachColumn(context, column, (name) => {
    const parts = operators?.map((text) => {
      if (text.toLowerCase() === 'in') return comparison(context, name, value, true);
      return EQUALITY.test(text) ? comparison(context, name, value, false) : ANY_ROW;
    });
    if (parts) return either(parts);
    return context.services.catalogue.isKey(null, name.name)
      ? unread('an operator could not be read')
      : ANY_ROW;
  });
}

function linked(context: Context, args: Term[]): Predicate {
  const isEquality =
    args.length === 2 || textsOf(context.services, args[1]!)?.every((text) => EQUALITY.test(text));
  const other = args.at(-1)!;
  if (!isEquality) return ANY_ROW;
  if (locate(other).root.kind === 'call') return compared(context, args);
  return eachColumn(context, args[0]!, (left) =>
    eachColumn(context, other, (right) => ({ kind: 'link', left, right })),
  );
}

function eachColumn(context: Context, term: Term, make: (column: ColumnRef) => Predicate): Predicate {
  const names = columnTexts(context, term);
  return names
    ? either(names.map((name) => make(columnRef(name))))
    : unread('the name of a column could not be read');
}

function columnTexts(context: Context, term: Term): string[] | undefined {
  const { root, path, frame } = locate(term);
  if (root.kind === 'literal') return [String(root.value)];
  // `eb.ref('id')` is the column itself. Any other expression over it is no longer the column.
  if (root.kind === 'call' && path.length === 0 && !context.services.definitions.functionOf(root.callee)) {
    return root.name === 'ref' && root.args[0] ? columnTexts(context, { expr: root.args[0], frame }) : [''];
  }
  const known = textsOf(context.services, term);
  const last = root.kind === 'template' ? /\.(\w+)$/.exec(root.parts.at(-1)!)?.[1] : undefined;
  return known?.length ? known : last === undefined ? undefined : [last];
}
