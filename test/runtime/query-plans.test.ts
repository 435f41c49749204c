import { expect, it } from 'vitest';
import { describeOnBoth, type TestRuntime } from './support/databases.js';
import { ACME, webhook, webhooks } from './support/deliveries.js';

const TABLES = ['sys_http_delivery', 'sys_notification_delivery'];
const BYSTANDERS = 20_000;

/** Finished rows, rows that are not due, and a backlog, none of which the statistics know of. */
async function addBystanders({ knex }: TestRuntime) {
  for (const table of TABLES) {
    await knex.raw(
      `with recursive numbers(n) as (select 1 union all select n + 1 from numbers where n < ${BYSTANDERS})
       insert into ${table} (id, organization_id, dedup_key, status, finished_at, next_attempt_at)
       select 'z' || n, 'acme', 'z' || n, case n % 3 when 0 then 'success' else 'pending' end,
         case n % 3 when 0 then 9e12 end, case n % 3 when 1 then 9e12 end from numbers`,
    );
  }
}

/** Every kind of statement that the outboxes make, on a few rows each. */
async function work(rt: TestRuntime) {
  const { httpOutbox, notificationOutbox } = rt;
  const [id] = await httpOutbox.enqueueMany(
    [webhook({ dedupKey: 'k' }), ...webhooks(9, { notBefore: 1 })],
    ACME,
  );
  await httpOutbox.cancel(id, ACME);
  await httpOutbox.redeliver(id, ACME);
  await httpOutbox.list({ ...ACME, limit: 5 });
  await httpOutbox.list({ ...ACME, refId: 'r' });
  await httpOutbox.redeliverAll({}, ACME);
  const claims = [...(await httpOutbox.claim({ limit: 5 })), ...(await httpOutbox.claim({ limit: 5 }))];
  await httpOutbox.refund(claims.slice(0, 1));
  await httpOutbox.ack(claims.map((claim) => ({ ...claim, status: 'success' })));
  await httpOutbox.prune({ olderThanMs: 0 });

  const note = { notificationId: 'n', recipientId: 'ann', channel: 'email', payload: 1, digestKey: 'daily' };
  await notificationOutbox.enqueue(note, ACME);
  expect(await notificationOutbox.claimDigest({ limit: 5 })).toHaveLength(1);
  expect(await notificationOutbox.claim({ limit: 5 })).toHaveLength(5);
}

/** The steps of SQLite's plans that read a whole table, or sort. */
async function scansDuring(rt: TestRuntime, action: () => Promise<unknown>): Promise<string[]> {
  const statements: { sql: string; bindings: unknown[] }[] = [];
  rt.knex.on('query', (statement) => statement.sql.includes('sys_') && statements.push(statement));
  await action();
  const steps = [];
  for (const { sql, bindings } of statements.splice(0)) {
    steps.push(...(await rt.knex.raw(`explain query plan ${sql}`, bindings as string[])));
  }
  return steps.map((step) => step.detail).filter((detail) => /SCAN sys_|TEMP B-TREE/.test(detail));
}

/** How many rows PostgreSQL reads, on a runtime that lives inside one transaction. */
async function rowsReadDuring({ knex }: TestRuntime, action: () => Promise<unknown>): Promise<number> {
  const total = async () => {
    const sql = 'select sum(seq_tup_read + idx_tup_fetch) from pg_stat_xact_user_tables';
    return Number((await knex.raw(sql)).rows[0].sum);
  };
  const before = await total();
  await action();
  return (await total()) - before;
}

describeOnBoth('the outboxes', (db) => {
  it('do not read the rows that they have no business with', async () => {
    const rt = await db.open();
    await addBystanders(rt);
    const unindexed = (on: TestRuntime) => on.engine.count(TABLES[0], { where: { error: 'none' } });

    if (db.isPostgres) {
      await rt.knex.transaction(async (database) => {
        const inside = await db.open({ database });
        expect(await rowsReadDuring(inside, () => work(inside))).toBeLessThan(500);
        expect(await rowsReadDuring(inside, () => unindexed(inside))).toBeGreaterThan(BYSTANDERS);
      });
    } else {
      expect(await scansDuring(rt, () => work(rt))).toEqual([]);
      expect(await scansDuring(rt, () => unindexed(rt))).toEqual(['SCAN sys_http_delivery']);
    }
  });
});
