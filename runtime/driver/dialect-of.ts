import type { Knex } from 'knex';
import { kindOf } from '../checks.js';
import { RuntimeError } from '../errors.js';
import type { Dialect } from './dialect.js';
import { postgres } from './postgres.js';
import { sqlite } from './sqlite.js';

export function dialectOf(knex: Knex): Dialect {
  const driverName = (knex as { client?: { driverName?: string } } | undefined)?.client?.driverName;
  if (driverName === 'pg') return postgres;
  if (driverName === 'better-sqlite3') return sqlite;
  throw new RuntimeError(
    'INVALID_OPTION',
    'database must be a SQLite file name, a postgres:// URL, or a Knex instance on better-sqlite3 or pg, ' +
      `but is ${driverName ? `a Knex instance on ${driverName}` : kindOf(knex)}.`,
  );
}
