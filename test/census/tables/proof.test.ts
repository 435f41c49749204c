import { describe, expect, it } from 'vitest';
import { Census } from '../../../rules/census/census.js';
import { resolveConfig } from '../../../rules/config/load-config.js';
import { loadProject } from '../../../rules/project/load-project.js';
import { auditOf } from '../../support/audit.js';
import { tree, type Files } from '../../support/tree.js';

const project = (library: string, files: Files) => ({
  'package.json': { dependencies: { [library]: '*' } },
  'src/index.ts': 'export {};',
  ...files,
});

function evidenceOf(library: string, files: Files) {
  const { tables } = auditOf(project(library, files));
  return Object.fromEntries(
    tables.map(({ name, tenant, evidence }) => [name, tenant ? evidence.replace(/^.*?: /, '') : 'exempt']),
  );
}

const PARTLY = 'only a part of its definition could be read';

describe('an exempt table needs proof', { timeout: 30_000 }, () => {
  it("from Knex's loops, helpers and computed names", () => {
    const migration = `import { audited } from 'elsewhere';
      const add = (knex, name) => knex.schema.alterTable(name, (t) => t.uuid('tenant_id'));
      export async function up(knex) {
        for (const name of ['a', 'b', 'c', 'plain']) await knex.schema.createTable(name, (t) => t.increments());
        await knex.schema.createTable('d', (t) => { t.increments(); audited(t); });
        for (const { table } of [{ table: 'a' }]) await knex.schema.alterTable(table, (t) => t.uuid('org_id'));
        await add(knex, 'b');
        for (const name of Object.keys({ c: 1 })) await knex.raw(\`ALTER TABLE \${name} ADD workspace_id uuid\`);
      }`;
    expect(evidenceOf('knex', { 'migrations/1.ts': migration })).toEqual({
      a: 'column org_id',
      b: 'column tenant_id',
      c: 'column workspace_id',
      d: PARTLY,
      plain: 'exempt',
    });
  });

  it('from SQL that loops, inherits or copies', () => {
    const schema = `
      CREATE TABLE owned (tenant_id int); CREATE TABLE a (id int); CREATE TABLE b (id int); CREATE TABLE plain (id int);
      CREATE TABLE c (id int) INHERITS (owned); CREATE TABLE d (LIKE owned INCLUDING ALL);
      DO $$ DECLARE name text; BEGIN
        FOREACH name IN ARRAY ARRAY['a'] LOOP EXECUTE format('ALTER TABLE %I ADD COLUMN org_id int', name); END LOOP;
      END $$;
      CREATE FUNCTION own(name text) RETURNS void AS $$ BEGIN EXECUTE 'ALTER TABLE ' || name || ' ADD workspace_id int'; END $$ LANGUAGE plpgsql;
      SELECT own('b');`;
    expect(evidenceOf('pg', { 'schema.sql': schema })).toEqual({
      owned: 'column tenant_id',
      a: 'column org_id',
      b: 'column workspace_id',
      c: 'column tenant_id',
      d: 'column tenant_id',
      plain: 'exempt',
    });
  });

  it('a tenant column added to tables that are not named casts doubt on those that exist', () => {
    const schema = `CREATE TABLE early (id int);
      DO $$ DECLARE r record; BEGIN
        FOR r IN SELECT tablename FROM pg_tables LOOP EXECUTE format('ALTER TABLE %I ADD tenant_id int', r.tablename); END LOOP;
      END $$;
      CREATE TABLE late (id int);`;
    expect(evidenceOf('pg', { 'schema.sql': schema })).toEqual({ early: PARTLY, late: 'exempt' });
  });

  it("from Drizzle's helpers, creators and relations", () => {
    const schema = `import { defineRelations } from 'drizzle-orm';
      import { pgTable, pgTableCreator, text } from 'drizzle-orm/pg-core';
      import { shared } from 'elsewhere';
      const owned = (name, columns) => pgTable(name, { ...columns, tenantId: text() });
      const make = pgTableCreator((name) => \`app_\${name}\`);
      export const a = owned('a', { id: text() });
      export const b = make('b', { orgId: text() }).enableRLS();
      export const c = pgTable('c', { ...shared });
      export const d = pgTable('d', { up: text() });
      export const plain = pgTable('plain', { id: text() });
      defineRelations({ a, d }, (r) => ({ d: { parent: r.one.a({ from: r.d.up, to: r.a.id }) } }));
      export const wipe = (db) => db.execute(sql\`delete from app_b\`);`;
    expect(evidenceOf('drizzle-orm', { 'src/schema.ts': schema })).toEqual({
      a: 'column tenantId',
      b: 'column orgId',
      c: PARTLY,
      d: 'up points at a',
      plain: 'exempt',
    });
  });

  it("from an entity's base and embedded classes", () => {
    const entities = `import { BaseEntity, Column, Entity } from 'typeorm';
      import { Stamped } from 'elsewhere';
      class Owner { @Column() tenantId: string }
      @Entity('a') class A extends Stamped { @Column() id: string }
      @Entity('b') class B { @Column(() => Owner, { prefix: false }) owner: Owner }
      @Entity('plain') class Plain extends BaseEntity { @Column() id: string }`;
    expect(evidenceOf('typeorm', { 'src/entities.ts': entities })).toEqual({
      a: PARTLY,
      b: 'column tenantId',
      plain: 'exempt',
    });
  });

  it("one library's entity is not read as another's", () => {
    const files = {
      'package.json': { dependencies: { typeorm: '*', '@mikro-orm/core': '*' } },
      'src/a.ts': `import { Column, Entity } from 'typeorm'; @Entity('a') class One { @Column() tenantId: string }`,
      'src/b.ts': `import { Entity, Property } from '@mikro-orm/core'; @Entity() class B { @Property() orgId: string }`,
    };
    expect(evidenceOf('typeorm', files)).toEqual({ a: 'column tenantId', B: 'column orgId' });
  });

  it('a query that filters by a tenant key overrules the migrations, and a table in no schema is not exempt', () => {
    const files = {
      'schema.sql':
        'CREATE TABLE a (id int); CREATE TABLE plain (id int); CREATE TABLE docs (tenant_id int); CREATE TEMP TABLE scratch (id int);',
      'src/a.ts': `export async function run(pool) {
        await pool.query('DELETE FROM a WHERE tenant_id = $1');
        await pool.query('SELECT 1 FROM plain, docs WHERE tenant_id = $1');
        await pool.query('DELETE FROM plain; DELETE FROM scratch; DELETE FROM absent');
      }`,
    };
    expect(evidenceOf('pg', files)).toEqual({
      a: 'tenant_id at src/a.ts:2',
      absent: "it is in none of the project's schemas",
      docs: 'column tenant_id',
      plain: 'exempt',
      scratch: 'exempt',
    });
  });
});

