import { describe } from 'vitest';
import { lowered } from './lowered.js';
import { drizzle, knex, kysely, prisma, typeorm } from './stacks.js';

describe('what Knex stores and gives', () => {
  lowered(knex, [
    [
      'an update gives a count',
      `await db('docs').where({ slug: id }).update(input);`,
      'where slug = id',
      'written input',
      'gives count',
    ],
    [
      'an update that returns rows gives a list',
      `await db('docs').update('title', id).returning('id');`,
      'written title = id',
      'gives many',
    ],
    ['so does one that names them first', `await db('docs').returning('id').del();`, 'gives many'],
    ['or in its own arguments', `await db('docs').update({ title: id }, ['id']);`, 'gives many'],
    ['a column and a value are no such arguments', `await db('docs').update('title', id);`, 'gives count'],
    ['an increment is computed', `await db('docs').increment('views', 1);`, 'written views = computed'],
    [
      'both halves of an upsert',
      `await db('docs').insert({ id }).onConflict('id').merge(input);`,
      'written {id}',
      'written input on conflict',
      'conflict id',
    ],
    [
      'a list of merged columns stores nothing more',
      `await db('docs').insert({ id }).onConflict('id').merge(['title']);`,
      'written {id}',
    ],
    ['an ignored conflict', `await db('docs').insert({ id }).onConflict('id').ignore();`, 'conflict ignored'],
    [
      'a value that one branch stores',
      `const q = db('docs').update({ id }); if (flag) q.update('title', id); await q;`,
      'written {id}',
      'written title = id sometimes',
    ],
    [
      'renamed fields',
      `await db('docs as d').first('d.tenant_id as owner', { key: 'd.id' });`,
      'gives one or undefined',
      'field owner: d.tenant_id',
      'field key: d.id',
    ],
    ['a count has a row when none matches', `await db('docs').count('* as n').first();`, 'gives summary'],
    ['a count of groups does not', `await db('docs').count('* as n').groupBy('slug');`, 'gives many'],
    ['an aggregate in text', `await db('docs').first(db.raw('count(*) as n'));`, 'gives summary'],
    ['a plucked column', `await db('docs').pluck('tenant_id');`, 'gives tenant_id'],
    ['a whole filter from elsewhere', `await db('docs').where(input.body);`, 'where unread(input.body)'],
  ]);
});

describe('what Kysely stores and gives', () => {
  lowered(kysely, [
    ['a count throws nothing', `await db.deleteFrom('docs').executeTakeFirstOrThrow();`, 'outcome one'],
    [
      'a returned row does',
      `await db.deleteFrom('docs').returningAll().executeTakeFirstOrThrow();`,
      'outcome throws',
    ],
    [
      'an update',
      `await db.updateTable('docs').set('title', id).set(() => ({ slug: id })).executeTakeFirst();`,
      'written title = id',
      'written {slug}',
      'gives count under numUpdatedRows',
    ],
    [
      'an update that returns its row',
      `await db.updateTable('docs').set(input).returningAll().executeTakeFirst();`,
      'written input',
      'gives one or undefined',
    ],
    [
      'both halves of an upsert',
      `await db.insertInto('docs').values({ id }).onConflict((oc) => oc.column('id').doUpdateSet(input)).execute();`,
      'written {id}',
      'written input on conflict',
      'conflict id',
    ],
    [
      'an ignored conflict',
      `await db.insertInto('docs').values({ id }).onConflict((oc) => oc.doNothing()).execute();`,
      'conflict ignored',
    ],
    [
      'renamed fields',
      `await db.selectFrom('docs as d').select(['d.id as key']).selectAll('d').execute();`,
      'field key: d.id',
      'field *: d.*',
    ],
    [
      'an aggregate',
      `await db.selectFrom('docs').select((eb) => eb.fn.countAll().as('n')).executeTakeFirst();`,
      'gives summary',
    ],
  ]);
});

