import { drizzle } from './drizzle.js';
import { knex } from './knex.js';
import { kysely } from './kysely.js';
import type { DataLibrary } from './library.js';
import { mikroOrm } from './mikro-orm.js';
import { mongoose } from './mongoose.js';
import { payload } from './payload.js';
import { prisma } from './prisma.js';
import { sequelize } from './sequelize.js';
import { pgPromise, sql, sqlite } from './sql.js';
import { supabase } from './supabase.js';
import { typeorm } from './typeorm.js';
import { zenstack } from './zenstack.js';

/** Where two libraries could claim a call, the earlier one does. */
export const DATA_LIBRARIES: readonly DataLibrary[] = [
  kysely,
  typeorm,
  drizzle,
  mikroOrm,
  sequelize,
  mongoose,
  payload,
  prisma,
  zenstack,
  supabase,
  knex,
  sql,
  sqlite,
  pgPromise,
];

/** Their chains look like a query builder's, so their clients are never taken for one. */
export const LOOK_ALIKES: readonly string[] = [
  'firebase*',
  '@google-cloud/*',
  'mongo*',
  'objection',
  'lodash*',
];
