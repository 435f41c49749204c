import { describe } from 'vitest';
import { cases } from './cases.js';
import { knex } from './stacks.js';

describe('Knex conditions', () => {
  cases(knex, [
    [
      'a conjunction scopes',
      'tenant',
      `await db('docs').where({ id, tenant_id: tenantId }).update({ title: '' });`,
    ],
    ['an id alone does not', 'none', `await db('docs').where({ id }).del();`],
    [
      'a key in the patch does not',
      'none',
      `await db('docs').where({ id }).update({ tenant_id: tenantId });`,
    ],
    ['a key with another operator does not', 'none', `await db('docs').where('tenant_id', '<>', tenantId);`],
    ['a key under NOT does not', 'none', `await db('docs').whereNot({ tenant_id: tenantId }).del();`],
    [
      'a later orWhere undoes the key',
      'none',
      `await db('docs').where('tenant_id', tenantId).orWhere('id', id);`,
    ],
    [
      'an OR whose every arm has the key scopes',
      'tenant',
      `await db('docs').where({ tenant_id: tenantId, id }).orWhere({ tenant_id: tenantId, slug: id });`,
    ],
    [
      'a key after an OR binds only the last arm',
      'none',
      `await db('docs').where({ id }).orWhere({ slug: id }).andWhere('tenant_id', tenantId);`,
    ],
    [
      'a grouped OR stays inside its group',
      'tenant',
      `await db('docs').where('tenant_id', tenantId).where((q) => { q.where({ id }).orWhere({ slug: id }); });`,
    ],
    [
      'a key in one arm of a group does not scope',
      'none',
      `await db('docs').where(function () { this.where('tenant_id', tenantId).orWhere({ id }); });`,
    ],
    [
      'a key in a group scopes',
      'tenant',
      `await db('docs').where(function () { this.whereIn('tenant_id', [tenantId]); });`,
    ],
    [
      'an optional tenant scopes, since Knex refuses undefined',
      'tenant',
      `await db('docs').where({ tenant_id: maybe });`,
    ],
    [
      'a raw condition is parsed',
      'tenant none',
      `await db('docs').whereRaw('tenant_id = ? and id = ?', [tenantId, id]);
       await db('docs').whereRaw('tenant_id = ? or id = ?', [tenantId, id]);`,
    ],
    [
      'IS NULL scopes where the tenant is null',
      'tenant',
      `const q = db('templates');
       if (maybe) q.where('tenant_id', maybe); else q.whereNull('tenant_id');
       await q.del();`,
    ],
    [
      'IS NULL on another branch does not',
      'none',
      `const q = db('templates');
       if (flag) q.where('tenant_id', tenantId); else q.whereNull('tenant_id');
       await q.del();`,
    ],
    [
      "shared rows may be read beside the tenant's, but not written",
      'tenant none',
      `await db('templates').where('tenant_id', tenantId).orWhereNull('tenant_id');
       await db('templates').where('tenant_id', tenantId).orWhereNull('tenant_id').del();`,
    ],
    [
      'a join to a scoped parent scopes',
      'tenant',
      `await db('notes as n').join('docs as d', 'd.id', 'n.doc_id').where('d.tenant_id', tenantId);`,
    ],
    [
      'a key in the condition of an outer join does not',
      'none',
      `await db('notes').leftJoin('docs', (on) => on.on('docs.id', 'notes.doc_id').andOnVal('docs.tenant_id', tenantId));`,
    ],
    [
      'a scoped subquery scopes, and is no site',
      'tenant',
      `await db('notes').whereIn('doc_id', db('docs').select('id').where({ tenant_id: tenantId })).del();`,
    ],
    [
      'an unscoped subquery does not',
      'none',
      `await db('notes').whereIn('doc_id', (q) => q.select('id').from('docs')).del();`,
    ],
    [
      "the tenant table's own id is a key",
      'tenant',
      `await db('tenants').where({ id }).update({ name: '' });`,
    ],
    [
      'an OR in raw text is not put in brackets',
      'none',
      `await db('docs').where({ tenant_id: tenantId }).whereRaw('id = ? or slug = ?', [id, id]);`,
    ],
    ['a table with no tenant is exempt', 'exempt', `await db('plans').where({ id }).del();`],
    ['a filter that cannot be read is unknown', 'unknown', `await db('docs').where(input.filter).del();`],
    [
      "a filter's declared type may require the key",
      'tenant',
      'return run;',
      `const run = (filter: { tenant_id: string }) => db('docs').where(filter).del();`,
    ],
    ["a table that cannot be read may be a tenant's", 'none', 'await db(input.table).where({ id }).del();'],
  ]);
});

