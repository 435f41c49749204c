import type { Knex } from 'knex';
import { checkInteger } from '../checks.js';
import { consoleLogger, type Logger } from '../logger.js';
import { Connections, type ConnectionOptions, type Statement } from './connections.js';
import { explainDatabaseError } from './database-error.js';
import type { Dialect, Fragment } from './dialect.js';
import { insertBatches } from './inserts.js';
import { BUILT_IN_OBJECTS, fieldOf, objectNamed, visibleFields, type ObjectDefinition } from './objects.js';
import type {
  Aggregate,
  AggregateQuery,
  InsertQuery,
  Query,
  ReadQuery,
  Row,
  ScopeOptions,
  Transaction,
  UpdateQuery,
} from './query.js';
import { tabulateSlices } from './slices.js';
import { Tenancy, type TenancyOptions } from './tenancy.js';
import { compileAssignment, compileTotals, decodeRows } from './values.js';
import { Wakeups } from './wakeups.js';
import { compileOrder, compileWhere } from './where.js';

export interface SqlDriverOptions extends TenancyOptions, ConnectionOptions {
  logger?: Logger | undefined;
  /** The application's own tables, from `describeObjects`. */
  objects?: readonly ObjectDefinition[] | undefined;
}

/**
 * Turns calls into SQL, confined to the caller's tenant, and audits the writes that have none. Use it
 * through an `Engine`, which checks options and keeps the timestamps.
 *
 * Every builder comes from `getBuilder`, and each that reads, updates or deletes passes `applyTenantScope`.
 */
export class SqlDriver {
  readonly logger: Logger;
  readonly wakeups: Wakeups;
  private readonly connections: Connections;
  private readonly dialect: Dialect;
  private readonly tenancy: Tenancy;
  private readonly objects: readonly ObjectDefinition[];

  constructor(knex: Knex, options: SqlDriverOptions = {}) {
    this.logger = options.logger ?? consoleLogger;
    this.connections = new Connections(knex, options);
    this.dialect = this.connections.dialect;
    this.tenancy = new Tenancy(options, this.logger);
    this.objects = [...BUILT_IN_OBJECTS, ...(options.objects ?? [])];
    this.wakeups = new Wakeups(this.dialect.broadcast(this.connections, this.logger), this.logger);
  }

  object(name: string): ObjectDefinition {
    return objectNamed(name, this.objects);
  }

  async find(name: string, query: ReadQuery): Promise<Row[]> {
    const object = this.object(name);
    this.tenancy.auditRead('find', name, query);
    if (query.distinct) return this.findDistinct(object, query.distinct, query);

    const fields = checkFields(object, query.fields);
    const columns = this.columns(object, fields);
    if (!query.slices) {
      return decodeRows(
        object,
        fields,
        await this.run(name, this.page(object, query).select(columns), query),
      );
    }

    const rows: Row[][] = [];
    for (const { where, table } of tabulateSlices(object, query.slices)) {
      const page = this.page(object, { ...query, where: { $and: [query.where ?? {}, where] } }).select(
        columns,
      );
      rows.push(await this.runSelect(name, this.dialect.selectPerSlice(table, page, fields), query));
    }
    return decodeRows(object, fields, rows.flat());
  }

  async count(name: string, query: Query): Promise<number> {
    const builder = this.matching(this.object(name), query).count({ total: '*' });
    this.tenancy.auditRead('count', name, query);
    const [row] = await this.run<Row[]>(name, builder, query);
    return Number(row?.total);
  }

  async aggregate(name: string, query: AggregateQuery): Promise<Aggregate[]> {
    const object = this.object(name);
    const fields = checkFields(object, query.groupBy ?? []);
    const totals = this.raw(compileTotals(this.dialect, object, query.ageOf));
    const builder = this.matching(object, query).select([...this.columns(object, fields), totals]);
    if (fields.length > 0) builder.groupByRaw(fields.map((_, index) => index + 1).join());
    this.tenancy.auditRead('aggregate', name, query);

    const rows = decodeRows(object, fields, await this.run(name, builder, query));
    return rows.map(({ $count, $age, ...group }) => ({
      group,
      count: Number($count),
      ageMs: $age === null ? null : Number($age),
    }));
  }

