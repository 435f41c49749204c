import type { DataLibrary, DriverResult } from './library.js';

/** Drivers that take statements as text. */
export const sql: DataLibrary = {
  name: 'sql',
  packages: [
    ...['pg', 'pg-promise', 'postgres', 'slonik', '@vercel/postgres', '@neondatabase/serverless'],
    ...['@electric-sql/pglite', '@databases/*', 'mysql', 'mysql2', 'mariadb', '@planetscale/database'],
    ...['better-sqlite3', 'sqlite', 'sqlite3', '@libsql/client', '@cloudflare/workers-types', 'wrangler'],
    ...['bun', 'mssql', 'sequelize', '@mikro-orm/*', 'sql-template-strings', 'sql-template-tag'],
  ],
  sql: {
    calls: ['query', 'execute', 'exec', 'prepare', 'unsafe'],
    tags: ['sql', 'SQL', 'unsafe', 'tx', 'trx', 'db'],
    binders: ['bind', 'run', 'get', 'all', 'iterate', 'first'],
    verbatim: ['raw', 'unsafe', 'identifier'],
  },
};

/** These have names that half of any project's files call, so they are looked for only where they are used. */
export const sqlite: DataLibrary = {
  name: 'sql',
  packages: ['sqlite', 'sqlite3'],
  sql: { calls: ['run', 'get', 'all', 'each'] },
};

export const pgPromise: DataLibrary = {
  name: 'sql',
  packages: ['pg-promise'],
  sql: { calls: ['none', 'one', 'oneOrNone', 'many', 'manyOrNone', 'any', 'result'] },
};

const SQLITE = ['better-sqlite3', 'sqlite', 'sqlite3', 'bun', 'libsql', 'drizzle-orm'];
const D1 = ['@cloudflare/workers-types', 'wrangler'];
const LIKE_PG = ['pg', '@vercel/postgres', '@neondatabase/serverless', 'slonik'];

/** Where several fit a call, the package that its client comes from decides, and then the order here. */
export const DRIVER_RESULTS: readonly DriverResult[] = [
  { packages: ['prisma', '@prisma/*'], calls: ['$executeRaw', '$executeRawUnsafe'], count: '' },
  { packages: ['typeorm'], calls: ['query'] },
  { packages: ['kysely'], calls: ['execute'], rows: 'rows', count: 'numAffectedRows' },
  { packages: ['postgres'], calls: ['sql', 'unsafe', 'tx', 'trx', 'db', 'execute'], count: 'count' },
  { packages: LIKE_PG, calls: ['query', 'execute', 'raw'], rows: 'rows', count: 'rowCount' },
  { packages: ['@vercel/postgres'], calls: ['sql'], rows: 'rows', count: 'rowCount' },
  { packages: ['@electric-sql/pglite'], calls: ['query', 'sql'], rows: 'rows', count: 'affectedRows' },
  { packages: ['mysql2', 'sequelize'], calls: ['query', 'execute', 'raw'], rows: '0' },
  {
    packages: ['@libsql/client', '@planetscale/database'],
    calls: ['execute'],
    rows: 'rows',
    count: 'rowsAffected',
  },
  { packages: ['mssql'], calls: ['query'], rows: 'recordset' },
  { packages: SQLITE, calls: ['get'], outcome: 'one', missing: 'undefined' },
  { packages: SQLITE, calls: ['all'] },
  { packages: SQLITE, calls: ['run'], count: 'changes' },
  { packages: D1, calls: ['first'], outcome: 'one', missing: 'null' },
  { packages: D1, calls: ['all', 'run'], rows: 'results' },
  { packages: ['pg-promise', 'slonik'], calls: ['oneOrNone', 'maybeOne'], outcome: 'one', missing: 'null' },
  { packages: ['pg-promise', 'slonik'], calls: ['one'], outcome: 'throws' },
  { packages: ['pg-promise'], calls: ['query'] },
  { packages: ['pg-promise'], calls: ['result'], rows: 'rows', count: 'rowCount' },
];
