/** Names that drivers and query builders share, or that mean the same whichever is behind them. */

/** Steps that make a builder an insert. */
export const INSERT_STEP = /^(?:insert|batchInsert|insertInto)$/;

/** Methods that start a query although nothing awaits them. */
export const STARTS_QUERY = /^(?:then|catch|finally|stream|pipe|asCallback|execute\w*|run)$/;

/** Where a statement is an object, the field that holds its text. */
export const TEXT_FIELD = /^(?:text|sql|query)$/;

/** The field that holds its values. */
export const BINDINGS_FIELD = /^(?:values|args|params|query_params|replacements|bind)$/;

/** Methods that bind or run a prepared statement. */
export const STATEMENT_METHOD = /^(?:bind|run|get|all|iterate|first|raw|pluck|execute)$/;

/** Of the calls that take a statement, those that take nothing else. */
export const ONLY_SQL = /^(?:query|prepare|unsafe|\$\w+Raw\w*)$/;

/** Methods that run the tagged template which they are given. */
export const RUNS_TEMPLATE =
  /^(?:\$?(?:exec|query)\w*|run|all|get|values|exists|stream|(?:one|maybeOne|many|any)\w*)$/;

/** Calls by which a migration runs SQL text. */
export const MIGRATION_SQL_CALLS = [
  'query',
  'exec',
  'execute',
  'addSql',
  'raw',
  'sql',
  'unsafe',
  'prepare',
  'run',
];
