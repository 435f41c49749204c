import { Socket } from 'node:net';
import type Database from 'better-sqlite3';
import type { Knex } from 'knex';
import { kindOf } from '../checks.js';
import { settlesWithin } from '../deadline.js';
import { messageOf, RuntimeError } from '../errors.js';
import type { Logger } from '../logger.js';
import { loadPeers } from '../peers.js';
import { Connections, type ConnectionOptions } from './connections.js';
import { retryWhileBusy, sqlite } from './sqlite.js';

const CONNECT_TIMEOUT_MS = 10_000;

/** Finds out that an idle connection was cut without a word, before a statement has to. */
const KEEP_ALIVE = { keepAlive: true, keepAliveInitialDelayMillis: 10_000 };

/** A Knex instance that the runtime made. */
export interface OwnDatabase {
  knex: Knex;
  /** Lets calls in progress finish for up to `withinMs`, and then cuts what is still connected. */
  close(withinMs: number): Promise<void>;
}

/** Opens a Knex instance on a SQLite file or a PostgreSQL URL, loading only the packages that it needs. */
export async function connect(
  database: string,
  options: ConnectionOptions,
  logger: Logger,
): Promise<OwnDatabase> {
  const scheme = /^([a-z][a-z0-9+]+):\/\//i.exec(database)?.[1]?.toLowerCase();
  const isPostgres = scheme === 'postgres' || scheme === 'postgresql';
  if (database === '' || (scheme && !isPostgres)) {
    const found = scheme ? `a ${scheme}:// URL` : kindOf(database);
    throw new RuntimeError(
      'INVALID_OPTION',
      `database must be a SQLite file name, ":memory:" or a postgres:// URL, but is ${found}.`,
    );
  }

  const { knex } = await loadPeers({
    knex: () => import('knex'),
    ...(isPostgres ? { pg: () => import('pg') } : { 'better-sqlite3': () => import('better-sqlite3') }),
  });
  // Knex repeats here what it also throws, and the code that catches it decides how loud to be.
  const report = (message: unknown): void => logger.debug(`Knex: ${messageOf(message)}`);
  const sockets = new Set<Socket>();
  const instance = knex.default({
    ...(isPostgres ? postgresConfig(database, sockets) : sqliteConfig(database, options)),
    log: { warn: report, error: report, debug: report, deprecate: report },
  });
  const connections = new Connections(instance, options);
  const close = async (withinMs: number): Promise<void> => {
    await settlesWithin(withinMs, instance.destroy());
    for (const socket of sockets) socket.destroy();
  };
  try {
    await connections.select({ sql: 'select 1', bindings: [] });
    // The pool's timer would keep alive a script that is done. SQLite's one connection is never reaped.
    if (!isPostgres) (instance.client as { pool?: { interval?: NodeJS.Timeout } }).pool?.interval?.unref();
    return { knex: instance, close };
  } catch (cause) {
    await close(0);
    // A URL may hold a password.
    const what = isPostgres ? 'PostgreSQL' : `the SQLite database "${database}"`;
    throw new RuntimeError('DATABASE_UNAVAILABLE', `Could not open ${what}: ${messageOf(cause)}`, { cause });
  }
}

function postgresConfig(connectionString: string, sockets: Set<Socket>): Knex.Config {
  const stream = (): Socket => {
    const socket = new Socket();
    sockets.add(socket);
    return socket.once('close', () => sockets.delete(socket));
  };
  return {
    client: 'pg',
    connection: { connectionString, stream, connectionTimeoutMillis: CONNECT_TIMEOUT_MS, ...KEEP_ALIVE },
    pool: { min: 0, max: 10 },
  };
}

function sqliteConfig(filename: string, { databaseTimeoutMs }: ConnectionOptions): Knex.Config {
  return {
    client: 'better-sqlite3',
    connection: { filename },
    useNullAsDefault: true,
    pool: {
      afterCreate(connection: Database.Database, done: (error?: unknown) => void) {
        configureSqlite(connection, databaseTimeoutMs ?? sqlite.defaultTimeoutMs).then(() => done(), done);
      },
    },
  };
}

async function configureSqlite(connection: Database.Database, timeoutMs: number): Promise<void> {
  try {
    // The built-in wait blocks the event loop; `retryWhileBusy` does the waiting.
    connection.pragma('busy_timeout = 0');
    await retryWhileBusy(() => {
      connection.pragma('journal_mode = wal');
      // With less, a power cut can take back a commit whose delivery was promised.
      connection.pragma('synchronous = full');
    }, timeoutMs);
  } catch (error) {
    connection.close();
    throw error;
  }
}
