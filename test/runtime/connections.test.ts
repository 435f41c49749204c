import Sqlite from 'better-sqlite3';
import type { Knex } from 'knex';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, onTestFinished } from 'vitest';
import { down } from '../../runtime/driver/migrations/0002-operations.js';
import { openRuntime, SCHEMA_VERSION, type Transaction } from '../../runtime/index.js';
import { describeOnBoth, eventually, hostKnex, scratchFolder } from './support/databases.js';
import { ACME, code, NO_OP, tally, webhook } from './support/deliveries.js';
import { startProxy } from './support/proxy.js';

const eachValue = (change: (value: unknown) => unknown) => (result: unknown) =>
  Array.isArray(result)
    ? result.map((row) => Object.fromEntries(Object.entries(row).map(([key, value]) => [key, change(value)])))
    : result;

const HOOKS: Record<string, Knex.Config> = {
  'renames columns': {
    wrapIdentifier: (name, wrap) => wrap(name.replace(/_(.)/g, (_, c) => c.toUpperCase())),
  },
  'drops nulls': { postProcessResponse: eachValue((value) => value ?? undefined) },
  shouts: {
    postProcessResponse: eachValue((value) => (typeof value === 'string' ? value.toUpperCase() : value)),
  },
  'wraps results': { postProcessResponse: (data) => ({ data }) },
};

