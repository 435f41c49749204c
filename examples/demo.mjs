// Two tenants use the service in invoices/, over HTTP and on SQLite. Run it with: npm run demo

import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { serve } from '@hono/node-server';
import { sign } from 'hono/jwt';
import Knex from 'knex';
import { Webhook } from 'standardwebhooks';
import { startService } from './invoices/service.mjs';

const step = (title) => console.log(`\n${title}`);
const say = (who, what) => console.log(`  ${who.padEnd(9)}${what}`);
const newSecret = () => randomBytes(24).toString('base64');

// The customers' side: it checks each signature, and is down for globex at first.
const down = new Set(['globex']);
const received = [];
const receiver = createServer(async (request, response) => {
  const customer = request.url.slice(1);
  const event = new Webhook(customers[customer].secret).verify(await text(request), request.headers);
  const status = down.has(customer) ? 503 : 200;
  received.push(`/${customer} got a correctly signed ${event.type}, and answered ${status}`);
  response.writeHead(status).end();
});
await once(receiver.listen(0, '127.0.0.1'), 'listening');
const customer = (name) => ({
  url: `http://127.0.0.1:${receiver.address().port}/${name}`,
  secret: newSecret(),
});
const customers = { acme: customer('acme'), globex: customer('globex') };

const knex = Knex({ client: 'better-sqlite3', connection: { filename: ':memory:' }, useNullAsDefault: true });
const tokenSecret = newSecret();
const { rt, app } = await startService({
  knex,
  tokenSecret,
  customers,
  options: {
    posture: 'isolated',
    allowAddresses: ['127.0.0.1'],
    logger: { warn() {} },
    httpDispatcher: { pollIntervalMs: 50, retryBaseMs: 200, maxAttempts: 2 },
  },
});
const server = serve({ fetch: app.fetch, hostname: '127.0.0.1', port: 0 });
await once(server, 'listening');

async function call(organizationId, method, path, body) {
  const response = await fetch(`http://127.0.0.1:${server.address().port}${path}`, {
    method,
    headers: { authorization: `Bearer ${await sign({ organizationId }, tokenSecret)}` },
    body: JSON.stringify(body),
  });
  return { status: response.status, body: await response.json() };
}

async function showWebhook(tenant, invoiceId) {
  for (;;) {
    const [{ status, attempts, finishedAt }] = (await call(tenant, 'GET', `/invoices/${invoiceId}/webhooks`))
      .body;
    for (const line of received.splice(0)) say('receiver', line);
    if (finishedAt) return say('outbox', `${status} on attempt ${attempts}`);
    await sleep(20);
  }
}

async function issueAndPay(tenant, cents) {
  const { id } = (await call(tenant, 'POST', '/invoices', { cents })).body;
  const { status, body } = await call(tenant, 'POST', `/invoices/${id}/pay`);
  say('service', `${status}, ${body.cents} cents paid`);
  await showWebhook(tenant, id);
  return id;
}

step('1. acme pays an invoice. The row and its webhook are written in one transaction.');
const acmeInvoice = await issueAndPay('acme', 1200);

step("2. globex asks to pay acme's invoice, and learns nothing of it.");
const refusal = await call('globex', 'POST', `/invoices/${acmeInvoice}/pay`);
say('service', `${refusal.status} ${refusal.body.error}`);
say('service', `globex has ${(await call('globex', 'GET', '/invoices')).body.length} invoices`);

step('3. globex pays its own, while its receiver is down.');
const globexInvoice = await issueAndPay('globex', 700);
say('stats', JSON.stringify((await call('globex', 'GET', '/webhooks/stats')).body.counts));

step('4. The receiver is back, and globex asks for all that it missed.');
down.clear();
say('service', JSON.stringify((await call('globex', 'POST', '/webhooks/recover')).body));
await showWebhook('globex', globexInvoice);

step('5. Code that has lost its tenant is refused.');
// tenant-audit: allow require-tenant-classification -- the mistake is made on purpose, to show the audit
await rt.engine.delete('invoices', { multi: true }).catch((error) => say('audit', error.message));

server.close();
receiver.close();
await rt.close();
await knex.destroy();
