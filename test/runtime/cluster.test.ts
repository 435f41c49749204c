import { expect, it, vi } from 'vitest';
import type { DispatcherOptions } from '../../runtime/index.js';
import { describeOnBoth, eventually, type Database } from './support/databases.js';
import { ACME, countBy, tally, webhooks } from './support/deliveries.js';
import { startNodes } from './support/nodes.js';
import { accept, hold, startReceiver, type Received } from './support/receiver.js';

vi.setConfig({ testTimeout: 300_000 });

const TABLE = 'sys_http_delivery';
const COUNT = 5000;

/** No lease expires and no send times out, however slow the machine. */
const PATIENT = { pollIntervalMs: 50, timeoutMs: 3_600_000, leaseMs: 7_200_000 };

/** What a killed node held comes back soon, and no row runs out of attempts. */
const HASTY = { pollIntervalMs: 50, timeoutMs: 1500, leaseMs: 3000, retryMaxMs: 50, maxAttempts: 1000 };

/** The stored answer then says which claim's ack was recorded. */
const echoAttempt = ({ response, headers }: Received) => response.end(`attempt ${headers['x-attempt']}`);

/** Three dispatcher processes, at work on the deliveries of ten tenants. */
async function cluster(db: Database, settings: DispatcherOptions) {
  const receiver = await startReceiver(hold);
  const database = await db.create();
  const rt = await db.open({ database });
  const ids: string[] = [];
  for (let tenant = 0; tenant < 10; tenant++) {
    const inputs = webhooks(COUNT / 10, { url: receiver.url });
    ids.push(...(await rt.httpOutbox.enqueueMany(inputs, { tenantId: `tenant-${tenant}` })));
  }
  const nodes = await startNodes(3, 'dispatch', database, settings);
  const sends = () => countBy(receiver.requests, (request) => request.id);
  const unfinished = (...statuses: string[]) =>
    rt.engine.count(TABLE, { where: { status: { $in: statuses } } });

  return {
    rt,
    database,
    nodes,
    receiver,
    unfinished,
    /** Answers until this many deliveries have arrived, and names a node that is then left in mid-send. */
    answerUntil(arrivals: number): Promise<string> {
      const seen = new Set(receiver.requests.map((request) => request.id));
      for (const request of receiver.requests) if (!request.response.writableEnded) echoAttempt(request);
      return new Promise((resolve) => {
        receiver.respond = (request) => {
          const sender = nodes.find((node) => node.pid === request.headers['x-pid']);
          if (seen.add(request.id).size >= arrivals && sender) resolve(sender.pid);
          else echoAttempt(request);
        };
      });
    },
    answerAll() {
      for (const request of receiver.requests) if (!request.response.writableEnded) echoAttempt(request);
      receiver.respond = echoAttempt;
    },
    async replace(pid: string) {
      const index = nodes.findIndex((node) => node.pid === pid);
      nodes[index].signal('SIGKILL');
      expect(await nodes[index].exited).toBe('SIGKILL');
      [nodes[index]] = await startNodes(1, 'dispatch', database, settings);
    },
    /** None is lost, and each holds the outcome of its last claim. Returns how many arrived more than once. */
    async verify(): Promise<number> {
      await eventually(async () => expect(await unfinished('pending', 'in_flight')).toBe(0), 100);
      const rows = await rt.dump(TABLE);
      expect(Object.keys(sends()).sort()).toEqual(ids);
      expect(countBy(rows, (row) => row.status)).toEqual({ success: COUNT });
      expect(rows.filter((row) => row.response_body !== `attempt ${row.attempts}`)).toEqual([]);
      return Object.values(sends()).filter((count) => count > 1).length;
    },
    stop: async () => expect(await Promise.all(nodes.map((node) => node.stop()))).toEqual([0, 0, 0]),
  };
}

