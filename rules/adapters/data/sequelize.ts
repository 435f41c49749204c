import { each, type DataLibrary } from './library.js';
import type { MapperMethod } from './mapper.js';

const find = {
  action: 'read',
  where: [0, 'where'],
  options: 0,
  hooks: ['beforeFind'],
} satisfies Partial<MapperMethod>;
const CREATE_HOOKS = ['beforeValidate', 'beforeCreate', 'beforeSave'];

/** Sequelize throws on an `undefined` value in a filter, so no condition is dropped. */
export const sequelize: DataLibrary = {
  name: 'sequelize',
  packages: ['sequelize', 'sequelize-typescript', '@sequelize/*', '@nestjs/sequelize'],
  mapper: {
    methods: {
      findAll: { ...find, outcome: 'many' },
      findOne: { ...find, outcome: 'one' },
      findAndCountAll: { ...find, outcome: 'many', gives: { under: 'rows' } },
      // It puts the id in place of any `where` among its options.
      findByPk: { action: 'read', outcome: 'one', id: [0], options: 1, hooks: ['beforeFind'] },
      findOrBuild: { ...find, outcome: 'one', gives: { shape: 'summary' } },
      ...each('findOrCreate findCreateFind', {
        ...find,
        outcome: 'throws',
        defaults: [0, 'defaults'],
        gives: { under: '0' },
      }),
      count: { ...find, outcome: 'one', gives: { shape: 'count' }, hooks: ['beforeCount'] },
      ...each('max min sum', {
        action: 'read',
        outcome: 'one',
        where: [1, 'where'],
        options: 1,
        gives: { shape: 'summary' },
      }),
      aggregate: {
        action: 'read',
        outcome: 'one',
        where: [2, 'where'],
        options: 2,
        gives: { shape: 'summary' },
      },
      create: { action: 'insert', outcome: 'throws', rows: [0], options: 1, hooks: CREATE_HOOKS },
      bulkCreate: { action: 'insert', outcome: 'throws', rows: [0], options: 1, hooks: ['beforeBulkCreate'] },
      upsert: { action: 'upsert', outcome: 'throws', rows: [0], options: 1, gives: { under: '0' } },
      update: {
        action: 'update',
        outcome: 'many',
        changes: [0],
        where: [1, 'where'],
        options: 1,
        gives: { shape: 'count', under: '0' },
        hooks: ['beforeBulkUpdate'],
      },
      ...each('increment decrement', {
        action: 'update',
        outcome: 'many',
        where: [1, 'where'],
        options: 1,
        gives: { shape: 'summary' },
      }),
      destroy: {
        action: 'delete',
        outcome: 'many',
        where: [0, 'where'],
        options: 0,
        gives: { shape: 'count' },
        hooks: ['beforeBulkDestroy'],
      },
      restore: {
        action: 'update',
        outcome: 'many',
        where: [0, 'where'],
        options: 0,
        unscoped: true,
        hooks: ['beforeBulkRestore'],
      },
      ...each('truncate drop', { action: 'delete', outcome: 'many', unscoped: true }),
    },
    rowMethods: {
      save: { action: 'save', outcome: 'throws', options: 0, hooks: CREATE_HOOKS },
      update: { action: 'save', outcome: 'throws', changes: [0], options: 1, hooks: CREATE_HOOKS },
      ...each('increment decrement restore', { action: 'update', outcome: 'throws' }),
      destroy: { action: 'delete', outcome: 'throws' },
    },
    associations: {
      get: 'read',
      count: 'count',
      create: 'insert',
      ...each('set add', 'link'),
      remove: 'unlink',
    },
    sources: ['model', 'getRepository', 'InjectModel'],
    types: ['ModelStatic', 'ModelCtor', 'Repository'],
    variants: {
      ...each('scope unscoped withScope withoutScope', 'scopes'),
      ...each('schema withSchema', 'same'),
    },
    makers: ['build', 'bulkBuild'],
    assigners: ['set', 'setAttributes', 'setDataValue'],
    options: {
      rejectOnEmpty: 'throws',
      truncate: 'unfiltered',
      ignoreDuplicates: 'ignores',
      updateOnDuplicate: 'overwrites',
      ...each('conflictFields conflictAttributes', 'conflict'),
      fields: 'columns',
      include: 'joins',
    },
    harmless: [
      ...['init', 'initialize', 'sync', 'describe', 'dropSchema', 'getTableName', 'hasAlias', 'addScope'],
      ...['getAttributes', 'refreshAttributes', 'removeAttribute', 'warnOnInvalidOptions'],
      ...['hasMany', 'hasOne', 'belongsTo', 'belongsToMany', 'getAssociation*'],
      ...['before*', 'after*', 'validationFailed', '*Hook', '*Hooks'],
      ...['get', 'getDataValue', 'changed', 'previous', 'reload', 'validate', 'setValidators', 'where'],
      ...['equals', 'equalsOneOf', 'isSoftDeleted', 'toJSON', 'toString'],
    ],
  },
  filters: {
    symbols: 'Op',
    keys: {
      'Op.and': 'and',
      'Op.or': 'or',
      ...each('Op.eq Op.is', 'equal'),
      ...each('Op.in Op.any', 'in'),
      ...each('Op.ne Op.not Op.notIn Op.gt Op.gte Op.lt Op.lte Op.between Op.notBetween', 'other'),
      ...each('Op.like Op.notLike Op.iLike Op.notILike Op.startsWith Op.endsWith Op.substring', 'other'),
      ...each('Op.regexp Op.notRegexp Op.iRegexp Op.notIRegexp Op.match', 'other'),
      ...each('Op.overlap Op.contains Op.contained Op.adjacent Op.strictLeft Op.strictRight', 'other'),
      ...each('Op.noExtendRight Op.noExtendLeft Op.all Op.values Op.col Op.placeholder Op.join', 'other'),
    },
    functions: { and: 'and', or: 'or', literal: 'raw', ...each('where fn col json cast', 'other') },
  },
  results: { missing: 'null' },
  schema: 'sequelize',
};
