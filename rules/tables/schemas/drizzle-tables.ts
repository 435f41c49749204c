import type { ProgramServices } from '../../program/services.js';
import { rewrap, unwrap } from '../../program/nodes.js';
import { TableSchema } from '../table-schema.js';
import { descendants } from '../../facts/children.js';
import { nameOf } from '../../facts/names.js';
import type { Call, Expr, Node } from '../../facts/syntax.js';
import { chainOf, lastItem, membersOf, option, resultOf } from './syntax.js';

const DIALECTS = ['pg', 'mysql', 'sqlite', 'singlestore'];

const isCall = (node: Node): node is Call => node.kind === 'call';

function assignedName(call: Call): string[] {
  const { parent } = rewrap(call);
  return parent.kind === 'assign' ? [nameOf(parent.target)] : [];
}

/** A table is a call with a name and columns, whichever function the project makes its tables with. */
export function drizzleTableOf(
  definition: Expr,
  services: ProgramServices,
): { table: string; alias?: string } | undefined {
  const { definitions } = services;
  const [first, second] = definition.kind === 'call' ? definition.args : [];
  if (definition.kind !== 'call' || !first) return undefined;
  if (definition.name === 'enableRLS') return drizzleTableOf(chainOf(definition)[0]!, services);
  if (/^alias(?:edTable)?$/.test(definition.name) && second) {
    const aliased = drizzleTableOf(definitions.of(first), services);
    return aliased && { ...aliased, alias: definitions.textOf(second) };
  }
  const table = /table$|^withRLS$/i.test(definition.name) && definitions.textOf(first);
  return table && second && resultOf(definitions, second).kind === 'object' ? { table } : undefined;
}

export function drizzleTables(services: ProgramServices): TableSchema[] {
  const { program, definitions } = services;
  const creators = DIALECTS.flatMap((dialect) => program.calls(`${dialect}TableCreator`)).flatMap(
    assignedName,
  );
  const definers = new Set([
    ...DIALECTS.map((dialect) => `${dialect}Table`),
    'table',
    'withRLS',
    ...creators,
  ]);
  const tables = new Map<Expr, TableSchema>();
  for (const call of [...definers].flatMap((name) => program.calls(name))) {
    const name = drizzleTableOf(call, services)?.table;
    if (name) tables.set(call, readTable(call, name, services));
  }
  for (const { args } of program.calls('relations')) {
    const table = args[0] && tables.get(definitions.of(args[0]));
    if (table && args[1]) readRelations(table, args[1], services);
  }
  return [...tables.values()];
}

function readTable(call: Call, name: string, services: ProgramServices): TableSchema {
  const { definitions } = services;
  const table = new TableSchema(name, 'Drizzle table');
  table.aliases.push(...assignedName(chainOf(call).at(-1)!));
  for (const member of membersOf(definitions, call.args[1]!)) {
    if (member?.value) readColumn(table, member.name, member.value, services);
    else table.partial = true;
  }
  for (const { name: constraint, args } of call.args[2] ? descendants(call.args[2], isCall) : []) {
    if (constraint !== 'foreignKey') continue;
    const [column, foreign] = ['columns', 'foreignColumns'].map((key) =>
      lastItem(option(definitions, args[0], key)),
    );
    const target = foreign && ownerOf(foreign, services);
    if (column && target) table.relate({ column: nameOf(column), target });
  }
  return table;
}

function readColumn(table: TableSchema, name: string, value: Expr, services: ProgramServices): void {
  const { definitions } = services;
  const written = chainOf(definitions.of(value));
  const helper = written[0] && definitions.functionOf(written[0].callee);
  const chain = helper ? [...chainOf(resultOf(definitions, helper)), ...written.slice(1)] : written;
  const has = (pattern: RegExp): boolean => chain.some((call) => pattern.test(call.name));
  const stored = chain[0]?.args[0];
  table.addColumn(name, {
    stored: stored && definitions.textOf(stored),
    primary: has(/^primaryKey$/),
    unique: has(/^unique$/),
    required: has(/^notNull$/) && !has(/default/i),
  });
  const reference = chain.find((call) => call.name === 'references')?.args[0];
  const column = reference && definitions.functionOf(reference)?.returned[0];
  const target = column && ownerOf(column, services);
  if (target) table.relate({ column: name, target });
}

function readRelations(table: TableSchema, body: Expr, services: ProgramServices): void {
  for (const member of membersOf(services.definitions, body)) {
    const [call] = member?.value ? chainOf(member.value) : [];
    const target = call?.args[0] && drizzleTableOf(services.definitions.of(call.args[0]), services)?.table;
    const column = lastItem(option(services.definitions, call?.args[1], 'fields'));
    if (target) table.relate({ name: member?.name, target, column: column && nameOf(column) });
  }
}

function ownerOf(column: Expr, services: ProgramServices): string | undefined {
  const read = unwrap(column);
  return read.kind === 'member'
    ? drizzleTableOf(services.definitions.of(read.object), services)?.table
    : undefined;
}