describeOnBoth(
  'three dispatcher processes',
  (db) => {
    it('send each of 5,000 deliveries exactly once', async () => {
      const { rt, nodes, receiver, answerAll, verify, stop } = await cluster(db, PATIENT);
      await eventually(() => expect(new Set(receiver.requests.map((r) => r.headers['x-pid'])).size).toBe(3));
      answerAll();
      expect(await verify()).toBe(0);
      expect(await tally(rt)).toEqual({ 'success/1': COUNT });
      await stop();
      expect(nodes.flatMap((node) => node.logs)).toEqual([]);
    });

    it('lose none of them, and record no stale ack, when they are killed again and again', async () => {
      const { nodes, answerUntil, answerAll, replace, verify, stop } = await cluster(db, HASTY);
      for (let kill = 1; kill <= 6; kill++) await replace(await answerUntil(kill * 700));
      answerAll();
      expect(await verify()).toBeGreaterThan(0);
      await stop();
      expect(nodes.flatMap((node) => node.logs).join()).not.toMatch(/busy|locked/i);
    });

    it('ignore a node that was frozen past its lease, and thaws while its rows are being sent again', async () => {
      const receiver = await startReceiver(hold);
      const database = await db.create();
      const rt = await db.open({ database, httpDispatcher: PATIENT });
      await rt.httpOutbox.enqueueMany(webhooks(5, { url: receiver.url, refId: 'one partition' }), ACME);
      const [sleeper] = await startNodes(1, 'tick', database, PATIENT);
      await eventually(() => expect(receiver.requests).toHaveLength(5));
      // Once it holds the write lock no more, or nobody could go on without it.
      await rt.engine.transaction(async () => sleeper.signal('SIGSTOP'));

      await rt.expireLeases();
      rt.httpDispatcher.start();
      await eventually(() => expect(receiver.requests).toHaveLength(10));
      receiver.requests.slice(0, 5).forEach(accept);
      sleeper.signal('SIGCONT');
      expect(await sleeper.exited).toBe(0);
      expect(sleeper.logs.join()).toContain('Outcomes were dropped');
      expect(await tally(rt)).toEqual({ 'in_flight/1': 5 });

      receiver.requests.slice(5).forEach(accept);
      await eventually(async () => expect(await tally(rt)).toEqual({ 'success/1': 5 }));
    });

    it('can migrate, read and write at once, and never find the database busy', async () => {
      const database = await db.create();
      const nodes = await startNodes(3, 'write', database);
      expect(await Promise.all(nodes.map((node) => node.exited))).toEqual([0, 0, 0]);
      const rt = await db.open({ database });
      expect([await rt.engine.count(TABLE), await rt.engine.count('sys_file')]).toEqual([300, 300]);
    });
  },
  (db, server) => {
    async function restartServer() {
      await server().crash();
      await server().resume();
    }

    it('send each delivery exactly once across crashes of the server', async () => {
      const { rt, database, nodes, answerUntil, answerAll, unfinished, verify, stop } = await cluster(
        db,
        PATIENT,
      );
      await answerUntil(1500);
      await server().crash();
      // The answers now come while no ack can be written.
      answerAll();
      await eventually(() => expect(nodes.flatMap((node) => node.logs).join()).toContain('could not claim'));
      await server().resume();
      await eventually(async () => expect(await unfinished('pending')).toBeLessThan(2000));
      await restartServer();
      await eventually(async () => expect(await unfinished('pending')).toBe(0));
      await stop();

      // A claim that committed as the server went down reached no node, and waits for its lease to expire.
      await rt.expireLeases();
      await startNodes(1, 'dispatch', database, PATIENT);
      expect(await verify()).toBe(0);
    });

    it('lose none when both they and the server are killed', async () => {
      const { answerUntil, answerAll, replace, verify, stop } = await cluster(db, HASTY);
      for (const arrivals of [1000, 3000]) {
        const pid = await answerUntil(arrivals);
        await restartServer();
        await replace(pid);
      }
      answerAll();
      expect(await verify()).toBeGreaterThan(0);
      await stop();
    });
  },
);
