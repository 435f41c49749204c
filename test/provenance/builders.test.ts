import { describe } from 'vitest';
import { manifest, project, route } from './project.js';

const { proves, reports } = project({
  'package.json': manifest('express', 'drizzle-orm'),
  'src/db.ts': `
    import { drizzle } from 'drizzle-orm/node-postgres';
    import { pgTable, text } from 'drizzle-orm/pg-core';
    export const db = drizzle('');
    export const docs = pgTable('docs', { id: text('id').primaryKey(), orgId: text('org_id') });`,
});

const inserting = (rest: string) =>
  route(
    `const made = await db.insert(docs).values({ orgId: req.user.orgId }).returning({ id: docs.id });
     if (!made[0]) throw new Error('Not stored');
     ${rest}`,
    "import { eq } from 'drizzle-orm'; import { db, docs } from './db';",
  );

describe("a builder's insert gives a list of its rows", () => {
  reports(
    'so the code after a test of the first is followed',
    'require-tenant-classification params.id',
    inserting('await db.delete(docs).where(eq(docs.id, req.params.id));'),
  );
  proves(
    "and their ids are the caller's",
    "shows that it is the caller's",
    inserting('await db.delete(docs).where(eq(docs.id, made[0].id));'),
  );
});

describe('a filter that is left out where a list of conditions is empty', () => {
  const listing = (conditions: string) =>
    route(
      `const conditions = ${conditions};
       res.json(await db.select().from(docs).where(conditions.length > 0 ? and(...conditions) : undefined));`,
      "import { and, eq } from 'drizzle-orm'; import { db, docs } from './db'; import { conditionsOf } from 'acme';",
    );
  reports('is no error if the list was made out of sight', '', listing('[...conditionsOf()]'));
  reports('is one if the list is seen to be empty', 'no-unchecked-read', listing('[]'));
});
