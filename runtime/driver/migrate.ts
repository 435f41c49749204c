import type { Knex } from 'knex';
import { RuntimeError } from '../errors.js';
import { Connections, withoutHooks } from './connections.js';
import type { Fragment } from './dialect.js';
import * as initial from './migrations/0001-initial.js';
import * as operations from './migrations/0002-operations.js';
import type { Transaction } from './query.js';

const MIGRATIONS_TABLE = 'tenant_audit_migrations';

type NamedMigration = Knex.Migration & { name: string };

const MIGRATIONS: readonly NamedMigration[] = [
  { name: '0001-initial', ...initial },
  { name: '0002-operations', ...operations },
];

/** The version of the stored format that this release reads and writes. */
export const SCHEMA_VERSION: number = MIGRATIONS.length;

const migrationSource: Knex.MigrationSource<NamedMigration> = {
  getMigrations: () => Promise.resolve([...MIGRATIONS]),
  getMigrationName: (migration) => migration.name,
  getMigration: (migration) => Promise.resolve(migration),
};

/**
 * Brings the runtime's tables up to {@link SCHEMA_VERSION}. `openRuntime` does this unless told not to; a
 * host that migrates in a step of its own calls it there, also from inside one of its own migrations.
 *
 * Everything, Knex's bookkeeping included, happens in one transaction under a lock that ends with it. So
 * a second starter waits, and a process killed half-way leaves nothing behind.
 */
export async function migrate(knex: Knex): Promise<void> {
  await upgrade(new Connections(knex));
}

export async function upgrade(connections: Connections): Promise<void> {
  if ((await inspect(connections)).version === SCHEMA_VERSION) return;

  // An index on a large table takes as long as it takes, for its builder and for those who wait for the lock.
  const noDeadline = 0;
  await connections.transaction(async (transaction) => {
    await connections.dialect.lock(transaction, MIGRATIONS_TABLE);
    const { version, schemaName } = await inspect(connections, transaction);
    if (version < SCHEMA_VERSION) await runMigrations(transaction, schemaName);
  }, noDeadline);
}

/** Refuses a database that is not at {@link SCHEMA_VERSION}, and changes nothing. */
export async function checkSchema(connections: Connections): Promise<void> {
  const { version } = await inspect(connections);
  if (version === SCHEMA_VERSION) return;
  throw new RuntimeError(
    'SCHEMA_OUTDATED',
    `The database is at schema version ${version} and this release needs ${SCHEMA_VERSION}. ` +
      'Call migrate(knex) first, or leave out "migrate: false".',
  );
}

async function runMigrations(transaction: Transaction, schemaName: string | undefined): Promise<void> {
  // Knex's migrator switches name mapping off in the configuration that it finds, which is the host's, and
  // would take the host's migration settings for ours.
  const client = transaction.client as Knex.Client;
  client.config = { ...withoutHooks(client.config), migrations: {} };
  transaction.userParams = {};
  await transaction.migrate.latest({
    migrationSource,
    tableName: MIGRATIONS_TABLE,
    // Left to itself, the migrator looks in the first schema of the search path only.
    schemaName,
    disableTransactions: true,
  });
}

/** The version of the tables that unqualified names resolve to, and the schema that they are in. */
async function inspect(
  connections: Connections,
  transaction?: Transaction,
): Promise<{ version: number; schemaName?: string | undefined }> {
  const select = (query: Fragment): Promise<{ name: string | null }[]> =>
    connections.select(query, transaction);
  const [schema] = await select(connections.dialect.findTable(MIGRATIONS_TABLE));
  if (!schema) return { version: 0 };

  const applied = await select({ sql: 'select name from ??', bindings: [MIGRATIONS_TABLE] });
  const version = Math.max(
    applied.length,
    ...applied.map(({ name }) => Number.parseInt(name ?? '', 10) || 0),
  );
  if (version <= SCHEMA_VERSION) return { version, schemaName: schema.name ?? undefined };
  throw new RuntimeError(
    'SCHEMA_TOO_NEW',
    `The database is at schema version ${version}, from a newer release; this one knows up to ` +
      `${SCHEMA_VERSION} and could damage it. Upgrade eslint-plugin-tenant-audit.`,
  );
}
