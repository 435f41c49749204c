import type * as Ast from 'pgsql-ast-parser';
import type { Term } from '../../calls/flow/frame.js';
import { all, any, ANY_ROW, either, leavesOf, unread, type ColumnRef, type Predicate } from '../predicate.js';
import type { Query, Source } from '../query.js';
import { LOST, type Rendered } from './render.js';

/** Turns parsed SQL into queries. */
export class Statements {
  readonly #named = new Map<string, Query[]>();

  constructor(
    private readonly sql: Rendered,
    /** Reads a bound value that stands where a condition does. */
    private readonly embedded: (value: Term) => Predicate,
  ) {}

  /** None for a statement that touches no table's rows. */
  queries(statement: Ast.Statement): Query[] {
    switch (statement.type) {
      case 'select': {
        const { sources, on } = this.#from(statement.from ?? []);
        return sources.length > 0
          ? [this.#query('select', 'read', sources, [...on, this.condition(statement.where)])]
          : [];
      }
      case 'update': {
        const { sources, on } = this.#from(statement.from ? [statement.from] : []);
        const where = [...on, this.condition(statement.where)];
        return [this.#query('update', 'update', [this.#source(statement.table), ...sources], where)];
      }
      case 'delete':
        return [
          this.#query('delete', 'delete', [this.#source(statement.from)], [this.condition(statement.where)]),
        ];
      case 'truncate table':
        return statement.tables.map((table) => this.#query('truncate', 'delete', [this.#source(table)], []));
      case 'insert':
        return [this.#insert(statement)];
      case 'union':
      case 'union all':
        return [...this.queries(statement.left), ...this.queries(statement.right)];
      case 'with': {
        const bound = statement.bind.flatMap(({ alias, statement: inner }) => {
          const queries = this.queries(inner);
          this.#named.set(alias.name, queries);
          return queries;
        });
        return [...this.queries(statement.in), ...bound.filter(({ action }) => action !== 'read')];
      }
      case 'with recursive':
        this.#named.set(statement.alias.name, this.queries(statement.bind.left));
        return this.queries(statement.in);
      default:
        return [];
    }
  }

  condition(expr: Ast.Expr | null | undefined): Predicate {
    switch (expr?.type) {
      case 'binary':
        return this.#binary(expr);
      case 'unary': {
        const column = expr.op === 'IS NULL' && columnOf(expr.operand);
        return column ? { kind: 'null', column, at: this.sql.nullAt } : ANY_ROW;
      }
      case 'call':
        return expr.function.name === 'exists' ? this.#subquery(expr.args[0]) : ANY_ROW;
      case 'ref':
        return expr.name.includes(LOST) ? unread('a part of its SQL could not be read') : ANY_ROW;
      case 'parameter': {
        const value = this.#value(expr);
        return value ? this.embedded(value) : ANY_ROW;
      }
      default:
        return ANY_ROW;
    }
  }

  #query(operation: string, action: Query['action'], sources: Source[], where: Predicate[]): Query {
    const rest = this.sql.incomplete ? [unread('a part of its SQL could not be read')] : [];
    return { operation, action, outcome: 'many', sources, where: all([...where, ...rest]) };
  }

  #source({ schema, name, alias }: Ast.QNameAliased): Source {
    if (schema === 'information_schema') return { table: `${schema}.${name}`, alias };
    const derived = this.#named.get(name);
    return derived
      ? { table: null, alias: alias ?? name, derived }
      : { table: name.includes(LOST) ? null : name, alias };
  }

  #from(items: Ast.From[]): { sources: Source[]; on: Predicate[] } {
    const sources: Source[] = [];
    const on: Predicate[] = [];
    for (const item of items) {
      if (item.type === 'call') continue;
      const source =
        item.type === 'table'
          ? this.#source(item.name)
          : { table: null, alias: item.alias, derived: this.queries(item.statement) };
      const joined = this.condition(item.join?.on);
      // A row that fails the condition of an outer join is still there, with nulls beside it.
      on.push(
        ...(item.join?.type === 'INNER JOIN'
          ? [joined]
          : leavesOf(joined).filter(({ kind }) => kind === 'link')),
      );
      for (const { name } of item.join?.using ?? []) {
        const [left, right] = [sources[0], source].map((side) => ({
          name,
          of: side?.alias ?? side?.table ?? undefined,
        }));
        on.push({ kind: 'link', left: left!, right: right! });
      }
      sources.push(source);
    }
    return { sources, on };
  }

  #insert({ into, columns, insert, onConflict }: Ast.InsertStatement): Query {
    const names = columns?.map(({ name }) => name) ?? [];
    const tuples = insert.type === 'values' ? insert.values : [[]];
    const row = (tuple: Ast.Expr[]): Predicate =>
      all(
        names.map((name, at): Predicate => {
          if (name.includes(LOST)) return unread('its columns could not be read');
          if (tuple[at]?.type === 'null') return { kind: 'null', column: { name }, at: this.sql.nullAt };
          return { kind: 'equals', column: { name }, value: this.#value(tuple[at]) };
        }),
      );
    const selected = insert.type === 'values' ? [] : this.queries(insert);
    const copied = selected.map((query): Predicate => ({ kind: 'subquery', column: { name: 'id' }, query }));
    const overwrites = onConflict && onConflict.do !== 'do nothing';
    const target = onConflict?.on?.type === 'on expr' ? onConflict.on.exprs : [];
    return {
      ...this.#query(
        overwrites ? 'upsert' : 'insert',
        overwrites ? 'upsert' : 'insert',
        [this.#source(into)],
        [this.condition(onConflict?.where)],
      ),
      outcome: onConflict ? 'many' : 'throws',
      row: names.length > 0 ? all([either(tuples.map(row)), ...copied]) : unread('it names no columns'),
      conflict: overwrites ? target.flatMap((expr) => columnOf(expr)?.name ?? []) : undefined,
    };
  }

  #binary({ op, left, right }: Ast.ExprBinary): Predicate {
    if (op === 'OR') return any([this.condition(left), this.condition(right)]);
    if (op === 'AND') {
      const parts = [this.condition(left), this.condition(right)];
      // `$1 IS NULL AND tenant_id IS NULL` is the branch on which the tenant is null.
      const asksValue = [left, right].some(
        (side) => side.type === 'unary' && side.op === 'IS NULL' && bare(side.operand).type === 'parameter',
      );
      return all(
        parts.map((part) => (asksValue && part.kind === 'null' ? { ...part, at: undefined } : part)),
      );
    }
    if (op !== '=' && op !== 'IN') return ANY_ROW;
    const [column, other] = [columnOf(left), columnOf(right)];
    if (column && other)
      return other.name.includes(LOST)
        ? { kind: 'equals', column }
        : { kind: 'link', left: column, right: other };
    const [name, value] = column ? [column, bare(right)] : [other, bare(left)];
    if (!name) return ANY_ROW;
    if (name.name.includes(LOST)) return unread('the name of a column could not be read');
    if (value.type === 'select' || value.type === 'with') return this.#subquery(value, name);
    // `tenant_id = COALESCE($1, tenant_id)` is no condition at all when the value is null.
    if (value.type === 'call' && value.args.some((arg) => columnOf(arg)?.name === name.name)) return ANY_ROW;
    const isAny = value.type === 'call' && value.function.name === 'any';
    return {
      kind: 'equals',
      column: name,
      value: this.#value(isAny ? value.args[0] : value),
      many: isAny || op === 'IN',
    };
  }

  #subquery(expr: Ast.Expr | undefined, column?: ColumnRef): Predicate {
    const queries = expr ? this.queries(expr as Ast.Statement) : [];
    return either(queries.map((query) => ({ kind: 'subquery', column, query })));
  }

  #value(expr: Ast.Expr | undefined): Term | undefined {
    const value = expr && bare(expr);
    return value?.type === 'parameter' ? this.sql.values[Number(value.name.slice(1)) - 1] : undefined;
  }
}

function bare(expr: Ast.Expr): Ast.Expr {
  return expr.type === 'cast' ? bare(expr.operand) : expr;
}

function columnOf(expr: Ast.Expr): ColumnRef | undefined {
  const ref = bare(expr);
  if (ref.type !== 'ref') return undefined;
  return { name: ref.name, of: ref.table?.name.includes(LOST) ? undefined : ref.table?.name };
}
