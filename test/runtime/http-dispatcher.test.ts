import { Webhook } from 'standardwebhooks';
import { describe, expect, it, vi } from 'vitest';
import { parseRetryAfter, retryDelay } from '../../runtime/dispatch/backoff.js';
import type { HttpDeliveryInput, HttpDispatcherOptions } from '../../runtime/index.js';
import { describeOnBoth, eventually } from './support/databases.js';
import { ACME, GLOBEX, tally, webhook, webhooks } from './support/deliveries.js';
import { accept, answer, hold, startReceiver, type Received } from './support/receiver.js';

const secretOf = (text: string) => `whsec_${Buffer.from(text.repeat(8)).toString('base64')}`;
const verify = (secret: string, { body, headers }: Received) =>
  new Webhook(secret).verify(body, headers as Record<string, string>);

describe('the wait before a retry', () => {
  const settings = { retryBaseMs: 1000, retryMaxMs: 60_000 };

  it.each([
    [1, 1000],
    [2, 3000],
    [4, 27_000],
    [5, 60_000],
    [2000, 60_000],
  ])('after attempt %i is scattered between half and all of %i ms', (attempts, step) => {
    const random = vi.spyOn(Math, 'random').mockReturnValueOnce(0).mockReturnValueOnce(1);
    const delays = [retryDelay(attempts, undefined, settings), retryDelay(attempts, undefined, settings)];
    random.mockRestore();
    expect(delays).toEqual([step / 2, step]);
  });

  it('is what the receiver asks for, in seconds or as a date, up to the maximum', () => {
    expect(retryDelay(1, parseRetryAfter('30'), settings)).toBe(30_000);
    expect(retryDelay(1, parseRetryAfter('9'.repeat(400)), settings)).toBe(60_000);
    expect(retryDelay(1, parseRetryAfter('Fri, 01 Jan 2100 00:00:00 GMT'), settings)).toBe(60_000);
    for (const header of ['soon', '', '0', 'Sat, 01 Jan 2000 00:00:00 GMT']) {
      expect(parseRetryAfter(header)).toBeUndefined();
    }
  });

  it.each(['Tue, 06 Nov 2040 08:49:37 GMT', 'Tuesday, 06-Nov-40 08:49:37 GMT', 'Tue Nov  6 08:49:37 2040'])(
    'reads the date %s as UTC, whatever the zone of the machine',
    (header) => {
      vi.stubEnv('TZ', 'Asia/Tokyo');
      const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.UTC(2040, 10, 6, 8, 49, 7));
      const [offset, delay] = [new Date().getTimezoneOffset(), parseRetryAfter(header)];
      clock.mockRestore();
      vi.unstubAllEnvs();
      expect([offset, delay]).toEqual([-540, 30_000]);
    },
  );
});

