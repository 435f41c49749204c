import { expect, it, vi } from 'vitest';
import type { WebhookRequest } from '../../runtime/index.js';
import { describeOnBoth, eventually } from './support/databases.js';
import { ACME, countBy, GLOBEX, NO_OP, tally, webhook, webhooks } from './support/deliveries.js';
import { startNodes } from './support/nodes.js';
import { hold, startReceiver } from './support/receiver.js';

const TABLE = 'sys_http_delivery';
const PATIENT = { timeoutMs: 3_600_000, leaseMs: 7_200_000 };

describeOnBoth('a row that cannot be read', (db) => {
  it.each([[{ payload: '[redacted]' }], [{ headers: '{' }], [{ headers: '"no object"' }]])(
    'ends dead alone with %j, is still listed, and is sent once mended',
    async (damage) => {
      const onDead = vi.fn();
      const rt = await db.open({ partitionCount: 1, httpDispatcher: { ...NO_OP, onDead } });
      const id = await rt.httpOutbox.enqueue(webhook(), ACME);
      await rt.httpOutbox.enqueue(webhook(), GLOBEX);
      await rt.knex(TABLE).where({ id }).update(damage);

      expect(await rt.httpDispatcher.tick()).toBe(1);
      const dead = { id, status: 'dead', error: expect.stringContaining('not JSON') };
      expect((await rt.httpOutbox.list(ACME)).items).toMatchObject([dead]);
      expect((await rt.httpOutbox.list(GLOBEX)).items).toMatchObject([{ status: 'success' }]);
      expect(onDead.mock.calls).toMatchObject([[dead]]);

      await rt.knex(TABLE).where({ id }).update({ payload: '1', headers: null });
      await rt.httpOutbox.redeliver(id, ACME);
      await rt.httpDispatcher.tick();
      expect(await tally(rt)).toEqual({ 'success/1': 2 });
    },
  );

  it('is left out of its digest', async () => {
    const rt = await db.open();
    const note = {
      notificationId: 'n',
      recipientId: 'ann',
      channel: 'email',
      payload: 1,
      digestKey: 'daily',
    };
    const [bad, good] = await rt.notificationOutbox.enqueueMany([note, note], ACME);
    await rt.knex('sys_notification_delivery').where({ id: bad }).update({ payload: '' });
    expect(await rt.notificationOutbox.claimDigest({ limit: 9 })).toMatchObject([[{ id: good }]]);
    expect(await rt.notificationOutbox.get(bad, ACME)).toMatchObject({ status: 'dead', payload: undefined });
  });

  it.skipIf(db.isPostgres)('is passed over if SQL has put a NUL into its id or its tenant', async () => {
    const rt = await db.open({ partitionCount: 1, httpDispatcher: NO_OP });
    await rt.knex(TABLE).insert([
      { id: 'a\0', organization_id: 'acme' },
      { id: 'b', organization_id: 'b\0' },
    ]);
    await rt.httpOutbox.enqueue(webhook(), GLOBEX);
    for (const limit of [1, 1, 1, 10]) await rt.httpOutbox.claim({ limit });
    expect(await tally(rt)).toEqual({ 'pending/0': 2, 'in_flight/1': 1 });
  });
});

describeOnBoth('endpoints that hang', (db) => {
  it.each([
    ['one URL that 16 tenants share', 16, () => 'shared'],
    ['one URL that 300 tenants share', 300, () => 'shared'],
    ['a URL for each of 40 tenants', 40, String],
  ])('leave room for a healthy tenant, as %s', async (_, tenants, pathOf) => {
    let hanging = 0;
    const post = ({ delivery }: WebhookRequest) =>
      delivery.tenantId === 'globex' ? NO_OP.transport.post() : new Promise<never>(() => hanging++);
    const rt = await db.open({ httpDispatcher: { ...PATIENT, pollIntervalMs: 100, transport: { post } } });
    await rt.engine.transaction(async (transaction) => {
      for (let tenant = 0; tenant < tenants; tenant++) {
        const inputs = webhooks(10, { url: `https://dead.invalid/${pathOf(tenant)}` });
        await rt.httpOutbox.enqueueMany(inputs, { tenantId: `a${tenant}`, transaction });
      }
    });
    rt.httpDispatcher.start();
    await eventually(() => expect(hanging).toBeGreaterThanOrEqual(112));

    await rt.httpOutbox.enqueueMany(webhooks(50), GLOBEX);
    await eventually(async () => expect((await rt.httpOutbox.stats(GLOBEX)).counts.success).toBe(50), 50);
    expect(hanging).toBeLessThan(128);
    expect(rt.httpDispatcher.health().waiting).toBeLessThan(600);
  });
});

describeOnBoth('a crash', (db) => {
  it('uses up no attempt of the rows that waited, and ends a row whose every send dies', async () => {
    const receiver = await startReceiver(hold);
    const database = await db.create();
    const settings = { ...PATIENT, maxAttempts: 1, concurrency: 1 };
    const onDead = vi.fn();
    const rt = await db.open({
      database,
      partitionCount: 1,
      httpDispatcher: { ...NO_OP, ...settings, onDead },
    });
    const [first] = await rt.httpOutbox.enqueueMany(webhooks(5, { url: receiver.url }), ACME);

    for (const sends of [1, 2]) {
      const [node] = await startNodes(1, 'tick', database, settings);
      await eventually(() => expect(receiver.requests).toHaveLength(sends));
      expect(await tally(rt)).toEqual({ 'in_flight/1': 5 });
      node.signal('SIGKILL');
      await node.exited;
      await rt.expireLeases();
    }
    await rt.httpDispatcher.tick();
    await rt.makeDue();
    await rt.httpDispatcher.tick();

    expect(countBy(receiver.requests, (request) => request.id)).toEqual({ [first]: 2 });
    expect(await tally(rt)).toEqual({ 'dead/1': 1, 'success/1': 4 });
    expect(onDead.mock.calls).toMatchObject([
      [{ id: first, error: expect.stringContaining('lease expired') }],
    ]);
  });
});
