import type { Term } from '../../calls/flow/frame.js';
import type { Expr } from '../../facts/syntax.js';
import { splitList } from '../../tables/sql-schema.js';
import { locate } from '../../values/locate.js';
import { textsOf } from '../../values/texts.js';
import { optionOf } from '../calls/options.js';
import type { Context } from '../context.js';
import {
  all,
  any,
  ANY_ROW,
  columnRef,
  either,
  unread,
  type ColumnRef,
  type Predicate,
} from '../predicate.js';

/** Goes round the number of a value that a template pastes in. */
const MARK = '\u{E000}';
const PASTED = /^["(]*\u{E000}(\d+)\u{E000}[")]*$/u;
const GROUP = /^(and|or)\(([^]*)$/;

/** Reads `or('a.eq.1,b.is.null')` and `filter('a', 'eq', value)`. */
export function postgrestFilter(context: Context, args: Term[], at: Expr): Predicate {
  const { services } = context;
  const [first, second, third] = args as [Term, Term?, Term?];
  const origin = { expr: at, frame: first.frame };
  if (second && third) {
    const [[column] = [], operators] = [first, second].map((term) => textsOf(services, term));
    if (!column || !operators) return unread('a filter could not be read');
    return either(operators.map((operator) => compared(columnRef(column), operator, third, origin)));
  }
  // With a table among its options, it picks that table's embedded rows.
  const isEmbedded = (name: string): boolean => !!second && optionOf(context, second, name).length > 0;
  if (isEmbedded('referencedTable') || isEmbedded('foreignTable')) return ANY_ROW;
  const { root, path, frame } = locate(first);
  if (root.kind === 'template' && path.length === 0) {
    const text = root.parts.reduce((head, part, position) => `${head}${MARK}${position - 1}${MARK}${part}`);
    const values = root.values.map((expr) => ({ expr, frame }));
    return any(listed(text, values, origin));
  }
  const texts = textsOf(services, first);
  return texts
    ? either(texts.map((text) => any(listed(text, [], origin))))
    : unread('its `or` could not be read');
}

function listed(text: string, values: Term[], origin: Term): Predicate[] {
  return splitList(text).map((item) => {
    const [, junction, inner = ''] = GROUP.exec(item) ?? [];
    if (junction) return (junction === 'and' ? all : any)(listed(inner, values, origin));
    const [column = '', operator = '', ...rest] = item.split('.');
    if (column.includes(MARK) || operator.includes(MARK))
      return unread('a part of its `or` could not be read');
    const operand = rest.join('.');
    if (operator === 'is')
      return operand === 'null' ? { kind: 'null', column: { name: column }, at: origin } : ANY_ROW;
    return compared({ name: column }, operator, values[Number(PASTED.exec(operand)?.[1])], origin);
  });
}

function compared(column: ColumnRef, operator: string, value: Term | undefined, origin: Term): Predicate {
  const { root } = value ? locate(value) : {};
  if (operator === 'is' && root?.kind === 'literal' && String(root.value) === 'null')
    return { kind: 'null', column, at: origin };
  return operator === 'eq' || operator === 'in'
    ? { kind: 'equals', column, value, many: operator === 'in' }
    : ANY_ROW;
}