  /** Inserts all of the rows or none, and returns those that were inserted. */
  async insert(name: string, rows: readonly Row[], query: InsertQuery): Promise<Row[]> {
    const object = this.object(name);
    const fields = checkFields(object, query.returning);
    const stamped = rows.map((row) => this.tenancy.stamp(object, row, query));
    const batches = insertBatches(this.connections, object, stamped);
    this.tenancy.audit('insert', name, query);

    const insertAll = async (transaction: Transaction | undefined): Promise<Row[]> => {
      const inserted: Row[][] = [];
      for (const batch of batches) {
        const builder = this.getBuilder(object, { transaction }).insert(batch);
        if (query.ignoreDuplicates) builder.onConflict().ignore();
        inserted.push(await this.run(name, builder.returning(this.columns(object, fields)), { transaction }));
      }
      return decodeRows(object, fields, inserted.flat());
    };
    return query.transaction || batches.length <= 1
      ? insertAll(query.transaction)
      : this.transaction(insertAll);
  }

  /** Updates one row by its id alone, and returns it if the caller's scope holds it. */
  async update(
    name: string,
    id: string | number,
    patch: Row,
    options: ScopeOptions,
  ): Promise<Row | undefined> {
    const returning = visibleFields(this.object(name));
    const rows = await this.write('update', name, patch, { ...options, where: { id }, returning });
    return (rows as Row[])[0];
  }

  updateMany(name: string, patch: Row, query: UpdateQuery): Promise<number | Row[]> {
    return this.write('updateMany', name, patch, query);
  }

  /** Deletes one row by its id alone, and returns how many that was. */
  delete(name: string, id: string | number, options: ScopeOptions): Promise<number> {
    return this.remove('delete', name, { ...options, where: { id } });
  }

  deleteMany(name: string, query: Query): Promise<number> {
    return this.remove('deleteMany', name, query);
  }

  transaction<Result>(work: (transaction: Transaction) => Promise<Result>): Promise<Result> {
    return this.connections.transaction(work);
  }

  withLock<Result>(
    name: string,
    work: (transaction: Transaction) => Promise<Result>,
  ): Promise<Result | undefined> {
    return this.transaction(async (transaction) =>
      (await this.dialect.tryLock(this.connections, transaction, name)) ? work(transaction) : undefined,
    );
  }

  private getBuilder(object: ObjectDefinition, { transaction }: ScopeOptions): Knex.QueryBuilder {
    return this.connections.client(transaction).queryBuilder().table(object.name);
  }

  private applyTenantScope(
    builder: Knex.QueryBuilder,
    object: ObjectDefinition,
    options: ScopeOptions,
  ): void {
    const tenants = this.tenancy.scopeOf(options);
    if (!tenants) return;
    const owners = object.sharesUnownedRows ? [...tenants, null] : tenants;
    const scope = { [object.tenantField]: owners.length === 1 ? owners[0] : { $in: owners } };
    builder.whereRaw(this.raw(compileWhere(this.dialect, object, scope)));
  }

  /** The rows that a query's predicate and its tenant scope both admit. */
  private matching(object: ObjectDefinition, query: Query): Knex.QueryBuilder {
    const builder = this.getBuilder(object, query);
    this.applyTenantScope(builder, object, query);
    if (query.where !== undefined)
      builder.whereRaw(this.raw(compileWhere(this.dialect, object, query.where)));
    return builder;
  }

  /** The matching rows, ordered, limited and locked as the query says. */
  private page(object: ObjectDefinition, query: Query): Knex.QueryBuilder {
    // Knex accepts `skipLocked` only on a builder that is known to be a select.
    const builder = this.matching(object, query).select();
    if (query.orderBy !== undefined) {
      const { sql, bindings } = compileOrder(object, query.orderBy);
      builder.orderByRaw(sql, bindings);
    }
    if (query.limit !== undefined) builder.limit(checkInteger('limit', query.limit, 0));
    if (query.skipLocked) this.dialect.skipLocked(builder);
    return builder;
  }

