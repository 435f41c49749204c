import Sqlite from 'better-sqlite3';
import { readFileSync } from 'node:fs';
import { Webhook } from 'standardwebhooks';
import { expect, it } from 'vitest';
import type { NotificationMessage, RuntimeOptions, WebhookRequest } from '../../runtime/index.js';
import { describeOnBoth, hostKnex } from './support/databases.js';
import { ACME, code, NOBODY, webhook } from './support/deliveries.js';

const SECRET = Buffer.from('a secret of the fixture.').toString('base64');

describeOnBoth('a database of schema version 1', (db) => {
  const fixture = (extension: string) =>
    readFileSync(`fixtures/released/1/runtime/${db.isPostgres ? 'postgres' : 'sqlite'}.${extension}`, 'utf8');

  async function restore() {
    const database = await db.create();
    if (db.isPostgres) await hostKnex(database).raw(fixture('sql'));
    else new Sqlite(database).exec(fixture('sql')).close();
    return database;
  }

  const open = async (options: Partial<RuntimeOptions> = {}) =>
    db.open({ database: await restore(), ...options });

  it('shows every row as the release that wrote it did', async () => {
    const { httpOutbox, notificationOutbox, storage } = await open();
    const { webhooks, notifications, files, session } = JSON.parse(fixture('json'));
    expect([webhooks.length, notifications.length]).toEqual([10, 6]);
    expect((await httpOutbox.list(NOBODY)).items).toMatchObject(webhooks);
    expect((await notificationOutbox.list(NOBODY)).items).toMatchObject(notifications);
    expect([await storage.getFile('report'), await storage.getFile('logo')]).toEqual(files);
    expect(await storage.getSession('upload')).toEqual(session);
  });

  it('knows which rows were cancelled and how long the others are due, and is migrated only if allowed', async () => {
    const database = await restore();
    await expect(db.open({ database, migrate: false })).rejects.toMatchObject(code('SCHEMA_OUTDATED'));
    const { httpOutbox, notificationOutbox, dump } = await db.open({ database });
    expect((await httpOutbox.list({ ...NOBODY, cancelled: true })).items).toMatchObject([
      { refId: 'cancelled' },
    ]);
    expect(await notificationOutbox.stats(ACME)).toMatchObject({ cancelled: 1, due: 3 });
    const pending = (await dump('sys_http_delivery')).filter((row) => row.status === 'pending');
    expect(pending.map((row) => row.due_at)).toEqual(
      pending.map((row) => row.next_attempt_at ?? row.updated_at),
    );
  });

  it('has its due and abandoned rows delivered, and no others', async () => {
    const posts = new Map<string | null, WebhookRequest>();
    const messages: NotificationMessage[] = [];
    const post = async (request: WebhookRequest) => (
      posts.set(request.delivery.refId, request),
      { status: 200 }
    );
    const rt = await open({
      httpDispatcher: { transport: { post } },
      notificationDispatcher: { channels: { email: { send: (message) => void messages.push(message) } } },
    });
    await rt.httpDispatcher.tick();
    await rt.notificationDispatcher.tick();

    expect([...posts.keys()].sort()).toEqual(['abandoned', 'ownerless', 'pending', 'retrying', 'signed']);
    const { body, headers } = posts.get('signed')!;
    expect(new Webhook(SECRET).verify(body, headers)).toMatchObject({ case: 'signed' });
    expect(headers).toHaveProperty('x-env', 'fixture');
    const sent = messages.map(({ deliveries }) => deliveries.map((item) => item.notificationId).join());
    expect(sent.sort()).toEqual(['digest-1,digest-2', 'single']);
  });

  it('keeps its dedup keys, and lets a dead row be sent again', async () => {
    const { httpOutbox } = await open();
    const only = async (status: 'success' | 'dead') =>
      (await httpOutbox.list({ ...ACME, status })).items[0].id;
    expect(await httpOutbox.enqueue(webhook({ dedupKey: 'sent-once' }), ACME)).toBe(await only('success'));
    expect(await httpOutbox.redeliver(await only('dead'), ACME)).toMatchObject({ status: 'pending' });
  });
});
