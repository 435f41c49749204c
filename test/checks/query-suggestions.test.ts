import { describe, expect, it } from 'vitest';
import { inspect } from './harness.js';

const SETTINGS = { preset: 'recommended' } as const;

const KNEX = {
  'package.json': JSON.stringify({ dependencies: { express: '^5', knex: '^3' } }),
  'db/client.ts': "import knex from 'knex'; export const db = knex({});",
  'schema.sql':
    'create table note (id text primary key, tenant_id text, title text, pinned bool, created_at date);',
};
const DRIZZLE = {
  'package.json': JSON.stringify({ dependencies: { express: '^5', 'drizzle-orm': '^0.45' } }),
  'db/client.ts': "import { drizzle } from 'drizzle-orm/node-postgres'; export const db = drizzle('');",
  'db/schema.ts': `import { pgTable, text } from 'drizzle-orm/pg-core';
    export const notes = pgTable('note', { id: text('id').primaryKey(), tenantId: text('tenant_id'), title: text('title') });`,
};
const HEAD = `import { eq } from 'drizzle-orm';
import { db } from './db/client.js';
import { notes } from './db/schema.js';
app.get('/me', (req, res) => res.json(req.user.tenantId));
`;

const route = (body: string) => `${HEAD}app.post('/x/:id', async (req, res) => { ${body} });`;

/** The source after the suggestion of its only finding, which must then be gone. */
function fixed(source: string, files = {}) {
  const shown = inspect({ ...files, 'a.ts': source }, SETTINGS).shown();
  expect(shown).toHaveLength(1);
  const after = shown[0].suggestions[0]?.[1];
  if (after) expect(inspect({ ...files, 'a.ts': after }, SETTINGS).shown()).toEqual([]);
  return after;
}

describe("adding the session's tenant", () => {
  it.each([
    [
      'await prisma.invoice.delete({ where: { id: req.params.id } });',
      '{ id: req.params.id, tenantId: req.user.tenantId }',
      {},
    ],
    [
      'res.json(await prisma.invoice.findMany());',
      'findMany({ where: { tenantId: req.user.tenantId } })',
      {},
    ],
    [
      'await prisma.invoice.deleteMany({ where: { tenantId: req.params.id } });',
      '{ where: { tenantId: req.user.tenantId } }',
      {},
    ],
    [
      "await db('note').where({ id: req.params.id }).del();",
      "}).where('tenant_id', '=', req.user.tenantId).del()",
      KNEX,
    ],
    [
      'await db.delete(notes).where(eq(notes.id, req.params.id));',
      'and(eq(notes.id, req.params.id), eq(notes.tenantId, req.user.tenantId))',
      DRIZZLE,
    ],
    [
      'res.json(await db.select().from(notes));',
      'from(notes).where(eq(notes.tenantId, req.user.tenantId))',
      DRIZZLE,
    ],
  ])('settles %s', (body, expected, files) => {
    expect(fixed(route(body), files)).toContain(expected);
  });

  it('imports the operator that it adds', () => {
    expect(fixed(route('await db.delete(notes).where(eq(notes.id, req.params.id));'), DRIZZLE)).toContain(
      "import { and, eq } from 'drizzle-orm'",
    );
  });

  it('uses the tenant that a function is given', () => {
    const source = `${route('await drop(req.params.id, req.user.tenantId);')}
      const drop = (id: string, tenantId: string) => prisma.invoice.delete({ where: { id } });`;
    expect(fixed(source)).toContain('{ id, tenantId }');
  });

  it("passes over a tenant that is the client's", () => {
    const body =
      'const { tenantId } = req.body; await prisma.invoice.delete({ where: { id: req.params.id } });';
    expect(fixed(route(body))).toContain('tenantId: req.user.tenantId }');
  });

  it.each([
    [
      'the filter is made elsewhere',
      route('const where = { id: req.params.id }; await prisma.invoice.delete({ where });'),
      {},
    ],
    [
      'an OR would escape it',
      route("await db('note').where('id', req.params.id).orWhere('pinned', true).del();"),
      KNEX,
    ],
    [
      'no session is in sight',
      "app.post('/x/:id', (req) => prisma.invoice.delete({ where: { id: req.params.id } }));",
      {},
    ],
  ])('is not offered where %s', (_, source, files) => {
    expect(fixed(source, files)).toBeUndefined();
  });
});

describe("naming a payload's fields", () => {
  const where = 'where: { id: req.params.id, tenantId: req.user.tenantId }';

  it.each([
    [`await prisma.invoice.update({ ${where}, data: req.body });`, 'data: { status: req.body.status }', {}],
    [
      `const data = req.body; await prisma.invoice.update({ ${where}, data });`,
      'data: { status: data.status }',
      {},
    ],
    [
      "await db('note').where({ tenant_id: req.user.tenantId }).update({ ...req.body, pinned: false });",
      'update({ title: req.body.title, pinned: false })',
      KNEX,
    ],
    [
      "await db('note').where({ tenant_id: req.user.tenantId }).update(req.body);",
      'update({ title: req.body.title, pinned: req.body.pinned })',
      KNEX,
    ],
  ])('settles %s', (body, expected, files) => {
    expect(fixed(route(body), files)).toContain(expected);
  });
});
