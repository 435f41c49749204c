import connect from 'knex';
import { knex as stack } from '../stacks.js';
import { built, code, nested, oneOf, SCHEMA, several, TENANT, type Sqlite, type Subject } from './grammar.js';

const where = oneOf(
  '.where',
  '.where',
  '.where',
  '.andWhere',
  '.orWhere',
  '.whereNot',
  '.or.where',
  '.not.where',
);
const tenant = oneOf(
  code`${where}('docs.tenant_id', ${TENANT})`,
  code`${where}('docs.tenant_id', '${oneOf('=', '=', '<>', '>=', 'is')}', ${TENANT})`,
  code`${where}({ 'docs.tenant_id': ${TENANT}${oneOf('', `, slug: 'same'`)} })`,
  code`.${oneOf('whereIn', 'orWhereIn', 'whereNotIn', 'not.whereIn')}('docs.tenant_id', [${TENANT}])`,
  code`.whereIn(['docs.tenant_id', 'slug'], [[${TENANT}, 'same']])`,
  code`.${oneOf('whereRaw', 'orWhereRaw')}("docs.tenant_id = ?${oneOf('', ` and slug = 'same'`, ` or slug = 'same'`)}", [${TENANT}])`,
  code`.where('docs.tenant_id', ${oneOf(`db.raw('?', [tenantId])`, `db.raw('docs.tenant_id')`, `db.ref('docs.tenant_id')`)})`,
);
const other = oneOf(
  code`${where}('docs.id', id)`,
  code`.${oneOf('whereNotNull', 'orWhereNotNull', 'orWhereNull')}('slug')`,
  code`.${oneOf('whereRaw("', 'where(db.raw("')}slug > 'z' or title > ''")`.map((text) =>
    text.includes('db.raw') ? `${text})` : text,
  ),
  `.orWhereBetween('slug', ['a', 'z'])`,
  `.orWhereNotColumn('slug', 'title')`,
  `.whereColumn({ 'docs.tenant_id': 'docs.tenant_id' })`,
  oneOf('.clearWhere()', `.clear('where')`, '.timeout(9000)', `.on('query', () => {})`),
);
const step = nested(oneOf(tenant, tenant, other), (inner) =>
  oneOf(
    code`${where}((group) => group${several(inner, 2)})`,
    code`${where}(function () { this${several(inner, 2)}; })`,
    code`.modify((same) => { ${oneOf('', 'if (flag) ')}same${inner}; })`,
  ),
);
const on = oneOf(
  `'docs.id', 'notes.doc_id'`,
  `{ 'docs.id': 'notes.doc_id' }`,
  code`(join) => join.on('docs.id', 'notes.doc_id').${oneOf('andOnVal', 'orOnVal', 'or.onVal')}('docs.tenant_id', tenantId)`,
  `(join) => join.on('docs.id', 'notes.doc_id').orOnNotNull('slug')`,
);
const write = oneOf(
  `.update({ title: 'changed' })`,
  '.del()',
  '.del()',
  `.update('title', 'changed')`,
  '.truncate()',
);

export const knex: Subject = {
  stack,
  bodies: oneOf(
    built(oneOf(`db('docs')`, `db.from('docs')`), step, oneOf(`.select('docs.id')`, write), true),
    built(oneOf(`db('docs')`, `db.table('docs')`), step, oneOf(`.pluck('docs.id')`, write), true),
    code`return await db('notes').${oneOf('join', 'leftJoin')}('docs', ${on})${several(step, 2, '', 0)}${oneOf(`.select('notes.id')`, `.update({ body: 'changed' })`)};`,
    code`return await db('notes').${oneOf('whereIn', 'whereIn', 'whereNotIn')}('doc_id', db('docs').select('id')${several(step, 2)}).del();`,
    code`return await db('docs').insert({ id, tenant_id: tenantId }).onConflict(${oneOf(`'id'`, '')})${oneOf('.ignore()', '.merge()', code`.merge()${step}`)};`,
  ),
  async open() {
    const db = connect({
      client: 'better-sqlite3',
      connection: { filename: ':memory:' },
      useNullAsDefault: true,
      log: { warn() {} },
    });
    const client = db.client as {
      acquireConnection(): Promise<Sqlite>;
      releaseConnection(connection: Sqlite): unknown;
    };
    const sqlite = await client.acquireConnection();
    client.releaseConnection(sqlite);
    sqlite.exec(SCHEMA);
    return { scope: { db }, sqlite, close: () => db.destroy() };
  },
};
