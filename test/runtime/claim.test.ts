import { expect, it, onTestFinished, vi } from 'vitest';
import { HttpOutbox, type Ack, type Claim } from '../../runtime/index.js';
import { describeOnBoth } from './support/databases.js';
import { ACME, countBy, GLOBEX, NOBODY, tally, webhook, webhooks } from './support/deliveries.js';

const ack = ({ id, token }: Claim<unknown>, fields: Partial<Ack> = {}): Ack => ({
  id,
  token,
  status: 'success',
  ...fields,
});

describeOnBoth('claims and acks', (db) => {
  it('cover every tenant, as declared sweeps on the predicate path', async () => {
    const rt = await db.open();
    for (const caller of [ACME, GLOBEX, NOBODY]) await rt.httpOutbox.enqueue(webhook(), caller);
    rt.logs.length = 0;
    const writes = rt.spyOnWrites();

    const claims = await rt.httpOutbox.claim({ limit: 10 });
    expect(countBy(claims, (claim) => claim.delivery.tenantId)).toEqual({ acme: 1, globex: 1, undefined: 1 });
    expect(await tally(rt)).toEqual({ 'in_flight/1': 3 });
    expect(await rt.httpOutbox.claim({ limit: 10 })).toEqual([]);
    expect(await rt.httpOutbox.ack(claims.map((claim) => ack(claim)))).toBe(3);
    expect(await tally(rt)).toEqual({ 'success/1': 3 });

    const kinds = writes.map(({ op, options }) => [op, options.bypassTenantAudit, options.tenantId].join());
    expect(new Set(kinds)).toEqual(new Set(['updateMany,true,']));
    expect(rt.auditLines()).toEqual([]);
    await rt.engine.update('sys_http_delivery', {}, { multi: true });
    expect(rt.auditLines()).toHaveLength(1);
  });

  it('give each row to one of several callers', async () => {
    const database = await db.create();
    const runtimes = [await db.open({ database }), await db.open({ database }), await db.open({ database })];
    const ids = await runtimes[0].httpOutbox.enqueueMany(webhooks(300), ACME);
    const claimed: string[] = [];
    const drain = async ({ httpOutbox }: (typeof runtimes)[0]) => {
      while (claimed.length < ids.length)
        claimed.push(...(await httpOutbox.claim({ limit: 7 })).map((c) => c.id));
    };
    await Promise.all([...runtimes, ...runtimes].map(drain));
    expect(claimed.sort()).toEqual(ids);
  });

  it('record a different outcome for each row of a batch', async () => {
    const rt = await db.open();
    await rt.httpOutbox.enqueueMany(webhooks(1200), ACME);
    const claims = await rt.httpOutbox.claim({ limit: 1200 });
    const statuses = ['success', 'failed', 'dead', 'pending'] as const;
    const acks = claims.map((claim, n) =>
      ack(claim, { status: statuses[n % 4], responseCode: n, responseBody: `${n}\0`, retryInMs: 1e6 + n }),
    );
    expect(await rt.httpOutbox.ack(acks)).toBe(1200);

    const rows = await rt.engine.find('sys_http_delivery', { orderBy: { id: 'asc' } });
    expect(rows.map((row) => [row.status, row.response_code, row.response_body])).toEqual(
      acks.map(({ status }, n) => [status, n, `${n}\uFFFD`]),
    );
    expect(countBy(rows, (row) => [row.finished_at !== null, row.next_attempt_at !== null])).toEqual({
      'true,false': 900,
      'false,true': 300,
    });
  });

  it('fence off a worker whose row was claimed again', async () => {
    const rt = await db.open();
    const id = await rt.httpOutbox.enqueue(webhook(), ACME);
    const [late] = await rt.httpOutbox.claim({ limit: 1 });
    await rt.expireLeases();
    const [current] = await rt.httpOutbox.claim({ limit: 1 });

    const before = await rt.dump('sys_http_delivery');
    expect(await rt.httpOutbox.ack([ack(late)])).toBe(0);
    expect(await rt.httpOutbox.refund([late])).toBe(0);
    expect(await rt.dump('sys_http_delivery')).toEqual(before);
    expect(await rt.httpOutbox.ack([ack(current, { status: 'failed' })])).toBe(1);
    expect(await rt.httpOutbox.ack([ack(current)])).toBe(0);
    expect(await rt.httpOutbox.get(id, ACME)).toMatchObject({ status: 'failed', attempts: 2 });
  });

  it("never record a late outcome that shares a batch with the row's current one", async () => {
    const rt = await db.open();
    const id = await rt.httpOutbox.enqueue(webhook(), ACME);
    const [late] = await rt.httpOutbox.claim({ limit: 1 });
    await rt.expireLeases();
    const [current] = await rt.httpOutbox.claim({ limit: 1 });

    expect(await rt.httpOutbox.ack([ack(current), ack(late, { status: 'failed', error: 'late' })])).toBe(1);
    expect(await rt.httpOutbox.get(id, ACME)).toMatchObject({ status: 'success', error: null });
  });

  it('count the attempt at the claim, so a row that kills its workers ends dead', async () => {
    const rt = await db.open();
    await rt.httpOutbox.enqueue(webhook(), ACME);
    const attempts = [];
    for (let round = 0; round < 8; round++) {
      attempts.push(
        ...(await rt.httpOutbox.claim({ limit: 1, maxAttempts: 3 })).map((c) => c.delivery.attempts),
      );
      await rt.expireLeases();
      await rt.makeDue();
    }
    expect(attempts).toEqual([1, 2, 3]);
    expect(await tally(rt)).toEqual({ 'dead/3': 1 });
  });

  it("go by the database's clock, whatever this process's says", async () => {
    const rt = await db.open();
    await rt.httpOutbox.enqueue(webhook(), ACME);
    await rt.httpOutbox.enqueue(webhook({ notBefore: Date.now() + 3_600_000 }), ACME);
    const now = Date.now();
    const clock = vi.spyOn(Date, 'now').mockReturnValue(now - 86_400_000);
    onTestFinished(() => clock.mockRestore());
    expect(await rt.httpOutbox.claim({ limit: 2, leaseMs: 3_600_000 })).toHaveLength(1);
    clock.mockReturnValue(now + 86_400_000);
    expect(await rt.httpOutbox.claim({ limit: 2 })).toEqual([]);

    await rt.expireLeases();
    await rt.makeDue();
    expect(await rt.httpOutbox.claim({ limit: 2 })).toHaveLength(2);
  });

  it.each([
    [16, 3],
    [3, 16],
  ])('strand no row when the partition count goes from %i to %i', async (before, after) => {
    const rt = await db.open({ partitionCount: before });
    const ids = await rt.httpOutbox.enqueueMany(webhooks(100), ACME);
    const outbox = new HttpOutbox(rt.engine, { partitionCount: after });
    const claimed = [];
    for (let partition = 0; partition < after; partition++) {
      claimed.push(...(await outbox.claim({ partition, limit: 100 })).map((claim) => claim.id));
    }
    expect(claimed.sort()).toEqual(ids);
  });

  it('share a batch among tenants, and hand on what one does not use', async () => {
    const { httpOutbox } = await db.open({ partitionCount: 1 });
    const backlog = await httpOutbox.enqueueMany(webhooks(200), ACME);
    await httpOutbox.enqueueMany(webhooks(200), { tenantId: 'initech' });
    await httpOutbox.enqueueMany(webhooks(2), GLOBEX);
    const claims = await httpOutbox.claim({ limit: 30 });
    expect(countBy(claims, (claim) => claim.tenantKey)).toEqual({ acme: 14, globex: 2, initech: 14 });
    expect(claims.slice(0, 14).map((claim) => claim.id)).toEqual(backlog.slice(0, 14));
  });

  it('serve every tenant once before any twice, when a dispatcher claims ahead for hundreds', async () => {
    const { engine, httpOutbox } = await db.open({ partitionCount: 1 });
    const rows = Array.from({ length: 6000 }, (_, n) => ({ organization_id: `t${n % 600}`, payload: n }));
    await engine.insert('sys_http_delivery', rows, { bypassTenantAudit: true });
    const capacity = { roomForTenant: () => 64, roomForLane: () => 16, fullEndpoints: () => [] };
    const claims = [];
    for (let turn = 0; turn < 3; turn++)
      claims.push(...(await httpOutbox.claim({ limit: 1000, ahead: true, capacity })));
    const shares = Object.values(countBy(claims, (claim) => claim.tenantKey));
    expect(countBy(shares, String)).toEqual({ 4: 450, 8: 150 });
  });

  it('let tenants, and the endpoints of each, take turns when a batch is too small for all', async () => {
    const { httpOutbox } = await db.open({ partitionCount: 1 });
    for (const tenantId of ['a', 'b', 'c']) {
      for (const url of ['https://one.invalid/', 'https://two.invalid/']) {
        await httpOutbox.enqueueMany(webhooks(10, { url }), { tenantId });
      }
    }
    const lanes = [];
    for (let turn = 0; turn < 3; turn++) {
      lanes.push(...(await httpOutbox.claim({ limit: 2 })).map((c) => `${c.tenantKey} ${c.delivery.url}`));
    }
    expect(new Set(lanes).size).toBe(6);
  });
});
