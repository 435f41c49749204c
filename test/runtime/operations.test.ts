import { expect, it, vi } from 'vitest';
import type { HttpDelivery } from '../../runtime/index.js';
import { describeOnBoth, eventually } from './support/databases.js';
import {
  ACME,
  code,
  finishAll,
  GLOBEX,
  NO_OP,
  NOBODY,
  tally,
  webhook,
  webhooks,
} from './support/deliveries.js';

const TABLE = 'sys_http_delivery';
const HOUR = 3_600_000;
const NONE = { pending: 0, in_flight: 0, success: 0, failed: 0, dead: 0 };
const refusing = (status: number) => ({ transport: { post: async () => ({ status }) } });
const note = (notificationId: string) => ({
  notificationId,
  recipientId: 'ann',
  channel: 'email',
  payload: 1,
});

describeOnBoth('stats', (db) => {
  it("count the tenant's deliveries, and a sweep counts everyone's", async () => {
    const rt = await db.open({ audit: 'throw', auditReads: true });
    const { httpOutbox: outbox } = rt;
    const empty = { counts: NONE, cancelled: 0, due: 0, oldestDueAgeMs: null };
    expect(await outbox.statsOfAllTenants()).toEqual({ ...empty, tenants: [] });
    for (const [count, status] of [
      [1, 'success'],
      [2, 'failed'],
      [3, 'dead'],
    ] as const) {
      await outbox.enqueueMany(webhooks(count), ACME);
      await finishAll(rt, status);
    }
    await outbox.enqueue(webhook(), ACME);
    await outbox.claim({ limit: 1 });
    await outbox.cancel(await outbox.enqueue(webhook(), ACME), ACME);
    await outbox.enqueue(webhook({ notBefore: Date.now() + HOUR }), ACME);
    await outbox.enqueueMany(webhooks(2), GLOBEX);

    const acme = {
      ...empty,
      counts: { pending: 1, in_flight: 1, success: 1, failed: 3, dead: 3 },
      cancelled: 1,
    };
    const globex = {
      counts: { ...NONE, pending: 2 },
      cancelled: 0,
      due: 2,
      oldestDueAgeMs: expect.any(Number),
    };
    expect([await outbox.stats(ACME), await outbox.stats(GLOBEX)]).toEqual([acme, globex]);
    expect(await rt.notificationOutbox.stats(ACME)).toEqual(empty);
    const { tenants, ...total } = await outbox.statsOfAllTenants();
    expect(total).toEqual({ ...globex, counts: { ...acme.counts, pending: 3 }, cancelled: 1 });
    expect(tenants.toSorted((a, b) => a.due - b.due)).toEqual([
      { ...ACME, ...acme },
      { ...GLOBEX, ...globex },
    ]);
    await expect(outbox.stats({} as never)).rejects.toMatchObject(code('TENANT_REQUIRED'));
  });

  it('age a delivery from when it came due, through claims that were handed back', async () => {
    const { httpOutbox: outbox, knex } = await db.open();
    const hoursDue = async () => Math.floor((await outbox.stats(ACME)).oldestDueAgeMs! / HOUR);
    const passHours = (hours: number) => {
      const earlier = (column: string) => [column, knex.raw('?? - ?', [column, hours * HOUR])];
      return knex(TABLE).update(Object.fromEntries(['created_at', 'due_at', 'next_attempt_at'].map(earlier)));
    };
    await outbox.enqueue(webhook({ notBefore: 1 }), ACME);
    await passHours(5);
    expect(await hoursDue()).toBe(5);
    await outbox.refund(await outbox.claim({ limit: 1 }));
    expect(await hoursDue()).toBe(5);

    const [claim] = await outbox.claim({ limit: 1 });
    await outbox.ack([{ ...claim, status: 'pending', retryInMs: HOUR }]);
    expect(await outbox.stats(ACME)).toMatchObject({ due: 0, oldestDueAgeMs: null });
    await passHours(3);
    expect(await hoursDue()).toBe(2);
  });
});