  /** The rows that a write applies to. Updates and deletes have no portable limit, but a subquery has. */
  private target(object: ObjectDefinition, query: Query): Knex.QueryBuilder {
    if (query.limit === undefined && !query.skipLocked) return this.matching(object, query);
    const ids = this.page(object, query).select('id');
    // Locked rows cannot change before they are written. Others can, so the predicate is applied again.
    const rows = this.matching(object, query.skipLocked ? { ...query, where: undefined } : query);
    return rows.whereRaw(this.raw(this.dialect.idIsSelectedBy(ids)));
  }

  private async findDistinct(
    object: ObjectDefinition,
    { field, after }: NonNullable<ReadQuery['distinct']>,
    query: Query,
  ): Promise<Row[]> {
    const least = (): Knex.QueryBuilder => this.matching(object, query).select(field).orderBy(field).limit(1);
    const start = { [field]: after === undefined ? { $ne: null } : { $gt: after } };
    const first = least().whereRaw(this.raw(compileWhere(this.dialect, object, start)));
    const next = least().whereRaw('?? > hop.found', [field]);
    const limit = query.limit === undefined ? '' : `limit ${checkInteger('limit', query.limit, 0)}`;
    const sql = `with recursive hop(found) as (select ? union all select ? from hop where found is not null)
      select ${fieldOf(object, field).form?.read ?? '??'} as ?? from hop where found is not null ${limit}`;
    const bindings = [first, next, 'found', field];
    return decodeRows(object, [field], await this.runSelect(object.name, { sql, bindings }, query));
  }

  private async write(
    operation: 'update' | 'updateMany',
    name: string,
    patch: Row,
    query: UpdateQuery,
  ): Promise<number | Row[]> {
    const object = this.object(name);
    const { tenantField } = object;
    if (tenantField in patch) this.tenancy.checkOwner(object, patch[tenantField], query);
    const assignments: Row = {};
    for (const [field, value] of Object.entries(patch)) {
      assignments[field] = this.raw(compileAssignment(this.dialect, object, field, value));
    }
    // Knex runs no update that sets nothing, and its caller would take the row for missing.
    if (Object.keys(patch).length === 0)
      assignments[tenantField] = this.raw({ sql: '??', bindings: [tenantField] });
    const builder = this.target(object, query).update(assignments);
    const fields = query.returning && checkFields(object, query.returning);
    this.tenancy.audit(operation, name, query);

    if (!fields) return this.run<number>(name, builder, query);
    builder.returning(this.columns(object, fields));
    return decodeRows(object, fields, await this.run(name, builder, query));
  }

  private async remove(operation: 'delete' | 'deleteMany', name: string, query: Query): Promise<number> {
    const builder = this.target(this.object(name), query).delete();
    this.tenancy.audit(operation, name, query);
    return this.run(name, builder, query);
  }

  /** What to select for these fields. */
  private columns(object: ObjectDefinition, fields: readonly string[]): (string | Knex.Raw)[] {
    return fields.map((name) => {
      const { form } = fieldOf(object, name);
      return form ? this.raw({ sql: `${form.read} as ??`, bindings: [name, name] }) : name;
    });
  }

  private raw(fragment: Fragment): Knex.Raw {
    return this.connections.raw(fragment);
  }

  private runSelect(name: string, select: Fragment, { transaction }: ScopeOptions): Promise<Row[]> {
    return explaining(name, this.connections.select(select, transaction));
  }

  private run<Result>(name: string, statement: Statement, { transaction }: ScopeOptions): Promise<Result> {
    return explaining(name, this.connections.run<Result>(statement, transaction));
  }
}

function explaining<Result>(object: string, result: Promise<Result>): Promise<Result> {
  return result.catch((error: unknown) => {
    throw explainDatabaseError(error, object);
  });
}

function checkFields(object: ObjectDefinition, fields: readonly string[] | undefined): string[] {
  if (fields === undefined) return visibleFields(object);
  for (const name of fields) fieldOf(object, name);
  return [...new Set(fields)];
}
