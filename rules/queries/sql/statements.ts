import type { DeleteStmt, InsertStmt, MergeStmt, Node, ReturningClause, UpdateStmt } from 'libpg-query';
import type { Term } from '../../calls/flow/frame.js';
import { bare, namesIn, ofKind, view } from '../../tables/postgres/syntax.js';
import type { Context } from '../context.js';
import { condition } from '../filters/conditions.js';
import { rowsOf } from '../filters/rows.js';
import { all, ANY_ROW, either, unread, type Predicate } from '../predicate.js';
import type { Query, Result, Source, Written } from '../query.js';
import { memberOf } from './bindings.js';
import type { Expressions, Given } from './expressions.js';
import { IGNORES, LOST, OBJECT, REPLACES } from './markers.js';
import type { Rendered } from './render.js';
import { givenColumns, Selects, type From } from './selects.js';

/** A column, and what a statement stores in it. */
type Assignment = [column: string, value: Node | undefined];

/** Turns one parsed statement into queries. */
export class Statement {
  readonly #selects: Selects;
  readonly #expressions: Expressions;

  constructor(
    private readonly context: Context,
    sql: Rendered,
  ) {
    const embedded = (value: Term): Predicate => condition(context, value);
    this.#selects = new Selects(sql, embedded, (node) => this.#read(node));
    this.#expressions = this.#selects.expressions;
  }

  /** The statement's own first. None, if it touches no table's rows. */
  queries(node: Node): Query[] {
    return [...this.#read(node), ...this.#selects.writes.map(asNested)];
  }

  condition(node: Node | undefined): Predicate {
    return this.#expressions.condition(node);
  }

  #read(node: Node): Query[] {
    const { SelectStmt, InsertStmt, UpdateStmt, DeleteStmt, MergeStmt, TruncateStmt } = view(node);
    if (SelectStmt) return this.#selects.queries(SelectStmt);
    this.#selects.define((InsertStmt ?? UpdateStmt ?? DeleteStmt ?? MergeStmt)?.withClause);
    if (InsertStmt) return this.#insert(InsertStmt);
    if (UpdateStmt) return this.#update(UpdateStmt);
    if (DeleteStmt) return [this.#delete(DeleteStmt)];
    if (MergeStmt) return this.#merge(MergeStmt);
    return ofKind(TruncateStmt?.relations, 'RangeVar').map((table) => ({
      ...this.#write('delete', { sources: [this.#selects.table(table)], on: [] }),
      operation: 'truncate',
    }));
  }

  #write(action: Query['action'], { sources, on }: From, where?: Node, returning?: ReturningClause): Query {
    const filter = this.#selects.filter([...on, this.condition(where)]);
    const result: Result = returning ? this.#selects.resultOf(returning.exprs) : { shape: 'count' };
    return { operation: action, action, outcome: 'many', sources, where: filter, result };
  }

  /** MySQL may set the columns of any table that an update joins. */
  #update({ relation, fromClause, targetList, whereClause, returningClause }: UpdateStmt): Query[] {
    const { sources: joined, on } = this.#selects.from(fromClause);
    const sources = [this.#selects.table(relation!), ...joined];
    const targetOf = (item: Node): Source => {
      const { name, indirection } = view(item).ResTarget!;
      return (indirection && sources.find((source) => isNamed(source, name))) ?? sources[0]!;
    };
    return [...new Set(targetList?.map(targetOf))].map((target) => {
      const from = { sources: [...new Set([target, ...sources])], on };
      const own = targetList!.filter((item) => targetOf(item) === target);
      return {
        ...this.#write('update', from, whereClause, returningClause),
        written: this.#written(this.#assignments(own, target)),
      };
    });
  }

