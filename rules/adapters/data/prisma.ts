import { each, type DataLibrary, type Method } from './library.js';

const where: Method['where'] = [0, 'where'];
const data: Method['rows'] = [0, 'data'];
const ignores: Method['ignores'] = [0, 'skipDuplicates'];
const gives: Method['gives'] = { shape: 'count', under: 'count' };

export const prisma: DataLibrary = {
  name: 'prisma',
  packages: ['prisma', '@prisma/*', 'nestjs-prisma'],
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
    },
    ambiguous: ['create', 'update', 'upsert', 'delete', 'count', 'aggregate', 'groupBy'],
  },
  sql: {
    calls: ['$queryRaw', '$executeRaw', '$queryRawUnsafe', '$executeRawUnsafe'],
    tags: ['$queryRaw', '$executeRaw', 'sql'],
    verbatim: ['raw'],
  },
  filters: {
    drops: ['undefined'],
    keys: {
      AND: 'and',
      OR: 'or',
      equals: 'equal',
      in: 'in',
      ...each('is some connect create', 'through'),
      ...each('NOT not notIn isNot none every lt lte gt gte contains startsWith endsWith mode', 'other'),
    },
  },
  results: { missing: 'null', includes: ['include', 'select'] },
  schema: 'prisma',
};
