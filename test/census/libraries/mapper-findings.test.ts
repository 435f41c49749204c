import { expect, it } from 'vitest';
import { auditOf } from '../../support/audit.js';
import { manifest } from './stacks.js';

/** Each line with a comment must have that rule's finding, and no other line may have any. */
function expectFindings(library: string, setup: string, handlers: string[]): void {
  const routes = handlers.map(
    (body, at) =>
      `app.post('/${at}/:id', async (req, res) => {\nconst { tenantId } = req.user;\n${body}\n});`,
  );
  const text = [`import express from 'express';`, setup, 'const app = express();', ...routes].join('\n');
  const wanted = text.split('\n').flatMap(
    (line, at) =>
      /\/\/ ([\w-]+)$/
        .exec(line)
        ?.slice(1)
        .map((rule) => `${at + 1} ${rule}`) ?? [],
  );
  const { findings } = auditOf({ 'package.json': manifest('express', library), 'app.ts': text });
  expect(findings.map(({ line, rule }) => `${line} ${rule}`)).toEqual(wanted);
}

it("follows the client's input into Sequelize", { timeout: 120_000 }, () => {
  const setup = `
    import { DataTypes, Sequelize } from 'sequelize';
    const db = new Sequelize('');
    const scopes = { of: (tenantId) => ({ where: { tenantId } }) };
    const Doc = db.define('Doc', { tenantId: DataTypes.UUID, title: DataTypes.TEXT }, { scopes });
    const Note = db.define('Note', { text: DataTypes.TEXT });
    Doc.hasMany(Note, { as: 'notes', foreignKey: 'docId' });`;
  expectFindings('sequelize', setup, [
    `res.json(await Doc.findByPk(req.params.id, { where: { tenantId } })); // no-unchecked-read`,
    `res.json(await Doc.scope({ method: ['of', req.query.tenant] }).findAll()); // no-client-tenant`,
    `res.json(await Doc.scope({ method: ['of', tenantId] }).findAll());`,
    `const doc = await Doc.findByPk(req.params.id);
     if (doc?.tenantId !== tenantId) throw new Error();
     await doc.update(req.body, { fields: ['title'] });
     await doc.createNote({ text: req.body.text });
     res.json(await doc.getNotes());
     await doc.addNote(req.body.noteId); // no-unchecked-reference
     await doc.update(req.body); // no-mass-assignment`,
  ]);
});

it("follows the client's input into Mongoose", { timeout: 120_000 }, () => {
  const setup = `
    import { model, Schema, Types } from 'mongoose';
    const Doc = model('Doc', new Schema({ tenantId: String, parent: { type: String, ref: 'Doc' } }));
    const Note = model('Note', new Schema({ doc: { type: String, ref: 'Doc' } }));`;
  const own = '{ _id: req.params.id, tenantId }';
  expectFindings('mongoose', setup, [
    `res.json(await Doc.aggregate([{ $match: { tenantId: new Types.ObjectId(req.query.tenant) } }])); // no-client-tenant`,
    `await Doc.updateOne(${own}, { $set: req.body }); // no-mass-assignment`,
    `await Doc.updateOne(${own}, { $set: { parent: req.body.parent } }); // no-unchecked-reference`,
    `const note = await Note.findById(req.params.id);
     await note.deleteOne(); // require-tenant-classification`,
    `const note = await Note.findById(req.params.id).populate('doc');
     if (note.doc.tenantId !== tenantId) throw new Error();
     await note.deleteOne();`,
    `const doc = await Doc.findById(req.params.id);
     if (!doc || !doc.tenantId.equals(tenantId)) throw new Error();
     await new Note({ doc: doc._id }).save();`,
  ]);
});

it("follows the client's input into MikroORM", { timeout: 120_000 }, () => {
  const setup = `
    import { Entity, ManyToOne, MikroORM, PrimaryKey, Property, wrap } from '@mikro-orm/core';
    @Entity() class Doc { @PrimaryKey() id: string; @Property() tenantId: string; @Property() title: string }
    @Entity() class Note { @PrimaryKey() id: string; @Property() tenantId: string; @ManyToOne() doc: Doc }
    const { em } = await MikroORM.init({});`;
  const load = 'const doc = await tx.findOneOrFail(Doc, req.params.id);';
  expectFindings('@mikro-orm/core', setup, [
    `const doc = await em.findOneOrFail(Doc, { id: req.params.id, tenantId });
     wrap(doc).assign(req.body);
     await em.flush(); // no-mass-assignment`,
    `em.create(Note, { tenantId, doc: em.getReference(Doc, req.body.doc) }); // no-unchecked-reference`,
    `await em.transactional(async (tx) => { // require-tenant-classification
       ${load}
       doc.title = req.body.title;
     });`,
    `await em.transactional(async (tx) => {
       ${load}
       if (doc.tenantId !== tenantId) throw new Error();
       doc.title = req.body.title;
       await tx.nativeDelete(Note, { doc });
     });`,
  ]);
});

it("follows the client's input into Payload", { timeout: 120_000 }, () => {
  const setup = `
    import { multiTenantPlugin } from '@payloadcms/plugin-multi-tenant';
    import payload, { buildConfig } from 'payload';
    buildConfig({
      collections: [{ slug: 'docs', fields: [{ name: 'parent', type: 'relationship', relationTo: 'docs' }] }],
      plugins: [multiTenantPlugin({ collections: { docs: {} } })],
    });`;
  const byId = `collection: 'docs', id: req.params.id, user: req.user`;
  expectFindings('payload', setup, [
    `res.json(await payload.findByID({ ${byId} })); // no-unchecked-read`,
    `res.json(await payload.findByID({ ${byId}, overrideAccess: false }));`,
    `res.json(await payload.find({ collection: 'docs', where: { tenant: { equals: req.query.tenant } } })); // no-client-tenant`,
    `await payload.create({ collection: 'docs', data: { tenant: tenantId, parent: req.body.parent } }); // no-unchecked-reference`,
  ]);
});
