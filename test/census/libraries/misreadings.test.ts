import { describe } from 'vitest';
import type { Stack } from './cases.js';
import { lowered, type Lowering } from './lowered.js';
import { drizzle, knex, kysely, prisma, typeorm } from './stacks.js';

const gap = (what: string, library: string) =>
  `gap unknown-method: the ${what} is not known to the ${library} adapter`;
const withFiles = (stack: Stack, files: Stack['files']): Stack => ({
  ...stack,
  files: { ...stack.files, ...files },
});

describe('Knex', () => {
  const mine = `db('docs').where('tenant_id', tenantId)`;
  lowered(knex, [
    [
      'an unknown method',
      `await ${mine}.widen().del();`,
      'where unread(the method widen is not known)',
      gap('method widen', 'knex'),
    ],
    [
      'an unknown method on an insert',
      `await db('docs').insert({ id }).orClobber();`,
      'row unread(the method orClobber is not known)',
      gap('method orClobber', 'knex'),
    ],
    [
      'an unknown getter',
      `await ${mine}.xor.where('id', id);`,
      'where unread(the getter xor is not known)',
      gap('getter xor', 'knex'),
    ],
    [
      'harmless methods',
      `await ${mine}.orderBy('id').forUpdate().on('query', () => {}).timeout(1);`,
      'where tenant_id = tenantId',
    ],
    [
      'a member that is only read',
      `const q = ${mine}; console.log(q.client.driverName, q.toSQL().toNative()); await q;`,
      'where tenant_id = tenantId',
    ],
    [
      'the or getter',
      `await ${mine}.or.where('id', id).del();`,
      'query delete docs',
      'where any(tenant_id = tenantId, id = id)',
    ],
    ['the not getter', `await db('docs').not.where('tenant_id', tenantId).where('id', id);`, 'where id = id'],
    ['truncate', `await ${mine}.truncate();`, 'where all()'],
    [
      'a list of columns',
      `await db('docs').whereIn(['tenant_id', 'id'], input.map((one) => [tenantId, one]));`,
      'where all(tenant_id = tenantId, id = one)',
    ],
    [
      'a column in raw text',
      `await db('docs').where('tenant_id', db.raw('docs.tenant_id'));`,
      'where tenant_id ~ docs.tenant_id',
    ],
    [
      'columns in an object',
      `await db('notes').join('docs', { 'docs.tenant_id': 'notes.body' });`,
      'where docs.tenant_id ~ notes.body',
    ],
    [
      'an update leaves its joins out',
      `await db('notes').join('docs', (join) => join.on('docs.id', 'doc_id').onVal('tenant_id', tenantId)).update({});`,
      'where docs.id ~ doc_id',
    ],
    [
      'a join in text',
      `await db('plans').joinRaw('join docs d on true');`,
      'query read plans docs',
      'where unread(a join in SQL is not read)',
    ],
    [
      'an upsert with no target',
      `await db('users').insert({ id, email: maybe }).onConflict().merge();`,
      'conflict id',
      'conflict email',
    ],
    ["a query in an event's listener", `input.on('close', () => db('docs').del());`, 'query delete docs'],
  ]);
});

describe('Kysely', () => {
  const merge = `db.mergeInto('docs').using('notes', (join) => join.on('docs.tenant_id', '=', tenantId))`;
  const insert = `db.insertInto('docs').values({ id })`;
  lowered(kysely, [
    [
      'an unknown method',
      `await db.deleteFrom('docs').orWhere('id', '=', id).execute();`,
      gap('method orWhere', 'kysely'),
    ],
    [
      'the matched rows of a merge',
      `await ${merge}.whenMatchedAnd('slug', '=', id).thenDelete().execute();`,
      'where all(docs.tenant_id = tenantId, slug = id)',
    ],
    [
      'the other rows of a merge',
      `await ${merge}.whenNotMatchedBySource().thenDelete().execute();`,
      'where all()',
    ],
    ['insert or replace', `await ${insert}.orReplace().execute();`, 'query save docs'],
    [
      'a named constraint',
      `await ${insert}.onConflict((oc) => oc.constraint('key').doUpdateSet({})).execute();`,
      'conflict id',
    ],
    [
      "an index's predicate",
      `await ${insert}.onConflict((oc) => oc.column('id').where('tenant_id', '=', tenantId).doUpdateSet({}).where('slug', '=', id)).execute();`,
      'where slug = id',
    ],
    ['a list of tables', `await db.selectFrom(['plans', 'docs']).execute();`, 'query read plans docs'],
  ]);
});