describeOnBoth(
  'the connections',
  (db) => {
    it.each(Object.keys(HOOKS))("deliver on a host's Knex that %s, and leave it its hook", async (name) => {
      const database = hostKnex(await db.create(), HOOKS[name]);
      const rt = await db.open({ database, httpDispatcher: NO_OP });
      const id = await rt.engine.transaction((transaction) =>
        rt.httpOutbox.enqueue(webhook({ dedupKey: 'k' }), { ...ACME, transaction }),
      );
      expect(await rt.httpDispatcher.tick()).toBe(1);
      expect(await rt.httpOutbox.get(id, ACME)).toMatchObject({ id, status: 'success', refId: null });
      expect(database.client.config).toMatchObject(HOOKS[name]);
    });

    it('commit a transaction that caught an error, or say that they did not', async () => {
      const { engine, httpOutbox } = await db.open();
      await engine.insert('sys_file', { id: 'taken' }, ACME);
      const clash = (transaction: Transaction) =>
        engine.insert('sys_file', { id: 'taken' }, { ...ACME, transaction });
      const enqueueAnd = (risky: (transaction: Transaction) => Promise<unknown>) =>
        engine.transaction(async (transaction) => {
          await httpOutbox.enqueue(webhook(), { ...ACME, transaction });
          await expect(risky(transaction)).rejects.toThrow();
          return 'committed';
        });

      const outcome = await enqueueAnd(clash).catch((error) => error.code);
      const stored = await engine.count('sys_http_delivery');
      expect([outcome, stored]).toEqual(db.isPostgres ? ['TRANSACTION_ABORTED', 0] : ['committed', 1]);

      const fatal = db.isPostgres ? 'select 1 / 0' : `insert or rollback into sys_file (id) values ('taken')`;
      await expect(enqueueAnd((transaction) => transaction.raw(fatal))).rejects.toMatchObject(
        code('TRANSACTION_ABORTED'),
      );
      const goingOn = engine.transaction(async (transaction) => {
        await transaction.raw(fatal).catch(() => {});
        await httpOutbox.enqueue(webhook(), { ...ACME, transaction });
      });
      await expect(goingOn).rejects.toThrow(/rolled it back|transaction is aborted/);
      expect(await enqueueAnd((transaction) => transaction.transaction(clash))).toBe('committed');
      expect(await engine.count('sys_http_delivery')).toBe(stored + 1);
    });

    it('leave no transaction open when its commit fails', async () => {
      const { engine, httpOutbox, knex } = await db.open();
      await knex.raw('create table tags (file text references sys_file (id) deferrable initially deferred)');
      const failing = engine.transaction(async (transaction) => {
        await httpOutbox.enqueue(webhook(), { ...ACME, transaction });
        await transaction('tags').insert({ file: 'missing' });
      });
      await expect(failing).rejects.toThrow(/foreign key/i);
      expect(
        await engine.transaction((transaction) => engine.count('sys_http_delivery', { transaction })),
      ).toBe(0);
    });

    it('let a transaction think for longer than the deadline, and close although it never ends', async () => {
      const rt = await db.open({ databaseTimeoutMs: 1500 });
      await rt.engine.transaction(async (transaction) => {
        await sleep(1700);
        await rt.httpOutbox.enqueue(webhook(), { ...ACME, transaction });
      });
      expect(await tally(rt)).toEqual({ 'pending/0': 1 });

      await new Promise((began) => void rt.engine.transaction(() => new Promise(() => began(true))));
      rt.httpDispatcher.start();
      await rt.close({ deadlineMs: 0 });
    });
  },
  (db, server) => {
    it('give up a silent connection, and the others of the pool with it, and show no value', async () => {
      const proxy = await startProxy(await db.create());
      const rt = await db.open({ database: proxy.url, databaseTimeoutMs: 2000 });
      // Nested, so that three connections are open and none is still in its handshake.
      await rt.engine.transaction(() => rt.engine.transaction(() => rt.engine.count('sys_file')));
      expect(proxy.countOpen()).toBe(3);
      proxy.silence();

      const error = await rt.httpOutbox
        .enqueue(webhook({ secret: 'hunter2!' }), ACME)
        .catch((cause) => cause);
      expect(error).toMatchObject(code('DATABASE_TIMEOUT'));
      expect(await rt.engine.count('sys_http_delivery')).toBe(0);
      expect(JSON.stringify([error.stack, rt.logs])).not.toContain('hunter2');
    });

    it.each(['own', "host's"])(
      'deliver again, and listen again, after the %s pool went silent',
      async (owner) => {
        const database = await db.create();
        const producer = await db.open({ database });
        const proxy = await startProxy(database);
        const rt = await db.open({
          database: owner === 'own' ? proxy.url : hostKnex(proxy.url),
          databaseTimeoutMs: 2000,
          httpDispatcher: { ...NO_OP, pollIntervalMs: 50, timeoutMs: 1000, leaseMs: 4000 },
        });
        const listeners = () =>
          server().query(`select pid from pg_stat_activity where query like 'listen %'`);
        rt.httpDispatcher.start();
        await eventually(async () => expect(await listeners()).toHaveLength(1));
        const before = await listeners();
        proxy.silence();

        const id = await producer.httpOutbox.enqueue(webhook(), ACME);
        await eventually(
          async () => expect(await producer.httpOutbox.get(id, ACME)).toMatchObject({ status: 'success' }),
          50,
        );
        expect(rt.logs).toContainEqual(
          expect.objectContaining({
            level: 'error',
            fields: expect.objectContaining({ error: expect.stringContaining('did not answer') }),
          }),
        );
        await eventually(
          async () => expect((await listeners()).filter(({ pid }) => pid !== before[0].pid)).toHaveLength(1),
          50,
        );
      },
    );

    it('are all hung up by close, while the database says nothing', async () => {
      const proxy = await startProxy(await db.create());
      const rt = await db.open({
        database: proxy.url,
        databaseTimeoutMs: 3_600_000,
        httpDispatcher: { ...NO_OP, pollIntervalMs: 10 },
      });
      rt.httpDispatcher.start();
      await eventually(() => expect(proxy.countOpen()).toBeGreaterThan(1));
      proxy.silence({ alsoNew: true });
      const stuck = rt.httpOutbox.enqueue(webhook(), ACME).catch(() => 'failed');

      await rt.close({ deadlineMs: 50 });
      expect(await stuck).toBe('failed');
      await eventually(() => expect(proxy.countOpen()).toBe(0));
    });

    it('use, and migrate, the tables that the search path leads to', async () => {
      const location = await db.create();
      const first = await db.open({ database: location });
      const id = await first.httpOutbox.enqueue(webhook(), ACME);
      await down(first.knex);
      await first.knex('tenant_audit_migrations').where({ name: '0002-operations' }).delete();
      await first.knex.raw('create schema app');

      const rt = await db.open({ database: hostKnex(location, { searchPath: ['app', 'public'] }) });
      expect(await rt.httpOutbox.get(id, ACME)).toMatchObject({ id });
      expect(await first.knex('pg_tables').where({ schemaname: 'app' })).toEqual([]);
      expect(await first.knex('tenant_audit_migrations')).toHaveLength(SCHEMA_VERSION);

      const apart = await db.open({ database: hostKnex(location, { searchPath: ['app'] }) });
      expect(await apart.httpOutbox.get(id, ACME)).toBeNull();
    });

    it("record an answer that the database's encoding cannot hold", async () => {
      await server().query(`create database latin template template0 encoding 'LATIN1'`);
      const database = (await db.create()).replace(/\w+$/, 'latin?options=-c%20client_encoding%3DUTF8');
      const post = async () => ({ status: 200, body: 'ok ✓' });
      const rt = await db.open({ database, httpDispatcher: { transport: { post } } });
      const id = await rt.httpOutbox.enqueue(webhook(), ACME);
      await rt.httpDispatcher.tick();
      expect(await rt.httpOutbox.get(id, ACME)).toMatchObject({ status: 'success', responseBody: 'ok ?' });
    });
  },
);

