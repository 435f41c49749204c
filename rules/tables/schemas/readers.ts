import type { DataLibrary, SchemaFormat } from '../../adapters/data/library.js';
import type { Expr, Fn } from '../../facts/syntax.js';
import type { ProgramServices } from '../../program/services.js';
import type { Migration } from '../migrated-tables.js';
import type { TableSchema } from '../table-schema.js';
import { knexMigrations, kyselyMigrations } from './builder-migrations.js';
import { drizzlePolicies } from './drizzle-policies.js';
import { drizzleTableOf, drizzleTables } from './drizzle-tables.js';
import { entityTableOf, entityTables } from './entities.js';
import { mikroEntities, mikroTableOf } from './mikro-orm-entities.js';
import { mongooseSelfOf, type Self } from './mongoose-methods.js';
import { mongooseModels, mongooseTableOf } from './mongoose-models.js';
import { payloadCollections } from './payload-collections.js';
import { hasStrictUndefinedChecks, prismaModels } from './prisma-models.js';
import { generatedRowTypes, rowTypes } from './row-types.js';
import { sequelizeModels, sequelizeTableOf } from './sequelize-models.js';
import { zmodelTables } from './zmodel.js';

/** Reads one format of schema, and the settings that go with it. */
export interface SchemaReader {
  /** The tables that the code is written against. They win over migrations. */
  declared?(services: ProgramServices): TableSchema[];
  /** Tables of which only the names of the columns are known. */
  typed?(services: ProgramServices): TableSchema[];
  migrations?(services: ProgramServices): Migration[];
  /** The table that a definition stands for, where tables are values and not strings. */
  tableOf?(definition: Expr, services: ProgramServices): { table: string; alias?: string } | undefined;
  /** What `this` is in a function that the schema holds. */
  selfOf?(fn: Fn, services: ProgramServices): Self | undefined;
  /** Whether the project has told the library to refuse an `undefined` filter, or to compare it. */
  refusesUndefined?(services: ProgramServices): boolean;
  /** Whether the project has told the library to put brackets round each condition in text. */
  bracketsText?(services: ProgramServices): boolean;
}

const READERS: Record<SchemaFormat, SchemaReader> = {
  prisma: { declared: prismaModels, refusesUndefined: hasStrictUndefinedChecks },
  drizzle: { declared: drizzleTables, tableOf: drizzleTableOf, migrations: drizzlePolicies },
  typeorm: {
    declared: entityTables,
    tableOf: entityTableOf,
    bracketsText: ({ program }) => program.properties('isolateWhereStatements').length > 0,
  },
  kysely: {
    typed: (services) => rowTypes(services, ['DB', 'Database'], 'Kysely'),
    migrations: kyselyMigrations,
  },
  knex: { typed: (services) => rowTypes(services, ['Tables']), migrations: knexMigrations },
  sequelize: { declared: sequelizeModels, tableOf: sequelizeTableOf },
  'mikro-orm': {
    declared: mikroEntities,
    tableOf: mikroTableOf,
    refusesUndefined: (services) => !isSwitchedOn(services, 'ignoreUndefinedInQuery'),
    bracketsText: () => true,
  },
  mongoose: {
    declared: mongooseModels,
    tableOf: mongooseTableOf,
    selfOf: mongooseSelfOf,
    refusesUndefined: (services) => !isSwitchedOn(services, 'ignoreUndefined'),
  },
  payload: { declared: payloadCollections },
  supabase: { typed: generatedRowTypes },
  zmodel: { declared: zmodelTables },
};

function isSwitchedOn({ program }: ProgramServices, setting: string): boolean {
  return program.properties(setting).some(({ value }) => value?.kind !== 'literal' || value.value);
}

export function schemaReaderOf({ schema }: DataLibrary): SchemaReader {
  return schema ? READERS[schema] : {};
}
