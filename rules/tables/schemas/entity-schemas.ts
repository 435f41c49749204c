import { nameOf } from '../../facts/names.js';
import type { Call, Expr, Property } from '../../facts/syntax.js';
import type { Definitions } from '../../program/definitions.js';
import type { ProgramServices } from '../../program/services.js';
import { TableSchema } from '../table-schema.js';
import { flagOption, membersOf, option, resultOf, textOption } from './syntax.js';

const DEFINER = 'EntitySchema';

/** The table of TypeORM's `new EntitySchema({ name, columns })`. */
export function schemaTableOf(definition: Expr, definitions: Definitions): { table: string } | undefined {
  const options = definition.kind === 'call' && definition.name === DEFINER ? definition.args[0] : undefined;
  if (!option(definitions, options, 'columns')) return undefined;
  const table = textOption(definitions, options, 'tableName') ?? textOption(definitions, options, 'name');
  return table ? { table } : undefined;
}

export function entitySchemas({ program, definitions }: ProgramServices): TableSchema[] {
  const read = program.calls(DEFINER).flatMap((call) => {
    const name = schemaTableOf(call, definitions)?.table;
    return name ? { call, table: readColumns(new TableSchema(name, 'entity', call), call, definitions) } : [];
  });
  const tables = read.map(({ table }) => table);
  for (const { call, table } of read)
    for (const member of listed(table, call, 'relations', definitions))
      readRelation(table, member, tables, definitions);
  return tables;
}

/** The members of one option. Any that is out of sight may be the tenant column. */
function listed(table: TableSchema, { args }: Call, name: string, definitions: Definitions): Property[] {
  const object = option(definitions, args[0], name);
  const members = object ? membersOf(definitions, object) : [];
  if (members.includes(undefined)) table.partial = true;
  return members.filter((member) => member !== undefined);
}

function readColumns(table: TableSchema, call: Call, definitions: Definitions): TableSchema {
  const [options] = call.args;
  table.aliases.push(textOption(definitions, options, 'name') ?? table.name);
  if (listed(table, call, 'embeddeds', definitions).length > 0) table.partial = true;
  for (const member of listed(table, call, 'columns', definitions)) {
    table.addColumn(member.name, {
      at: member,
      stored: textOption(definitions, member.value, 'name'),
      primary: flagOption(definitions, member.value, 'primary') ?? false,
      unique: flagOption(definitions, member.value, 'unique') ?? false,
    });
  }
  return table;
}

function readRelation(
  table: TableSchema,
  { name, value }: Property,
  tables: TableSchema[],
  definitions: Definitions,
): void {
  const given = option(definitions, value, 'target');
  const other = given && resultOf(definitions, given);
  const entity =
    other && (definitions.textOf(other) ?? schemaTableOf(other, definitions)?.table ?? nameOf(other));
  if (!entity) return void (table.partial = true);
  const kind = textOption(definitions, value, 'type');
  const join = option(definitions, value, 'joinColumn');
  const holdsKey = kind === 'many-to-one' || (kind === 'one-to-one' && join);
  const column = holdsKey ? (textOption(definitions, join, 'name') ?? `${name}Id`) : undefined;
  table.relate({
    name,
    target: tables.find(({ aliases }) => aliases.includes(entity))?.name ?? entity,
    column,
  });
}
