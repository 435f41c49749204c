import { each, type DataLibrary, type StepRule } from './library.js';

/** Every `whereX` has an `andWhereX` and an `orWhereX`. */
function where(suffixes: string, test?: StepRule['test']): Record<string, StepRule> {
  return Object.fromEntries(
    suffixes.split(' ').flatMap((suffix): [string, StepRule][] => [
      [`where${suffix}`, { filter: 'and', test }],
      [`andWhere${suffix}`, { filter: 'and', test }],
      [`orWhere${suffix}`, { filter: 'or', test }],
    ]),
  );
}

const gives = { shape: 'count' } as const;

/** Knex throws on an `undefined` binding, so no filter is dropped. */
export const knex: DataLibrary = {
  name: 'knex',
  packages: ['knex', 'nestjs-knex', 'nest-knexjs'],
  clients: ['*knex*', '*db', 'database', '*trx', 'tx', 'transaction', 'conn', 'connection', 'pg'],
  builder: {
    starts: ['batchInsert'],
    hints: ['from', 'into', 'table'],
    callable: true,
    mutable: true,
    conditions: 'columns',
    steps: {
      ...where(''),
      ...where('In', 'in'),
      ...where('Null', 'null'),
      ...where('Raw', 'raw'),
      ...where('Exists', 'exists'),
      ...where('Column', 'columns'),
      ...where('Not NotIn NotNull NotExists Between NotBetween Like ILike JsonPath JsonObject', 'other'),
      ...each('on andOn', { filter: 'and', test: 'columns' }),
      ...each('onVal andOnVal', { filter: 'and' }),
      ...each('onIn andOnIn', { filter: 'and', test: 'in' }),
      orOn: { filter: 'or', test: 'columns' },
      clearWhere: { filter: 'replace', test: 'other' },
      clear: { clears: 'where' },
      ...each('from into table', { table: true, embeds: true }),
      ...each('join innerJoin', { join: 'inner' }),
      ...each('leftJoin leftOuterJoin rightJoin fullOuterJoin', { join: 'outer' }),
      ...each('with withRecursive withMaterialized', { defines: true, embeds: true }),
      ...each('union unionAll', { embeds: true }),
      ...each('select column columns distinct returning', { selects: 'fields' }),
      pluck: { selects: 'column' },
      ...each('count countDistinct sum sumDistinct min max avg avgDistinct', { gives: { shape: 'summary' } }),
      ...each('groupBy groupByRaw', { groups: true }),
      first: { outcome: 'one', selects: 'fields' },
      insert: { action: 'insert', rows: true },
      batchInsert: { table: true, action: 'insert', rows: true },
      upsert: { action: 'save', rows: true },
      update: { action: 'update', outcome: 'one', gives, writes: 'values' },
      ...each('increment decrement', { action: 'update', outcome: 'one', gives, writes: 'computed' }),
      ...each('del delete truncate', { action: 'delete', outcome: 'one', gives }),
      onConflict: { conflict: 0 },
      merge: { overwrites: true, writes: 'values' },
      ignore: { ignores: true },
      modify: { applies: 0 },
      clone: { copies: true },
      ...each('then catch finally stream asCallback', { runs: true }),
    },
  },
  sql: { calls: ['raw'] },
  filters: { functions: { raw: 'raw' } },
  results: { missing: 'undefined' },
  schema: 'knex',
};
