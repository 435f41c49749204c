import type { StepRule } from '../../adapters/data/library.js';
import type { Expr } from '../../facts/syntax.js';
import type { Term } from '../../calls/flow/frame.js';
import { subqueryOf } from '../builders/builder-calls.js';
import type { Context } from '../context.js';
import { ANY_ROW, columnRef, either, unread, type ColumnRef, type Predicate } from '../predicate.js';
import { sqlCondition } from '../sql/sql-reader.js';
import { locate } from '../../values/place.js';
import { textsOf } from '../../values/texts.js';
import { comparison, condition } from './conditions.js';

const EQUALITY = /^(?:==?|is|is not distinct from|<=>)$/i;

/** The condition that the arguments of one step state. */
export function stepFilter(given: Context, { test }: StepRule, args: Term[], at: Expr): Predicate {
  const context = { ...given, drops: () => given.drops('builder') };
  const [first, second] = args;
  if (!first || test === 'other') return ANY_ROW;
  switch (test) {
    case 'raw':
      return sqlCondition(context, first, args.slice(1));
    case 'ids':
      return { kind: 'equals', column: { name: 'id' }, value: first, many: true };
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
      return second
        ? eachColumn(context, first, (column) => comparison(context, column, second, true))
        : ANY_ROW;
    case 'columns':
      return second ? linked(context, args) : condition(context, first);
  }
  const style = context.library.builder!.conditions;
  if (style === 'columns' && second) return compared(context, args);
  const { root } = locate(first);
  const isText = style === 'text' && root.kind !== 'object' && (!!second || isTextual(context, first));
  return isText ? sqlCondition(context, first, args.slice(1)) : condition(context, first);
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
