import { each, names, type DataLibrary } from './library.js';
import type { MapperMethod } from './mapper.js';

const find = { action: 'read', where: [0], takesIds: true, options: 1 } satisfies Partial<MapperMethod>;

/** An `undefined` value is compared as `null`, unless the project sets `ignoreUndefinedInQuery`. */
export const mikroOrm: DataLibrary = {
  name: 'mikro-orm',
  packages: ['@mikro-orm/*'],
  mapper: {
    methods: {
      ...each('find', { ...find, outcome: 'many' }),
      findAndCount: { ...find, outcome: 'many', gives: { under: '0' } },
      findByCursor: { ...find, outcome: 'many', gives: { under: 'items' } },
      ...each('findAll stream', { action: 'read', outcome: 'many', where: [0, 'where'], options: 0 }),
      findOne: { ...find, outcome: 'one' },
      findOneOrFail: { ...find, outcome: 'throws' },
      count: { ...find, outcome: 'one', gives: { shape: 'count' } },
      create: { action: 'insert', outcome: 'throws', rows: [0], deferred: true },
      ...each('insert insertMany', { action: 'insert', outcome: 'throws', rows: [0] }),
      ...each('upsert upsertMany', { action: 'upsert', outcome: 'throws', rows: [0], options: 1 }),
      nativeUpdate: {
        ...find,
        action: 'update',
        outcome: 'many',
        changes: [1],
        options: 2,
        gives: { shape: 'count' },
      },
      nativeDelete: { ...find, action: 'delete', outcome: 'many', gives: { shape: 'count' } },
    },
    client: {
      names: ['em', 'tem', '*Em', 'entityManager', '*EntityManager'],
      rowMethods: {
        ...each('persist persistAndFlush', { action: 'save', outcome: 'throws' }),
        ...each('remove removeAndFlush', { action: 'delete', outcome: 'throws' }),
        ...each('insert insertMany upsert upsertMany', { action: 'save', outcome: 'throws' }),
      },
      flushes: ['flush', 'transactional', 'commit'],
    },
    sources: ['getRepository', 'repo', 'InjectRepository'],
    types: ['EntityRepository', 'SqlEntityRepository', 'MongoEntityRepository'],
    references: ['getReference', 'ref', 'rel'],
    assigners: ['assign'],
    options: { filters: 'scopes', onConflictFields: 'conflict' },
    harmless: [
      ...['fork', 'begin', 'rollback', 'lock', 'clear', 'clearCache', 'map', 'merge', 'refresh*', 'execute'],
      ...['populate', 'canPopulate', 'addFilter', 'applyFilters', 'get*', 'set*', 'is*', 'reset*'],
      ...['createQueryBuilder', 'qb', 'validateRepositoryType'],
    ],
  },
  builder: {
    starts: ['createQueryBuilder', 'qb'],
    mutable: true,
    conditions: 'text',
    steps: {
      ...each('createQueryBuilder qb from', { table: true, embeds: true }),
      where: { filter: 'replace' },
      andWhere: { filter: 'and' },
      orWhere: { filter: 'or' },
      ...each('join innerJoin innerJoinLateral', { join: 'inner' }),
      ...each('joinAndSelect innerJoinAndSelect innerJoinLateralAndSelect', { join: 'inner', loads: true }),
      ...each('leftJoin leftJoinLateral', { join: 'outer' }),
      ...each('leftJoinAndSelect leftJoinLateralAndSelect', { join: 'outer', loads: true }),
      insert: { action: 'insert', rows: true },
      update: { action: 'update', writes: 'values' },
      delete: { action: 'delete', filter: 'and' },
      truncate: { action: 'delete', unfiltered: true },
      ...each('getQuery getParams getFormattedQuery toQuery', { leaves: true }),
      onConflict: { conflict: 0 },
      merge: { overwrites: true },
      ignore: { ignores: true },
      applyFilters: { scopes: true },
      clone: { copies: true },
      count: { outcome: 'one', gives: { shape: 'summary' } },
      ...each('execute getResult getResultList then stream', { runs: true }),
      getResultAndCount: { runs: true, gives: { under: '0' } },
      getSingleResult: { runs: true, outcome: 'one' },
      getCount: { runs: true, outcome: 'one', gives: { shape: 'count' } },
    },
    harmless: names(`
      select addSelect distinct distinctOn returning populate withSubQuery withSchema as
      groupBy having andHaving orHaving orderBy limit offset cache comment hintComment indexHint
      setFlag unsetFlag setFlushMode setLockMode setLoggerContext getLoggerContext hasFlag getKnex getKnexQuery
    `),
    nests: ['select', 'addSelect', 'orderBy', 'having'],
  },
  filters: {
    drops: ['undefined'],
    keys: {
      $and: 'and',
      $or: 'or',
      $eq: 'equal',
      $in: 'in',
      $some: 'through',
      ...each(
        '$ne $nin $not $none $every $size $gt $gte $lt $lte $exists $like $ilike $re $fulltext',
        'other',
      ),
      ...each('$overlap $contains $contained $hasKey $hasKeys $hasSomeKeys $elemMatch', 'other'),
    },
  },
  results: { missing: 'null' },
  schema: 'mikro-orm',
};
