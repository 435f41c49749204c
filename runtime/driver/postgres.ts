import type { Client } from 'pg';
import { RuntimeError } from '../errors.js';
import type { Dialect } from './dialect.js';
import { PostgresBroadcast } from './postgres-broadcast.js';
import { columnsOf, formOf } from './postgres-columns.js';
import { answersWithin, watchForSilence } from './postgres-silence.js';

/** Advisory locks span the database, and installations in different schemas should not contend. */
const LOCK_KEY = `hashtextextended(concat(current_schema(), '.', cast(? as text)), 0)`;

/** A frozen or cut-off node loses its lock, where it would otherwise stall a partition for hours. */
const LOCK_TIMEOUT = `set_config('idle_in_transaction_session_timeout', '30s', true)`;

/**
 * A queue swings between empty and huge faster than its statistics follow. Trusting them, the planner
 * may read and sort a whole backlog for each batch, so it is held to walking the indexes in order.
 */
const WALK_INDEXES = ['enable_seqscan', 'enable_bitmapscan', 'enable_sort', 'jit']
  .map((setting) => `set_config('${setting}', 'off', true)`)
  .join(', ');

export const postgres: Dialect<Client> = {
  now: `cast(date_part('epoch', statement_timestamp()) * 1000 as bigint)`,
  textType: 'text collate "C"',

  isAnyOf(field, values, form) {
    const array = form
      ? `array(select ${form.toColumn('item')} from unnest(cast(? as text[])) as item)`
      : '?';
    return { sql: `?? = any(${array})`, bindings: [field, values as string[]] };
  },
  // With `id in (...)` the planner is free to run the subquery again and again, and overshoot its limit.
  idIsSelectedBy: (ids) => ({ sql: 'id = any(array ?)', bindings: [ids] }),
  selectPerSlice({ columns, rows }, page) {
    const arrays = columns.map(({ isText }) => `, cast(? as ${isText ? 'text' : 'bigint'}[])`).join('');
    const names = columns.map(({ name }) => `, ${name}`).join('');
    // The first array gives a row even to a slice that has no operand.
    const values = [rows.map(() => 0), ...columns.map((_, index) => rows.map((row) => row[index]))];
    return {
      sql: `select page.* from unnest(cast(? as int[])${arrays}) as slice(zero${names})
        cross join lateral ? as page`,
      bindings: [...(values as string[][]), page],
    };
  },
  skipLocked(builder) {
    builder.forUpdate().skipLocked();
  },

  // Not `to_regclass`, which may answer from a cache that is older than the lock that was just waited for.
  findTable: (table) => ({
    sql: `select nspname as name from pg_class join pg_namespace on pg_namespace.oid = relnamespace
      where relname = ? and nspname = any(current_schemas(false))
      order by array_position(current_schemas(false), nspname) limit 1`,
    bindings: [table],
  }),
  columnsOf,
  formOf,

  defaultTimeoutMs: 30_000,
  attend: watchForSilence,
  isWorthWaiting: () => false,
  isStillLocked: () => false,
  answersWithin,
  beginWriting: () => {},
  checkStillOpen: () => {},

  // After a failed statement PostgreSQL answers a commit with "ROLLBACK", which is no error to Knex.
  async commit(transaction) {
    const answer = (await transaction.commit()) as { response?: { command?: string } } | undefined;
    if (answer?.response?.command !== 'ROLLBACK') return;
    throw new RuntimeError(
      'TRANSACTION_ABORTED',
      'A statement failed inside the transaction, so PostgreSQL rolled all of it back, although the error ' +
        'was caught. Run a statement that may fail in a savepoint: transaction.transaction(...).',
    );
  },

  async lock(transaction, name) {
    await transaction.raw('select pg_advisory_xact_lock(hashtextextended(?, 0))', [name]);
  },
  async tryLock(connections, transaction, name) {
    const sql = `select pg_try_advisory_xact_lock(${LOCK_KEY}) as locked, ${LOCK_TIMEOUT}, ${WALK_INDEXES}`;
    const [result] = await connections.select({ sql, bindings: [name] }, transaction);
    return result?.locked === true;
  },

  broadcast: (connections, logger) => new PostgresBroadcast(connections, logger),
};