describeOnBoth('list', (db) => {
  it("finds the tenant's deliveries about one thing", async () => {
    const { httpOutbox, notificationOutbox } = await db.open();
    const ids = await httpOutbox.enqueueMany(
      ['a', 'b', 'a', undefined].map((refId) => webhook({ refId })),
      ACME,
    );
    await httpOutbox.enqueue(webhook({ refId: 'a' }), GLOBEX);
    expect((await httpOutbox.list({ ...ACME, refId: 'a' })).items.map(({ id }) => id)).toEqual([
      ids[2],
      ids[0],
    ]);
    await expect(httpOutbox.list({ ...ACME, refId: { $ne: null } as never })).rejects.toThrow(/^refId must/);

    const [id] = await notificationOutbox.enqueueMany([note('a'), note('b')], ACME);
    expect((await notificationOutbox.list({ ...ACME, refId: 'a' })).items).toMatchObject([{ id }]);
  });

  it('tells a cancelled delivery from one that was refused in the same words', async () => {
    const { httpOutbox: outbox } = await db.open();
    const refused = await outbox.enqueue(webhook(), ACME);
    await outbox.ack([{ ...(await outbox.claim({ limit: 1 }))[0], status: 'failed', error: 'Cancelled.' }]);
    const { id } = await outbox.cancel(await outbox.enqueue(webhook(), ACME), ACME);

    const failed = async (cancelled: boolean) =>
      (await outbox.list({ ...ACME, status: 'failed', cancelled })).items;
    expect(await failed(true)).toMatchObject([{ id, cancelled: true }]);
    expect(await failed(false)).toMatchObject([{ id: refused, cancelled: false }]);
    expect(await outbox.redeliver(id, ACME)).toMatchObject({ status: 'pending', cancelled: false });
  });
});

describeOnBoth('redeliverAll', (db) => {
  it("queues the tenant's dead deliveries again, oldest first and in bounded batches", async () => {
    const rt = await db.open({ httpDispatcher: NO_OP });
    const ids = await rt.httpOutbox.enqueueMany(webhooks(450), ACME);
    await rt.httpOutbox.enqueue(webhook(), GLOBEX);
    await finishAll(rt, 'dead');

    expect(await rt.httpOutbox.redeliverAll({ limit: 1 }, ACME)).toEqual({ redelivered: 1, skipped: 0 });
    expect(await rt.httpOutbox.get(ids[0], ACME)).toMatchObject({ status: 'pending', attempts: 0 });
    const writes = rt.spyOnWrites();
    expect(await rt.httpOutbox.redeliverAll({}, ACME)).toEqual({ redelivered: 449, skipped: 0 });
    expect(writes.map(({ options }) => options.tenantId)).toEqual(['acme', 'acme', 'acme']);
    await rt.httpDispatcher.tick();
    expect(await tally(rt)).toEqual({ 'success/1': 450, 'dead/1': 1 });

    expect(rt.auditLines()).toEqual([]);
    expect(await rt.httpOutbox.redeliverAll({}, NOBODY)).toEqual({ redelivered: 1, skipped: 0 });
    expect(rt.auditLines()).toEqual([expect.stringContaining('updateMany')]);
  });

  it('goes by its filter, and never revives what was cancelled', async () => {
    const rt = await db.open();
    const url = 'https://other.invalid/hook';
    const inputs = [{ url }, { refId: 'r' }, { source: 's' }, {}, {}, {}].map(webhook);
    const ids = await rt.httpOutbox.enqueueMany(inputs, ACME);
    await rt.httpOutbox.cancel(await rt.httpOutbox.enqueue(webhook(), ACME), ACME);
    await finishAll(rt, 'failed');
    await rt.knex(TABLE).where({ id: ids[3] }).update({ finished_at: 5 });

    const filters = [
      { url },
      { refId: 'r' },
      { source: 's' },
      { since: 5, until: new Date(6) },
      { until: 5 },
      {},
    ];
    const counts = [(await rt.httpOutbox.redeliverAll({}, ACME)).redelivered];
    for (const filter of filters) {
      counts.push((await rt.httpOutbox.redeliverAll({ ...filter, status: 'failed' }, ACME)).redelivered);
    }
    expect(counts).toEqual([0, 1, 1, 1, 1, 0, 2]);
    expect(await tally(rt)).toEqual({ 'pending/0': 6, 'failed/0': 1 });
    await expect(rt.httpOutbox.redeliverAll({ status: 'in_flight' as never }, ACME)).rejects.toThrow(
      /^status must/,
    );
    await expect(rt.httpOutbox.redeliverAll({ ref: 'r' } as never, ACME)).rejects.toThrow('no option "ref"');
    await expect(rt.httpOutbox.redeliverAll({}, {} as never)).rejects.toMatchObject(code('TENANT_REQUIRED'));
  });

  it("skips what its producer's guard vetoes, and what changed while the guard ran", async () => {
    const rt = await db.open();
    await rt.httpOutbox.enqueueMany(
      ['veto', 'touch', 'free'].map((source) => webhook({ source })),
      ACME,
    );
    await finishAll(rt, 'dead');
    rt.messaging.registerRedeliverGuard('veto', () => false);
    rt.messaging.registerRedeliverGuard('touch', async ({ id }) => {
      await rt.engine.update(TABLE, {}, { where: { id }, ...ACME });
    });
    expect(await rt.messaging.redeliverAllHttp({}, ACME)).toEqual({ redelivered: 1, skipped: 2 });
    expect((await rt.httpOutbox.list({ ...ACME, status: 'pending' })).items).toMatchObject([
      { source: 'free' },
    ]);
  });
});

