import { each, type DataLibrary } from './library.js';

/** Kysely binds an `undefined` operand like any other value. Only its object shorthand leaves one out. */
export const kysely: DataLibrary = {
  name: 'kysely',
  packages: ['kysely', 'kysely-*', '*-kysely'],
  builder: {
    starts: ['selectFrom', 'insertInto', 'replaceInto', 'updateTable', 'deleteFrom', 'mergeInto'],
    subqueryMakers: ['eb'],
    mutable: false,
    conditions: 'columns',
    steps: {
      selectFrom: { table: true, embeds: true },
      insertInto: { table: true, action: 'insert' },
      replaceInto: { table: true, action: 'save' },
      ...each('updateTable mergeInto', { table: true, action: 'update' }),
      deleteFrom: { table: true, action: 'delete' },
      ...each('where on', { filter: 'and' }),
      ...each('whereRef onRef', { filter: 'and', test: 'columns' }),
      clearWhere: { filter: 'replace', test: 'other' },
      ...each('innerJoin innerJoinLateral from using', { join: 'inner' }),
      ...each('leftJoin leftJoinLateral rightJoin fullJoin', { join: 'outer' }),
      ...each('with withRecursive', { defines: true, embeds: true }),
      ...each('union unionAll', { embeds: true }),
      ...each('select selectAll set', {}),
      ...each('values expression', { rows: true }),
      ...each('onConflict column columns', { conflict: 0 }),
      ...each('doUpdateSet onDuplicateKeyUpdate', { overwrites: true }),
      $call: { applies: 0 },
      $if: { applies: 1 },
      ...each('execute stream compile', { runs: true }),
      executeTakeFirst: { runs: true, outcome: 'one' },
      executeTakeFirstOrThrow: { runs: true, outcome: 'throws' },
    },
  },
  sql: { tags: ['sql'], verbatim: ['raw', 'ref', 'table', 'id'] },
  filters: {
    drops: ['undefined'],
    functions: { and: 'and', or: 'or', exists: 'exists', ...each('not between', 'other') },
  },
  schema: 'kysely',
};
