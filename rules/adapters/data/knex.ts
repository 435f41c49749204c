import { each, names, type DataLibrary, type StepRule } from './library.js';

/** Every `whereX` has an `andWhereX` and an `orWhereX`, and so has the `onX` of a join. */
function conditions(
  verb: 'Where' | 'On',
  suffixes: string,
  test?: StepRule['test'],
): Record<string, StepRule> {
  return Object.fromEntries(
    suffixes.split(' ').flatMap((suffix): [string, StepRule][] => [
      [`${verb.toLowerCase()}${suffix}`, { filter: 'and', test }],
      [`and${verb}${suffix}`, { filter: 'and', test }],
      [`or${verb}${suffix}`, { filter: 'or', test }],
    ]),
  );
}

const HAVING = [
  '',
  ...names('Wrapped Raw Null NotNull Exists NotExists Between NotBetween In NotIn'),
].flatMap((suffix) => [`having${suffix}`, `andHaving${suffix}`, `orHaving${suffix}`]);

const gives = { shape: 'count' } as const;

/** Knex throws on an `undefined` binding, so no filter is dropped. */
export const knex: DataLibrary = {
  name: 'knex',
  packages: ['knex', 'nestjs-knex', 'nest-knexjs'],
  clients: ['*knex*', '*db', 'database', '*trx', 'tx', 'transaction', 'conn', 'connection', 'pg'],
  lentBy: ['getKnex'],
  builder: {
    starts: ['batchInsert'],
    hints: ['from', 'into', 'table'],
    callable: true,
    mutable: true,
    conditions: 'columns',
    steps: {
      ...conditions('Where', ' Wrapped'),
      ...conditions('Where', 'In', 'in'),
      ...conditions('Where', 'Null', 'null'),
      ...conditions('Where', 'Raw', 'raw'),
      ...conditions('Where', 'Exists', 'exists'),
      ...conditions('Where', 'Column', 'columns'),
      ...conditions('Where', 'Not NotIn NotNull NotExists NotColumn Between NotBetween Like ILike', 'other'),
      ...conditions('Where', 'JsonPath JsonObject NotJsonObject JsonHasNone', 'other'),
      ...conditions('Where', 'JsonSupersetOf JsonNotSupersetOf JsonSubsetOf JsonNotSubsetOf', 'other'),
      ...conditions('On', '', 'columns'),
      ...conditions('On', 'Val'),
      ...conditions('On', 'In', 'in'),
      ...conditions('On', 'Null', 'null'),
      ...conditions('On', 'Exists', 'exists'),
      ...conditions('On', 'NotIn NotNull NotExists Between NotBetween JsonPathEquals', 'other'),
      on: { filter: 'and', test: 'columns', listens: true },
      clearWhere: { filter: 'replace', test: 'other' },
      clear: { clears: 'where' },
      ...each('from into table fromRaw', { table: true, embeds: true }),
      ...each('join innerJoin crossJoin using updateFrom', { join: 'inner' }),
      ...each('leftJoin leftOuterJoin rightJoin rightOuterJoin outerJoin fullOuterJoin', { join: 'outer' }),
      joinRaw: { join: 'raw' },
      ...each('with withWrapped withRecursive withRecursiveWrapped', { defines: true, embeds: true }),
      ...each('withMaterialized withNotMaterialized', { defines: true, embeds: true }),
      ...each('union unionAll intersect except', { embeds: true }),
      ...each('select column columns distinct returning', { selects: 'fields' }),
      pluck: { selects: 'column' },
      ...each('count countDistinct sum sumDistinct min max avg avgDistinct', { gives: { shape: 'summary' } }),
      ...each('groupBy groupByRaw', { groups: true }),
      first: { outcome: 'one', selects: 'fields' },
      insert: { action: 'insert', rows: true, embeds: true },
      batchInsert: { table: true, action: 'insert', rows: true },
      upsert: { action: 'save', rows: true },
      update: { action: 'update', outcome: 'one', gives, writes: 'values', returns: 1 },
      ...each('increment decrement', { action: 'update', outcome: 'one', gives, writes: 'computed' }),
      ...each('del delete', { action: 'delete', outcome: 'one', gives, returns: 0 }),
      truncate: { action: 'delete', unfiltered: true },
      onConflict: { conflict: 0 },
      merge: { overwrites: true, writes: 'values' },
      ignore: { ignores: true },
      modify: { applies: 0 },
      clone: { copies: true },
      ...each('toSQL toQuery toString columnInfo', { leaves: true }),
      // `paginate` is added by knex-paginate.
      ...each('then catch finally stream pipe asCallback paginate', { runs: true }),
    },
    harmless: [
      ...HAVING,
      ...names(`
        as withSchema distinctOn orderBy orderByRaw limit offset rank denseRank rowNumber type
        jsonExtract jsonSet jsonInsert jsonRemove clearSelect clearGroup clearOrder clearHaving clearCounters
        forUpdate forShare forNoKeyUpdate forKeyShare skipLocked noWait
        transacting connection timeout options queryContext debug comment hintComment once
      `),
    ],
    getters: { or: 'or', not: 'not' },
    nests: ['select', 'orderBy', 'having'],
    dropsJoins: ['update'],
  },
  sql: { calls: ['raw'] },
  filters: { functions: { raw: 'raw' } },
  results: { missing: 'undefined' },
  schema: 'knex',
};
