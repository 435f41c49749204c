import type { Alias, JoinExpr, Node, RangeVar, SelectStmt, WithClause } from 'libpg-query';
import type { Term } from '../../calls/flow/frame.js';
import { bare, calledName, namesIn, ofKind, view, within } from '../../tables/postgres/syntax.js';
import { all, ANY_ROW, leavesOf, unread, type ColumnRef, type Predicate } from '../predicate.js';
import type { Query, Result, Source } from '../query.js';
import { SYSTEM_TABLE } from '../sources.js';
import { Expressions, UNPACKS, UNREAD_PART, type Given } from './expressions.js';
import { LOST } from './markers.js';
import type { Rendered } from './render.js';

const AGGREGATE =
  /^(?:count|sum|avg|min|max|total|every|bool_\w+|\w+_agg|\w*agg|group_concat|json_group_\w+)$/;

/** The tables of a FROM, and the conditions of their joins. */
export interface From {
  sources: Source[];
  on: Predicate[];
}

/** Rows that the statement spells out, by column. */
type GivenRows = Map<string, Given>;

/** Reads the parts of a statement that find rows. */
export class Selects {
  readonly expressions: Expressions;
  /** The writes of its common table expressions, which run whether or not their rows are used. */
  readonly writes: Query[] = [];
  readonly #named = new Map<string, Query[] | GivenRows>();
  readonly #given = new Map<string, GivenRows>();