describe("waiting for SQLite's locks", () => {
  /** A runtime, and another connection of this process. It could never let go of a lock while the loop is blocked. */
  async function contended(owner: string, databaseTimeoutMs?: number) {
    const file = join(scratchFolder(), 'test.db');
    const other = new Sqlite(file);
    if (owner !== "host's, without WAL") other.pragma('journal_mode = wal');
    const knex = hostKnex(file);
    await knex.raw('pragma busy_timeout = 600000');
    const rt = await openRuntime({ database: owner === 'own' ? file : knex, databaseTimeoutMs });
    onTestFinished(async () => {
      other.close();
      await rt.close();
    });
    return { ...rt, knex, other };
  }

  it.each(['own', "host's", "host's, without WAL"])(
    'holds up neither the event loop nor reads, on the %s Knex',
    async (owner) => {
      const { engine, httpOutbox, knex, other } = await contended(owner);
      other.exec('begin immediate');
      const writes = [
        httpOutbox.enqueue(webhook(), ACME),
        engine.transaction((transaction) => httpOutbox.enqueue(webhook(), { ...ACME, transaction })),
      ];
      await sleep(50);
      expect(await engine.count('sys_http_delivery')).toBe(0);
      expect(await knex.raw('pragma busy_timeout')).toEqual([{ timeout: 600_000 }]);
      other.exec('commit');
      await Promise.all(writes);
      expect(await engine.count('sys_http_delivery')).toBe(2);
    },
  );

  it("works in the host's deferred transaction, unless that has read what is now out of date", async () => {
    const { engine, httpOutbox, knex, other } = await contended("host's");
    const enqueue = async (readsFirst: boolean) => {
      other.exec(`begin immediate; insert into sys_file (id) values ('${readsFirst}')`);
      return knex.transaction(async (transaction) => {
        if (readsFirst) await engine.count('sys_file', { transaction });
        setTimeout(() => other.exec('commit'), 50);
        return httpOutbox.enqueue(webhook(), { ...ACME, transaction });
      });
    };
    await enqueue(false);
    await expect(enqueue(true)).rejects.toMatchObject(code('DATABASE_BUSY'));
    expect(await engine.count('sys_http_delivery')).toBe(1);
  });

  it('commits, without WAL, once a reader is done', async () => {
    const { engine, httpOutbox, other } = await contended("host's, without WAL");
    other.exec('begin; select * from sys_file');
    await engine.transaction(async (transaction) => {
      await httpOutbox.enqueue(webhook(), { ...ACME, transaction });
      setTimeout(() => other.exec('commit'), 50);
    });
    expect(await engine.count('sys_http_delivery')).toBe(1);
  });

  it('ends at the deadline', async () => {
    const { httpOutbox, other } = await contended('own', 1000);
    other.exec('begin immediate');
    await expect(httpOutbox.enqueue(webhook(), ACME)).rejects.toThrow('locked for 1 seconds');
  });
});
