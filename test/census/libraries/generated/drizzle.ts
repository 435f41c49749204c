import Database from 'better-sqlite3';
import { and, eq, exists, inArray, isNull, ne, not, or, sql } from 'drizzle-orm';
import { drizzle as connect } from 'drizzle-orm/better-sqlite3';
import { sqliteTable, text } from 'drizzle-orm/sqlite-core';
import { drizzle as stack } from '../stacks.js';
import { built, code, nested, oneOf, SCHEMA, several, TENANT, type Subject } from './grammar.js';

const docs = sqliteTable('docs', {
  id: text('id').primaryKey(),
  tenantId: text('tenant_id'),
  slug: text('slug'),
});
const notes = sqliteTable('notes', { id: text('id').primaryKey(), parent: text('doc_id') });

const tenant = oneOf(
  code`${oneOf('eq', 'eq', 'eq', 'ne')}(docs.tenantId, ${TENANT})`,
  code`inArray(docs.tenantId, [${TENANT}])`,
  oneOf(
    'sql`${docs.tenantId} = ${tenantId}`',
    'eq(docs.tenantId, sql`${tenantId}`)',
    'eq(docs.tenantId, sql`tenant_id`)',
  ),
  oneOf(
    '(maybe ? eq(docs.tenantId, maybe) : undefined)',
    'eq(docs.tenantId, docs.tenantId)',
    'isNull(docs.tenantId)',
  ),
);
const other = oneOf(
  'eq(docs.id, id)',
  'undefined',
  "sql`slug > 'z' or slug = 'same'`",
  "sql`slug > 'z' or slug > ''`",
);
const condition = nested(oneOf(tenant, tenant, other), (inner) =>
  oneOf(
    code`${oneOf('and', 'and', 'or')}(${several(inner, 3, ', ')})`,
    code`and(${inner}, ...(flag ? [${inner}] : []))`,
    code`and(${inner}, not(${inner}))`,
    code`(flag ? ${inner} : ${inner})`,
  ),
);
const step = code`.where(${condition})`;
const link = oneOf(
  'eq(docs.id, notes.parent)',
  code`${oneOf('and', 'and', 'or')}(eq(docs.id, notes.parent), ${condition})`,
);
const start = oneOf(
  'db.select({ id: docs.id }).from(docs)',
  'db.delete(docs)',
  `db.update(docs).set({ slug: 'changed' })`,
);

export const drizzle: Subject = {
  stack,
  bodies: oneOf(
    built(code`${start}.$dynamic()`, step, oneOf('', '.prepare().execute()'), true),
    code`const all = [${condition}]; if (flag) all.push(${condition}); return await ${start}.where(${oneOf('and', 'and', 'or')}(...all));`,
    code`return await db.query.docs.findMany({ where: ${oneOf('', '() => ')}${condition} });`,
    code`return await db.select({ id: notes.id }).from(notes).${oneOf('innerJoin', 'leftJoin')}(docs, ${link})${oneOf('', step)};`,
    code`return await db.update(notes).set({ parent: 'a1' }).from(docs).where(${oneOf(link, condition)});`,
    code`return await db.delete(notes).where(${oneOf(code`inArray(notes.parent, db.select({ id: docs.id }).from(docs)${step})`, code`exists(db.select().from(docs).where(${oneOf(link, condition)}))`)});`,
    code`return await db.insert(docs).values({ id, tenantId }).onConflictDoUpdate({ target: docs.id, set: { slug: 'changed' }, ${oneOf('setWhere', 'where', 'targetWhere')}: ${condition} });`,
  ),
  open() {
    const sqlite = new Database(':memory:').exec(SCHEMA);
    const db = connect(sqlite, { schema: { docs, notes } });
    const scope = { db, docs, notes, and, eq, exists, inArray, isNull, ne, not, or, sql };
    return Promise.resolve({ scope, sqlite, close: () => sqlite.close() });
  },
};
