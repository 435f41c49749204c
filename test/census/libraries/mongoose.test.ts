import { describe, expect, it } from 'vitest';
import { auditOf } from '../../support/audit.js';
import type { Stack } from './cases.js';
import { lowered } from './lowered.js';
import { manifest } from './stacks.js';

const mongoose: Stack = {
  files: {
    'package.json': manifest('mongoose', '@nestjs/mongoose'),
    'src/db.ts': `
      import { Prop, Schema as Collection } from '@nestjs/mongoose';
      import mongoose, { model, Schema } from 'mongoose';
      declare function currentTenant(): string;
      export const Tenant = model('Tenant', new Schema({ name: String }));
      export const Plan = model('Plan', new Schema({ price: Number }));
      export const Doc = mongoose.models.Doc || mongoose.model('Doc', new Schema({ tenantId: String, title: String }));
      export const Note = model('Note', new Schema({ doc: { type: Schema.Types.ObjectId, ref: 'Doc' } }));
      @Collection() export class Sheet { @Prop({ ref: 'Tenant' }) owner: string }

      function tenancy(schema: Schema) {
        schema.add({ tenantId: String });
        schema.pre(/^find/, function () {
          const { everyTenant } = this.getOptions();
          if (!everyTenant) this.where({ tenantId: currentTenant() });
        });
        for (const event of ['updateOne']) schema.pre(event, function () { this.getFilter().tenantId = currentTenant(); });
        schema.pre('updateMany', function () { this.getUpdate().tenantId = currentTenant(); });
        schema.pre('validate', function () { this.tenantId ??= currentTenant(); });
      }
      const folders = new Schema({ name: String });
      folders.plugin(tenancy);
      export const Folder = model('Folder', folders);`,
  },
  imports: `
    import { InjectModel } from '@nestjs/mongoose';
    import mongoose, { Types, type Model } from 'mongoose';
    import { Doc, Folder, Note, Sheet } from './db';`,
};

describe('Mongoose models', () => {
  it('are read from schemas, plugins and classes, with their refs', () => {
    expect(auditOf(mongoose.files).tables.map(({ name, evidence }) => `${name}: ${evidence}`)).toEqual([
      'Doc: Mongoose schema: column tenantId',
      'Folder: Mongoose schema: column tenantId',
      'Note: Mongoose schema: doc points at Doc',
      'Plan: Mongoose schema: no tenant column, and no relation that leads to one',
      'Sheet: Mongoose schema: owner points at Tenant',
      'Tenant: Mongoose schema: the table that tenantId points at',
    ]);
  });

  lowered(mongoose, [
    [
      "are `this` in their schema's statics and methods",
      'const tags = new mongoose.Schema({ tenantId: String }); tags.statics.wipe = function () { return this.deleteMany({ _id: id }); }; tags.methods = { touch() { return this.save(); } }; mongoose.model("Tag", tags);',
      'query delete Tag',
      'query update Tag',
    ],
    [
      'are looked up by name',
      'await mongoose.model("Note").deleteMany({ doc: id });',
      'query delete Note',
      'where doc = id',
    ],
    [
      'are injected',
      'class Sheets { constructor(@InjectModel(Sheet.name) private rows: Model<any>) {} all() { return this.rows.find(); } }',
      'query read Sheet',
    ],
    [
      'have no method that is passed over',
      'await Doc.softDelete({ tenantId });',
      'where unread(the method softDelete is not known)',
      'gap unknown-method: the method softDelete is not known to the mongoose adapter',
    ],
  ]);
});

