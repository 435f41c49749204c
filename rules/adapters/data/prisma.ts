import { each, type DataLibrary, type Method } from './library.js';

const where: Method['where'] = [0, 'where'];

export const prisma: DataLibrary = {
  name: 'prisma',
  packages: ['prisma', '@prisma/*', 'nestjs-prisma'],
  models: {
    methods: {
      ...each('findMany aggregate groupBy', { action: 'read', outcome: 'many', where }),
      ...each('findFirst count', { action: 'read', outcome: 'one', where }),
      findFirstOrThrow: { action: 'read', outcome: 'throws', where },
      findUnique: { action: 'read', outcome: 'one', where, unique: true },
      findUniqueOrThrow: { action: 'read', outcome: 'throws', where, unique: true },
      ...each('create createMany createManyAndReturn', {
        action: 'insert',
        outcome: 'throws',
        rows: [0, 'data'],
      }),
      update: { action: 'update', outcome: 'throws', where, unique: true },
      ...each('updateMany updateManyAndReturn', { action: 'update', outcome: 'many', where }),
      upsert: { action: 'upsert', outcome: 'throws', where, rows: [0, 'create'], unique: true },
      delete: { action: 'delete', outcome: 'throws', where, unique: true },
      deleteMany: { action: 'delete', outcome: 'many', where },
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
  schema: 'prisma',
};
