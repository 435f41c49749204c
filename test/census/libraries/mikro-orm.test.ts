import { describe, expect, it } from 'vitest';
import { auditOf } from '../../support/audit.js';
import type { Stack } from './cases.js';
import { lowered } from './lowered.js';
import { manifest } from './stacks.js';

const mikro: Stack = {
  files: {
    'package.json': manifest('@mikro-orm/core', '@mikro-orm/postgresql'),
    'src/db.ts': `
      import { defineEntity, Entity, EntitySchema, Filter, ManyToOne, PrimaryKey, Property, type Ref } from '@mikro-orm/core';
      import type { EntityManager } from '@mikro-orm/postgresql';
      export declare const em: EntityManager;
      @Entity() export class Tenant { @PrimaryKey() id!: string }
      @Entity({ tableName: 'docs' }) export class Doc {
        @PrimaryKey() id!: string;
        @Property() title!: string;
        @ManyToOne() tenant!: Ref<Tenant>;
        constructor(tenant: Tenant) { this.tenant = tenant; }
      }
      @Filter({ name: 'own', cond: (args) => ({ tenantId: args.tenantId }), default: true })
      abstract class Owned { @Property() tenantId!: string }
      @Entity() export class Folder extends Owned { @PrimaryKey() id!: string }
      @Entity()
      @Filter({ name: 'lax', cond: (args) => (args.tenantId ? { tenantId: args.tenantId } : {}), default: true })
      export class Draft { @PrimaryKey() id!: string; @Property() tenantId!: string }
      export const Note = new EntitySchema({
        name: 'Note',
        properties: { id: { primary: true }, doc: { kind: 'm:1', entity: () => Doc } },
      });
      export const Sheet = defineEntity({ name: 'Sheet', properties: (p) => ({ id: p.uuid().primary(), folder: () => p.manyToOne(Folder) }) });
      export const Plan = new EntitySchema({ name: 'Plan', properties: { id: { primary: true } } });
      em.addFilter('inFolder', (args) => ({ folder: { tenantId: args.tenantId } }), [Sheet]);
      export async function atomically(manager: EntityManager, change: () => void) { change(); await manager.flush(); }
      export function retitle(doc: Doc, title: string) { doc.title = title; }`,
  },
  imports: `
    import { wrap, type EntityRepository } from '@mikro-orm/core';
    import { atomically, Doc, Draft, em, Folder, Note, retitle, Sheet, Tenant } from './db';`,
};

describe('MikroORM entities', () => {
  it('are read from decorators and schemas', () => {
    expect(auditOf(mikro.files).tables.map(({ name, evidence }) => `${name}: ${evidence}`)).toEqual([
      'Draft: entity: column tenantId',
      'Folder: entity: column tenantId',
      'Note: entity: docId points at docs',
      'Plan: entity: no tenant column, and no relation that leads to one',
      'Sheet: entity: folderId points at Folder',
      'Tenant: entity: the table that tenantId points at',
      'docs: entity: column tenantId',
    ]);
  });

  lowered(mikro, [
    [
      'are named by a class, a string or a repository',
      'await em.fork().count("Doc"); await em.getRepository(Note).findAll(); (rows: EntityRepository<Doc>) => rows.nativeDelete(id);',
      'query read docs',
      'query read Note',
      'query delete docs',
    ],
  ]);
});

describe('MikroORM filters', () => {
  lowered(mikro, [
    [
      'do not reach the Knex that it lends',
      'const knex = em.getKnex(); await knex("Folder").where({ id }).del();',
      'query delete Folder',
      'where id = id',
    ],
    [
      'an id, or a list, stands for a filter',
      'await em.findOneOrFail(Doc, id); await em.find(Doc, [id]);',
      'where id = id',
      'gives throws',
      'where id in [id]',
      'gives many',
    ],
    [
      'a relation stands for its key',
      'await em.find(Doc, { tenant: em.getReference(Tenant, tenantId) });',
      'where tenantId = tenantId',
    ],
    [
      'or leads into the other entity',
      'await em.find(Note, { doc: { tenant: { $in: input } } });',
      'where docs[tenantId in input]',
    ],
    [
      'a default filter is trusted',
      'await em.nativeDelete(Folder, { id }); await em.findOne(Sheet, id);',
      'where all(id = id, the filter own())',
      'where all(id = id, the filter inFolder())',
    ],
    [
      'until it is switched off',
      'await em.findOne(Folder, id, { filters: false }); await em.findOne(Folder, id, { filters: { own: flag } });',
      'where id = id',
      'where id = id',
    ],
    [
      'or may be',
      'await em.findOne(Folder, id, input);',
      'where all(id = id, unread(its options may switch the filter own off))',
    ],
    [
      "with the call's own arguments it is the call's own filter",
      'await em.findOne(Folder, id, { filters: { own: { tenantId } } });',
      'where all(id = id, tenantId = tenantId)',
    ],
    [
      'one that may leave the tenant out is not trusted',
      'await em.findOne(Draft, id);',
      'where all(id = id, unread(the filter lax has the tenant only on some branches))',
    ],
    [
      'a builder has none unless it asks',
      'await em.qb(Folder).delete({ id }); const query = em.qb(Folder).where({ id }); query.applyFilters(); await query.getResult();',
      'query delete Folder',
      'where id = id',
      'query read Folder',
      'where all(id = id, the filter own())',
    ],
    [
      "a builder's second where replaces its first",
      'await em.createQueryBuilder(Doc, "d").where({ tenant: tenantId }).where({ "d.id": id }).getResult();',
      'where d.id = id',
    ],
  ]);
});

describe("MikroORM's unit of work", () => {
  const load = 'const doc = await em.findOneOrFail(Doc, id);';
  lowered(mikro, [
    [
      'a flush stores the changes to a loaded entity',
      `${load} doc.title = id; wrap(doc).assign(input); await em.flush();`,
      'query read docs',
      'where id = id',
      'query update docs',
      'where entity(doc)',
      'written title = id',
      'written input',
    ],
    [
      'also to one that was put in a map',
      'const docs = new Map((await em.findAll(Doc)).map((doc) => [doc.id, doc])); const found = docs.get(id); found.title = id; await em.flush();',
      'query read docs',
      'query update docs',
    ],
    ['and nothing where there are none', `${load} await em.flush(); return doc.title;`, 'query read docs'],
    [
      'helpers may change it, or flush',
      `${load} await atomically(em, () => retitle(doc, id));`,
      'query read docs',
      'query update docs',
      'written title = title sometimes',
    ],
    [
      'a persisted entity is written once',
      `${load} doc.tenant = em.getReference(Tenant, id); await em.persist(doc).flush();`,
      'query read docs',
      'query update docs',
      'written tenantId = id',
    ],
    [
      'create stores what is assigned later',
      'const folder = em.create(Folder, { id }); folder.tenantId = tenantId; em.persist(folder); await em.flush();',
      'query insert Folder',
      'row all(id = id, tenantId = tenantId)',
    ],
    [
      'a new entity has what its constructor gives it',
      'em.persist(new Doc(input));',
      'query insert docs',
      'row tenantId = tenant',
    ],
    [
      'a reference is removed by its id, with no filter',
      'em.remove(em.getReference(Folder, id));',
      'query delete Folder',
      'where id = id',
    ],
    [
      'an upsert has no filter either',
      'await em.upsert(Folder, { id, tenantId });',
      'query upsert Folder',
      'where all()',
      'conflict id',
    ],
  ]);
});
