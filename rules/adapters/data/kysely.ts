import { each, names, type DataLibrary } from './library.js';

/** Kysely binds an `undefined` operand like any other value. Only its object shorthand leaves one out. */
export const kysely: DataLibrary = {
  name: 'kysely',
  packages: ['kysely', 'kysely-*', '*-kysely'],
  lentBy: ['getKysely'],
  builder: {
    starts: ['selectFrom', 'insertInto', 'replaceInto', 'updateTable', 'deleteFrom', 'mergeInto'],
    subqueryMakers: ['eb'],
    mutable: false,
    conditions: 'columns',
    steps: {
      selectFrom: { table: true, embeds: true },
      insertInto: { table: true, action: 'insert' },
      replaceInto: { table: true, action: 'save' },
      orReplace: { action: 'save' },
      ...each('updateTable mergeInto', {
        table: true,
        action: 'update',
        gives: { shape: 'count', under: 'numUpdatedRows' },
      }),
      deleteFrom: { table: true, action: 'delete', gives: { shape: 'count', under: 'numDeletedRows' } },
      ...each('where on', { filter: 'and' }),
      ...each('whereRef onRef', { filter: 'and', test: 'columns' }),
      clearWhere: { filter: 'replace', test: 'other' },
      ...each('innerJoin innerJoinLateral crossJoin crossJoinLateral crossApply from using', {
        join: 'inner',
      }),
      ...each('leftJoin leftJoinLateral rightJoin fullJoin outerApply', { join: 'outer' }),
      ...each('with withRecursive', { defines: true, embeds: true }),
      ...each('union unionAll intersect intersectAll except exceptAll', { embeds: true }),
      // Each branch of a MERGE adds the rows that meet its own condition.
      whenMatched: { filter: 'or', test: 'other' },
      whenMatchedAnd: { filter: 'or' },
      whenMatchedAndRef: { filter: 'or', test: 'columns' },
      whenNotMatchedBySource: { filter: 'or', test: 'other', unjoined: true },
      whenNotMatchedBySourceAnd: { filter: 'or', unjoined: true },
      whenNotMatchedBySourceAndRef: { filter: 'or', test: 'columns', unjoined: true },
      thenInsertValues: { action: 'upsert', rows: true },
      thenUpdate: { applies: 0 },
      ...each('select returning', { selects: 'fields' }),
      ...each('selectAll returningAll', { selects: 'tables' }),
      groupBy: { groups: true },
      ...each('set thenUpdateSet', { writes: 'values' }),
      ...each('doNothing ignore orIgnore', { ignores: true }),
      ...each('values expression', { rows: true, embeds: true }),
      ...each('onConflict column columns', { conflict: 0 }),
      // A `where` before it picks the index, and only one after it limits the update.
      doUpdateSet: { overwrites: true, writes: 'values', filter: 'replace', test: 'other' },
      onDuplicateKeyUpdate: { overwrites: true, writes: 'values' },
      $call: { applies: 0 },
      $if: { applies: 1 },
      toOperationNode: { leaves: true },
      ...each('execute stream compile explain', { runs: true }),
      executeTakeFirst: { runs: true, outcome: 'one' },
      executeTakeFirstOrThrow: { runs: true, outcome: 'throws' },
    },
    harmless: names(`
      as distinct distinctOn having havingRef orderBy limit offset fetch top output outputAll onTrue
      clearSelect clearLimit clearOffset clearOrderBy clearGroupBy clearReturning
      forUpdate forShare forKeyShare forNoKeyUpdate skipLocked noWait modifyFront modifyEnd withPlugin
      constraint defaultValues orAbort orFail orRollback
      whenNotMatched whenNotMatchedAnd whenNotMatchedAndRef thenDelete thenDoNothing
      $castTo $narrowType $assertType $asTuple $asScalar
    `),
    nests: ['select', 'orderBy', 'having'],
  },
  sql: { tags: ['sql'], verbatim: ['raw', 'ref', 'table', 'id'] },
  filters: {
    drops: ['undefined'],
    values: ['val', 'lit'],
    functions: {
      and: 'and',
      or: 'or',
      not: 'not',
      parens: 'group',
      exists: 'exists',
      ...each('between betweenSymmetric', 'other'),
    },
  },
  results: { missing: 'undefined', aggregates: ['count', 'countAll', 'sum', 'avg', 'min', 'max', 'agg'] },
  schema: 'kysely',
};