  constructor(
    private readonly sql: Rendered,
    embedded: (value: Term) => Predicate,
    private readonly statement: (node: Node) => Query[],
  ) {
    this.expressions = new Expressions(sql, {
      embedded,
      queries: (select) => this.queries(view(select).SelectStmt!).map(asColumn),
      given: (column) => this.#givenColumn(column),
      listed: (select) => [...(this.#givenRows(view(select).SelectStmt)?.values() ?? [])][0],
    });
  }

  /** One for each arm of a union. None, if it reads no table. */
  queries(select: SelectStmt): Query[] {
    const { withClause, larg, rarg, op, fromClause, whereClause, targetList, groupClause } = select;
    this.define(withClause);
    // What EXCEPT takes away is never given.
    if (larg && rarg)
      return [larg, ...(op === 'SETOP_EXCEPT' ? [] : [rarg])].flatMap((arm) => this.queries(arm));
    const { sources, on } = this.from(fromClause);
    if (sources.length === 0) {
      const inner = within([targetList, whereClause], 'SelectStmt').flatMap((one) => this.queries(one));
      return inner.map((query) => ({ ...query, result: targetList ? { shape: 'summary' } : query.result }));
    }
    const where = this.filter([...on, this.expressions.condition(whereClause)]);
    const isSummary = !groupClause && hasAggregate(targetList);
    // `WITH found AS (…) SELECT * FROM found` is the query inside it.
    const { derived = [] } = sources.length === 1 && where === ANY_ROW && !isSummary ? sources[0]! : {};
    const isWhole = Object.keys(this.resultOf(targetList).fields ?? {}).every((name) => name === '*');
    if (derived.length > 0 && isWhole && derived.every(({ action }) => action === 'read')) return derived;
    const result = { ...this.resultOf(targetList), ...(isSummary && { shape: 'summary' as const }) };
    return [{ operation: 'select', action: 'read', outcome: 'many', sources, where, result }];
  }

  filter(parts: Predicate[]): Predicate {
    return all([...parts, ...(this.sql.incomplete ? [unread(UNREAD_PART)] : [])]);
  }

  resultOf(targets: Node[] | undefined): Result {
    const entries = ofKind(targets, 'ResTarget').flatMap(({ name, val }): [string, ColumnRef][] => {
      const column = view(bare(val)).ColumnRef && this.expressions.column(val);
      const field = name ? this.expressions.spelt(name) : (column?.name ?? calledName(val));
      if (column?.name === '*' && !column.of) return [];
      return field ? [[field, column ?? { name: '' }]] : [];
    });
    return entries.length > 0 ? { fields: Object.fromEntries(entries) } : {};
  }

  /** Makes the common table expressions of a statement known to the rest of it. */
  define(clause: WithClause | undefined): void {
    for (const { ctename = '', ctequery, aliascolnames } of ofKind(clause?.ctes, 'CommonTableExpr')) {
      const select = view(ctequery).SelectStmt;
      const read = (node: Node): Query[] =>
        this.statement(node).map((query) => renamed(query, aliascolnames));
      // The second arm of a recursive one starts from the rows of the first.
      if (clause?.recursive && select?.larg) this.#named.set(ctename, read({ SelectStmt: select.larg }));
      const rows = this.#givenRows(select, aliascolnames) ?? read(ctequery!);
      this.#named.set(ctename, rows);
      if (!select && Array.isArray(rows)) this.writes.push(...rows);
    }
  }

  /** Makes rows known by a name, as `EXCLUDED` is in an upsert. */
  give(alias: string, rows: GivenRows): void {
    this.#given.set(alias, rows);
  }

  table({ schemaname, relname = '', alias }: RangeVar): Source {
    const name = this.expressions.spelt(relname);
    const table = SYSTEM_TABLE.test(`${schemaname}.`) ? `${schemaname}.${name}` : name;
    return { table: name.includes(LOST) ? null : table, alias: alias?.aliasname };
  }

  from(items: Node[] | undefined): From {
    const parts = (items ?? []).map((item) => this.#fromItem(item));
    return { sources: parts.flatMap(({ sources }) => sources), on: parts.flatMap(({ on }) => on) };
  }

  #fromItem(item: Node | undefined): From {
    const { JoinExpr, RangeVar, RangeSubselect, RangeFunction, RangeTableSample } = view(item);
    if (JoinExpr) return this.#join(JoinExpr);
    if (RangeTableSample) return this.#fromItem(RangeTableSample.relation);
    if (RangeVar) {
      const named = RangeVar.schemaname ? undefined : this.#named.get(RangeVar.relname!);
      if (!named) return { sources: [this.table(RangeVar)], on: [] };
      return this.#derived(RangeVar.alias?.aliasname ?? RangeVar.relname!, named);
    }
    if (RangeSubselect) {
      const { subquery, alias } = RangeSubselect;
      const select = view(subquery).SelectStmt!;
      const rows = this.#givenRows(select, alias?.colnames) ?? this.queries(select);
      return this.#derived(alias?.aliasname ?? '', rows);
    }
    const [call] = view(RangeFunction?.functions?.[0]).List?.items ?? [];
    return this.#derived(RangeFunction?.alias?.aliasname ?? '', unpacked(call, RangeFunction?.alias));
  }

  #derived(alias: string, rows: Query[] | GivenRows): From {
    if (!Array.isArray(rows)) this.give(alias, rows);
    const isRead = Array.isArray(rows) && rows.length > 0;
    return { sources: isRead ? [{ table: null, alias, derived: rows }] : [], on: [] };
  }

  #join({ jointype, larg, rarg, quals, usingClause }: JoinExpr): From {
    const [left, right] = [this.#fromItem(larg), this.#fromItem(rarg)];
    const joined = this.expressions.condition(quals);
    const links = namesIn(usingClause).flatMap((name): Predicate[] => {
      const [one, other] = [left.sources[0], right.sources[0]].map(
        (source) => source && { name, of: source.alias ?? source.table ?? undefined },
      );
      return one && other ? [{ kind: 'link', left: one, right: other }] : [];
    });
    // A row that fails the condition of an outer join is still there, with nulls beside it.
    const kept =
      jointype === 'JOIN_INNER' ? [joined] : leavesOf(joined).filter(({ kind }) => kind === 'link');
    const added =
      jointype === 'JOIN_LEFT' ? right.sources.map((source) => ({ ...source, on: joined })) : right.sources;
    return { sources: [...left.sources, ...added], on: [...left.on, ...right.on, ...kept, ...links] };
  }

  #givenColumn({ name, of }: ColumnRef): Given | undefined {
    const key = name.toLowerCase();
    if (of !== undefined) return (this.#given.get(of) ?? this.#given.get(of.toLowerCase()))?.get(key);
    return [...this.#given].find(([alias, rows]) => alias !== 'excluded' && rows.has(key))?.[1].get(key);
  }

  /** The columns of `VALUES (…), (…)`, of `SELECT $1 AS id` and of `SELECT * FROM unnest($1)`. */
  #givenRows(select: SelectStmt | undefined, aliases?: Node[]): GivenRows | undefined {
    const columns = select && givenColumns(select);
    const names = namesIn(aliases);
    return columns && new Map(columns.map(([name, given], at) => [(names[at] ?? name).toLowerCase(), given]));
  }
}

/** Nothing, if the select reads a table or refers to a column of one. */
export function givenColumns({
  valuesLists,
  targetList,
  fromClause,
  larg,
}: SelectStmt): [string, Given][] | undefined {
  const tuples = ofKind(valuesLists, 'List').map(({ items = [] }) => items);
  if (tuples[0])
    return tuples[0].map((_, at) => [`column${at + 1}`, { nodes: tuples.flatMap((row) => row[at] ?? []) }]);
  const [only, ...others] = fromClause ?? [];
  const { functions, alias } = view(only).RangeFunction ?? {};
  if (larg || others.length > 0 || (only && !functions) || within(targetList, 'RangeVar').length > 0)
    return undefined;
  const lists = unpacked(view(functions?.[0]).List?.items?.[0], alias);
  const columns = ofKind(targetList, 'ResTarget').flatMap(
    ({ name, val }): ([string, Given] | undefined)[] => {
      const column = namesIn(view(bare(val)).ColumnRef?.fields).at(-1);
      if (column === '*') return lists.size > 0 ? [...lists] : [undefined];
      const list = (column && lists.get(column)) || [...unpacked(bare(val), undefined).values()][0];
      if (list) return [[name ?? column ?? '', list]];
      return within(val, 'ColumnRef').length > 0 ? [undefined] : [[name ?? '', { nodes: [val!] }]];
    },
  );
  return columns.every((column) => column !== undefined) ? columns : undefined;
}

/** The columns of `unnest($1, $2) AS given (id, slug)`, where all of its arguments are bound. */
function unpacked(call: Node | undefined, alias: Alias | undefined): GivenRows {
  const { args = [] } = view(call).FuncCall ?? {};
  if (!UNPACKS.test(calledName(call) ?? '') || within(args, 'ColumnRef').length > 0) return new Map();
  const single = calledName(call) === 'unnest' ? (alias?.aliasname ?? 'unnest') : 'value';
  const names = namesIn(alias?.colnames);
  return new Map(
    args.map((node, at) => [names[at] ?? (at > 0 ? String(at) : single), { nodes: [node], many: true }]),
  );
}

function hasAggregate(tree: unknown): boolean {
  return within(tree, 'FuncCall', 'SubLink').some(
    ({ funcname, over, args }) => !over && (AGGREGATE.test(namesIn(funcname).at(-1)!) || hasAggregate(args)),
  );
}

/** A subquery that a column is compared with stands for its first column. */
function asColumn(query: Query): Query {
  return { ...query, result: { ...query.result, column: Object.values(query.result?.fields ?? {})[0] } };
}

function renamed(query: Query, aliases: Node[] | undefined): Query {
  const columns = Object.values(query.result?.fields ?? {});
  if (!aliases || columns.length !== aliases.length) return query;
  const fields = Object.fromEntries(namesIn(aliases).map((name, at) => [name, columns[at]!]));
  return { ...query, result: { ...query.result, fields } };
}
