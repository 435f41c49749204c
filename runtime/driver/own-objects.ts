import type { Knex } from 'knex';
import { checkChoice, checkOptionNames, isPlainObject, kindOf } from '../checks.js';
import { RuntimeError } from '../errors.js';
import { Connections, type ConnectionOptions } from './connections.js';
import type { Column, Dialect } from './dialect.js';
import {
  BUILT_IN_OBJECTS,
  FIELD_TYPES,
  STAMPS,
  type FieldDefinition,
  type FieldType,
  type ObjectDefinition,
} from './objects.js';

/** A table of the application's. Its primary key is `id`, and its columns are read from the database. */
export interface ObjectDeclaration {
  /** The column that says whose row it is. */
  tenantColumn: string;
  /** Types for columns whose own type does not tell, such as JSON in a text column. */
  fields?: Readonly<Record<string, FieldType>> | undefined;
  /** Columns that a result holds only if the call names them. */
  confidential?: readonly string[] | undefined;
  /** Whether every tenant reads and writes the rows that have no tenant. Default: none sees them. */
  sharesUnownedRows?: boolean | undefined;
}

/** By table name. */
export type ObjectDeclarations = Readonly<Record<string, ObjectDeclaration>>;

/** Knex gives a meaning to dots, spaces and brackets in a name. */
const NAME = /^[\p{L}_][\p{L}\d_$-]*$/u;

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** One spelling for each number, so that the tenants `7` and `07` are never the same. */
const INTEGER = /^(0|-?[1-9]\d{0,18})$/;

/** The types that each kind of column can be read as. The first is the default. */
const READINGS: Record<Column['kind'], readonly FieldType[]> = {
  text: ['text', 'json'],
  integer: ['integer', 'boolean', 'time', 'text'],
  number: ['number', 'text'],
  decimal: ['text', 'number', 'integer'],
  boolean: ['boolean'],
  time: ['time', 'text'],
  json: ['json', 'text'],
  other: ['text'],
};

/**
 * Checks declarations against the database, and gives the definitions that a `SqlDriver` takes as `objects`.
 *
 * @throws `SCHEMA_MISMATCH` if a table cannot serve as it is declared.
 */
export async function describeObjects(
  knex: Knex,
  declarations: ObjectDeclarations,
  options?: ConnectionOptions,
): Promise<ObjectDefinition[]> {
  const connections = new Connections(knex, options);
  if (!isPlainObject(declarations)) {
    throw invalid(`objects must map table names to declarations, but is ${kindOf(declarations)}.`);
  }
  const objects: ObjectDefinition[] = [];
  for (const [name, declaration] of Object.entries(declarations)) {
    checkDeclaration(name, declaration);
    const columns = await connections.dialect.columnsOf(connections, name);
    checkColumns(name, declaration, columns);
    objects.push(define(connections.dialect, name, declaration, columns));
  }
  return objects;
}

function checkDeclaration(name: string, declaration: ObjectDeclaration): void {
  const owner = `objects.${name}`;
  if (!NAME.test(name))
    throw invalid(`${JSON.stringify(name)} in objects must be a table's name, without a schema.`);
  if (BUILT_IN_OBJECTS.some((object) => object.name === name.toLowerCase())) {
    throw invalid(`${owner} is one of the runtime's tables, which need no declaration.`);
  }
  checkOptionNames(owner, declaration, ['tenantColumn', 'fields', 'confidential', 'sharesUnownedRows']);
  const { tenantColumn, fields = {}, confidential = [], sharesUnownedRows = false } = declaration;
  if (typeof tenantColumn !== 'string') {
    throw invalid(`${owner}.tenantColumn must name a column, but is ${kindOf(tenantColumn)}.`);
  }
  if (!isPlainObject(fields)) throw invalid(`${owner}.fields must be an object, but is ${kindOf(fields)}.`);
  for (const [field, type] of Object.entries(fields))
    checkChoice(`${owner}.fields.${field}`, type, FIELD_TYPES);
  if (!Array.isArray(confidential) || confidential.includes('id')) {
    throw invalid(`${owner}.confidential must be an array of columns other than id.`);
  }
  checkChoice(`${owner}.sharesUnownedRows`, sharesUnownedRows, [true, false]);
}

