import type { Aggregate, Row, Transaction } from '../driver/query.js';
import type { SqlDriver } from '../driver/sql-driver.js';
import type { Wakeups } from '../driver/wakeups.js';
import { RuntimeError } from '../errors.js';
import type { Logger } from '../logger.js';
import {
  resolveOptions,
  targetId,
  type AggregateOptions,
  type CountOptions,
  type DeleteOptions,
  type FindOptions,
  type InsertOptions,
  type UpdateOptions,
} from './options.js';
import { stampPatch, stampRow } from './stamps.js';

/**
 * Reads and writes the runtime's objects and the application's own. Only the options say whose call it is:
 * a `tenantId` confines it, and a write with neither a tenant nor `bypassTenantAudit` is audited.
 *
 * @example
 * const file = await engine.insert('sys_file', { name: 'a.pdf' }, { tenantId });
 * await engine.update('sys_file', { status: 'committed' }, { where: { id: file.id }, tenantId });
 */
export class Engine {
  readonly logger: Logger;
  /** @internal How outboxes reach idle dispatchers. */
  readonly wakeups: Wakeups;

  constructor(private readonly driver: SqlDriver) {
    this.logger = driver.logger;
    this.wakeups = driver.wakeups;
  }

  /** The rows that match, in no order unless `orderBy` gives one. */
  async find<Found = Row>(object: string, options: FindOptions = {}): Promise<Found[]> {
    return (await this.driver.find(
      object,
      resolveOptions('find', this.driver.object(object), options),
    )) as Found[];
  }

  /** The first row that matches, or `null`. */
  async findOne<Found = Row>(
    object: string,
    options: Omit<FindOptions, 'limit' | 'slices' | 'distinct'> = {},
  ): Promise<Found | null> {
    const query = resolveOptions('findOne', this.driver.object(object), options);
    const [row] = await this.driver.find(object, { ...query, limit: 1 });
    return (row as Found | undefined) ?? null;
  }

  async count(object: string, options: CountOptions = {}): Promise<number> {
    return this.driver.count(object, resolveOptions('count', this.driver.object(object), options));
  }

  /** Counts the rows that match, for each group. */
  async aggregate<Group = Row>(object: string, options: AggregateOptions = {}): Promise<Aggregate<Group>[]> {
    const query = resolveOptions('aggregate', this.driver.object(object), options);
    return (await this.driver.aggregate(object, query)) as Aggregate<Group>[];
  }

  /** Inserts a row and returns it as stored. It gets an id unless it brings one. */
  insert<Stored = Row>(
    object: string,
    row: Row,
    options?: Omit<InsertOptions, 'ignoreDuplicates'>,
  ): Promise<Stored>;
  /** Inserts all of the rows or none, and returns those that were inserted. */
  insert<Stored = Row>(object: string, rows: readonly Row[], options?: InsertOptions): Promise<Stored[]>;
  async insert(
    object: string,
    data: Row | readonly Row[],
    options: InsertOptions = {},
  ): Promise<Row | Row[] | null> {
    const definition = this.driver.object(object);
    const query = resolveOptions('insert', definition, options);
    const rows = Array.from(Array.isArray(data) ? data : [data], (row) =>
      stampRow(definition, row, query.context),
    );
    const inserted = await this.driver.insert(object, rows, query);
    return Array.isArray(data) ? inserted : (inserted[0] ?? null);
  }

  /** Updates every row that matches, and returns the named fields of each. */
  update<Written = Row>(
    object: string,
    patch: Row,
    options: UpdateOptions & { multi: true; returning: readonly string[] },
  ): Promise<Written[]>;
  /** Updates every row that matches, and returns their number. With an id in `where`: a compare-and-set. */
  update(object: string, patch: Row, options: UpdateOptions & { multi: true }): Promise<number>;
  /**
   * Updates the row that `where.id` names, and returns it.
   *
   * @throws `RECORD_NOT_FOUND` if the caller's scope has no such row, `INERT_PREDICATE` if `where` says more.
   */
  update<Written = Row>(
    object: string,
    patch: Row,
    options: UpdateOptions & { multi?: false },
  ): Promise<Written>;
  async update(object: string, patch: Row, options: UpdateOptions = {}): Promise<Row | Row[] | number> {
    const definition = this.driver.object(object);
    const query = resolveOptions('update', definition, options);
    const stamped = stampPatch(definition, patch, query.where?.id, query.context);
    if (query.multi) return this.driver.updateMany(object, stamped, query);

    const id = targetId('update', query);
    const row = await this.driver.update(object, id, stamped, query);
    if (!row) throw notFound(object, id);
    return row;
  }

  /**
   * Deletes the row that `where.id` names or, with `multi`, every row that matches. Returns their number.
   *
   * @throws Without `multi`, as a by-id {@link Engine.update} does.
   */
  async delete(object: string, options: DeleteOptions = {}): Promise<number> {
    const query = resolveOptions('delete', this.driver.object(object), options);
    if (query.multi) return this.driver.deleteMany(object, query);

    const id = targetId('delete', query);
    const count = await this.driver.delete(object, id, query);
    if (count === 0) throw notFound(object, id);
    return count;
  }

  /**
   * Runs `work` in a transaction, which commits unless `work` throws. Hand it to each call as
   * `options.transaction`; being a Knex transaction, it serves your own tables too. On SQLite it holds the
   * write lock from the start, so it can read and then write beside other processes.
   *
   * @throws `TRANSACTION_ABORTED` if `work` caught an error for which the database rolled everything back.
   */
  transaction<Result>(work: (transaction: Transaction) => Promise<Result>): Promise<Result> {
    return this.driver.transaction(work);
  }

  /**
   * Runs a short piece of queue work in a transaction that holds a cluster-wide lock. Resolves to
   * `undefined`, without running it, if another transaction has the lock.
   */
  withLock<Result>(
    name: string,
    work: (transaction: Transaction) => Promise<Result>,
  ): Promise<Result | undefined> {
    return this.driver.withLock(name, work);
  }
}

/** The same whether the row is another tenant's or nobody's, so that it tells a stranger nothing. */
function notFound(object: string, id: string | number): RuntimeError {
  return new RuntimeError('RECORD_NOT_FOUND', `"${object}" has no row with the id ${JSON.stringify(id)}.`);
}
