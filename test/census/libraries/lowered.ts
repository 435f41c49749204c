import { expect, it } from 'vitest';
import type { Term } from '../../../rules/calls/flow/frame.js';
import { Census } from '../../../rules/census/census.js';
import { resolveConfig } from '../../../rules/config/load-config.js';
import type { Expr } from '../../../rules/facts/syntax.js';
import { loadProject } from '../../../rules/project/load-project.js';
import { leavesOf, type ColumnRef, type Predicate } from '../../../rules/queries/predicate.js';
import type { Included, Query, Result, Written } from '../../../rules/queries/query.js';
import { tree } from '../../support/tree.js';
import { PARAMETERS, type Stack } from './cases.js';

/** The queries of each function body, which all share one project. */
export function queriesOf(
  { files, imports, settings = {} }: Stack,
  bodies: string[],
): { queries: Query[]; gaps: string[] }[] {
  const sources = bodies.map((body, at) => [
    `src/case-${at}.ts`,
    `${imports}\nexport async function case${at}(${PARAMETERS}) {\n${body}\n}\n`,
  ]);
  const config = resolveConfig(settings);
  const folder = tree({ ...files, ...Object.fromEntries(sources) });
  const census = new Census(loadProject(folder, config, { cache: false }), config);
  const read = sources.map(([file]) => census.dataCalls.in(census.program.unit(file!)!));
  // Reading the calls is what finds their gaps.
  const gaps = census.gaps();
  return sources.map(([file], at) => ({
    queries: read[at]!.flatMap(({ queries }) => queries),
    gaps: gaps.filter((gap) => gap.file === file).map(({ kind, reason }) => `${kind}: ${reason}`),
  }));
}

/** What it shows, a function's body, and the lines of `describeQuery` that its queries must have among theirs. */
export type Lowering = [title: string, body: string, ...lines: string[]];

/** One test for each case. Of each kind of line that a case names, it must name all, and every gap. */
export function lowered(stack: Stack, list: Lowering[]): void {
  const kindOf = (line: string) => line.split(' ')[0];
  let read: ReturnType<typeof queriesOf> | undefined;
  list.forEach(([title, , ...lines], at) => {
    it(title, { timeout: 60_000 }, () => {
      read ??= queriesOf(
        stack,
        list.map(([, body]) => body),
      );
      const { queries, gaps } = read[at]!;
      const found = [...queries.flatMap(describeQuery), ...gaps.map((gap) => `gap ${gap}`)];
      const kinds = ['gap', ...lines.map(kindOf)];
      expect(found.filter((line) => kinds.includes(kindOf(line)))).toEqual(lines);
    });
  });
}

function describeQuery(query: Query): string[] {
  const { action, sources, where, row, written = [], result = {}, conflict } = query;
  return [
    `query ${action} ${sources.map(({ table }) => table ?? '?').join(' ')}`,
    `where ${describe(where)}`,
    ...(row ? [`row ${describe(row)}`] : []),
    ...written.map((part) => `written ${describeWritten(part)}`),
    ...(query.references ?? []).map(
      ({ field, table, where }) => `reference ${field}: ${table} ${describe(where)}`,
    ),
    `outcome ${query.outcome}`,
    `gives ${describeResult(query, result)}`,
    ...Object.entries(result.fields ?? {}).map(([name, column]) => `field ${name}: ${columnText(column)}`),
    ...describeIncluded(result.included, ''),
    `conflict ${query.ignoresConflicts ? 'ignored' : (conflict?.join() ?? 'fails')}`,
    `drops ${[...new Set(leavesOf(where).flatMap((leaf) => (leaf.kind === 'equals' ? (leaf.drops ?? []) : [])))].join() || 'nothing'}`,
    `checked ${query.checksTenant === true}`,
    `beside ${result.count ?? result.failure ?? 'nothing'}`,
    `unique ${query.unique === true}`,
  ];
}

function describeResult({ outcome }: Query, { shape, under, missing, column }: Result): string {
  const what = shape ?? (column ? columnText(column) : outcome === 'one' ? `one or ${missing}` : outcome);
  return under ? `${what} under ${under}` : what;
}

function describeWritten(part: Written): string {
  const value = part.value ? termText(part.value) : 'computed';
  const what = part.kind === 'column' ? `${part.column} = ${value}` : [value, ...(part.path ?? [])].join('.');
  return [what, part.onConflict && 'on conflict', part.optional && 'sometimes'].filter(Boolean).join(' ');
}

function describeIncluded(included: Included = {}, prefix: string): string[] {
  return Object.entries(included).flatMap(([field, entry]) => [
    `included ${prefix}${field}: ${entry.table} ${describe(entry.where)}`,
    ...describeIncluded(entry.included, `${prefix}${field}.`),
  ]);
}

function describe(predicate: Predicate): string {
  switch (predicate.kind) {
    case 'all':
    case 'any':
    case 'either':
      return `${predicate.kind}(${predicate.parts.map(describe).join(', ')})`;
    case 'equals':
      return `${columnText(predicate.column)} ${predicate.many ? 'in' : '='} ${predicate.value ? termText(predicate.value) : '?'}`;
    case 'null':
      return `${columnText(predicate.column)} is null`;
    case 'link':
      return `${columnText(predicate.left)} ~ ${columnText(predicate.right)}`;
    case 'related':
      return `${predicate.table}[${describe(predicate.where)}]`;
    case 'subquery':
      return `${predicate.column ? columnText(predicate.column) : 'exists'} of ${predicate.query.sources[0]!.table}[${describe(predicate.query.where)}]`;
    case 'entity':
      return `entity(${termText(predicate.value)})`;
    case 'trusted':
      return `${predicate.name}()`;
    case 'unread': {
      const { value, path = [], overrides, reason } = predicate;
      const over = overrides?.length ? ` over ${overrides.join()}` : '';
      return `unread(${value ? [termText(value), ...path].join('.') : reason}${over})`;
    }
  }
}

function columnText({ name, of }: ColumnRef): string {
  return of ? `${of}.${name}` : name || 'computed';
}

function termText({ expr }: Term): string {
  return exprText(expr);
}

function exprText(expr: Expr): string {
  switch (expr.kind) {
    case 'ref':
      return expr.variable.name;
    case 'member':
      return `${exprText(expr.object)}.${expr.name}`;
    case 'literal':
      return String(expr.value);
    case 'cast':
      return exprText(expr.value);
    case 'object':
      return `{${expr.properties.map((item) => (item.kind === 'property' ? item.name : '...')).join()}}`;
    case 'array':
      return `[${expr.items.map(exprText).join()}]`;
    default:
      return expr.kind;
  }
}
