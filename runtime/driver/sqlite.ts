import { setTimeout as sleep } from 'node:timers/promises';
import type { Database } from 'better-sqlite3';
import { codeOf, RuntimeError } from '../errors.js';
import type { Dialect } from './dialect.js';
import { columnsOf, formOf } from './sqlite-columns.js';

const MAX_BUSY_PAUSE_MS = 10;

/** The pause between two tries for a lock. SQLite's own busy handler would block the event loop. */
export async function pauseWhileBusy(startedAt: number, timeoutMs: number): Promise<void> {
  if (performance.now() - startedAt <= timeoutMs) return sleep(1 + Math.random() * MAX_BUSY_PAUSE_MS);
  throw new RuntimeError(
    'DATABASE_BUSY',
    `Another connection has kept the SQLite database locked for ${timeoutMs / 1000} seconds. ` +
      'Look for a transaction that was left open.',
  );
}

export async function retryWhileBusy(statement: () => unknown, timeoutMs: number): Promise<void> {
  for (const startedAt = performance.now(); ; await pauseWhileBusy(startedAt, timeoutMs)) {
    try {
      statement();
      return;
    } catch (error) {
      if (!isBusy(error)) throw error;
    }
  }
}

function isBusy(error: unknown): boolean {
  return codeOf(error)?.startsWith('SQLITE_BUSY') ?? false;
}

/** Without WAL, a transaction that has read keeps the lock's holder from committing: both would wait. */
function canWait(connection: Database): boolean {
  return !connection.inTransaction || connection.pragma('journal_mode', { simple: true }) === 'wal';
}

function checkStillOpen(connection: Database): void {
  if (connection.inTransaction) return;
  throw new RuntimeError(
    'TRANSACTION_ABORTED',
    'A statement failed inside the transaction, and SQLite rolled it back, although the error was caught.',
  );
}

export const sqlite: Dialect<Database> = {
  now: `cast(round(unixepoch('subsec') * 1000) as integer)`,
  textType: 'text',

  isAnyOf: (field, values, form) => ({
    sql: `${form?.compared ?? '??'} in (select value from json_each(?))`,
    bindings: [field, JSON.stringify(values)],
  }),
  idIsSelectedBy: (ids) => ({ sql: 'id in ?', bindings: [ids] }),
  // SQLite has no lateral join, but the argument of a table function may refer to the tables before it.
  selectPerSlice({ columns, rows }, page, fields) {
    const operands = columns.map(({ name }, index) => `, value ->> ${index} as ${name}`).join('');
    const unpacked = fields.map((_, index) => `page.value ->> ${index} as ??`).join(', ');
    const packed = fields.map(() => '??').join(', ');
    return {
      sql: `select ${unpacked} from (select 0${operands} from json_each(?)) as slice
        cross join json_each((select json_group_array(json_array(${packed})) from ?)) as page`,
      bindings: [...fields, JSON.stringify(rows), ...fields, page],
    };
  },

  findTable: (table) => ({
    sql: `select null as name from sqlite_master where type = 'table' and name = ?`,
    bindings: [table],
  }),
  columnsOf,
  formOf,

  defaultTimeoutMs: 60_000,
  // A host's connection waits for a lock by blocking. It gets that setting back for its own statements.
  attend(connection) {
    const blocksForMs = Number(connection.pragma('busy_timeout', { simple: true }));
    if (blocksForMs === 0 || !canWait(connection)) return () => {};
    connection.pragma('busy_timeout = 0');
    return () => connection.open && connection.pragma(`busy_timeout = ${blocksForMs}`);
  },
  // A transaction whose snapshot is out of date can never write, however long it waits.
  isWorthWaiting: (error, connection) =>
    connection.inTransaction ? codeOf(error) === 'SQLITE_BUSY' && canWait(connection) : isBusy(error),
  isStillLocked(connection) {
    try {
      if (!connection.inTransaction) connection.exec('begin immediate; rollback');
      return false;
    } catch (error) {
      return isBusy(error);
    }
  },
  answersWithin: () => Promise.resolve(true),

  // Knex can only begin a deferred transaction, which fails without waiting if it reads and another
  // process writes before it does. So the still empty transaction is traded for an immediate one.
  beginWriting(connection) {
    connection.exec('rollback');
    try {
      connection.exec('begin immediate');
    } catch (error) {
      connection.exec('begin');
      throw error;
    }
  },

  checkStillOpen,

  // A commit can fail, for a reader or a deferred constraint, and Knex would then leave the transaction open.
  // So it commits an empty one, after the real one.
  async commit(transaction, connection, timeoutMs) {
    checkStillOpen(connection);
    await retryWhileBusy(() => connection.exec('commit'), timeoutMs);
    connection.exec('begin');
    await transaction.commit();
  },

  // A writing transaction holds the only write lock there is, which stands in for every finer one.
  skipLocked: () => {},
  lock: () => Promise.resolve(),
  tryLock: () => Promise.resolve(true),

  broadcast: () => undefined,
};
