import { expect, it } from 'vitest';
import { objectNamed } from '../../runtime/driver/objects.js';
import { migrate, SCHEMA_VERSION } from '../../runtime/index.js';
import { describeOnBoth, hostKnex } from './support/databases.js';
import { ACME, code, webhook } from './support/deliveries.js';
import { startNodes } from './support/nodes.js';

const OBJECTS = ['sys_http_delivery', 'sys_notification_delivery', 'sys_file', 'sys_upload_session'];
const MIGRATIONS = 'tenant_audit_migrations';

describeOnBoth('the stored format', (db) => {
  // A database of this version may exist anywhere. A change to it is a new migration, with a new version.
  it('is version 2, made by exactly these statements', async () => {
    const knex = hostKnex(await db.create());
    const statements: string[] = [];
    knex.on('query', ({ sql }) => sql.includes(' sys_') && statements.push(`${sql.replace(/\s+/g, ' ')};\n`));
    await migrate(knex);

    expect(SCHEMA_VERSION).toBe(2);
    expect(await knex(MIGRATIONS).pluck('name')).toEqual(['0001-initial', '0002-operations']);
    await expect(statements.join('')).toMatchFileSnapshot(
      `snapshots/schema-${db.isPostgres ? 'postgres' : 'sqlite'}.sql`,
    );
  });

  it('has the very columns that the driver knows', async () => {
    const { knex, engine } = await db.open();
    for (const object of OBJECTS) {
      await engine.insert(object, {}, ACME);
      const columns = Object.keys(await knex(object).first());
      expect(columns.sort()).toEqual([...objectNamed(object).fields.keys()].sort());
    }
  });

  it('is made once by starters that race, and keeps its rows when opened again', async () => {
    const database = await db.create();
    const [first] = await Promise.all([1, 2, 3].map(() => db.open({ database })));
    expect(await first.knex(MIGRATIONS).pluck('name')).toHaveLength(SCHEMA_VERSION);
    const id = await first.httpOutbox.enqueue(webhook(), ACME);
    await first.close();
    expect(await (await db.open({ database })).httpOutbox.get(id, ACME)).toMatchObject({ id });
  });

  it('is left untouched and unlocked by a process that is killed half-way', async () => {
    const database = await db.create();
    const [node] = await startNodes(1, 'dieMigrating', database);
    expect(await node.exited).toBe('SIGKILL');
    const knex = hostKnex(database);
    expect(await knex.schema.hasTable('sys_file')).toBe(false);
    await db.open({ database });
    expect(await knex.schema.hasTable('sys_file')).toBe(true);
  });

  it("can be made inside the host's own migration, whose settings and table it leaves alone", async () => {
    const migrationSource = {
      getMigrations: async () => ['add-outbox'],
      getMigrationName: String,
      getMigration: async () => ({ up: migrate, down: async () => {} }),
    };
    const database = hostKnex(await db.create(), { migrations: { tableName: 'history', migrationSource } });
    await expect(db.open({ database, migrate: false })).rejects.toMatchObject(code('SCHEMA_OUTDATED'));
    expect(await database.schema.hasTable(MIGRATIONS)).toBe(false);

    await database.migrate.latest();
    expect(await database('history').pluck('name')).toEqual(['add-outbox']);
    expect(await database.migrate.currentVersion()).toBe('add-outbox');
    const rt = await db.open({ database, migrate: false });
    expect(await rt.engine.count('sys_file')).toBe(0);
  });

  it('is refused when a newer release has written it', async () => {
    const database = await db.create();
    const { knex } = await db.open({ database });
    await knex(MIGRATIONS).insert({ name: '0003-from-the-future', batch: 2 });
    for (const migrate of [true, false]) {
      await expect(db.open({ database, migrate })).rejects.toMatchObject(code('SCHEMA_TOO_NEW'));
    }
  });

  it('is not made when an option is wrong', async () => {
    const database = await db.create();
    await expect(db.open({ database, posture: 'shared' as never })).rejects.toThrow(
      /^posture must be one of/,
    );
    await expect(db.open({ database, audits: 'throw' } as never)).rejects.toThrow('no option "audits"');
    expect(await hostKnex(database).schema.hasTable(MIGRATIONS)).toBe(false);
  });
});
