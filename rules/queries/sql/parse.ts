import { createRequire } from 'node:module';
import type * as Parser from 'pgsql-ast-parser';

const MAX_REMEMBERED = 5000;

/** What other dialects write, or the parser lacks, as something that it reads and that touches the same rows. */
const REWRITES: [RegExp, string][] = [
  [/`/g, '"'],
  [/^\s*(?:insert\s+(?:or\s+\w+|ignore)|replace)\s+into\b/i, 'insert into'],
  [/\bon\s+duplicate\s+key\s+update\b[\s\S]*/i, 'on conflict on constraint any_key do update set a = 1'],
  [/(\bon\s+conflict\s*\([^)]*\))\s*where\b[\s\S]*?(?=\bdo\b)/gi, '$1 '],
  [/\bis\s+not\s+distinct\s+from\b|<=>|==/gi, '='],
  [/\bis\s+distinct\s+from\b/gi, '<>'],
  [/\bis\s+(?=\$\d)/gi, '= '],
  [/\binterval\s+(\$\d+|\d+)(?:\s+(?:second|minute|hour|day|week|month|year)s?\b)?/gi, '$1'],
  [/\bas\s+(?:not\s+)?materialized\b/gi, 'as'],
  [/\bdelete\s+from\s+(\S+(?:\s+(?:as\s+)?\w+)?)\s+using\b/i, 'update $1 set deleted = true from'],
  [/\bvalues\s+(\$\d+)/i, 'values ($1)'],
  [/\bset\s+(\$\d+)/i, 'set a = $1'],
  [/\b(from|join|update|into)\s+(user|order|group)\b/gi, '$1 "$2"'],
];
const TAIL = /^(?:order\s+by|group\s+by|limit|offset|fetch|returning|for\s+(?:update|share|no|key))\b/i;

let parser: typeof Parser | undefined;
const parsed = new Map<string, Parser.Statement[] | undefined>();

/** Nothing, where the text is not SQL that can be read. The parser is loaded on first use. */
export function parseSql(text: string): Parser.Statement[] | undefined {
  if (parsed.has(text)) return parsed.get(text);
  if (parsed.size >= MAX_REMEMBERED) parsed.clear();
  parser ??= createRequire(import.meta.url)('pgsql-ast-parser') as typeof Parser;
  let statements: Parser.Statement[] | undefined;
  try {
    statements = parser.parse(essence(REWRITES.reduce((sql, [from, to]) => sql.replace(from, to), text)));
  } catch {
    // The caller reports the statement as unknown.
  }
  parsed.set(text, statements);
  return statements;
}

/** Leaves out the columns and the ordering of a single statement: they pick no rows, and hold most of a dialect. */
function essence(sql: string): string {
  let [depth, from, end] = [0, -1, sql.length];
  for (const { 0: token, index } of sql.matchAll(/'(?:[^']|'')*'|"[^"]*"|[();]|\w+/g)) {
    if (token === '(' || token === ')') depth += token === '(' ? 1 : -1;
    else if (depth > 0) continue;
    else if (/^(?:union|except|intersect)$/i.test(token) || (token === ';' && sql.slice(index + 1).trim()))
      return sql;
    else if (from < 0 && /^from$/i.test(token)) from = index;
    else if (end === sql.length && /\s/.test(sql[index - 1] ?? '') && TAIL.test(sql.slice(index, index + 20)))
      end = index;
  }
  return from >= 0 && /^\s*select\b/i.test(sql) ? `select 1 ${sql.slice(from, end)}` : sql.slice(0, end);
}
