import type { Knex } from 'knex';
import type { DatabaseNow } from './expressions.js';

/** A Knex transaction: from `engine.transaction`, or from the Knex instance the runtime was opened on. */
export type Transaction = Knex.Transaction;

export type Row = Record<string, unknown>;

type Operand = string | number | boolean | Date | DatabaseNow;

/** Operators on one field. All that are given must hold. */
export interface Comparison {
  $eq?: Operand | null;
  /** Unlike SQL's `<>`, also true of a null field. */
  $ne?: Operand | null;
  $lt?: Operand;
  $lte?: Operand;
  $gt?: Operand;
  $gte?: Operand;
  $in?: readonly (string | number | boolean | Date | null)[];
}

/**
 * A predicate. A field maps to the value it must equal, to `null`, or to a {@link Comparison}.
 * `undefined` is an error at run time, because a filter that vanishes matches every row.
 */
export interface Where {
  $and?: readonly Where[];
  $or?: readonly Where[];
  [field: string]: Operand | Comparison | readonly Where[] | null | undefined;
}

export type OrderBy = Readonly<Record<string, 'asc' | 'desc'>>;

/** A further predicate, without `$in`, `$and` or `$or`. See {@link ReadQuery.slices}. */
export type Slice = Readonly<Record<string, string | number | boolean | null | Omit<Comparison, '$in'>>>;

/** Whose call this is, and where it runs. */
export interface ScopeOptions {
  /** Confines reads, updates and deletes to this tenant, and stamps inserts with it. */
  tenantId?: string | undefined;
  /** Under the `group` posture, widens the scope to these tenants. */
  tenantIds?: readonly string[] | undefined;
  /** Declares that a call has no tenant on purpose. It silences the audit and changes nothing else. */
  bypassTenantAudit?: boolean | undefined;
  transaction?: Transaction | undefined;
}

export interface Query extends ScopeOptions {
  where?: Where;
  orderBy?: OrderBy;
  limit?: number;
  /** Lock the rows until the transaction ends, and pass over those that another one has locked. */
  skipLocked?: boolean;
}

export interface ReadQuery extends Query {
  fields?: readonly string[];
  /** Apply `orderBy` and `limit` to each slice on its own, in one round trip. The result is in no order. */
  slices?: readonly Slice[];
  /**
   * Read the distinct values of a field in ascending order, without null. It hops through an index from
   * value to value, so the cost does not depend on how many rows share one.
   */
  distinct?: { field: string; after?: string | number | undefined };
}

export interface AggregateQuery extends ScopeOptions {
  where?: Where;
  /** One result for each combination of these fields' values. Default: one for all rows. */
  groupBy?: readonly string[];
  /** A time field. Each result then says how long ago its earliest value is, by the database's clock. */
  ageOf?: string;
}

export interface Aggregate<Group = Row> {
  group: Group;
  count: number;
  /** `null` without `ageOf`, or if no row has a value. */
  ageMs: number | null;
}

export interface UpdateQuery extends Query {
  /** Return these fields of the written rows in place of their count. */
  returning?: readonly string[];
}

export interface InsertQuery extends ScopeOptions {
  /** Leave out rows that would break a unique index, where an error would abort the transaction. */
  ignoreDuplicates?: boolean;
  /** The fields to return of each inserted row; by default all but the confidential ones. */
  returning?: readonly string[];
}