  #delete({ relation, usingClause, whereClause, returningClause }: DeleteStmt): Query {
    const { sources, on } = this.#selects.from(usingClause);
    // MySQL lists the table again, among those that it joins.
    const listed = !relation!.alias && sources.find((source) => isNamed(source, relation!.relname));
    const target = listed || this.#selects.table(relation!);
    return this.#write(
      'delete',
      { sources: [...new Set([target, ...sources])], on },
      whereClause,
      returningClause,
    );
  }

  #insert({ relation, cols, selectStmt, onConflictClause: conflict, returningClause }: InsertStmt): Query[] {
    const target = this.#selects.table(relation!);
    const select = view(selectStmt).SelectStmt ?? {};
    const columns = this.#columns(cols, target, !!selectStmt);
    const copied = givenColumns(select) ? [] : this.#selects.queries(select);
    const tuples = tuplesOf(selectStmt).map((tuple) =>
      // One placeholder for several columns is a whole list of rows.
      columns.map((name, at): Assignment => [name, tuple.length === columns.length ? tuple[at] : undefined]),
    );
    const rows = tuples.map((tuple) => this.#row(tuple, target, copied));
    const isUpsert = conflict?.action === 'ONCONFLICT_UPDATE';
    const modifier = relation!.catalogname ?? relation!.schemaname;
    const action = modifier === REPLACES ? 'save' : isUpsert ? 'upsert' : 'insert';
    const ignoresConflicts = modifier === IGNORES || conflict?.action === 'ONCONFLICT_NOTHING';

    const given = (at: number): Given => ({ nodes: tuples.flatMap((tuple) => tuple[at]![1] ?? []) });
    if (copied.length === 0)
      this.#selects.give('excluded', new Map(columns.map((name, at) => [name.toLowerCase(), given(at)])));
    const changes = this.#written(this.#assignments(conflict?.targetList, target));
    const named = ofKind(conflict?.infer?.indexElems, 'IndexElem').flatMap(
      ({ name, expr }) =>
        (name && this.#expressions.spelt(name)) ?? this.#expressions.column(expr)?.name ?? [],
    );
    const query: Query = {
      ...this.#write(action, { sources: [target], on: [] }, conflict?.whereClause, returningClause),
      operation: action === 'save' ? 'replace' : action,
      outcome: conflict || ignoresConflicts ? 'many' : 'throws',
      row: columns.length > 0 || !selectStmt ? either(rows) : unread('it names no columns'),
      written: [
        ...tuples.flatMap((tuple, at) =>
          this.#written(tuple).map((part) => (at > 0 ? { ...part, optional: true } : part)),
        ),
        ...changes.map((part) => ({ ...part, onConflict: true })),
      ],
      ignoresConflicts: ignoresConflicts || undefined,
      conflict: isUpsert ? (named.length > 0 ? named : this.#keyOf(target, columns)) : undefined,
    };
    // The rows that it copies are read, and may be another tenant's though the new ones are not.
    return [query, ...copied.map(asNested)];
  }

  #merge({ relation, sourceRelation, joinCondition, mergeWhenClauses, returningClause }: MergeStmt): Query[] {
    const target = this.#selects.table(relation!);
    const { sources, on } = this.#selects.from([sourceRelation!]);
    const alone = { sources: [target], on: [] };
    const matched = { sources: [target, ...sources], on: [...on, this.condition(joinCondition)] };
    const read: Query[] = sources.length > 0 ? [this.#write('read', { sources, on })] : [];
    return ofKind(mergeWhenClauses, 'MergeWhenClause').flatMap((clause): Query[] => {
      const { matchKind, commandType, condition: where, targetList, values = [] } = clause;
      const from = matchKind === 'MERGE_WHEN_MATCHED' ? matched : alone;
      const write = (action: Query['action']): Query => ({
        ...this.#write(action, from, where, returningClause),
        operation: 'merge',
      });
      if (commandType === 'CMD_DELETE') return [write('delete')];
      if (commandType === 'CMD_UPDATE')
        return [{ ...write('update'), written: this.#written(this.#assignments(targetList, target)) }];
      if (commandType !== 'CMD_INSERT') return [];
      const tuple = this.#columns(targetList, target, true).map((name, at): Assignment => [name, values[at]]);
      const row = tuple.length > 0 ? this.#row(tuple, target, read) : unread('it names no columns');
      return [{ ...write('insert'), where: ANY_ROW, row, written: this.#written(tuple) }];
    });
  }

  /** With no list, an insert fills the columns in the order of the schema. */
  #columns(list: Node[] | undefined, { table }: Source, hasValues: boolean): string[] {
    if (list) return ofKind(list, 'ResTarget').map(({ name = '' }) => this.#expressions.spelt(name));
    const schema = this.context.services.catalogue.schemaOf(table);
    return hasValues && schema?.origin === 'migration' && !schema.partial
      ? schema.columns.map(({ name }) => name)
      : [];
  }

  /** The key on which a new row may meet an old one, where the statement names none. */
  #keyOf({ table }: Source, columns: string[]): string[] {
    const schema = this.context.services.catalogue.schemaOf(table);
    const isGiven = (name: string): boolean =>
      columns.some((one) => schema?.column(one) === schema?.column(name));
    const [key] = schema?.keys.filter((names) => names.every(isGiven)) ?? [];
    return key ?? ['id'];
  }

  #assignments(targets: Node[] | undefined, table: Source): Assignment[] {
    return ofKind(targets, 'ResTarget').map(({ name = '', indirection, val }) => {
      const column = indirection && isNamed(table, name) ? namesIn(indirection)[0]! : name;
      const { source, colno = 1 } = view(val).MultiAssignRef ?? {};
      return [this.#expressions.spelt(column), source ? view(source).RowExpr?.args?.[colno - 1] : val];
    });
  }

  #written(assignments: Assignment[]): Written[] {
    return assignments.flatMap(([column, node]): Written[] => {
      if (column.includes(LOST)) return [];
      if (column !== OBJECT) return [{ kind: 'column', column, value: this.#expressions.valueOf(node) }];
      const { term, columns } = this.#expressions.bound(node) ?? {};
      if (!term) return [];
      return columns
        ? columns.map((name) => ({ kind: 'column', column: name, value: memberOf(term, name) }))
        : [{ kind: 'object', value: term }];
    });
  }

  /** What holds of one new row. Its columns may be those of the rows that `copied` reads. */
  #row(tuple: Assignment[], { table }: Source, copied: Query[]): Predicate {
    const parts = tuple.map(([name, node]): Predicate => {
      const column = { name };
      if (name.includes(LOST)) return unread('its columns could not be read');
      if (name === OBJECT) return this.#objectRow(node, table);
      if (view(bare(node)).SetToDefault) return ANY_ROW;
      const stored = node ? this.#expressions.equality(column, node) : ANY_ROW;
      if (stored.kind !== 'link' && stored !== ANY_ROW) return stored;
      const from = stored.kind === 'link' ? stored.right : undefined;
      if (!from || copied.length === 0) return { kind: 'equals', column };
      return either(
        copied.map((query) => ({ kind: 'subquery', column, query: { ...query, result: { column: from } } })),
      );
    });
    return all(parts);
  }

  #objectRow(node: Node | undefined, table: string | null): Predicate {
    const { term, columns } = this.#expressions.bound(node) ?? {};
    if (!term) return unread('its rows could not be read');
    if (!columns) return rowsOf(this.context, term, table ?? undefined);
    return all(columns.map((name) => ({ kind: 'equals', column: { name }, value: memberOf(term, name) })));
  }
}

function asNested(query: Query): Query {
  return { ...query, nested: true };
}

function isNamed({ alias, table }: Source, name: string | undefined): boolean {
  return (alias ?? table)?.toLowerCase() === name?.toLowerCase();
}

/** The expressions of each row of a VALUES, or of each arm of a SELECT. */
function tuplesOf(node: Node | undefined): Node[][] {
  const select = view(node).SelectStmt ?? {};
  const { valuesLists, larg, rarg, targetList } = select;
  if (valuesLists) return ofKind(valuesLists, 'List').map(({ items = [] }) => items);
  if (larg && rarg) return [larg, rarg].flatMap((arm) => tuplesOf({ SelectStmt: arm }));
  const given = givenColumns(select)?.map(([, { nodes }]) => nodes[0]!);
  return [given ?? ofKind(targetList, 'ResTarget').map(({ val }) => val!)];
}
