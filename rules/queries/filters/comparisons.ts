import type { Frame, Term } from '../../calls/flow/frame.js';
import type { Call } from '../../facts/syntax.js';
import { unwrap } from '../../program/nodes.js';
import { locate } from '../../values/locate.js';
import { textsOf } from '../../values/texts.js';
import { subqueryOf } from '../builders/builder-calls.js';
import { itemsOf } from '../calls/options.js';
import type { Context } from '../context.js';
import { ANY_ROW, columnRef, type ColumnRef, type Predicate } from '../predicate.js';
import { definedSource } from '../sources.js';

const COLUMN_TEXT = /^(?!(?:true|false|null|current_\w+)$)["`a-z_][\w."`]*$/i;
const ONE_VALUE = /^\?(?:::\w+)?$/;

/** A column of a table that the project defines, as in `documents.id`, or of a subquery that it has named. */
export function tableColumn(context: Context, term: Term): ColumnRef | undefined {
  if (!context.schema.tableOf) return undefined;
  const { expr, frame } = locate(term).source;
  if (expr.kind !== 'member') return undefined;
  const holder = { expr: expr.object, frame };
  const source = definedSource(context, holder);
  if (source) return { name: expr.name, of: source.alias ?? source.table ?? undefined };
  const { root, path, awaited } = locate(holder);
  const isSubquery = root.kind === 'call' && root.name === 'as' && path.length === 0 && !awaited;
  const alias =
    isSubquery &&
    root.args[0] &&
    context.starts.beneath(root) &&
    context.services.definitions.textOf(root.args[0]);
  return alias ? { name: expr.name, of: alias } : undefined;
}

/** Also a member of a table that is only a parameter. */
export function columnOf(context: Context, term: Term): ColumnRef | undefined {
  const { expr } = locate(term).source;
  return tableColumn(context, term) ?? (expr.kind === 'member' ? { name: expr.name } : undefined);
}

/** The column is equal to a value, another column, or one of a list or a subquery. */
export function comparison(context: Context, column: ColumnRef, value: Term, many: boolean): Predicate {
  const { root, path, frame, awaited } = locate(value);
  if (root.kind === 'literal' && root.value === null) return { kind: 'null', column, at: value };
  const right = tableColumn(context, value);
  if (right) return { kind: 'link', left: column, right };
  const wrapped =
    root.kind === 'call' && path.length === 0 && !many && unwrapped(context, column, root, frame);
  if (wrapped) return wrapped;
  const isQuery = root.kind === 'function' || (!awaited && context.starts.beneath(unwrap(value.expr)));
  const query = isQuery && subqueryOf(context, value);
  return query ? { kind: 'subquery', column, query } : { kind: 'equals', column, value, many };
}

/** A column or a value in the library's wrapping: `ref('docs.id')`, `raw('docs.id')`, `raw('?', [id])` or `val(id)`. */
export function unwrapped(
  context: Context,
  left: ColumnRef,
  call: Call,
  frame: Frame | undefined,
): Predicate | undefined {
  const { services, library } = context;
  const [first, ...bindings] = call.args.map((expr) => ({ expr, frame }));
  if (!first || services.definitions.functionOf(call.callee)) return undefined;
  const link = (name: Term | undefined): Predicate => {
    const other = name && textsOf(services, name)?.[0];
    return other ? { kind: 'link', left, right: columnRef(other) } : ANY_ROW;
  };
  if (call.name === 'ref') return link(first);
  if (library.filters?.values?.includes(call.name)) return comparison(context, left, first, false);
  const isRaw = [library.sql?.calls, library.sql?.verbatim].some((names) => names?.includes(call.name));
  if (call.form !== 'tagged' && !isRaw) return undefined;
  const template = call.form === 'tagged' && first.expr.kind === 'template' ? first.expr : undefined;
  const text = (template?.parts.join('?') ?? textsOf(services, first)?.[0] ?? '').trim();
  const bound = template?.values[0]
    ? { expr: template.values[0], frame }
    : bindings[0] && itemsOf(context, bindings[0])[0];
  if (text === '??') return link(bound);
  if (bound && ONE_VALUE.test(text)) return comparison(context, left, bound, false);
  return COLUMN_TEXT.test(text) ? { kind: 'link', left, right: columnRef(text) } : undefined;
}