describeOnBoth('onDead', (db) => {
  it('is told once of each dead delivery, after it is stored, and may throw', async () => {
    const seen: unknown[] = [];
    const onDead = async (delivery: HttpDelivery) => {
      seen.push([delivery, await rt.httpOutbox.get(delivery.id, ACME)]);
      throw new Error('the pager is down');
    };
    const rt = await db.open({ httpDispatcher: { ...refusing(500), maxAttempts: 2, onDead } });
    const id = await rt.httpOutbox.enqueue(webhook({ secret: 'hunter2!' }), ACME);
    await rt.httpDispatcher.tick();
    expect(seen).toEqual([]);
    await rt.makeDue();
    await rt.httpDispatcher.tick();
    await rt.httpDispatcher.tick();

    const stored = await rt.httpOutbox.get(id, ACME);
    expect(stored).toMatchObject({ status: 'dead', responseCode: 500 });
    expect(seen).toEqual([[stored, stored]]);
    expect(rt.logs.at(-1)).toMatchObject({
      message: 'onDead threw',
      fields: { id, error: 'the pager is down' },
    });
  });

  it('is not told of an outcome that came too late to count', async () => {
    const onDead = vi.fn();
    const post = async () => (await rt.expireLeases(), await finishAll(rt, 'success'), { status: 500 });
    const rt = await db.open({
      partitionCount: 1,
      httpDispatcher: { transport: { post }, maxAttempts: 1, onDead },
    });
    await rt.httpOutbox.enqueue(webhook(), ACME);
    await rt.httpDispatcher.tick();
    expect([await tally(rt), onDead.mock.calls]).toEqual([{ 'success/1': 1 }, []]);
  });

  it('serves notifications too, and must be a function', async () => {
    const onDead = vi.fn();
    const rt = await db.open({ notificationDispatcher: { maxAttempts: 1, onDead } });
    await rt.notificationOutbox.enqueue(note('n'), ACME);
    await rt.notificationDispatcher.tick();
    expect(onDead.mock.calls).toMatchObject([[{ ...ACME, notificationId: 'n', status: 'dead' }]]);
    await expect(db.open({ httpDispatcher: { onDead: 'page me' as never } })).rejects.toThrow(/^onDead must/);
  });
});

describeOnBoth('health', (db) => {
  it('shows the last pass, the last error and the load', async () => {
    const transport = { post: () => new Promise<never>(() => {}) };
    const settings = {
      transport,
      pollIntervalMs: 10,
      concurrencyPerEndpoint: 2,
      timeoutMs: HOUR,
      leaseMs: 2 * HOUR,
    };
    const rt = await db.open({ httpDispatcher: settings });
    const becomes = (expected: object) =>
      eventually(() => expect(rt.httpDispatcher.health()).toMatchObject(expected));
    await becomes({
      isRunning: false,
      isFailing: false,
      lastPassAt: null,
      lastError: null,
      sending: 0,
      waiting: 0,
    });

    await rt.httpOutbox.enqueueMany(webhooks(3, { refId: 'one partition' }), ACME);
    rt.httpDispatcher.start();
    await becomes({
      isRunning: true,
      lastPassAt: expect.any(Number),
      lastError: null,
      sending: 2,
      waiting: 1,
    });

    const lastError = { message: expect.stringContaining(TABLE), at: expect.any(Number) };
    await rt.knex.schema.renameTable(TABLE, 'away');
    await becomes({ isFailing: true, lastError });
    await rt.knex.schema.renameTable('away', TABLE);
    await becomes({ isFailing: false, lastError });
    await rt.httpDispatcher.stop({ deadlineMs: 0 });
    await becomes({ isRunning: false, sending: 0, waiting: 0 });
  });
});
