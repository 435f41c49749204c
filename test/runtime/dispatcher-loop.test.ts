import { AsyncLocalStorage } from 'node:async_hooks';
import { expect, it, vi } from 'vitest';
import { HttpOutbox, type HttpDispatcherOptions, type RuntimeOptions } from '../../runtime/index.js';
import {
  describeOnBoth,
  eventually,
  hostKnex,
  type Database,
  type TestRuntime,
} from './support/databases.js';
import { ACME, countBy, GLOBEX, NO_OP, tally, webhook, webhooks } from './support/deliveries.js';
import { accept, answer, hold, startReceiver } from './support/receiver.js';

/** Longer than any test, so that whatever is sent was not found by polling, and nothing times out. */
const PATIENT = { pollIntervalMs: 3_600_000, timeoutMs: 3_600_000, leaseMs: 7_200_000 };

const open = (db: Database, settings: HttpDispatcherOptions = {}, options: Partial<RuntimeOptions> = {}) =>
  db.open({ ...options, httpDispatcher: { ...PATIENT, ...settings } });

const settlesAt = (rt: TestRuntime, expected: Record<string, number>) =>
  eventually(async () => expect(await tally(rt)).toEqual(expected));

/** Starts the dispatcher, and resolves once it has found every partition empty and gone to sleep. */
async function startIdle(rt: TestRuntime) {
  rt.httpDispatcher.start();
  const { alarm, visiting } = rt.httpDispatcher['shift']!;
  // Connecting to hear other nodes sets off one more look.
  const polls = vi.spyOn(alarm, 'poll');
  if (rt.knex.client.driverName === 'pg') await eventually(() => expect(polls).toHaveBeenCalled());
  await eventually(() => expect([...visiting, ...alarm['partitions']]).toEqual([]));
}

