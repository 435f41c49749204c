import type { Knex } from 'knex';
import { checkInteger } from '../checks.js';
import { settlesWithin } from '../deadline.js';
import { RuntimeError } from '../errors.js';
import { dialectOf } from './dialect-of.js';
import { Silence, type Dialect, type Fragment } from './dialect.js';
import type { Row, Transaction } from './query.js';
import { pauseWhileBusy } from './sqlite.js';

const PROBES_PER_TIMEOUT = 10;

export type Statement = Knex.QueryBuilder | Knex.Raw;

export interface ConnectionOptions {
  /** How long to wait for a connection, an answer or SQLite's write lock. Default: 30 s, or 60 s on SQLite. */
  databaseTimeoutMs?: number | undefined;
}

/**
 * Runs statements and transactions on a Knex instance, which may be the host's: each within a deadline,
 * none blocking the event loop for a lock, and all without the hooks by which a host renames things.
 */
export class Connections {
  readonly dialect: Dialect;
  readonly timeoutMs: number;
  private readonly plainClients = new WeakMap<Knex.Client, Knex.Client>();
  private timeouts = 0;
  /** For each connection, how many timeouts there had been when it was last taken. */
  private readonly timeoutsSeen = new WeakMap<object, number>();

  constructor(
    readonly knex: Knex,
    { databaseTimeoutMs }: ConnectionOptions = {},
  ) {
    this.dialect = dialectOf(knex);
    this.timeoutMs = checkInteger('databaseTimeoutMs', databaseTimeoutMs ?? this.dialect.defaultTimeoutMs);
  }

  /** Makes builders that `wrapIdentifier` and `postProcessResponse` do not touch. Events reach the host. */
  client(transaction?: Transaction): Knex.Client {
    const client = (transaction ?? this.knex).client as Knex.Client;
    let plain = this.plainClients.get(client);
    if (!plain) {
      plain = Object.create(client, { config: { value: withoutHooks(client.config) } }) as Knex.Client;
      this.plainClients.set(client, plain);
    }
    return plain;
  }

  raw({ sql, bindings }: Fragment, transaction?: Transaction): Knex.Raw {
    return this.client(transaction).raw(sql, bindings) as Knex.Raw;
  }

  /** Runs a statement that was made with the same `transaction`. */
  run<Result>(statement: Statement, transaction?: Transaction): Promise<Result> {
    return this.using(transaction ?? this.knex, this.timeoutMs, async (connection) => {
      if (transaction && !transaction.isCompleted()) this.dialect.checkStillOpen(connection);
      return (await statement.connection(connection)) as Result;
    });
  }

  async select<Selected = Row>(query: Fragment, transaction?: Transaction): Promise<Selected[]> {
    const result = await this.run<Selected[] | { rows: Selected[] }>(
      this.raw(query, transaction),
      transaction,
    );
    return Array.isArray(result) ? result : result.rows;
  }

  /** Resolves only if the work was committed. With a `silenceMs` of 0 its statements may take any time. */
  transaction<Result>(
    work: (transaction: Transaction) => Promise<Result>,
    silenceMs = this.timeoutMs,
  ): Promise<Result> {
    let hasBegun = false;
    const isNested = this.knex.isTransaction === true;
    const attempt = async (connection: object): Promise<Result> => {
      const transaction = await new Promise<Transaction>((resolve, reject) => {
        this.knex.transaction(resolve, { connection }).catch(reject);
      });
      // Knex reports a failure to begin or to end through this promise alone.
      const ended = transaction.executionPromise as Promise<unknown>;
      try {
        if (transaction.isCompleted()) await ended;
        if (!isNested) this.dialect.beginWriting(connection);
        hasBegun = true;
        const result = await work(transaction);
        if (transaction.isCompleted()) return (await ended) as Result;

        if (isNested) await transaction.commit();
        else await this.dialect.commit(transaction, connection, this.timeoutMs);
        await ended;
        return result;
      } catch (error) {
        if (!transaction.isCompleted()) await transaction.rollback(error);
        throw error;
      }
    };
    return this.using(this.knex, silenceMs, attempt, () => !hasBegun);
  }

  /** Lends `action` a connection. While another process has the lock, it is given back, so reads go on. */
  private async using<Result>(
    knex: Knex,
    silenceMs: number,
    action: (connection: object) => Promise<Result>,
    mayRepeat = (): boolean => true,
  ): Promise<Result> {
    const client = knex.client as Knex.Client;
    const startedAt = performance.now();
    for (let isRepeat = false; ; isRepeat = true) {
      const connection = knex.isTransaction
        ? ((await client.acquireConnection()) as object)
        : await this.acquire(client);
      let restore: (() => void) | undefined;
      try {
        restore = this.dialect.attend(connection, silenceMs);
        if (!isRepeat || !this.dialect.isStillLocked(connection)) return await action(connection);
      } catch (error) {
        if (error instanceof Silence) throw this.timedOut();
        if (!mayRepeat() || !this.dialect.isWorthWaiting(error, connection)) throw error;
      } finally {
        restore?.();
        client.releaseConnection(connection);
      }
      await pauseWhileBusy(startedAt, this.timeoutMs);
    }
  }

  private async acquire(client: Knex.Client): Promise<object> {
    for (let discarded = 0; ; discarded++) {
      const acquiring = client.acquireConnection() as Promise<object>;
      if (!(await settlesWithin(this.timeoutMs, acquiring))) {
        acquiring.then((late) => void client.releaseConnection(late)).catch(() => {});
        throw new RuntimeError(
          'DATABASE_TIMEOUT',
          `No connection to the database came free within ${this.timeoutMs} ms. ` +
            'Inside a transaction, pass it to every call as options.transaction.',
        );
      }
      const connection = await acquiring;
      // What silenced one connection has mostly silenced the pool, and each would cost a whole timeout.
      const isSuspect =
        discarded < PROBES_PER_TIMEOUT && (this.timeoutsSeen.get(connection) ?? 0) < this.timeouts;
      this.timeoutsSeen.set(connection, this.timeouts);
      if (!isSuspect || (await this.dialect.answersWithin(connection, this.timeoutMs / PROBES_PER_TIMEOUT))) {
        return connection;
      }
      client.releaseConnection(connection);
    }
  }

  /** A new error, because Knex has written the statement and its values into the one that was caught. */
  private timedOut(): RuntimeError {
    this.timeouts += 1;
    return new RuntimeError(
      'DATABASE_TIMEOUT',
      `The database did not answer within ${this.timeoutMs} ms (databaseTimeoutMs), so the connection was ` +
        'given up. A write may still have taken effect.',
    );
  }
}

export function withoutHooks(config: Knex.Config): Knex.Config {
  return { ...config, wrapIdentifier: undefined, postProcessResponse: undefined };
}
