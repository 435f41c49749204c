// A small invoicing service. Its table and its webhooks live in one database, under one tenant scope.
// `tenant-audit check examples/invoices` passes, and fails if a call on the table loses its tenant.

import { openRuntime, RuntimeError } from 'eslint-plugin-tenant-audit/runtime';
import { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { jwt } from 'hono/jwt';

const STATUS_OF_ERROR = { INVALID_VALUE: 400, RECORD_NOT_FOUND: 404 };

/** `customers` maps each tenant to the `url` and `secret` of its webhooks. `options` go to `openRuntime`. */
export async function startService({ knex, tokenSecret, customers, options }) {
  if (!(await knex.schema.hasTable('invoices'))) {
    await knex.schema.createTable('invoices', (table) => {
      table.uuid('id').primary();
      table.string('organization_id').notNullable().index();
      table.integer('cents').notNullable();
      table.boolean('paid').notNullable().defaultTo(false);
      table.timestamps();
    });
  }

  const rt = await openRuntime({
    ...options,
    database: knex,
    objects: { invoices: { tenantColumn: 'organization_id' } },
    audit: 'throw',
    auditReads: true,
    httpDispatcher: {
      ...options.httpDispatcher,
      resolveSecrets: ({ tenantId }) => customers[tenantId].secret,
    },
  });
  rt.httpDispatcher.start();
  return { rt, app: routes(rt, tokenSecret, customers) };
}

function routes({ engine, httpOutbox, httpDispatcher }, tokenSecret, customers) {
  const app = new Hono();

  app.get('/health', (c) => {
    const { isRunning, isFailing } = httpDispatcher.health();
    return c.json({ isRunning, isFailing }, isRunning && !isFailing ? 200 : 503);
  });

  // The tenant comes from the signed token, and from nowhere else.
  app.use(jwt({ secret: tokenSecret, alg: 'HS256' }));
  app.use(async (c, next) => {
    const { organizationId } = c.get('jwtPayload');
    if (!Object.hasOwn(customers, organizationId)) return c.json({ error: 'UNKNOWN_ORGANIZATION' }, 403);
    c.set('tenantId', organizationId);
    await next();
  });

  app.get('/invoices', async (c) => {
    const tenantId = c.get('tenantId');
    return c.json(await engine.find('invoices', { orderBy: { id: 'desc' }, limit: 100, tenantId }));
  });

  app.post('/invoices', async (c) => {
    const tenantId = c.get('tenantId');
    const cents = (await c.req.json().catch(() => null))?.cents;
    if (!(cents > 0)) return c.json({ error: 'INVALID_VALUE' }, 400);
    return c.json(await engine.insert('invoices', { cents }, { tenantId }), 201);
  });

  app.post('/invoices/:id/pay', async (c) => {
    const tenantId = c.get('tenantId');
    const id = c.req.param('id');
    // The webhook is sent if and only if the invoice is paid, and paying twice announces it once.
    const invoice = await engine.transaction(async (transaction) => {
      const paid = await engine.update('invoices', { paid: true }, { where: { id }, tenantId, transaction });
      const payload = { type: 'invoice.paid', data: { id, cents: paid.cents } };
      const webhook = { url: customers[tenantId].url, payload, refId: id, dedupKey: `paid ${id}` };
      await httpOutbox.enqueue(webhook, { tenantId, transaction });
      return paid;
    });
    return c.json(invoice);
  });

  app.get('/invoices/:id/webhooks', async (c) => {
    const { items } = await httpOutbox.list({ refId: c.req.param('id'), tenantId: c.get('tenantId') });
    return c.json(items);
  });

  app.get('/webhooks/stats', async (c) => c.json(await httpOutbox.stats({ tenantId: c.get('tenantId') })));

  app.post('/webhooks/recover', async (c) =>
    c.json(await httpOutbox.redeliverAll({ status: 'dead' }, { tenantId: c.get('tenantId') })),
  );

  app.onError((error, c) => {
    const status = error instanceof RuntimeError && STATUS_OF_ERROR[error.code];
    if (status) return c.json({ error: error.code }, status);
    if (error instanceof HTTPException) return error.getResponse();
    console.error(error);
    return c.json({ error: 'INTERNAL_ERROR' }, 500);
  });
  return app;
}