describeOnBoth(
  'a started dispatcher',
  (db) => {
    it('is woken by an enqueue and by a redelivery, but never runs as part of them', async () => {
      const receiver = await startReceiver();
      const rt = await open(db);
      await startIdle(rt);
      const request = new AsyncLocalStorage<string>();
      const callers: [unknown, string | undefined][] = [];
      const updateMany = rt.driver.updateMany.bind(rt.driver);
      rt.driver.updateMany = (object, patch, query) => {
        callers.push([query.bypassTenantAudit, request.getStore()]);
        return updateMany(object, patch, query);
      };

      const id = await request.run('request', () =>
        rt.httpOutbox.enqueue(webhook({ url: receiver.url }), ACME),
      );
      await settlesAt(rt, { 'success/1': 1 });
      await request.run('request', () => rt.httpOutbox.redeliver(id, ACME));
      await settlesAt(rt, { 'success/1': 1 });
      expect(receiver.requests).toHaveLength(2);
      expect(new Set(callers.map(String))).toEqual(new Set(['true,', 'false,request']));
    });

    it('is woken when the outermost transaction commits', async () => {
      const receiver = await startReceiver();
      const rt = await open(db);
      await startIdle(rt);
      const wakes = vi.spyOn(rt.driver.wakeups, 'deliver' as never);
      await rt.engine.transaction(async (outer) => {
        await outer.transaction((transaction) =>
          rt.httpOutbox.enqueue(webhook({ url: receiver.url }), { ...ACME, transaction }),
        );
        await outer.raw('select 1');
        expect(wakes).not.toHaveBeenCalled();
      });
      await settlesAt(rt, { 'success/1': 1 });
      expect(wakes).toHaveBeenCalled();
    });

    it('polls for retries and for rows that nobody announced, and prunes', async () => {
      const receiver = await startReceiver((request) =>
        answer(receiver.requests.length < 3 ? 500 : 200)(request),
      );
      const rt = await open(db, { pollIntervalMs: 20, retryBaseMs: 10 });
      rt.httpDispatcher.start();
      await eventually(() => expect(rt.httpDispatcher.health().lastPassAt).not.toBeNull());
      await rt.engine.insert('sys_http_delivery', { url: receiver.url, payload: {} }, ACME);
      await settlesAt(rt, { 'success/3': 1 });

      const pruning = await open(db, { retentionMs: 0 }, { database: rt.knex });
      pruning.httpDispatcher.start();
      await settlesAt(rt, {});
    });

    it('needs no further poll for more overdue and abandoned rows than one claim takes in', async () => {
      const rt = await open(db, NO_OP);
      await rt.httpOutbox.enqueueMany(webhooks(2100), GLOBEX);
      await rt.httpOutbox.claim({ limit: 2100 });
      await rt.expireLeases();
      await rt.httpOutbox.enqueueMany(webhooks(3100, { notBefore: 1 }), ACME);
      rt.httpDispatcher.start();
      await settlesAt(rt, { 'success/1': 3100, 'success/2': 2100 });
    });

    it('is woken by an enqueue that counts more partitions than it does', async () => {
      const rt = await open(db, NO_OP, { partitionCount: 2 });
      await startIdle(rt);
      await new HttpOutbox(rt.engine, { partitionCount: 64 }).enqueueMany(webhooks(50), ACME);
      await settlesAt(rt, { 'success/1': 50 });
    });

    it('holds no connection while sending, and works with a pool of one', async () => {
      const receiver = await startReceiver(hold);
      const database = hostKnex(await db.create(), { pool: { min: 1, max: 1 } });
      const rt = await open(db, {}, { database });
      rt.httpDispatcher.start();
      await rt.httpOutbox.enqueueMany(webhooks(3, { url: receiver.url }), ACME);
      await eventually(() => expect(receiver.requests).toHaveLength(3));

      expect(await rt.engine.withLock('http.dispatcher.partition.0', async () => 'free')).toBe('free');
      expect(await tally(rt)).toEqual({ 'in_flight/1': 3 });
      receiver.requests.forEach(accept);
      await settlesAt(rt, { 'success/1': 3 });
    });

    it("caps a slow endpoint, and meanwhile serves the tenant's others", async () => {
      const receiver = await startReceiver((request) => request.path === '/fast' && accept(request));
      const rt = await open(db, { concurrencyPerEndpoint: 2, concurrencyPerTenant: 4 });
      await rt.httpOutbox.enqueueMany(webhooks(300, { url: `${receiver.url}/slow` }), ACME);
      await rt.httpOutbox.enqueueMany(webhooks(50, { url: `${receiver.url}/fast` }), ACME);
      rt.httpDispatcher.start();

      await eventually(async () => expect(await tally(rt)).toHaveProperty('success/1', 50));
      await eventually(() =>
        expect(countBy(receiver.requests, (r) => r.path)).toEqual({ '/slow': 2, '/fast': 50 }),
      );
      expect((await tally(rt))['pending/0']).toBeGreaterThan(280);
    });

    it('caps a tenant that floods many slow endpoints, and meanwhile serves the others', async () => {
      const receiver = await startReceiver((request) => request.path === '/fast' && accept(request));
      const rt = await open(db, { concurrency: 5, concurrencyPerTenant: 4 });
      const flood = webhooks(500).map((input, index) => ({ ...input, url: `${receiver.url}/slow/${index}` }));
      await rt.httpOutbox.enqueueMany(flood, ACME);
      rt.httpDispatcher.start();
      await eventually(() => expect(receiver.requests).toHaveLength(4));

      await rt.httpOutbox.enqueueMany(webhooks(50, { url: `${receiver.url}/fast` }), GLOBEX);
      await eventually(async () => expect(await tally(rt)).toHaveProperty('success/1', 50));
      expect(receiver.requests).toHaveLength(54);
    });

    it('looks past any number of tenants whose only endpoint is stuck', async () => {
      const receiver = await startReceiver((request) => request.path === '/fast' && accept(request));
      const rt = await open(db, { concurrency: 11, concurrencyPerEndpoint: 1 }, { partitionCount: 1 });
      for (let tenant = 0; tenant < 10; tenant++) {
        await rt.httpOutbox.enqueueMany(webhooks(9, { url: receiver.url }), { tenantId: `a${tenant}` });
      }
      rt.httpDispatcher.start();
      await eventually(() => expect(receiver.requests).toHaveLength(10));
      await rt.httpOutbox.enqueueMany(webhooks(20, { url: `${receiver.url}/fast` }), GLOBEX);
      await eventually(async () => expect(await tally(rt)).toHaveProperty('success/1', 20));
    });

    it('on stop, finishes what it is sending and refunds the rest', async () => {
      const receiver = await startReceiver(hold);
      const rt = await open(db, { concurrencyPerEndpoint: 2 }, { partitionCount: 1 });
      await rt.httpOutbox.enqueueMany(webhooks(10, { url: receiver.url }), ACME);
      rt.httpDispatcher.start();
      await eventually(() => expect(receiver.requests).toHaveLength(2));
      expect(await tally(rt)).toEqual({ 'in_flight/1': 4, 'pending/0': 6 });

      const stopped = rt.httpDispatcher.stop({ deadlineMs: 3_600_000 });
      await settlesAt(rt, { 'in_flight/1': 2, 'pending/0': 8 });
      receiver.requests.forEach(accept);
      await stopped;
      expect(await tally(rt)).toEqual({ 'success/1': 2, 'pending/0': 8 });

      receiver.respond = accept;
      rt.httpDispatcher.start();
      await settlesAt(rt, { 'success/1': 10 });
    });

    it('at the deadline of a stop, aborts a send and gives even its last attempt back', async () => {
      const receiver = await startReceiver(hold);
      const rt = await open(db, { maxAttempts: 1 });
      await rt.httpOutbox.enqueue(webhook({ url: receiver.url }), ACME);
      rt.httpDispatcher.start();
      await eventually(() => expect(receiver.requests).toHaveLength(1));
      await rt.httpDispatcher.stop({ deadlineMs: 20 });
      await settlesAt(rt, { 'pending/0': 1 });
      await eventually(() => expect(receiver.requests[0].response.closed).toBe(true));
    });

    it('outlives a database that fails for a while, and keeps the outcomes it could not write', async () => {
      const receiver = await startReceiver(hold);
      const rt = await open(db, { pollIntervalMs: 10 });
      await rt.httpOutbox.enqueue(webhook({ url: receiver.url }), ACME);
      rt.httpDispatcher.start();
      await eventually(() => expect(receiver.requests).toHaveLength(1));

      const acks = vi.spyOn(rt.httpOutbox, 'ack');
      await rt.knex.schema.renameTable('sys_http_delivery', 'away');
      receiver.requests.forEach(accept);
      await eventually(() => expect(acks.mock.calls.length).toBeGreaterThan(1));
      await eventually(() => expect(rt.logs.map((log) => log.level)).toContain('error'));
      await rt.knex.schema.renameTable('away', 'sys_http_delivery');

      await settlesAt(rt, { 'success/1': 1 });
      await eventually(() =>
        expect(rt.logs.filter((log) => log.level !== 'debug').map((log) => log.message)).toEqual([
          'The dispatcher could not claim, and will keep trying',
          'The dispatcher is claiming again',
        ]),
      );
    });
  },
  (db, server) => {
    const listeners = () =>
      server().query(`select pid from pg_stat_activity where query like 'listen %' and state = 'idle'`);

    it("is woken by another node's enqueue, also after its connections were cut", async () => {
      const receiver = await startReceiver();
      const database = await db.create();
      const [worker, web] = [await open(db, {}, { database }), await open(db, {}, { database })];
      await startIdle(worker);
      expect(await listeners()).toHaveLength(1);
      await web.httpOutbox.enqueue(webhook({ url: receiver.url }), ACME);
      await settlesAt(web, { 'success/1': 1 });

      await server().crash();
      await server().resume();
      await eventually(() => web.httpOutbox.enqueue(webhook({ url: receiver.url, dedupKey: 'k' }), ACME));
      await settlesAt(web, { 'success/1': 2 });

      await worker.httpDispatcher.stop();
      await eventually(async () => expect(await listeners()).toEqual([]));
    });

    it('opens no connection to listen on with listen: false, and is still woken by its own process', async () => {
      const rt = await open(db, { ...NO_OP, listen: false });
      rt.httpDispatcher.start();
      await eventually(() => expect(rt.httpDispatcher.health().lastPassAt).not.toBeNull());
      await rt.httpOutbox.enqueue(webhook(), ACME);
      await settlesAt(rt, { 'success/1': 1 });
      expect(await listeners()).toEqual([]);
      rt.notificationDispatcher.start();
      await eventually(async () => expect(await listeners()).toHaveLength(1));
    });

    it('skips a partition whose lock another node holds, and rows that another has locked', async () => {
      const receiver = await startReceiver();
      const rt = await open(db, {}, { partitionCount: 1 });
      const [id] = await rt.httpOutbox.enqueueMany(webhooks(3, { url: receiver.url }), ACME);
      expect(await rt.engine.withLock('http.dispatcher.partition.0', () => rt.httpDispatcher.tick())).toBe(0);

      await rt.engine.withLock('notify.dispatcher.partition.0', async (transaction) => {
        await transaction('sys_http_delivery').where({ id }).forUpdate();
        expect(await rt.httpDispatcher.tick()).toBe(2);
      });
      expect(await rt.httpDispatcher.tick()).toBe(1);
    });
  },
);