describeOnBoth('a tick of the HTTP dispatcher', (db) => {
  async function oneDelivery(
    respond: (request: Received) => unknown,
    input: Partial<HttpDeliveryInput> = {},
    httpDispatcher: HttpDispatcherOptions = {},
  ) {
    const receiver = await startReceiver(respond);
    const rt = await db.open({ httpDispatcher: { retryBaseMs: 600_000, ...httpDispatcher } });
    const id = await rt.httpOutbox.enqueue(webhook({ url: `${receiver.url}/hook`, ...input }), ACME);
    const tick = async () => {
      await rt.httpDispatcher.tick();
      return (await rt.httpOutbox.get(id, ACME))!;
    };
    return { ...rt, receiver, id, tick };
  }

  it('posts a Standard Webhook', async () => {
    const secret = secretOf('right');
    const payload = { type: 'invoice.paid', data: { note: 'naïve 🧾 \0' } };
    const { tick, receiver, id } = await oneDelivery(accept, {
      secret,
      payload,
      headers: { 'X-Env': 'test' },
    });
    expect(await tick()).toMatchObject({
      status: 'success',
      attempts: 1,
      responseCode: 200,
      responseBody: 'ok',
    });

    const [request] = receiver.requests;
    expect(request).toMatchObject({
      id,
      path: '/hook',
      headers: { 'content-type': 'application/json', 'x-env': 'test' },
    });
    expect(verify(secret, request)).toEqual(payload);
    expect(() => verify(secretOf('wrong'), request)).toThrow('No matching signature');
    await tick();
    expect(receiver.requests).toHaveLength(1);
  });

  it.each([
    ['secretKey', 'raw'],
    ['password12', 'raw'],
    ['abcd=', 'raw'],
    ['with-a_dash!', 'raw'],
    ['c2VjcmV0IQ==', 'base64'],
    ['c2VjcmV0IQ', 'base64'],
  ])('takes the secret %s as %s', async (secret, format) => {
    const { tick, receiver } = await oneDelivery(accept, { secret });
    await tick();
    const key = Buffer.from(format === 'raw' ? secret : 'secret!').toString('base64');
    expect(verify(key, receiver.requests[0])).toEqual({ type: 'invoice.paid' });
  });

  it('sends headers as Latin-1 and the body as UTF-8', async () => {
    const { tick, receiver } = await oneDelivery(accept, { headers: { 'x-name': 'café' }, payload: 'café' });
    await tick();
    expect(receiver.requests).toMatchObject([
      { headers: { 'x-name': 'café', 'content-length': '7' }, body: '"café"' },
    ]);
  });

  it.each([
    ['a body on a 204', '204 No Content\r\nContent-Length: 2\r\n\r\nok', 'success'],
    ['more than it announced', '200 OK\r\nContent-Length: 2\r\n\r\nok, thanks', 'success'],
    ['less than it announced', '200 OK\r\nContent-Length: 99\r\n\r\nok', 'success'],
    ['a broken chunk', '200 OK\r\nTransfer-Encoding: chunked\r\n\r\nok\r\n', 'success'],
    ['two lengths', '200 OK\r\nContent-Length: 2\r\nContent-Length: 3\r\n\r\nok', 'success'],
    ['a refusal with two lengths', '500 Oops\r\nContent-Length: 2\r\nContent-Length: 3\r\n\r\nok', 'pending'],
  ])('goes by the status of an answer with %s', async (_, text, status) => {
    const { tick } = await oneDelivery(({ response }) => response.socket!.end(`HTTP/1.1 ${text}`));
    expect(await tick()).toMatchObject({ status, responseCode: parseInt(text), attempts: 1 });
  });

  it.each([
    ['its patience', 3_600_000, 'ok'],
    ['the timeout', 900, null],
  ])('accepts a 200 whose body outlasts %s', async (_, timeoutMs, responseBody) => {
    const { tick } = await oneDelivery(
      ({ response }) => response.write('ok'),
      {},
      { timeoutMs, leaseMs: 7_200_000 },
    );
    expect(await tick()).toMatchObject({ status: 'success', responseBody });
  });

  it('lengthens a lease that leaves no time for the claim', async () => {
    const { tick } = await oneDelivery(accept, {}, { timeoutMs: 60_000, leaseMs: 60_001 });
    expect(await tick()).toMatchObject({ status: 'success', attempts: 1 });
  });

  it('leaves a delivery with no secret unsigned', async () => {
    const { tick, receiver } = await oneDelivery(accept);
    await tick();
    expect(receiver.requests[0].headers).toHaveProperty('webhook-timestamp');
    expect(receiver.requests[0].headers).not.toHaveProperty('webhook-signature');
  });

  it('signs with the secrets of the moment of each attempt', async () => {
    const [stored, old, fresh] = ['stored', 'old', 'fresh'].map(secretOf);
    const resolveSecrets = vi.fn().mockReturnValueOnce(undefined).mockResolvedValueOnce([old, fresh]);
    const { tick, receiver, makeDue, id } = await oneDelivery(
      answer(500),
      { secret: stored },
      { resolveSecrets },
    );
    await tick();
    await makeDue();
    await tick();

    const [first, second] = receiver.requests;
    expect(resolveSecrets.mock.calls[0]).toMatchObject([{ id, ...ACME }]);
    expect([verify(stored, first), verify(old, second), verify(fresh, second)]).toHaveLength(3);
    expect(() => verify(stored, second)).toThrow('No matching signature');
  });

  it.each([
    ['throws', () => Promise.reject(new Error('cannot parse hunter2')), /resolveSecrets threw/],
    ['finds none', () => [], /no secret/],
  ])('sends nothing, and tries again, when the resolver %s', async (_, resolveSecrets, reason) => {
    const { tick, receiver } = await oneDelivery(accept, {}, { resolveSecrets });
    const delivery = await tick();
    expect(delivery).toMatchObject({ status: 'pending', attempts: 1, error: expect.stringMatching(reason) });
    expect(delivery.error).not.toContain('hunter2');
    expect(receiver.requests).toEqual([]);
  });

  it('shows neither the secret nor the headers in get, list, find or logs', async () => {
    const input = { secret: 'hunter2!', headers: { authorization: 'Bearer hunter2' } };
    const rt = await oneDelivery(answer(410), input);
    const shown = [
      await rt.tick(),
      await rt.httpOutbox.list(ACME),
      await rt.httpOutbox.redeliver(rt.id, ACME),
      await rt.engine.find('sys_http_delivery'),
      rt.logs,
    ];
    expect(rt.logs).toContainEqual(expect.objectContaining({ message: 'A delivery ended as failed' }));
    expect(JSON.stringify(shown)).not.toContain('hunter2');
    expect(JSON.stringify(await rt.dump('sys_http_delivery'))).toContain('hunter2');
  });

  it.each([
    [204, 'success'],
    [299, 'success'],
    [307, 'pending'],
    [404, 'pending'],
    [410, 'failed'],
    [503, 'pending'],
  ])('takes a %i for %s, and follows no location', async (responseCode, status) => {
    const { tick, receiver } = await oneDelivery(answer(responseCode, { location: '/elsewhere' }));
    expect(await tick()).toMatchObject({ status, responseCode, attempts: 1 });
    expect(receiver.requests.map((request) => request.path)).toEqual(['/hook']);
  });

  it('backs off, and gives up after the last attempt', async () => {
    const { tick, makeDue, receiver } = await oneDelivery(answer(500), {}, { maxAttempts: 3 });
    for (const [attempts, step] of [
      [1, 600_000],
      [2, 1_800_000],
    ]) {
      const delivery = await tick();
      expect(delivery).toMatchObject({ status: 'pending', attempts, error: 'The receiver answered 500.' });
      expect(delivery.nextAttemptAt! - delivery.updatedAt).toBeGreaterThanOrEqual(step / 2);
      expect(delivery.nextAttemptAt! - delivery.updatedAt).toBeLessThanOrEqual(step);
      expect(await tick()).toEqual(delivery);
      await makeDue();
    }
    expect(await tick()).toMatchObject({ status: 'dead', attempts: 3, nextAttemptAt: null });
    await tick();
    expect(receiver.requests).toHaveLength(3);
  });

  it('waits as long as Retry-After says', async () => {
    const delivery = await (await oneDelivery(answer(429, { 'retry-after': '7200' }))).tick();
    expect(delivery.nextAttemptAt! - delivery.updatedAt).toBe(7_200_000);
  });

  it('retries after a broken connection', async () => {
    const { tick, receiver, makeDue } = await oneDelivery(({ response }) => response.destroy());
    expect(await tick()).toMatchObject({ status: 'pending', responseCode: null, error: 'socket hang up' });
    receiver.respond = accept;
    await makeDue();
    expect(await tick()).toMatchObject({ status: 'success', attempts: 2, error: null });
  });

  it('hangs up on a receiver that does not answer in time', async () => {
    const { tick, receiver } = await oneDelivery(hold, {}, { timeoutMs: 200 });
    expect(await tick()).toMatchObject({ status: 'pending', attempts: 1, error: 'No answer within 200 ms.' });
    await eventually(() => expect(receiver.requests.every(({ response }) => response.closed)).toBe(true));
  });

  it('keeps the start of an endless answer, NUL and all', async () => {
    const { tick } = await oneDelivery(({ response }) => response.write(`a\0b${'x'.repeat(100_000)}`));
    expect(await tick()).toMatchObject({ status: 'success', responseBody: `a\uFFFDb${'x'.repeat(4093)}` });
  });

  it.each(['127.0.0.1', 'localhost', '2130706433'])(
    'reaches loopback as %s only when allowed',
    async (host) => {
      const receiver = await startReceiver();
      const database = await db.create();
      const strict = await db.open({ database, allowAddresses: undefined });
      const id = await strict.httpOutbox.enqueue(webhook({ url: `http://${host}:${receiver.port}/` }), ACME);
      await strict.httpDispatcher.tick();
      const error = expect.stringContaining('not among allowAddresses');
      expect(await strict.httpOutbox.get(id, ACME)).toMatchObject({ status: 'failed', error });
      expect(receiver.requests).toEqual([]);

      const lenient = await db.open({ database, allowAddresses: ['127.0.0.1'] });
      await lenient.httpOutbox.redeliver(id, ACME);
      await lenient.httpDispatcher.tick();
      expect(await tally(lenient)).toEqual({ 'success/1': 1 });
    },
  );

  it("passes over all partitions under their locks, and no tenant's write is audited", async () => {
    const receiver = await startReceiver();
    const rt = await db.open({ audit: 'throw', partitionCount: 3 });
    const locks = vi.spyOn(rt.driver, 'withLock');
    for (const caller of [ACME, GLOBEX])
      await rt.httpOutbox.enqueueMany(webhooks(30, { url: receiver.url }), caller);

    expect(await rt.httpDispatcher.tick()).toBe(60);
    expect(await tally(rt)).toEqual({ 'success/1': 60 });
    expect(locks.mock.calls.map(([name]) => name)).toEqual(
      [0, 1, 2].map((n) => `http.dispatcher.partition.${n}`),
    );
    await expect(rt.engine.update('sys_http_delivery', {}, { multi: true })).rejects.toThrow(
      '[tenant-audit]',
    );
  });

  it('starts no send that could outlast its lease, and refunds it', async () => {
    const receiver = await startReceiver(hold);
    // A first send that runs out of time leaves less of the lease than a second would need.
    const httpDispatcher = { leaseMs: 3000, timeoutMs: 1600, concurrency: 1, retryBaseMs: 600_000 };
    const rt = await db.open({ partitionCount: 1, httpDispatcher });
    await rt.httpOutbox.enqueueMany(webhooks(3, { url: receiver.url }), ACME);
    await eventually(async () => {
      await rt.httpDispatcher.tick();
      expect(await tally(rt)).toHaveProperty('pending/1');
    });
    expect(await tally(rt)).toEqual({ 'pending/1': 1, 'pending/0': 2 });
  });

  it('refuses settings that cannot work', async () => {
    await expect(db.open({ httpDispatcher: { leaseMs: 1000, timeoutMs: 1000 } })).rejects.toThrow(
      /must exceed/,
    );
    await expect(db.open({ httpDispatcher: { concurrency: 0 } })).rejects.toThrow(/^concurrency must be/);
    await expect(db.open({ httpDispatcher: { retries: 3 } as never })).rejects.toThrow(/no option "retries"/);
    await expect(db.open({ httpDispatcher: { transport: {} as never } })).rejects.toThrow(/^transport must/);
  });
});
