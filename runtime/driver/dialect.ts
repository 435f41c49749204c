import type { Knex } from 'knex';
import type { Logger } from '../logger.js';
import type { Connections } from './connections.js';
import type { SliceColumn } from './expressions.js';
import type { ColumnForm, FieldType } from './objects.js';
import type { Transaction } from './query.js';

export type Stored = string | number | null;

/** A piece of SQL with Knex placeholders: `??` for a name, `?` for a value. */
export interface Fragment {
  sql: string;
  bindings: Knex.RawBinding[];
}

/** The operands of slices that differ in nothing else: a row of `columns` for each. */
export interface SliceTable {
  columns: SliceColumn[];
  rows: Stored[][];
}

/** Carries wake-up calls between the processes that share a database. It may lose some. */
export interface Broadcast {
  publish(message: string): Promise<void>;
  /**
   * Listens until `signal` aborts, and reconnects as needed. `onMessage` gets `undefined` after each
   * connect, when messages may have been missed.
   */
  listen(onMessage: (message: string | undefined) => void, signal: AbortSignal): Promise<void>;
}

/** Fails the statement of a connection that has stopped answering. */
export class Silence extends Error {
  readonly code = 'DATABASE_TIMEOUT';
}

/** A column of an application's table, as the database describes it. */
export interface Column {
  name: string;
  sqlType: string;
  /** `decimal` is exact, and `other` is what no field type stands for, such as bytes or an array. */
  kind: FieldType | 'decimal' | 'other';
  isNotNull: boolean;
  hasDefault: boolean;
  isGenerated: boolean;
  isPrimaryKey: boolean;
}

/** Everything in which the two databases differ. A `connection` is one of the database's own client. */
export interface Dialect<Connection = object> {
  /** The database's clock in milliseconds since the epoch, constant within a statement. */
  readonly now: string;
  /** The column type for text that sorts by its bytes, so that both databases agree on order. */
  readonly textType: string;
  isAnyOf(field: string, values: readonly Stored[], form?: ColumnForm): Fragment;
  /** Confines a write to the ids that `ids` selects, evaluating it exactly once. */
  idIsSelectedBy(ids: Knex.QueryBuilder): Fragment;
  /** Runs `page`, which selects `fields`, once for each row of a table named `slice`. */
  selectPerSlice(slices: SliceTable, page: Knex.QueryBuilder, fields: readonly string[]): Fragment;
  skipLocked(builder: Knex.QueryBuilder): void;

  /** Selects, as `name`, the schema, if the database has such, in which a table is found. No row if it is not. */
  findTable(table: string): Fragment;
  /** A table's columns, or none if there is no such table. */
  columnsOf(connections: Connections, table: string): Promise<Column[]>;
  /** How such a column is read and written as a field of this type. */
  formOf(column: Column, type: FieldType): ColumnForm;

  readonly defaultTimeoutMs: number;
  /** Keeps a connection from stalling its caller, until the function that this returns is called. */
  attend(connection: Connection, silenceMs: number): () => void;
  /** Whether a statement failed for a lock that it can wait for. */
  isWorthWaiting(error: unknown, connection: Connection): boolean;
  /** Whether that lock is still taken. Asking costs far less than having Knex try again. */
  isStillLocked(connection: Connection): boolean;
  /** Tries a connection that may have gone silent. If it has, the pool will replace it. */
  answersWithin(connection: Connection, ms: number): Promise<boolean>;
  /** Readies a transaction that has just begun for reading and then writing. */
  beginWriting(connection: Connection): void;
  /** Fails if the database has ended a transaction by itself, after which each statement would commit alone. */
  checkStillOpen(connection: Connection): void;
  /** Commits, and fails if the database rolled back instead. */
  commit(transaction: Transaction, connection: Connection, timeoutMs: number): Promise<void>;
  /** Waits for a named lock on the whole database, which lasts until the transaction ends. */
  lock(transaction: Transaction, name: string): Promise<void>;
  /** Takes a lock of this schema for a short piece of queue work, unless another transaction holds it. */
  tryLock(connections: Connections, transaction: Transaction, name: string): Promise<boolean>;
  broadcast(connections: Connections, logger: Logger): Broadcast | undefined;
}