describe('Drizzle', () => {
  const prepared = `const remove = db.delete(docs).where(eq(docs.id, sql.placeholder('key'))).prepare('remove');`;
  lowered({ ...drizzle, imports: `${drizzle.imports} import { near } from 'drizzle-orm';` }, [
    [
      'an unknown operator',
      `await db.delete(docs).where(and(eq(docs.id, id), near(docs.slug, id)));`,
      'where all(docs.id = id, unread(the operator near is not known))',
      gap('operator near', 'drizzle'),
    ],
    ['an unknown option', `await db.query.docs.findMany({ filter: {} });`, gap('option filter', 'drizzle')],
    [
      'an operator under another name',
      `await db.query.docs.findMany({ where: (row, { eq: same }) => same(row.id, id) });`,
      'where id = id',
    ],
    ['the older relational form', `await db._query.docs.findMany();`, 'query read docs'],
    ['an update from another table', `await db.update(notes).set({}).from(docs);`, 'query update notes docs'],
    [
      'a write in a CTE',
      `const gone = db.$with('gone').as(db.delete(docs).returning()); await db.with(gone).select().from(gone);`,
      'query delete docs',
      'query read ?',
    ],
    [
      "a subquery's column",
      `const own = db.select().from(tenants).as('own'); await db.delete(docs).where(eq(docs.tenantId, own.id));`,
      'where all()',
      'where docs.tenantId ~ own.id',
    ],
    [
      'a table as the key of a map',
      `new Map<object, number>().delete(docs); await db.delete(plans);`,
      'query delete plans',
    ],
    [
      'each run of a prepared statement',
      `${prepared} await remove.execute({ key: id }); await remove.execute({ key: maybe });`,
      'where docs.id = id',
      'where docs.id = maybe',
    ],
    ['a prepared statement that is run out of sight', `${prepared} return remove;`, 'where docs.id = call'],
  ]);
});

describe('Prisma', () => {
  const typed = withFiles(prisma, { 'prisma/sql/dropDoc.sql': 'DELETE FROM "Doc" WHERE id = $1' });
  const extend = (model: string, self: string) =>
    `prisma.$extends({ model: { ${model}: { drop(key: string) { return ${self}.delete({ where: { id: key } }); } } } });`;
  lowered({ ...typed, imports: `${prisma.imports} import { dropDoc, lost } from '@prisma/client/sql';` }, [
    [
      'an unknown method',
      `await prisma.doc.purge({ where: { tenantId } });`,
      'query update Doc',
      gap('method purge', 'prisma'),
    ],
    [
      'an unknown option',
      `await prisma.doc.deleteMany({ where: { tenantId }, everywhere: true });`,
      'where unread(the option everywhere is not known)',
      gap('option everywhere', 'prisma'),
    ],
    [
      'an unknown operator',
      `await prisma.doc.deleteMany({ where: { tenantId: { near: id } } });`,
      gap('operator near', 'prisma'),
    ],
    [
      'a raw query for MongoDB',
      `await prisma.doc.findRaw({ filter: { tenantId } });`,
      'where unread(the arguments of findRaw are not read)',
    ],
    [
      'a validator',
      `await prisma.doc.findMany(Prisma.validator()({ where: Prisma.validator()({ tenantId }) }));`,
      'where tenantId = tenantId',
    ],
    ['TypedSQL', `await prisma.$queryRawTyped(dropDoc(id));`, 'query delete Doc', 'where id = id'],
    [
      'TypedSQL with no file',
      `await prisma.$queryRawTyped(lost(id));`,
      'where unread(the file of its statement could not be found)',
    ],
    [
      'a model in a typed field',
      `class Store { constructor(private rows: Prisma.NoteDelegate) {} drop() { return this.rows.deleteMany(); } }`,
      'query delete Note',
    ],
    [
      'a model that subclasses pass',
      `class Store { constructor(private rows: any) {} drop() { return this.rows.delete({ where: { id } }); } } class Docs extends Store { constructor() { super(prisma.doc); } } new Docs().drop();`,
      'query delete Doc',
    ],
    ["one model's extension", extend('doc', 'this'), 'query delete Doc'],
    ["every model's extension", extend('$allModels', 'Prisma.getExtensionContext(this)'), 'query delete ?'],
  ]);
});

