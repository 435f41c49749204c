import { describe, expect, it } from 'vitest';
import { auditOf } from '../../support/audit.js';
import type { Stack } from './cases.js';
import { lowered } from './lowered.js';
import { manifest } from './stacks.js';

const sequelize: Stack = {
  files: {
    'package.json': manifest('sequelize', 'sequelize-typescript'),
    'src/db.ts': `
      import { DataTypes, Model, Op, Sequelize } from 'sequelize';
      import { BeforeFind, BelongsTo, Column, ForeignKey, Model as Typed, PrimaryKey, Table } from 'sequelize-typescript';
      declare function currentTenant(): string;
      export const connection = new Sequelize('sqlite::memory:');
      export const Doc = connection.define(
        'Doc',
        { tenantId: DataTypes.UUID, slug: { type: DataTypes.STRING, unique: true }, title: DataTypes.STRING },
        {
          scopes: {
            ofTenant: (tenantId: string) => ({ where: { tenantId } }),
            current: () => ({ where: { tenantId: currentTenant() } }),
            titled: { where: { title: { [Op.ne]: null } } },
          },
        },
      );
      export class Note extends Model {}
      Note.init({ text: DataTypes.TEXT }, { sequelize: connection, tableName: 'doc_notes' });
      Note.belongsTo(Doc, { as: 'doc', foreignKey: 'docId' });
      Doc.hasMany(Note, { as: 'notes', foreignKey: 'docId' });
      export const Plan = connection.define('Plan', { price: DataTypes.INTEGER });
      export const Draft = connection.define('Draft', { tenantId: DataTypes.UUID });
      Draft.addScope('defaultScope', { where: { tenantId: currentTenant() } });

      class Base extends Typed {
        @PrimaryKey @Column id: string;
      }
      @Table({ tableName: 'folders' })
      export class Folder extends Base {
        @Column tenantId: string;
        @BeforeFind
        static confine(options: any) {
          if (options.everyTenant) return;
          options.where = { ...options.where, tenantId: currentTenant() };
        }
      }
      @Table
      export class Sheet extends Base {
        @ForeignKey(() => Folder) @Column holder: string;
        @BelongsTo(() => Folder, 'holder') folder: Folder;
      }`,
  },
  imports: `import { Op } from 'sequelize'; import { connection, Doc, Draft, Folder, Note, Sheet } from './db';`,
};

describe('Sequelize models', () => {
  it('are read in each style, with their associations', () => {
    expect(auditOf(sequelize.files).tables.map(({ name, evidence }) => `${name}: ${evidence}`)).toEqual([
      'Doc: Sequelize model: column tenantId',
      'Draft: Sequelize model: column tenantId',
      'Folder: Sequelize model: column tenantId',
      'Note: Sequelize model: docId points at Doc',
      'Plan: Sequelize model: no tenant column, and no relation that leads to one',
      'Sheet: Sequelize model: holder points at Folder',
    ]);
  });

  lowered(sequelize, [
    [
      'are found by name in a registry',
      'await input.models.Doc.findAll(); await connection.model("Note").count();',
      'query read Doc',
      'query read Note',
    ],
    [
      'are found by a declared type',
      'const of = (model: typeof Sheet) => model.destroy({ where: { id } });',
      'query delete Sheet',
    ],
    [
      'are told from other objects',
      'await input.cache.findAll(); await input.Other.destroy(); await Doc.count();',
      'query read Doc',
    ],
    [
      'have no method that is passed over',
      'await Doc.purge({ where: { tenantId } });',
      'where unread(the method purge is not known)',
      'gap unknown-method: the method purge is not known to the sequelize adapter',
    ],
  ]);
});

describe('Sequelize filters', () => {
  lowered(sequelize, [
    [
      'every compared column is kept',
      'await Doc.findOne({ where: { id, tenantId } });',
      'where all(id = id, tenantId = tenantId)',
      'gives one or null',
    ],
    [
      'findByPk overwrites its where',
      'await Doc.findByPk(id, { where: { tenantId }, rejectOnEmpty: true });',
      'where id = id',
      'gives throws',
    ],
    [
      'a list is IN',
      'await Doc.findAll({ where: { id: [id], tenantId: { [Op.in]: input } } });',
      'where all(id in [id], tenantId in input)',
    ],
    [
      'another operator says nothing',
      'await Doc.findAll({ where: { id, tenantId: { [Op.ne]: tenantId } } });',
      'where id = id',
    ],
    [
      'an operator that is not known is not passed over',
      'await Doc.findAll({ where: { id: { [Op.near]: id } } });',
      'where unread(the operator Op.near is not known)',
      'gap unknown-method: the operator Op.near is not known to the sequelize adapter',
    ],
    [
      'OR takes a list or an object',
      'await Doc.findAll({ where: { [Op.or]: [{ id }, { tenantId }] } }); await Doc.findAll({ where: { [Op.or]: { id, tenantId } } });',
      'where any(id = id, tenantId = tenantId)',
      'where any(id = id, tenantId = tenantId)',
    ],
    [
      'conditions are pushed onto AND',
      'const where = { [Op.and]: [{ id }] }; where[Op.and].push({ tenantId }); await Doc.findAll({ where });',
      'where all(id = id, tenantId = tenantId)',
    ],
    [
      'truncate ignores the filter',
      'await Doc.destroy({ where: { tenantId }, truncate: true });',
      'where all()',
    ],
    [
      'an include with a filter is an inner join',
      'await Note.findAll({ include: [{ model: Doc, as: "doc", where: { tenantId } }] });',
      'where Doc[tenantId = tenantId]',
      'included doc: Doc tenantId = tenantId',
    ],
    [
      'unless it is not required',
      'await Note.findAll({ include: { association: "doc", where: { tenantId }, required: false } });',
      'where all()',
      'included doc: Doc tenantId = tenantId',
    ],
    [
      'a nested column leads through its association',
      'await Note.findAll({ where: { "$doc.tenantId$": tenantId }, include: ["doc"] });',
      'where Doc[tenantId = tenantId]',
    ],
  ]);
});

