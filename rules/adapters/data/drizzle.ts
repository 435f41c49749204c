import { each, type DataLibrary } from './library.js';

/** `and` and `or` skip an `undefined` condition, but `eq(column, undefined)` still compares. */
export const drizzle: DataLibrary = {
  name: 'drizzle',
  packages: ['drizzle-orm'],
  builder: {
    starts: [],
    hints: ['from', 'insert', 'update', 'delete', '$count'],
    mutable: true,
    conditions: 'expression',
    steps: {
      from: { table: true, embeds: true },
      $count: { table: true, filter: 'and', outcome: 'one', gives: { shape: 'count' } },
      insert: { table: true, action: 'insert' },
      update: { table: true, action: 'update' },
      delete: { table: true, action: 'delete' },
      // A second `where` takes the place of the first.
      where: { filter: 'replace' },
      innerJoin: { join: 'inner' },
      ...each('leftJoin rightJoin fullJoin', { join: 'outer' }),
      ...each('union unionAll', { embeds: true }),
      ...each('select selectDistinct selectDistinctOn returning', { selects: 'fields' }),
      groupBy: { groups: true },
      set: { writes: 'values' },
      $dynamic: {},
      ...each('onConflictDoNothing ignore', { ignores: true }),
      values: { rows: true },
      onConflictDoUpdate: { conflict: 0, overwrites: true },
      onDuplicateKeyUpdate: { conflict: 0, overwrites: true },
      ...each('execute prepare then catch finally', { runs: true }),
      ...each('all run', { runs: true, immediate: true }),
      get: { runs: true, immediate: true, outcome: 'one' },
    },
  },
  models: {
    through: 'query',
    methods: {
      findMany: { action: 'read', outcome: 'many', where: [0, 'where'] },
      findFirst: { action: 'read', outcome: 'one', where: [0, 'where'] },
    },
  },
  sql: { tags: ['sql'], verbatim: ['raw', 'identifier'] },
  filters: {
    drops: ['undefined'],
    keys: { AND: 'and', OR: 'or', NOT: 'other', RAW: 'and', eq: 'equal', in: 'in', isNull: 'null' },
    functions: {
      and: 'and',
      or: 'or',
      eq: 'equal',
      inArray: 'in',
      isNull: 'null',
      exists: 'exists',
      ...each('not ne gt gte lt lte like ilike notLike notIlike between notBetween', 'other'),
      ...each('isNotNull notInArray notExists arrayContains arrayContained arrayOverlaps', 'other'),
    },
  },
  results: {
    missing: 'undefined',
    includes: ['with'],
    aggregates: ['count', 'countDistinct', 'sum', 'sumDistinct', 'avg', 'avgDistinct', 'min', 'max'],
    nestsJoins: true,
  },
  schema: 'drizzle',
};
