import { each, type DataLibrary } from './library.js';
import type { MapperMethod } from './mapper.js';

const read = { action: 'read', where: [0], options: 2 } satisfies Partial<MapperMethod>;
const update = { action: 'update', changes: [1], options: 2 } satisfies Partial<MapperMethod>;
const remove = { action: 'delete', options: 1 } satisfies Partial<MapperMethod>;
const SAVE_HOOKS = ['validate', 'save'];

/** The driver sends an `undefined` value as `null`, unless it is told `ignoreUndefined`. */
export const mongoose: DataLibrary = {
  name: 'mongoose',
  packages: ['mongoose', '@nestjs/mongoose', '@typegoose/typegoose'],
  mapper: {
    methods: {
      ...each('find where', { ...read, outcome: 'many', hooks: ['find'] }),
      findOne: { ...read, outcome: 'one' },
      findById: { action: 'read', outcome: 'one', id: [0], options: 2, hooks: ['findOne'] },
      exists: { ...read, outcome: 'one', options: 1, hooks: ['findOne'] },
      ...each('countDocuments count', { ...read, outcome: 'one', options: 1, gives: { shape: 'count' } }),
      estimatedDocumentCount: { action: 'read', outcome: 'one', gives: { shape: 'count' }, unscoped: true },
      distinct: { action: 'read', outcome: 'many', where: [1], options: 2 },
      // The most used plugin adds this one.
      paginate: { ...read, outcome: 'many', options: 1, gives: { under: 'docs' }, hooks: ['find'] },
      $where: { action: 'read', outcome: 'many', hooks: ['find'] },
      aggregate: { action: 'read', outcome: 'many', pipeline: 0, options: 1 },
      watch: { action: 'read', outcome: 'many' },
      ...each('create insertOne', { action: 'insert', outcome: 'throws', rows: [0], hooks: SAVE_HOOKS }),
      insertMany: { action: 'insert', outcome: 'throws', rows: [0], hooks: ['validate', 'insertMany'] },
      bulkSave: { action: 'save', outcome: 'throws', rows: [0], hooks: SAVE_HOOKS },
      ...each('updateOne updateMany replaceOne update', {
        ...update,
        outcome: 'many',
        where: [0],
        gives: { shape: 'count', under: 'matchedCount' },
      }),
      ...each('findOneAndUpdate findOneAndReplace', { ...update, outcome: 'one', where: [0] }),
      findByIdAndUpdate: { ...update, outcome: 'one', id: [0], hooks: ['findOneAndUpdate'] },
      ...each('deleteOne deleteMany remove', {
        ...remove,
        outcome: 'many',
        where: [0],
        gives: { shape: 'count', under: 'deletedCount' },
      }),
      ...each('findOneAndDelete findOneAndRemove', { ...remove, outcome: 'one', where: [0] }),
      findByIdAndDelete: { ...remove, outcome: 'one', id: [0], hooks: ['findOneAndDelete'] },
      findByIdAndRemove: { ...remove, outcome: 'one', id: [0], hooks: ['findOneAndRemove'] },
      bulkWrite: {
        action: 'update',
        outcome: 'many',
        batch: {
          insertOne: { action: 'insert', outcome: 'throws', rows: [0, 'document'], hooks: ['validate'] },
          ...each('updateOne updateMany', {
            action: 'update',
            outcome: 'many',
            where: [0, 'filter'],
            changes: [0, 'update'],
            options: 0,
            hooks: [],
          }),
          replaceOne: {
            action: 'update',
            outcome: 'many',
            where: [0, 'filter'],
            changes: [0, 'replacement'],
            options: 0,
            hooks: [],
          },
          ...each('deleteOne deleteMany', {
            action: 'delete',
            outcome: 'many',
            where: [0, 'filter'],
            hooks: [],
          }),
        },
      },
    },
    rowMethods: {
      ...each('save $save', { action: 'save', outcome: 'throws', hooks: SAVE_HOOKS }),
      ...each('updateOne replaceOne update', { action: 'update', outcome: 'throws', changes: [0] }),
      ...each('deleteOne remove', { action: 'delete', outcome: 'throws' }),
    },
    sources: ['model', 'InjectModel', 'getModelForClass'],
    types: ['Model', 'PaginateModel', 'ReturnModelType'],
    variants: { discriminator: 'same', collection: 'bare' },
    references: ['ObjectId', 'createFromHexString'],
    assigners: ['set', '$set', 'overwrite'],
    steps: {
      ...each('where find merge', { filter: 'merge' }),
      ...each('and match', { filter: 'and' }),
      or: { filter: 'or' },
      setQuery: { filter: 'replace' },
      ...each('equals eq', { compares: 'equal' }),
      in: { compares: 'in' },
      ...each('setOptions option', { options: true }),
      ...each('set setUpdate', { changes: true }),
      populate: { loads: true },
      orFail: { throws: true },
      ...each('project group replaceRoot sortByCount facet densify fill', { reshapes: true }),
      ...each('unionWith append out toConstructor collection model', { unread: true }),
      // These add conditions that scope nothing.
      ...each('nor gt gte lt lte ne nin all regex size exists elemMatch mod $where near nearSphere', {}),
      ...each(
        'within box center centerSphere polygon circle intersects geometry maxDistance minDistance',
        {},
      ),
      ...each('select projection schemaLevelProjections sanitizeProjection slice lean transform', {}),
      ...each('sort limit skip sample collation hint comment batchSize allowDiskUse explain tailable', {}),
      ...each('addFields unwind lookup graphLookup redact search cursor clone cast validate pre post', {}),
      ...each('session read readConcern writeConcern w j r wtimeout wTimeout slaveOk setReadPreference', {}),
      ...each(
        'maxTime maxTimeMS mongooseOptions setTraceFunction error toString pipeline pipelineForUnionWith',
        {},
      ),
      ...each('get getOptions getFilter getQuery getUpdate getPopulatedPaths isPathSelectedInclusive', {}),
      ...each('selected selectedInclusively selectedExclusively exec', {}),
    },
    options: { upsert: 'upserts' },
    updates: {
      ...each('$set $setOnInsert $push $addToSet $min $max', 'values'),
      ...each('$unset $inc $mul $pull $pullAll $pop $rename $currentDate $bit', 'computed'),
    },
    stages: {
      $match: 'filter',
      ...each('$sort $limit $skip $sample $lookup $graphLookup $unwind $addFields $set $redact', 'keeps'),
      ...each('$geoNear $search $vectorSearch', 'keeps'),
      ...each('$unionWith $out $merge', 'unread'),
    },
    harmless: [
      ...['init', 'compile', 'recompileSchema', 'createCollection', '*Index', '*Indexes', 'useConnection'],
      ...['startSession', 'clientEncryption', 'namespace', 'inspect', 'translateAliases', 'castObject'],
      ...[
        'apply*',
        'buildBulkWriteOperations',
        'hydrate',
        'validate*',
        'populate',
        'populated',
        'depopulate',
      ],
      ...['on', 'once', 'off', 'emit', 'eventNames', '*Listener', '*Listeners', 'listeners', 'listenerCount'],
      ...['get', 'getChanges', 'increment', 'is*', '*Modified', '*odifiedPaths', 'invalidate', 'equals'],
      ...['to*', 'model', 'parent', 'ownerDocument', '$*'],
    ],
  },
  filters: {
    drops: ['undefined'],
    keys: {
      $and: 'and',
      $or: 'or',
      $eq: 'equal',
      $in: 'in',
      ...each('$ne $nin $not $nor $gt $gte $lt $lte $exists $type $all $size $elemMatch $mod', 'other'),
      ...each('$regex $options $text $expr $where $jsonSchema $comment', 'other'),
      ...each('$near $nearSphere $geoWithin $geoIntersects $maxDistance $minDistance', 'other'),
    },
  },
  results: { missing: 'null' },
  schema: 'mongoose',
};
