import { each, names, type DataLibrary, type Method } from './library.js';

const options: Method['where'] = [0, 'where'];
const count: Method['gives'] = { shape: 'count' };
const affected: Method['gives'] = { shape: 'count', under: 'affected' };
const pair: Method['gives'] = { under: '0' };

const STARTS = 'createQueryBuilder createDescendantsQueryBuilder createAncestorsQueryBuilder';

export const typeorm: DataLibrary = {
  name: 'typeorm',
  packages: ['typeorm', '@nestjs/typeorm'],
  clients: ['*repo', '*repository'],
  repositories: {
    sources: [
      'getRepository',
      'getTreeRepository',
      'getMongoRepository',
      'InjectRepository',
      'EntityRepository',
    ],
    types: ['Repository', 'TreeRepository', 'MongoRepository'],
    managers: ['manager', 'entityManager', 'transactionalEntityManager', 'getManager', 'EntityManager'],
    makers: ['create', 'merge', 'preload'],
    own: ['save', 'remove', 'softRemove', 'recover'],
    extenders: { extend: 'receiver', withRepository: 'argument' },
    transactions: ['transaction'],
    options: names(`
      where select relations join order skip take cache lock withDeleted comment transaction
      loadEagerRelations loadRelationIds relationLoadStrategy
    `),
    harmless: ['hasId', 'getId'],
    methods: {
      find: { action: 'read', outcome: 'many', where: options },
      findAndCount: { action: 'read', outcome: 'many', where: options, gives: pair },
      findOne: { action: 'read', outcome: 'one', where: options },
      ...each('count exists exist', { action: 'read', outcome: 'one', where: options, gives: count }),
      findOneOrFail: { action: 'read', outcome: 'throws', where: options },
      ...each('findBy findByIds', { action: 'read', outcome: 'many', where: [0] }),
      findAndCountBy: { action: 'read', outcome: 'many', where: [0], gives: pair },
      ...each('findOneBy findOneById', { action: 'read', outcome: 'one', where: [0] }),
      ...each('countBy existsBy', { action: 'read', outcome: 'one', where: [0], gives: count }),
      findOneByOrFail: { action: 'read', outcome: 'throws', where: [0] },
      ...each('sum average minimum maximum', { action: 'read', outcome: 'one', where: [1], gives: count }),
      insert: { action: 'insert', outcome: 'throws', rows: [0] },
      upsert: { action: 'upsert', outcome: 'throws', rows: [0], conflict: 1 },
      save: { action: 'save', outcome: 'throws', rows: [0] },
      update: { action: 'update', outcome: 'many', where: [0], changes: [1], gives: affected },
      ...each('increment decrement', {
        action: 'update',
        outcome: 'many',
        where: [0],
        computes: 1,
        gives: affected,
      }),
      restore: { action: 'update', outcome: 'many', where: [0], gives: affected },
      ...each('delete softDelete', { action: 'delete', outcome: 'many', where: [0], gives: affected }),
      ...each('remove softRemove', { action: 'delete', outcome: 'many', key: 0 }),
      recover: { action: 'update', outcome: 'many', key: 0 },
      ...each('preload findDescendantsTree findAncestorsTree', { action: 'read', outcome: 'one', key: 0 }),
      ...each('findDescendants findAncestors', { action: 'read', outcome: 'many', key: 0 }),
      ...each('countDescendants countAncestors', { action: 'read', outcome: 'one', key: 0, gives: count }),
      ...each('findTrees findRoots', { action: 'read', outcome: 'many' }),
      updateAll: { action: 'update', outcome: 'many', changes: [0], gives: affected },
      ...each('clear deleteAll', { action: 'delete', outcome: 'many' }),
    },
  },
  builder: {
    starts: names(STARTS),
    mutable: true,
    conditions: 'text',
    steps: {
      ...each(STARTS, { table: true, restarts: true }),
      subQuery: { restarts: true },
      ...each('from into', { table: true, embeds: true }),
      addCommonTableExpression: { embeds: true },
      // A second `where` takes the place of all earlier conditions.
      where: { filter: 'replace' },
      andWhere: { filter: 'and' },
      orWhere: { filter: 'or' },
      whereExists: { filter: 'replace', test: 'exists' },
      andWhereExists: { filter: 'and', test: 'exists' },
      orWhereExists: { filter: 'or', test: 'exists' },
      whereEntity: { filter: 'replace', test: 'entities' },
      setFindOptions: { filter: 'and', test: 'options' },
      ...each('setParameter setParameters', { binds: true }),
      whereInIds: { filter: 'replace', test: 'ids' },
      andWhereInIds: { filter: 'and', test: 'ids' },
      orWhereInIds: { filter: 'or', test: 'ids' },
      ...each('innerJoin addFrom', { join: 'inner' }),
      ...each('innerJoinAndMapOne innerJoinAndMapMany', { join: 'inner', joinAt: 1 }),
      ...each('leftJoinAndMapOne leftJoinAndMapMany', { join: 'outer', joinAt: 1 }),
      innerJoinAndSelect: { join: 'inner', loads: true },
      leftJoin: { join: 'outer' },
      leftJoinAndSelect: { join: 'outer', loads: true },
      ...each('select addSelect', { selects: 'fields' }),
      ...each('groupBy addGroupBy', { groups: true }),
      insert: { action: 'insert' },
      ...each('values valuesFromSelect', { rows: true, embeds: true }),
      orUpdate: { conflict: 1, overwrites: true },
      orIgnore: { ignores: true },
      update: { table: true, action: 'update', gives: affected },
      set: { writes: 'values' },
      restore: { action: 'update', gives: affected },
      ...each('delete softDelete', { action: 'delete', gives: affected }),
      // `relation(Entity, 'field').of(id).add(other)` changes the links of one row.
      relation: { table: true, action: 'update' },
      of: { filter: 'replace', test: 'ids' },
      ...each('add remove addAndRemove', { runs: true }),
      ...each('loadOne loadMany', { runs: true, action: 'read' }),
      clone: { copies: true },
      ...each('getQuery getSql getQueryAndParameters getParameters hasParameter hasRelation escape', {
        leaves: true,
      }),
      ...each('execute getMany getRawMany stream', { runs: true }),
      getManyAndCount: { runs: true, gives: pair },
      getRawAndEntities: { runs: true, gives: { under: 'entities' } },
      getOne: { runs: true, outcome: 'one' },
      getRawOne: { runs: true, outcome: 'one', gives: { missing: 'undefined' } },
      ...each('getCount getExists', { runs: true, outcome: 'one', gives: count }),
      getOneOrFail: { runs: true, outcome: 'throws' },
    },
    harmless: names(`
      distinct distinctOn having andHaving orHaving orderBy addOrderBy limit offset take skip fromDummy output returning
      withDeleted loadRelationIdAndMap loadRelationCountAndMap loadAllRelationIds updateEntity callListeners
      setLock setOnLocked useIndex cache maxExecutionTime timeTravelQuery setOption comment printSql
      disableEscaping setQueryRunner useTransaction setNativeParameters
    `),
    nests: ['select', 'addSelect', 'orderBy', 'having'],
    dropsJoins: ['update', 'delete'],
  },
  sql: { calls: ['query'], tags: ['sql'] },
  filters: {
    drops: ['undefined', 'null'],
    dropsIn: { package: 'typeorm', range: '<1.0.0-0' },
    dropSetting: 'invalidWhereValuesBehavior',
    functions: {
      Brackets: 'group',
      Equal: 'equal',
      ...each('In Any', 'in'),
      IsNull: 'null',
      And: 'and',
      Or: 'or',
      ...each(
        'NotBrackets Not Like ILike Between Raw ArrayContains ArrayContainedBy ArrayOverlap JsonContains',
        'other',
      ),
      ...each('LessThan LessThanOrEqual MoreThan MoreThanOrEqual', 'other'),
    },
  },
  results: { missing: 'null', includes: ['relations'] },
  schema: 'typeorm',
};