function checkColumns(table: string, declaration: ObjectDeclaration, columns: Column[]): void {
  if (columns.length === 0) throw mismatch(table, 'does not exist. Create it before opening the runtime');

  const { tenantColumn, fields = {}, confidential = [] } = declaration;
  const names = columns.map(({ name }) => name).filter((name) => NAME.test(name));
  for (const name of [tenantColumn, ...Object.keys(fields), ...confidential]) {
    if (!names.includes(name)) throw mismatch(table, `has no column "${name}". It has: ${names.join(', ')}`);
  }
  const primaryKey = columns.filter((column) => column.isPrimaryKey).map(({ name }) => name);
  if (primaryKey.join() !== 'id') {
    throw mismatch(table, `needs "id" alone as its primary key, and has ${primaryKey.join(', ') || 'none'}`);
  }
}

function define(
  dialect: Dialect,
  table: string,
  declaration: ObjectDeclaration,
  columns: Column[],
): ObjectDefinition {
  const declaredTypes = new Map(Object.entries(declaration.fields ?? {}));
  const fields = new Map<string, FieldDefinition>();
  for (const column of columns) {
    const { name } = column;
    const type = typeOf(table, column, declaredTypes.get(name));
    if (!type) continue;
    fields.set(name, {
      type,
      notNull: column.isNotNull,
      confidential: declaration.confidential?.includes(name),
      derived: column.isGenerated,
      pattern: patternOf(column, type),
      form: dialect.formOf(column, type),
    });
  }

  const isKey = (name: string): boolean => ['text', 'integer'].includes(fields.get(name)?.type ?? '');
  const { tenantColumn, sharesUnownedRows = false } = declaration;
  for (const name of ['id', tenantColumn]) {
    if (!isKey(name)) throw mismatch(table, `must hold text, UUIDs or integers in "${name}"`);
  }
  if (fields.get(tenantColumn)?.derived) {
    throw mismatch(table, `generates "${tenantColumn}", so an insert could not be stamped with its tenant`);
  }
  const canStamp = (name: string): boolean =>
    name !== tenantColumn &&
    !fields.get(name)?.derived &&
    (name.endsWith('_at') ? fields.get(name)?.type === 'time' : isKey(name));

  return {
    name: table,
    fields,
    tenantField: tenantColumn,
    stamps: STAMPS.filter(canStamp),
    makesIds: columns.some(({ name, hasDefault }) => name === 'id' && hasDefault),
    isOwn: true,
    sharesUnownedRows,
    inInventory: true,
  };
}

/** `undefined` for a column that is left out of the object. */
function typeOf(table: string, column: Column, declared: FieldType | undefined): FieldType | undefined {
  const { name, kind, sqlType } = column;
  const readings = READINGS[kind];
  if (declared === undefined) {
    if (kind !== 'other' && NAME.test(name)) return readings[0];
    if (!column.isNotNull || column.hasDefault || column.isGenerated) return undefined;
    throw mismatch(
      table,
      `requires "${name}" (${sqlType}), which the engine cannot write. Give it a default`,
    );
  }
  if (readings.includes(declared)) return declared;
  throw mismatch(
    table,
    `has "${name}" as ${sqlType}, which reads as ${readings.join(' or ')}, not ${declared}`,
  );
}

function patternOf({ kind, sqlType }: Column, type: FieldType): RegExp | undefined {
  if (sqlType === 'uuid') return UUID;
  return kind === 'integer' && (type === 'integer' || type === 'text') ? INTEGER : undefined;
}

function mismatch(table: string, problem: string): RuntimeError {
  return new RuntimeError('SCHEMA_MISMATCH', `The table "${table}", declared in objects, ${problem}.`);
}

function invalid(message: string): RuntimeError {
  return new RuntimeError('INVALID_OPTION', message);
}