describe('what Drizzle stores and gives', () => {
  lowered(drizzle, [
    [
      'an update',
      `await db.update(docs).set(input).where(eq(docs.slug, id));`,
      'where docs.slug = id',
      'written input',
    ],
    [
      'both halves of an upsert',
      `await db.insert(docs).values({ id }).onConflictDoUpdate({ target: docs.id, set: input });`,
      'written {id}',
      'written input on conflict',
      'conflict id',
    ],
    [
      'an ignored conflict',
      `await db.insert(docs).values({ id }).onConflictDoNothing();`,
      'conflict ignored',
    ],
    [
      'renamed fields',
      `await db.select({ owner: docs.tenantId, doc: docs, inner: { key: docs.id } }).from(docs);`,
      'field owner: docs.tenantId',
      'field doc: docs.*',
      'field inner.key: docs.id',
    ],
    [
      'a join nests its rows',
      `await db.select().from(notes).innerJoin(docs, eq(docs.id, notes.parent));`,
      'field notes: notes.*',
      'field docs: docs.*',
    ],
    ['an aggregate', 'await db.select({ n: sql`count(*)` }).from(docs);', 'gives summary'],
    ['a count', `await db.$count(docs);`, 'gives count'],
    ['a missing row', `await db.query.docs.findFirst({});`, 'gives one or undefined'],
  ]);
});

describe('what Prisma stores and gives', () => {
  lowered(prisma, [
    [
      'a relation called on a result',
      `await prisma.user.findUnique({ where: { id } }).docs({ where: { slug: maybe } });`,
      'query read User',
      'where id = id',
      'query read Doc',
      'where all(slug = maybe, User[id = id])',
    ],
    [
      'a unique update',
      `await prisma.doc.update({ where: { token: id }, data: input });`,
      'where token = id',
      'written input',
      'unique true',
    ],
    [
      'an update of many',
      `await prisma.doc.updateMany({ where: { id }, data: { slug: id } });`,
      'written {slug}',
      'gives count under count',
      'unique false',
    ],
    [
      'both halves of an upsert',
      `await prisma.doc.upsert({ where: { id }, create: { id }, update: input });`,
      'written {id}',
      'written input on conflict',
    ],
    [
      'options from elsewhere',
      `await prisma.doc.updateMany(input);`,
      'where unread(input.where)',
      'written input.data',
    ],
    [
      'skipped duplicates',
      `await prisma.doc.createMany({ data: [], skipDuplicates: true });`,
      'conflict ignored',
    ],
    [
      'duplicates that fail',
      `await prisma.doc.createMany({ data: [], skipDuplicates: false });`,
      'conflict fails',
    ],
    [
      'spreads keep their values, and the keys that they may replace',
      `await prisma.doc.findMany({ where: { ...input.a, tenantId, ...input.b } });`,
      'where all(tenantId = tenantId, unread(input.a), unread(input.b over tenantId))',
    ],
    [
      'included rows',
      `await prisma.note.findFirst({ select: { id: true, doc: { include: { cover: false, notes: { where: { id } } } } } });`,
      'gives one or null',
      'included doc: Doc all()',
      'included doc.notes: Note id = id',
    ],
  ]);
});

describe('what TypeORM stores and gives', () => {
  lowered(typeorm, [
    ['a missing raw row', `await docs.createQueryBuilder().getRawOne();`, 'gives one or undefined'],
    [
      'an update',
      `await docs.update({ slug: id }, input);`,
      'where slug = id',
      'written input',
      'gives count under affected',
    ],
    ['a saved entity', `await docs.save(input);`, 'written input'],
    [
      "a builder's update",
      `await source.createQueryBuilder().update(Doc, { id }).set(input).execute();`,
      'written {id}',
      'written input',
    ],
    [
      'an ignored conflict',
      `await docs.createQueryBuilder().insert().values({ id }).orIgnore().execute();`,
      'conflict ignored',
    ],
    ['a pair', `await docs.findAndCount();`, 'gives many under 0'],
    [
      'relations as a list',
      `await source.getRepository(Note).findOne({ relations: ['doc'] });`,
      'gives one or null',
      'included doc: docs all()',
    ],
    [
      'relations as an object',
      `await source.getRepository(Note).find({ relations: { doc: true } });`,
      'included doc: docs all()',
    ],
    [
      'a join that loads',
      `await source.getRepository(Note).createQueryBuilder('n').leftJoinAndSelect('n.doc', 'd', 'd.slug = :id', { id }).getOne();`,
      'included doc: docs d.slug = id',
    ],
  ]);
});