describe('Knex builders', () => {
  cases(knex, [
    [
      'a builder is changed in place',
      'tenant',
      `const q = db('docs');
       q.where({ tenant_id: tenantId });
       if (flag) q.where({ id });
       return q;`,
    ],
    [
      'a key on one branch does not scope',
      'none',
      `const q = db('docs');
       if (maybe) q.where({ tenant_id: maybe });
       return q;`,
    ],
    [
      'a key that comes after the query has run does not',
      'none',
      `const q = db('docs');
       await q;
       q.where({ tenant_id: tenantId });`,
    ],
    [
      'clear drops the conditions only if it is told to',
      'none tenant',
      `await db('docs').where('tenant_id', tenantId).clear('where');
       await db('docs').where('tenant_id', tenantId).clear('order');`,
    ],
    [
      'a clone leaves its original alone',
      'none',
      `const q = db('docs');
       await q.clone().where({ tenant_id: tenantId });
       await q;`,
    ],
    [
      'a helper may return the builder',
      'tenant',
      `await scope(db('docs'), tenantId).del();`,
      `const scope = (q: Knex.QueryBuilder, t: string) => q.where('tenant_id', t);`,
    ],
    [
      'a helper may change it in place',
      'tenant',
      `const q = db('docs');
       scope(q, tenantId);
       await q.del();`,
      `function scope(q: Knex.QueryBuilder, t: string) { q.where('tenant_id', t); }`,
    ],
    [
      'a helper that may skip the key does not scope',
      'none',
      `await scope(db('docs'), maybe).del();`,
      `const scope = (q: Knex.QueryBuilder, tenantId?: string) => (tenantId ? q.where('tenant_id', tenantId) : q);`,
    ],
    [
      'modify runs its callback',
      'tenant',
      `await db('docs').modify(scope, tenantId).del();`,
      `const scope = (q: Knex.QueryBuilder, t: string) => { q.where('tenant_id', t); };`,
    ],
    [
      "a factory's callers are the sites",
      'tenant none',
      `await table().where({ tenant_id: tenantId }).del();
       await table().where({ id }).del();`,
      `const table = () => db('docs');`,
    ],
    [
      'a scoped factory scopes its callers',
      'tenant',
      'await owned(tenantId).where({ id }).del();',
      `const owned = (t: string) => db('docs').where({ tenant_id: t });`,
    ],
    [
      'a getter is a factory too',
      'none',
      'return new Docs().remove(id);',
      `class Docs { get table() { return db('docs'); } remove(id: string) { return this.table.where({ id }).del(); } }`,
    ],
    [
      'a helper is judged for the tables that it is given',
      'exempt none none',
      `await wipe('plans');
       await remove('plans');
       await remove('docs');`,
      `const wipe = (table: string) => db(table).del(); const remove = (table: string) => db(table).del();`,
    ],
    ['a transaction is a client', 'none', `await db.transaction((t) => t('docs').where({ id }).del());`],
    [
      'the table may come later in the chain',
      'tenant',
      `await db.select('*').where({ tenant_id: tenantId }).from('docs');`,
    ],
    [
      'a builder that is handed to a package is unknown',
      'unknown',
      `await paginate(db('docs'));`,
      `import { paginate } from 'pages';`,
    ],
    [
      'look-alikes are no sites',
      '',
      `Array.from(input).filter(Boolean); Buffer.from(id).toString(); input.map.delete(id); await client.from('docs').where('id', id).delete();`,
      `import { getFirestore } from 'firebase-admin'; const client = getFirestore();`,
    ],
  ]);
});

describe('Knex inserts', () => {
  cases(knex, [
    ['a row with the key is scoped', 'tenant', `await db('docs').insert({ tenant_id: tenantId });`],
    ['a row without it is not', 'none', `await db('docs').insert({ title: '' });`],
    [
      'every row of a list must have it',
      'none',
      `await db('docs').insert([{ tenant_id: tenantId }, { title: '' }]);`,
    ],
    [
      'batchInsert takes a table and rows',
      'tenant none',
      `await db.batchInsert('docs', [{ tenant_id: tenantId }]);
       await db.batchInsert('docs', [{ id }]);`,
    ],
    [
      'mapped rows are read',
      'tenant',
      `await db('docs').insert(input.map((title: string) => ({ title, tenant_id: tenantId })));`,
    ],
    [
      'so are those that Array.from makes',
      'tenant none',
      `await db('docs').insert(Array.from(input, (title) => ({ title, tenant_id: tenantId })));
       await db('docs').insert(Array.from([{ tenant_id: tenantId }], () => ({ id })));`,
    ],
    [
      'a row type that requires the key scopes',
      'tenant none',
      'return [add, addSome];',
      `const add = (row: { tenant_id: string }) => db('docs').insert(row);
       const addSome = (row: { tenant_id?: string }) => db('docs').insert(row);`,
    ],
    ['a row that cannot be read is unknown', 'unknown', `await db('docs').insert(input);`],
    [
      'an upsert on the key is scoped',
      'tenant',
      `await db('docs').insert({ tenant_id: tenantId, slug: id }).onConflict(['tenant_id', 'slug']).merge();`,
    ],
    [
      "an upsert on an id may overwrite another tenant's row",
      'none',
      `await db('docs').insert({ tenant_id: tenantId, id }).onConflict('id').merge();`,
    ],
    [
      'one that ignores a conflict overwrites nothing',
      'tenant',
      `await db('docs').insert({ tenant_id: tenantId, id }).onConflict('id').ignore();`,
    ],
  ]);
});