describe('the place of the evidence', { timeout: 30_000 }, () => {
  it('is the column, or else the definition', () => {
    const { tables } = auditOf({
      'package.json': { dependencies: { prisma: '*', 'drizzle-orm': '*' } },
      'db/1.sql': '-- first\nCREATE TABLE a (id int);\n\nCREATE TABLE b (id int);',
      'db/2.sql': '/* two\nlines */\nALTER TABLE a ADD tenant_id int;',
      'schema.prisma': '\nmodel C {\n  id String @id\n}',
      'src/schema.ts': `import { pgTable, text } from 'drizzle-orm/pg-core';\nexport const d = pgTable('d', {\n  tenantId: text(),\n});`,
    });
    expect(tables.map(({ name, file, line }) => `${name} ${file}:${line}`).sort()).toEqual([
      'C schema.prisma:2',
      'a db/2.sql:3',
      'b db/1.sql:4',
      'd src/schema.ts:3',
    ]);
  });
});

describe('keys', { timeout: 30_000 }, () => {
  function keysOf(library: string, files: Files) {
    const config = resolveConfig({});
    const { catalogue } = new Census(
      loadProject(tree(project(library, files)), config, { cache: false }),
      config,
    );
    return catalogue.schemaOf('docs')!.keys.map((key) => key.join('+'));
  }

  it('follow the constraints that migrations drop, and leave out a partial index', () => {
    const schema = `CREATE TABLE docs (id int PRIMARY KEY, tenant_id int, slug text UNIQUE, token text, code text, state text);
      CREATE UNIQUE INDEX by_code ON docs (code); CREATE UNIQUE INDEX by_token ON docs USING btree (lower(token));
      CREATE UNIQUE INDEX one_draft ON docs (tenant_id) WHERE state = 'draft';
      ALTER TABLE docs DROP CONSTRAINT docs_slug_key, ADD UNIQUE (tenant_id, slug); DROP INDEX by_code;`;
    expect(keysOf('pg', { 'schema.sql': schema })).toEqual(['id', 'token', 'tenant_id+slug']);
  });

  it('may have several columns in each kind of schema', () => {
    const drizzle = `import { pgTable, primaryKey, text, uniqueIndex } from 'drizzle-orm/pg-core';
      pgTable('docs', { a: text(), b: text(), c: text() }, (t) => [primaryKey({ columns: [t.a, t.b] }), uniqueIndex().on(t.c)]);`;
    const entity = `import { Column, Entity, PrimaryColumn } from 'typeorm';
      @Entity('docs') class Doc { @PrimaryColumn() a: string; @PrimaryColumn() b: string; @Column({ unique: true }) c: string }`;
    const model = 'model Docs {\n a String\n b String\n c String @unique\n @@id([a, b(sort: Desc)])\n}';
    expect(keysOf('drizzle-orm', { 'src/schema.ts': drizzle })).toEqual(['c', 'a+b']);
    expect(keysOf('typeorm', { 'src/doc.ts': entity })).toEqual(['c', 'a+b']);
    expect(keysOf('prisma', { 'schema.prisma': model })).toEqual(['c', 'a+b']);
  });
});