describe('TypeORM', () => {
  const mine = `docs.createQueryBuilder('d').where('d.tenantId = :key', { key: tenantId })`;
  lowered({ ...typeorm, imports: `${typeorm.imports} import { Near } from 'typeorm';` }, [
    ['an unknown method of a builder', `await ${mine}.widen().getMany();`, gap('method widen', 'typeorm')],
    [
      'an unknown method of a repository',
      `await source.getRepository(Doc).purge();`,
      'query update docs',
      gap('method purge', 'typeorm'),
    ],
    ['conditions in place of options', `await docs.find({ tenantId });`, gap('option tenantId', 'typeorm')],
    ['an unknown operator', `await docs.findBy({ tenantId: Near(id) });`, gap('operator Near', 'typeorm')],
    [
      'whereExists replaces',
      `await ${mine}.whereExists(docs.createQueryBuilder('o')).getMany();`,
      'where exists of docs[all()]',
    ],
    [
      'find options',
      `await docs.createQueryBuilder('d').setFindOptions({ where: { tenantId } }).getMany();`,
      'where tenantId = tenantId',
    ],
    [
      'a parameter that is set later',
      `const q = docs.createQueryBuilder('d').where('d.id = :id'); q.setParameter('id', maybe); await q.getOne();`,
      'where d.id = maybe',
    ],
    [
      'a parameter that is set twice',
      `await ${mine}.andWhere('d.id = :key', { key: id }).getOne();`,
      'where all(d.tenantId = id, d.id = id)',
    ],
    [
      "a subquery's conditions are its own",
      `await docs.createQueryBuilder('d').where((q) => { q.subQuery().from(Doc, 'o').where('tenantId = :tenantId', { tenantId }); return 'd.slug = :id'; }, { id }).getMany();`,
      'where d.slug = id',
    ],
    ['remove goes by the key alone', `await docs.remove({ id, tenantId });`, 'where id = id'],
    ['preload reads', `await docs.preload({ id, tenantId });`, 'query read docs', 'where id = id'],
    [
      'a relation builder',
      `await source.createQueryBuilder().relation(Note, 'doc').of(id).remove(maybe);`,
      'query update Note',
      'where id in id',
    ],
  ]);
});

describe("TypeORM's EntitySchema", () => {
  const schemas = `
    import { EntitySchema } from 'typeorm';
    const base = { key: { type: String, primary: true } };
    export const Shed = new EntitySchema({ name: 'Shed', tableName: 'sheds', columns: { ...base, tenantId: { type: String } } });
    export const Tool = new EntitySchema({ name: 'Tool', columns: base, relations: { shed: { type: 'many-to-one', target: 'Shed' } } });`;
  const stack = withFiles(typeorm, { 'src/schemas.ts': schemas });
  lowered({ ...stack, imports: `${stack.imports} import { Shed, Tool } from './schemas';` }, [
    [
      'names its table and its key',
      `await source.getRepository(Shed).remove({ key: id, tenantId });`,
      'query delete sheds',
      'where key = id',
    ],
    [
      'has relations',
      `await source.manager.findBy(Tool, { shed: { tenantId } });`,
      'query read Tool',
      'where sheds[tenantId = tenantId]',
    ],
  ]);
});

describe('what a version does with undefined', () => {
  const uses = (find: string, write: string): Lowering[] => [
    ['in a read', `await docs.findBy({ tenantId });`, `drops ${find}`],
    ['in a write', `await docs.delete({ tenantId });`, `drops ${write}`],
    ['in a builder', `await docs.createQueryBuilder().where({ tenantId }).getMany();`, 'drops nothing'],
  ];
  describe.each([
    ['^0.3.20', '', 'undefined,null', 'nothing'],
    ['catalog:', '', 'undefined,null', 'nothing'],
    ['0.3.31', `null: 'sql-null'`, 'undefined', 'undefined'],
    ['^1.1.0', '', 'nothing', 'nothing'],
    ['^1.1.0', `undefined: 'ignore'`, 'undefined', 'undefined'],
  ])('TypeORM %s %s', (range, setting, find, write) => {
    const options = setting && `export const options = { invalidWhereValuesBehavior: { ${setting} } };`;
    lowered(
      withFiles(typeorm, { 'package.json': { dependencies: { typeorm: range } }, 'src/options.ts': options }),
      uses(find, write),
    );
  });

  describe.each([
    ['1.0.0-beta.2', 'undefined'],
    ['1.0.0-rc.6', 'nothing'],
  ])('Drizzle %s', (range, drops) => {
    const stack = withFiles(drizzle, { 'package.json': { dependencies: { 'drizzle-orm': range } } });
    lowered({ ...stack, imports: `${stack.imports} import { EmptyFilter } from 'drizzle-orm';` }, [
      ['in a filter', `await db.query.docs.findMany({ where: { tenantId } });`, `drops ${drops}`],
      [
        'as EmptyFilter',
        `await db.query.docs.findMany({ where: { tenantId: maybe ?? EmptyFilter } });`,
        'where either(tenantId = maybe, all())',
      ],
    ]);
  });
});
