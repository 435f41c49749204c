import { EntitySchema, MikroORM } from '@mikro-orm/better-sqlite';
import { built, code, nested, oneOf, SCHEMA, several, TENANT, type Sqlite, type Subject } from './grammar.js';

const ENTITIES = `
  const Doc = new EntitySchema({
    name: 'Doc',
    tableName: 'docs',
    properties: { id: { type: 'string', primary: true }, tenantId: { type: 'string' }, slug: { type: 'string' } },
    filters: {
      own: { name: 'own', cond: (args) => ({ tenantId: args.tenantId }), default: true },
      same: { name: 'same', cond: { slug: 'same' } },
    },
  });
  const Note = new EntitySchema({
    name: 'Note',
    tableName: 'notes',
    properties: { id: { type: 'string', primary: true }, doc: { kind: 'm:1', entity: () => Doc } },
  });`;

const value = oneOf(
  TENANT,
  TENANT,
  code`[${TENANT}]`,
  code`{ ${oneOf('$eq', '$eq', '$ne', '$gte')}: ${TENANT} }`,
  code`{ ${oneOf('$in', '$nin')}: [tenantId] }`,
);
const fields = oneOf(code`tenantId: ${value}`, 'id', `slug: 'same'`, '...(flag && { tenantId })');
const filter = nested(code`{ ${several(fields, 2, ', ')} }`, (inner) =>
  oneOf(code`{ ${oneOf('$and', '$or')}: [${several(inner, 2, ', ')}] }`, code`{ $not: ${inner} }`),
);
const switches = oneOf(
  'false',
  'false',
  'flag',
  `['same']`,
  code`{ own: ${oneOf('false', 'false', 'flag', '{ tenantId }')} }`,
);
const options = oneOf('{}', code`{ filters: ${switches} }`, code`{ filters: ${switches} }`);
const criteria = oneOf(filter, filter, 'id', '[id]');
const step = oneOf(
  code`${oneOf('.where', '.andWhere', '.andWhere', '.orWhere')}(${filter})`,
  code`${oneOf('.where', '.andWhere', '.orWhere')}(${oneOf(`'tenant_id = ?', [tenantId]`, `"tenant_id = ? or slug = 'same'", [tenantId]`)})`,
);
const plain = '.then((rows) => JSON.parse(JSON.stringify(rows)))';

const bodies = code`const em = orm.em.fork(); em.setFilterParams('own', { tenantId }); ${oneOf(
  code`return await em.find(Doc, ${criteria}, ${options})${plain};`,
  code`return await em.getRepository(Doc).nativeDelete(${criteria}, ${options});`,
  code`return await em.nativeUpdate(Doc, ${criteria}, { slug: 'changed' }, ${options});`,
  code`return await em.find(Note, { doc: ${filter} }, { filters: false })${plain};`,
  built(
    code`em.qb(Doc)${oneOf(`.select('*')`, '.delete()', `.update({ slug: 'changed' })`)}`,
    step,
    oneOf('.execute()'),
    true,
  ),
  oneOf(
    `await em.upsert(Doc, { id, tenantId, slug: 'changed' });`,
    'await em.remove(em.getReference(Doc, id)).flush();',
    code`const doc = await em.findOne(Doc, id, ${options}); if (doc) doc.slug = 'changed'; await em.flush();`,
  ),
)}`;

export function mikroOrm(settings: { ignoreUndefinedInQuery?: true } = {}): Subject {
  return {
    stack: {
      files: {
        'package.json': { dependencies: { '@mikro-orm/better-sqlite': '6' } },
        'src/db.ts': `
          import { EntitySchema, MikroORM } from '@mikro-orm/better-sqlite';
          ${ENTITIES}
          export const orm = await MikroORM.init(${JSON.stringify(settings)});
          export { Doc, Note };`,
      },
      imports: `import { Doc, Note, orm } from './db';`,
    },
    bodies,
    async open() {
      const entities = new Function('EntitySchema', `${ENTITIES} return { Doc, Note };`)(EntitySchema);
      const orm = await MikroORM.init({ dbName: ':memory:', entities: Object.values(entities), ...settings });
      // There is one connection, which stays open and holds the database.
      const { client } = orm.em.getKnex();
      const sqlite: Sqlite = await client.acquireConnection();
      await client.releaseConnection(sqlite);
      sqlite.exec(SCHEMA);
      return { scope: { ...entities, orm }, sqlite, close: () => orm.close() };
    },
  };
}
