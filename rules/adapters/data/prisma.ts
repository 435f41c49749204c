import { each, names, type DataLibrary, type Method } from './library.js';

const where: Method['where'] = [0, 'where'];
const data: Method['rows'] = [0, 'data'];
const ignores: Method['ignores'] = [0, 'skipDuplicates'];
const gives: Method['gives'] = { shape: 'count', under: 'count' };

export const prisma: DataLibrary = {
  name: 'prisma',
  packages: ['prisma', '@prisma/*', 'nestjs-prisma'],
  clients: ['*prisma*', '*db', 'database', 'tx', 'trx', 'transaction'],
  models: {
    methods: {
      ...each('findMany groupBy', { action: 'read', outcome: 'many', where }),
      aggregate: { action: 'read', outcome: 'many', where, gives: { shape: 'summary' } },
      count: { action: 'read', outcome: 'one', where, gives: { shape: 'count' } },
      findFirst: { action: 'read', outcome: 'one', where },
      findFirstOrThrow: { action: 'read', outcome: 'throws', where },
      findUnique: { action: 'read', outcome: 'one', where, unique: true },
      findUniqueOrThrow: { action: 'read', outcome: 'throws', where, unique: true },
      create: { action: 'insert', outcome: 'throws', rows: data },
      createMany: { action: 'insert', outcome: 'throws', rows: data, ignores, gives },
      createManyAndReturn: { action: 'insert', outcome: 'throws', rows: data, ignores },
      update: { action: 'update', outcome: 'throws', where, changes: data, unique: true },
      updateMany: { action: 'update', outcome: 'many', where, changes: data, gives },
      updateManyAndReturn: { action: 'update', outcome: 'many', where, changes: data },
      upsert: {
        action: 'upsert',
        outcome: 'throws',
        where,
        rows: [0, 'create'],
        changes: [0, 'update'],
        unique: true,
      },
      delete: { action: 'delete', outcome: 'throws', where, unique: true },
      deleteMany: { action: 'delete', outcome: 'many', where, gives },
      ...each('findRaw aggregateRaw', { action: 'read', outcome: 'many', unread: true }),
    },
    ambiguous: ['create', 'update', 'upsert', 'delete', 'count', 'aggregate', 'groupBy'],
    options: names(`
      where data create update skipDuplicates limit select include omit orderBy take skip cursor distinct
      by having _count _sum _avg _min _max relationLoadStrategy cacheStrategy
    `),
    nested: {
      ...each('connect set', { connects: '' }),
      connectOrCreate: { connects: 'where', rows: 'create' },
      create: { rows: '' },
      createMany: { rows: 'data' },
      update: { action: 'update', where: 'where', changes: 'data', bare: true },
      updateMany: { action: 'update', where: 'where', changes: 'data' },
      upsert: { action: 'update', where: 'where', changes: 'update', rows: 'create' },
      disconnect: { action: 'update', where: '' },
      ...each('delete deleteMany', { action: 'delete', where: '' }),
    },
    commands: ['$runCommandRaw'],
    statementFiles: { calls: ['$queryRawTyped'], folder: 'sql' },
    fluent: true,
    typeSuffix: 'Delegate',
    extensions: { calls: ['$extends', 'defineExtension'], option: 'model', self: 'getExtensionContext' },
  },
  sql: {
    calls: ['$queryRaw', '$executeRaw', '$queryRawUnsafe', '$executeRawUnsafe'],
    tags: ['$queryRaw', '$executeRaw', 'sql'],
    verbatim: ['raw'],
  },
  filters: {
    drops: ['undefined'],
    skips: ['skip'],
    validators: ['validator'],
    keys: {
      AND: 'and',
      OR: 'or',
      equals: 'equal',
      in: 'in',
      ...each('is some', 'through'),
      ...each('NOT not notIn isNot none every lt lte gt gte contains startsWith endsWith mode', 'other'),
      ...each('search has hasSome hasEvery isEmpty isSet path string_contains string_starts_with', 'other'),
      ...each('string_ends_with array_contains array_starts_with array_ends_with', 'other'),
    },
  },
  results: { missing: 'null', includes: ['include', 'select'] },
  schema: 'prisma',
};
