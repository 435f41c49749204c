import type { Node } from 'libpg-query';
import { LIMITS } from '../../model/limits.js';
import { parsePostgres } from '../../tables/postgres/parser.js';
import { asPostgres } from './dialects.js';
import { LOST } from './markers.js';

const REMEMBERED = 5000;
const TOKEN = /"[^"]*"|[();]|\b(?:order|group)\s+by\b|\bfor\s+(?:update|share)\b|[\w$]+/gi;
const TAIL = /^(?:(?:order|group)\s+by|for\s+\w+|limit|offset|fetch|returning)$/i;
const CLAUSE = /^(?:select|from|where|set|values|union|intersect|except|;)$/i;
/** Words that a bracket follows without their being functions. */
const NO_FUNCTION = /^(?:and|or|not|on|where|in|as|exists|any|all|values|from|join|using|either_in_code)$/i;

const parsed = new Map<string, Node[] | undefined>();

interface Token {
  text: string;
  start: number;
  end: number;
  /** The bracket around it. */
  inside: Token | undefined;
  previous: Token | undefined;
}

/** Nothing, where the text is not SQL that can be read. */
export function parseSql(text: string): Node[] | undefined {
  if (parsed.has(text)) return parsed.get(text);
  if (parsed.size >= REMEMBERED) parsed.clear();
  const statements = parseWithRepairs(asPostgres(text));
  parsed.set(text, statements);
  return statements;
}

function parseWithRepairs(text: string): Node[] | undefined {
  let sql: string | undefined = text;
  for (let repairs = 0; sql !== undefined && repairs <= LIMITS.sqlRepairs; repairs++) {
    const result = parsePostgres(sql);
    if ('statements' in result) return result.statements;
    sql = withoutPartAt(sql, result.errorAt);
  }
  return undefined;
}

/**
 * Most of a dialect is in its functions, its lists of columns and its orderings, none of which pick rows. This
 * leaves out the smallest such part around an error.
 */
function withoutPartAt(sql: string, offset: number): string | undefined {
  const tokens = tokensOf(sql);
  const replaced = (start: number, end: number, text: string): string | undefined =>
    sql.slice(start, end) === text ? undefined : sql.slice(0, start) + text + sql.slice(end);
  const last = tokens.findLast(({ start }) => start <= offset);
  const isJustInside = last?.text === '(' && last.start < offset;
  const isJustPast = last?.text === ')' && last.start < offset;
  let bracket = isJustInside ? last : isJustPast ? last.inside?.inside : last?.inside;
  for (; ; bracket = bracket.inside) {
    const level = tokens.filter(({ inside }) => inside === bracket);
    const close = level.at(-1)?.text === ')' ? level.at(-1)!.start : sql.length;
    const clauses = level.filter(({ text }) => CLAUSE.test(text) || TAIL.test(text));
    const clause = clauses.findLast(
      ({ start, text }) => start < offset || (start === offset && TAIL.test(text)),
    );
    const next = clause && clauses.find(({ start, text }) => start > clause.start && CLAUSE.test(text));
    const name = bracket?.previous;
    const isCall =
      name?.end === bracket?.start && !!name && !NO_FUNCTION.test(name.text) && name.text !== '(';
    let repaired: string | undefined;
    if (clause && TAIL.test(clause.text)) repaired = replaced(clause.start, next?.start ?? close, '');
    else if (clause && /^select$/i.test(clause.text) && /^from$/i.test(next?.text ?? '')) {
      const isSummary = /\b(?:count|sum|min|max|avg|\w*concat|\w*agg)\s*\(/i.test(
        sql.slice(clause.end, next!.start),
      );
      repaired = replaced(clause.end, next!.start, isSummary ? ' count(*) ' : ' * ');
    } else if (isCall && !/^select$/i.test(level[0]?.text ?? ''))
      repaired = replaced(bracket!.end, close, LOST);
    if (repaired !== undefined || !bracket) return repaired;
  }
}

function tokensOf(sql: string): Token[] {
  const tokens: Token[] = [];
  let inside: Token | undefined;
  for (const { 0: text, index: start } of sql.matchAll(TOKEN)) {
    const token = { text, start, end: start + text.length, inside, previous: tokens.at(-1) };
    tokens.push(token);
    if (text === '(') inside = token;
    else if (text === ')') inside = inside?.inside;
  }
  return tokens;
}
