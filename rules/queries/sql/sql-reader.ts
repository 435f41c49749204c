import type { Term } from '../../calls/flow/frame.js';
import { view } from '../../tables/postgres/syntax.js';
import type { Context } from '../context.js';
import { scopeBehind } from '../filters/trusted.js';
import { all, ANY_ROW, either, unread, type Predicate } from '../predicate.js';
import type { Query } from '../query.js';
import { namedSource } from '../sources.js';
import { variantsOf, type Variant } from './choices.js';
import { UNREAD_PART } from './expressions.js';
import { LOST } from './markers.js';
import { parseSql } from './parse.js';
import { render, type Rendered } from './render.js';
import { SqlText } from './sql-text.js';
import { Statement } from './statements.js';
import { piecesOf, type Text } from './text.js';

export const STATEMENT =
  /^(?:\s|--.*\n|\/\*[^]*?\*\/|\((?=[^]*\)\s*union\b)|(?:begin|start|set|pragma)\b[^;]*;)*(select|insert|update|delete|replace|with|merge|truncate)\s/i;
const TABLE = /\b(?:from|into|update(?:\s+(?:ignore|only|or\s+\w+))?|truncate(?:\s+table)?)\s+([\w."`]+)/i;
const WRITE = /\b(insert|update|delete|replace|merge|truncate)\s(?<!\bfor\s+update\s)/i;
/** A condition with none of these compares nothing that could scope, and need not be parsed. */
const MAY_SCOPE = /=|\b(?:in|exists)\b|\$\d|_in_code/i;
const UNPARSED = 'its SQL could not be parsed';
const TOO_VARIED = 'its SQL is put together in more ways than are read';

/** `variants` is missing where a limit was met, which is a gap. */
function read(
  context: Context,
  term: Term,
  start: 'start' | 'condition',
): { text: Text; variants?: Variant[] } {
  const reader = new SqlText(context);
  const text = reader.of(term);
  const variants = reader.isSpent ? undefined : variantsOf(text, start);
  if (!variants) context.services.gap(term.expr, 'limit', TOO_VARIED);
  return { text, variants };
}

/** Reads a condition that is written in SQL. */
export function sqlCondition(context: Context, text: Term, bindings: Term[]): Predicate {
  const trusted = scopeBehind(context.services, text);
  if (trusted) return trusted;
  const parts = read(context, text, 'condition').variants?.map((variant) => {
    const sql = render(context.services, variant, bindings, 'condition');
    const filter = renderedCondition(context, sql);
    if (!hasBareOr(sql.text) || context.schema.bracketsText?.(context.services)) return filter;
    // Arms that say nothing of the tenant are merged into one, but the OR still splits the conditions beside it.
    return {
      kind: 'any',
      parts: filter.kind === 'any' ? filter.parts : [filter, filter],
      bare: true,
    } as const;
  });
  return parts ? either(parts) : unread(TOO_VARIED);
}

function renderedCondition(context: Context, sql: Rendered): Predicate {
  if (!sql.incomplete && !MAY_SCOPE.test(sql.text)) return ANY_ROW;
  const select = view(parseSql(`select 1 from t where ${sql.text}`)?.[0]).SelectStmt;
  if (!select) return unread(UNPARSED);
  const filter = new Statement(context, sql).condition(select.whereClause);
  return sql.incomplete ? all([filter, unread(UNREAD_PART)]) : filter;
}

function hasBareOr(text: string): boolean {
  let rest = text;
  for (let last; last !== rest; rest = rest.replace(/\([^()]*\)/g, '')) last = rest;
  return /\bor\b/i.test(rest);
}

/** Reads whole statements. Nothing comes of those that touch no table's rows. */
export function sqlQueries(context: Context, term: Term, bindings: Term[]): Query[] {
  const { text, variants } = read(context, term, 'start');
  if (variants) return variants.flatMap((variant) => variantQueries(context, variant, bindings));
  const words = piecesOf(text).map((piece) => (piece.kind === 'text' ? piece.text : LOST));
  return [unreadQuery(STATEMENT.test(words.join('')) ? words.join('') : '', TOO_VARIED)];
}

/** Reads the statement of a `.sql` file, which `call` runs. */
export function fileQueries(context: Context, text: string, call: Term, bindings: Term[]): Query[] {
  return variantQueries(context, [{ kind: 'text', text, term: call, optional: false }], bindings);
}

function variantQueries(context: Context, variant: Variant, bindings: Term[]): Query[] {
  const sql = render(context.services, variant, bindings, 'start');
  if (sql.text.trimStart().startsWith(LOST)) return [unreadQuery('', 'its SQL could not be read')];
  if (!sql.text.split(';').some((one) => STATEMENT.test(one)) || !TABLE.test(sql.text)) return [];
  const trusted = variant.flatMap(
    ({ term, optional }) => (!optional && scopeBehind(context.services, term)) || [],
  );
  const queries = parseSql(sql.text)?.flatMap((node) => new Statement(context, sql).queries(node));
  return (queries ?? [unreadQuery(sql.text, UNPARSED)]).map((query) => ({
    ...query,
    where: all([query.where, ...trusted]),
  }));
}

/** What cannot be read is taken for a write, unless it plainly is none. */
function unreadQuery(text: string, reason: string): Query {
  const write = WRITE.exec(text);
  const table = TABLE.exec(text.slice(write?.index))?.[1];
  const isRead = text !== '' && !write;
  // The first table of a WITH may be one of its own.
  const isKnown = table && !table.includes(LOST) && !new RegExp(`\\b${table}\\s+as\\s*\\(`, 'i').test(text);
  return {
    operation: isRead ? 'select' : (write?.[1]!.toLowerCase() ?? 'query'),
    action: isRead ? 'read' : 'update',
    outcome: 'many',
    sources: [isKnown ? namedSource(table) : { table: null }],
    where: unread(reason),
  };
}
