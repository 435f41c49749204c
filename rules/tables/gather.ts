import type { DataLibrary } from '../adapters/data/library.js';
import { compareText } from '../support/paths.js';
import type { ProgramServices } from '../program/services.js';
import { MigratedTables } from './migrated-tables.js';
import { sqlMigrations } from './migration-files.js';
import { fold, stemOf, tableNamesFor } from './names.js';
import { schemaReaderOf } from './schemas/readers.js';
import type { TableSchema } from './table-schema.js';

/** Every table that a schema of the project describes, under each of its folded names. */
export function gatherTables(
  services: ProgramServices,
  libraries: readonly DataLibrary[],
): Map<string, TableSchema> {
  const schemas = libraries.map(schemaReaderOf);
  const tables = new Map<string, TableSchema>();
  const add = (table: TableSchema): void => {
    const known = tables.get(fold(table.name));
    if (known) merge(known, table);
    else tables.set(fold(table.name), table);
  };
  for (const [at, schema] of schemas.entries())
    for (const table of schema.declared?.(services) ?? [])
      add(Object.assign(table, { library: libraries[at]!.name }));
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
  for (const table of [...migrated.all, ...schemas.flatMap((schema) => schema.typed?.(services) ?? [])]) {
    if (table.columns.length > 0 && !settled.has(tables.get(fold(table.name))!)) add(table);
  }
  for (const table of new Set(tables.values())) implyRelations(table, tables);
  return tables;
}

function merge(known: TableSchema, other: TableSchema): void {
  for (const { name, ...traits } of other.columns) known.addColumn(name, traits);
  known.relations.push(...other.relations);
  known.scopes.push(...other.scopes);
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
    if (target && tables.get(target) !== table) table.relate({ column: name, target, implied: true });
  }
}