describe('Mongoose filters', () => {
  lowered(mongoose, [
    [
      'populate loads a reference',
      'await Note.findById(id).populate({ path: "doc" });',
      'included doc: Doc all()',
    ],
    [
      'findById takes no filter',
      'await Doc.findById(new Types.ObjectId(id)).lean().orFail();',
      'where _id = id',
      'gives throws',
    ],
    [
      'operators',
      'await Doc.find({ _id: { $in: input }, tenantId: { $ne: id }, $or: [{ title: id }, { tenantId: { $eq: tenantId } }] });',
      'where all(_id in input, any(title = id, tenantId = tenantId))',
    ],
    [
      'a chain adds conditions',
      'await Doc.find({ title: id }).where("tenantId").equals(tenantId).sort("title").exec();',
      'where all(title = id, tenantId = tenantId)',
    ],
    [
      'a later filter replaces the same key',
      'await Doc.find({ tenantId, title: id }).where({ tenantId: { $exists: true } });',
      'where title = id',
    ],
    [
      'as may one that is not read',
      'await Doc.find({ tenantId }).find(input);',
      'where all(tenantId = tenantId, unread(input over tenantId))',
    ],
    [
      'a condition in a branch may be absent',
      'const query = Doc.find(); if (flag) query.where({ tenantId }); return query;',
      'where either(tenantId = tenantId, all())',
    ],
    [
      'the last method says what is done',
      'await Doc.where({ tenantId }).updateMany(input);',
      'query update Doc',
      'where tenantId = tenantId',
      'written input',
    ],
    [
      'a step that is not known loses the filter',
      'await Doc.find({ tenantId }).widen();',
      'where unread(the method widen is not known)',
      'gap unknown-method: the method widen is not known to the mongoose adapter',
    ],
    [
      'a pipeline is filtered until it reshapes its rows',
      'await Doc.aggregate([{ $match: { title: id } }, { $group: { _id: 1 } }, { $match: { tenantId } }]);',
      'where title = id',
    ],
    [
      'a union is not read',
      'await Doc.aggregate([{ $match: { tenantId } }, { $unionWith: "notes" }]);',
      'where unread(its $unionWith stage reaches another collection)',
    ],
  ]);
});

describe('Mongoose hooks', () => {
  lowered(mongoose, [
    [
      'cover the events that they name',
      'await Folder.findByIdAndDelete(id); await Folder.updateOne({ _id: id }, input); await Folder.deleteOne({ _id: id });',
      'where all(_id = id, the hook())',
      'where all(_id = id, the hook())',
      'where _id = id',
    ],
    [
      'do not scope by changing the update',
      'await Folder.updateMany({ name: id }, input);',
      'where name = id',
    ],
    [
      'are switched off by the option that they test',
      'await Folder.findById(id).setOptions({ everyTenant: true });',
      'where _id = id',
    ],
    ['do not run for the driver', 'await Folder.collection.findOne({ _id: id });', 'where _id = id'],
    [
      'fill the tenant in, unless the call gives one',
      'await Folder.create({ name: id }); await Folder.create({ tenantId: id });',
      'row all(name = id, the hook())',
      'row tenantId = id',
    ],
  ]);
});

describe('Mongoose writes', () => {
  lowered(mongoose, [
    [
      'update operators are taken apart',
      'await Doc.updateOne({ _id: id }, { $set: input, $inc: { views: 1 }, title: id });',
      'written input',
      'written views = computed',
      'written title = id',
      'gives count under matchedCount',
    ],
    [
      'an upsert makes its row of its filter',
      'await Doc.findOneAndUpdate({ tenantId }, { title: id }, { upsert: true });',
      'query upsert Doc',
      'row all(tenantId = tenantId, title = id)',
    ],
    [
      'each operation of a batch is a query',
      'await Doc.bulkWrite([{ deleteOne: { filter: { _id: id } } }, { updateOne: { filter: { tenantId }, update: input } }]);',
      'query delete Doc',
      'where _id = id',
      'query update Doc',
      'where tenantId = tenantId',
    ],
    [
      'a new document is an insert',
      'await new Doc({ tenantId }).save();',
      'query insert Doc',
      'row tenantId = tenantId',
    ],
    [
      'a loaded one is an update',
      'const doc = await Doc.findById(id).exec(); Object.assign(doc, input); await doc.save();',
      'where _id = id',
      'where entity(doc)',
      'written input',
    ],
    [
      'one that may be either is both',
      'const doc = (await Doc.findById(id)) ?? new Doc({ tenantId }); await doc.save();',
      'query read Doc',
      'query update Doc',
      'query insert Doc',
    ],
  ]);
});