describe('Sequelize scopes and hooks', () => {
  lowered(sequelize, [
    [
      'scopes are merged in their order',
      'await Doc.scope({ where: { tenantId: id } }, "current").count(); await Doc.scope("current", { where: { tenantId: id } }).count();',
      'where the scope current()',
      'where tenantId = id',
    ],
    [
      'a scope whose name is not known may be any',
      'await Doc.scope(input).count();',
      'where unread(which scopes it has could not be read)',
    ],
    [
      'a scope with arguments is the filter that it makes',
      'await Doc.scope("titled", { method: ["ofTenant", tenantId] }).count({ where: { id } });',
      'where all(id = id, tenantId = tenantId)',
    ],
    [
      'one that finds the tenant itself is trusted',
      'await Doc.scope("current").findByPk(id);',
      'where all(id = id, the scope current())',
    ],
    [
      'a later scope replaces an earlier one',
      'await Doc.scope("current").scope("titled").findByPk(id);',
      'where id = id',
    ],
    [
      "the call's own key replaces the scope's",
      'await Doc.scope("current").findAll({ where: { tenantId: { [Op.ne]: null } } });',
      'where all()',
    ],
    [
      'the default scope applies until it is taken away',
      'await Draft.destroy({ where: { id } }); await Draft.unscoped().destroy({ where: { id } });',
      'where all(id = id, the default scope())',
      'where id = id',
    ],
    ['restore has no scope', 'await Draft.restore({ where: { id } });', 'where id = id'],
    [
      'a hook covers its own event alone',
      'await Folder.findByPk(id); await Folder.destroy({ where: { id } });',
      'where all(id = id, the hook confine())',
      'where id = id',
    ],
    [
      'and is switched off by options',
      'await Folder.findByPk(id, { everyTenant: true }); await Folder.findByPk(id, { hooks: false });',
      'where id = id',
      'where id = id',
    ],
  ]);
});

describe('Sequelize writes', () => {
  lowered(sequelize, [
    [
      'an update counts its rows',
      'await Doc.update(input, { where: { id } });',
      'where id = id',
      'written input',
      'gives count under 0',
    ],
    [
      'fields limit what is stored',
      'await Doc.update(input, { where: { id }, fields: ["title"] });',
      'written title = computed',
    ],
    [
      'an insert may ignore or overwrite',
      'await Doc.bulkCreate([{ id }], { ignoreDuplicates: true }); await Doc.bulkCreate([{ id }], { updateOnDuplicate: ["title"] });',
      'query insert Doc',
      'conflict ignored',
      'query upsert Doc',
      'conflict id',
    ],
    [
      'an upsert with no id meets rows by a unique column',
      'await Doc.upsert({ slug: id, tenantId });',
      'conflict slug',
    ],
    [
      'findOrCreate reads, then inserts',
      'await Doc.findOrCreate({ where: { slug: id }, defaults: { tenantId } });',
      'query read Doc',
      'query insert Doc',
      'row all(slug = id, tenantId = tenantId)',
    ],
    [
      'a loaded row writes itself',
      'const doc = await Doc.findByPk(id); doc.title = id; if (flag) doc.set(input); await doc.save(); await doc.destroy();',
      'query read Doc',
      'where id = id',
      'query update Doc',
      'where entity(doc)',
      'written title = id',
      'written input sometimes',
      'query delete Doc',
      'where entity(doc)',
    ],
    [
      'so do the rows of a list and of an association',
      'for (const note of await Note.findAll()) await note.doc.update(input);',
      'query read Note',
      'query update Doc',
    ],
    [
      'a built row is an insert',
      'const doc = Doc.build({ slug: id }); doc.tenantId = tenantId; await doc.save();',
      'query insert Doc',
      'row all(slug = id, tenantId = tenantId)',
    ],
  ]);
});

describe('Sequelize associations', () => {
  const load = 'const doc = await Doc.findOne(); const note = await Note.findOne();';
  const loaded = ['where all()', 'where all()'];
  lowered(sequelize, [
    [
      'a read is tied to its row',
      `${load} const [first] = await doc.$get('notes', { where: { id } }); await first.destroy();`,
      ...loaded,
      'where all(Doc[entity(doc)], id = id)',
      'where entity(first)',
    ],
    [
      'as is an insert',
      `${load} await doc.createNote({ text: id });`,
      'row all(Doc[entity(doc)], text = id)',
    ],
    [
      'a link points at the other row',
      `${load} await doc.addNote(id); await note.setDoc(id);`,
      'reference notes: Note id = id',
      'written docId = id',
    ],
  ]);
});
