import type { Term } from '../../calls/flow/frame.js';
import { condition } from '../filters/conditions.js';
import { rowsOf } from '../filters/rows.js';
import type { Context } from '../context.js';
import { all, ANY_ROW, either, unread, type Predicate } from '../predicate.js';
import type { Query } from '../query.js';
import { namedSource } from '../sources.js';
import { locate } from '../../values/place.js';
import { scopeBehind } from '../filters/trusted.js';
import { parseSql } from './parse.js';
import { LOST, render, type Rendered } from './render.js';
import { SqlText } from './sql-text.js';
import { Statements } from './statements.js';

export const STATEMENT =
  /^(?:\s|--.*\n|\/\*.*?\*\/)*(select|insert|update|delete|replace|with|merge|truncate)\s/i;
const TABLE = /\b(?:from|into|update|truncate(?:\s+table)?)\s+([\w."`]+)/i;
const WRITE = /\b(insert|update|delete|replace|merge|truncate)\s(?<!\bfor\s+update\s)/i;
const INSERTS_OBJECT = /^\s*insert\s+into\s+(\S+)\s+(?:set\s+)?\$(\d+)/i;
/** A condition with none of these compares nothing that could scope, and need not be parsed. */
const MAY_SCOPE = /=|\b(?:in|null|exists)\b|\$\d|lost_in_code/i;

function statementsFor(context: Context, sql: Rendered): Statements {
  return new Statements(sql, (value) => condition(context, value));
}

/** Reads a condition that is written in SQL. */
export function sqlCondition(context: Context, text: Term, bindings: Term[]): Predicate {
  const trusted = scopeBehind(context.services, text);
  if (trusted) return trusted;
  const parts = new SqlText(context).of(text).map((variant) => {
    const sql = render(context.services, variant, bindings);
    if (!sql.incomplete && !MAY_SCOPE.test(sql.text)) return ANY_ROW;
    const [statement] = parseSql(`select 1 from t where ${sql.text}`) ?? [];
    if (statement?.type !== 'select') return unread('its SQL could not be parsed');
    const filter = statementsFor(context, sql).condition(statement.where);
    if (sql.incomplete) return all([filter, unread('a part of its SQL could not be read')]);
    const isBare =
      filter.kind === 'any' && hasBareOr(sql.text) && !context.schema.bracketsText?.(context.services);
    return isBare ? { ...filter, bare: true as const } : filter;
  });
  return either(parts);
}

function hasBareOr(text: string): boolean {
  let rest = text.replace(/'[^']*'/g, '');
  for (let last; last !== rest; rest = rest.replace(/\([^()]*\)/g, '')) last = rest;
  return /\bor\b/i.test(rest);
}

/** Reads whole statements. Nothing comes of those that touch no table's rows. */
export function sqlQueries(context: Context, text: Term, bindings: Term[]): Query[] {
  return new SqlText(context).of(text).flatMap((variant) => {
    const sql = render(context.services, variant, bindings);
    if (sql.text.trim() === LOST) return [unreadQuery('', 'its SQL could not be read')];
    if (!STATEMENT.test(sql.text) || !TABLE.test(sql.text)) return [];
    const trusted = variant.flatMap(({ term }) => scopeBehind(context.services, term) ?? []);
    const reader = statementsFor(context, sql);
    const queries =
      objectInsert(context, sql) ?? parseSql(sql.text)?.flatMap((statement) => reader.queries(statement));
    return (queries ?? [unreadQuery(sql.text, 'its SQL could not be parsed')]).map((query) => ({
      ...query,
      where: all([query.where, ...trusted]),
    }));
  });
}

/** Some drivers spell out an object: `INSERT INTO documents ${sql(row)}`, `INSERT INTO documents SET ?`. */
function objectInsert(context: Context, { text, values }: Rendered): Query[] | undefined {
  const [, table, position] = INSERTS_OBJECT.exec(text) ?? [];
  const value = values[Number(position) - 1];
  if (!table || !value) return undefined;
  const { root, frame } = locate(value);
  const object = root.kind === 'call' && root.args[0] ? { expr: root.args[0], frame } : value;
  const source = namedSource(table);
  const row = rowsOf(context, object, source.table ?? undefined);
  return [
    { operation: 'insert', action: 'insert', outcome: 'throws', sources: [source], where: ANY_ROW, row },
  ];
}

/** What cannot be read is taken for a write, unless it plainly is none. */
function unreadQuery(text: string, reason: string): Query {
  const table = TABLE.exec(text)?.[1];
  const verb = WRITE.exec(text)?.[1]?.toLowerCase();
  const isRead = text !== '' && !verb;
  return {
    operation: isRead ? 'select' : (verb ?? 'query'),
    action: isRead ? 'read' : 'update',
    outcome: 'many',
    sources: [table && !table.includes(LOST) ? namedSource(table) : { table: null }],
    where: unread(reason),
  };
}
