import type { DataLibrary } from '../adapters/data/library.js';
import { compareText } from '../support/paths.js';
import type { ProgramServices } from '../program/services.js';
import { MigratedTables } from './migrated-tables.js';
import { sqlMigrations } from './migration-files.js';
import { fold, stemOf, tableNamesFor } from '../support/names.js';
import { schemaReaderOf } from './schemas/readers.js';
import { UNREAD_NAME } from './sql-script.js';
import type { TableSchema } from './table-schema.js';

export interface Gathered {
  /** Every table that a schema of the project describes, under each of its folded names. */
  tables: Map<string, TableSchema>;
  migrated: MigratedTables;
}

export function gatherTables(services: ProgramServices, libraries: readonly DataLibrary[]): Gathered {
  const schemas = libraries.map(schemaReaderOf);
  const tables = new Map<string, TableSchema>();
  const add = (table: TableSchema): void => {
    const known = tables.get(fold(table.name));
    if (known) merge(known, table);
    else tables.set(fold(table.name), table);
  };
  for (const [at, schema] of schemas.entries()) {
    for (const table of schema.declared?.(services) ?? []) {
      for (const part of [table, ...table.scopes]) part.library = libraries[at]!.name;
      add(table);
    }
  }
  for (const table of [...tables.values()]) {
    for (const alias of table.aliases) if (!tables.has(fold(alias))) tables.set(fold(alias), table);
  }
  const settled = new Set([...tables.values()].filter(({ partial }) => !partial));

  const migrated = new MigratedTables();
  const migrations = [
    ...sqlMigrations(services),
    ...schemas.flatMap((schema) => schema.migrations?.(services) ?? []),
  ];
  migrations.sort((a, b) => compareText(a.file, b.file) || a.offset - b.offset);
  for (const change of migrations.flatMap(({ changes }) => changes)) change(migrated);
  markPartlyRead(migrated, services);
  for (const table of [...migrated.all, ...schemas.flatMap((schema) => schema.typed?.(services) ?? [])]) {
    if (table.columns.length > 0 && !settled.has(tables.get(fold(table.name))!)) add(table);
  }
  for (const { name, security } of migrated.all) {
    const table = tables.get(fold(name));
    if (table && security) table.security = security;
  }
  for (const table of new Set(tables.values())) {
    joinPrimaryColumns(table);
    implyRelations(table, tables);
  }
  return { tables, migrated };
}

/** A column whose name was not read may be the tenant's. So may one that is added to a table whose name was not. */
function markPartlyRead({ all, unnamed }: MigratedTables, { tenancy }: ProgramServices): void {
  for (const table of all) {
    const unread = table.columns.filter(({ name }) => name.includes(UNREAD_NAME));
    for (const { name } of unread) table.dropColumn(name);
    table.partial ||= unread.length > 0;
  }
  for (const { change, candidates } of unnamed) {
    if (change.partial && change.columns.some(({ name }) => tenancy.isTenantKey(name)))
      for (const table of candidates) table.partial = true;
  }
}

/** Two columns that are each marked as primary are one key, and neither is unique by itself. */
function joinPrimaryColumns(table: TableSchema): void {
  const parts = table.columns.filter(({ primary }) => primary);
  if (parts.length < 2 || table.origin === 'migration') return;
  for (const column of parts) delete column.primary;
  table.addKey(
    parts.map(({ name }) => name),
    'primary',
  );
}

function merge(known: TableSchema, other: TableSchema): void {
  for (const { name, ...traits } of other.columns) known.addColumn(name, traits);
  known.relations.push(...other.relations);
  known.scopes.push(...other.scopes);
  known.compoundKeys.push(...other.compoundKeys);
  known.aliases.push(...other.aliases);
  known.partial &&= other.partial;
}

/** Row types declare no foreign keys, and many schemas leave theirs out. */
function implyRelations(table: TableSchema, tables: Map<string, TableSchema>): void {
  for (const { name } of table.columns) {
    const stem = stemOf(name);
    if (!stem || table.foreignKey(name)) continue;
    // In `DocumentStoreChunk`, `storeId` is short for `documentStoreId`.
    const prefix = fold(table.name).slice(0, Math.max(0, fold(table.name).indexOf(stem)));
    const target = [...tableNamesFor(stem), ...tableNamesFor(prefix + stem)].find((other) =>
      tables.has(other),
    );
    if (target && tables.get(target) !== table)
      table.relate({ column: name, target: tables.get(target)!.name, implied: true });
  }
}
