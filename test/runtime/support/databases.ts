import knexFactory, { type Knex } from 'knex';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, it, onTestFinished, vi } from 'vitest';
import { openRuntime, type RuntimeOptions } from '../../../runtime/index.js';
import { findPostgres, PostgresServer } from './postgres-server.js';

export interface Database {
  isPostgres: boolean;
  /** The file or URL of a new, empty database. */
  create(): Promise<string>;
  /** A runtime, on a new database unless the options name one, that is closed when the test ends. */
  open(options?: Partial<RuntimeOptions>): ReturnType<typeof openForTest>;
}

export type TestRuntime = Awaited<ReturnType<typeof openForTest>>;

/** Declares the same tests for both databases. `onlyPostgres` declares those that SQLite has no use for. */
export function describeOnBoth(
  title: string,
  both: (db: Database) => void,
  onlyPostgres?: (db: Database, server: () => PostgresServer) => void,
) {
  describe(`${title}, on SQLite`, () => both(database(false, async () => join(scratchFolder(), 'test.db'))));

  describe(`${title}, on PostgreSQL`, () => {
    if (!findPostgres() && process.env.TENANT_AUDIT_REQUIRE_POSTGRES !== '1') {
      console.warn(`Skipping "${title}" on PostgreSQL: initdb and postgres were not found.`);
      it.skip('needs PostgreSQL to be installed');
      return;
    }
    let server: PostgresServer;
    // What was written survives a crash of the server all the same; only the machine's would lose it.
    beforeAll(async () => void (server = await PostgresServer.start({ fsync: 'off' })));
    afterAll(() => server?.stop());
    const db = database(true, () => server.createDatabase());
    both(db);
    onlyPostgres?.(db, () => server);
  });
}

/** A folder that is deleted when the test ends. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'tenant-audit-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function knexConfig(location: string): Knex.Config {
  const quiet = () => {};
  const log = { warn: quiet, error: quiet };
  return location.startsWith('postgres:')
    ? { client: 'pg', connection: location, pool: { min: 0 }, log }
    : { client: 'better-sqlite3', connection: { filename: location }, useNullAsDefault: true, log };
}

/** A Knex instance as a host would make it, which is destroyed when the test ends. */
export function hostKnex(location: string, config: Knex.Config = {}): Knex {
  const knex = knexFactory({ ...knexConfig(location), ...config });
  onTestFinished(() => knex.destroy());
  return knex;
}

/** Retries an assertion until it holds, with the patience that a loaded machine needs. */
export function eventually<Result>(assertion: () => Result | Promise<Result>, interval = 10) {
  return vi.waitFor(assertion, { timeout: 100_000, interval });
}

function database(isPostgres: boolean, create: () => Promise<string>): Database {
  return {
    isPostgres,
    create,
    open: async (options = {}) => openForTest({ ...options, database: options.database ?? (await create()) }),
  };
}

async function openForTest(options: RuntimeOptions) {
  const logs: { level: string; message: string; fields: Record<string, unknown> | undefined }[] = [];
  const at = (level: string) => (message: string, fields?: Record<string, unknown>) =>
    void logs.push({ level, message, fields });
  const runtime = await openRuntime({
    posture: 'isolated',
    allowAddresses: ['127.0.0.1'],
    logger: { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') },
    ...options,
  });
  onTestFinished(() => runtime.close({ deadlineMs: 0 }));
  const knex: Knex = runtime.driver['connections'].knex;

  return {
    ...runtime,
    logs,
    /** The runtime's own instance, for looking past the driver. */
    knex,
    auditLines: () => logs.map((log) => log.message).filter((line) => line.startsWith('[tenant-audit]')),
    /** Every stored row of a table, read without the driver. */
    dump: (table: string) => knex(table).orderBy('id'),
    /** Moves the clock of the rows, where a test cannot move the database's. */
    expireLeases: (table = 'sys_http_delivery') =>
      knex(table).whereNotNull('lease_expires_at').update({ lease_expires_at: 1 }),
    makeDue: (table = 'sys_http_delivery') =>
      knex(table).whereNotNull('next_attempt_at').update({ next_attempt_at: 1 }),
    /** Collects the writes that reach the driver from now on. */
    spyOnWrites() {
      const writes: { op: string; object: string; args: unknown[]; options: Record<string, unknown> }[] = [];
      for (const op of ['insert', 'update', 'updateMany', 'delete', 'deleteMany'] as const) {
        const original = runtime.driver[op].bind(runtime.driver) as (...args: unknown[]) => never;
        vi.spyOn(runtime.driver, op).mockImplementation((object: string, ...args: unknown[]) => {
          writes.push({ op, object, args, options: args.at(-1) as Record<string, unknown> });
          return original(object, ...args);
        });
      }
      return writes;
    },
  };
}
