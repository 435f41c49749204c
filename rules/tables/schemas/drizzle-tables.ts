import { descendants } from '../../facts/children.js';
import { nameOf } from '../../facts/names.js';
import type { Call, Expr, Node, Property } from '../../facts/syntax.js';
import { isModule, rewrap, unwrap } from '../../program/nodes.js';
import type { ProgramServices } from '../../program/services.js';
import { TableSchema } from '../table-schema.js';
import { columnsOf, definitionOf, type Definition } from './drizzle-definitions.js';
import { chainOf, lastItem, membersOf, option, resultOf } from './syntax.js';

const DIALECTS = ['pg', 'mysql', 'sqlite', 'singlestore', 'mssql', 'cockroach', 'gel'];

const isCall = (node: Node): node is Call => node.kind === 'call';

function assignedName(call: Call): string[] {
  const { parent } = rewrap(call);
  return parent.kind === 'assign' ? [nameOf(parent.target)] : [];
}

export function drizzleTableOf(
  definition: Expr,
  services: ProgramServices,
): { table: string; alias?: string } | undefined {
  const { definitions } = services;
  if (definition.kind !== 'call') return undefined;
  const [first, second] = definition.args;
  if (/^alias(?:edTable)?$/.test(definition.name) && first && second) {
    const aliased = drizzleTableOf(definitions.of(first), services);
    return aliased && { ...aliased, alias: definitions.textOf(second) };
  }
  const table = definitionOf(definitions, definition)?.name;
  return table === undefined ? undefined : { table };
}

export function drizzleTables(services: ProgramServices): TableSchema[] {
  const { program, definitions } = services;
  const creators = DIALECTS.flatMap((dialect) => program.calls(`${dialect}TableCreator`));
  const makers = new Set([
    ...DIALECTS.map((dialect) => `${dialect}Table`),
    ...['table', 'withRLS'],
    ...creators.flatMap(assignedName),
  ]);
  const tables = new Map<string, TableSchema>();
  const all: TableSchema[] = [];
  for (const maker of makers) {
    for (const call of program.calls(maker)) {
      const definition = definitionOf(definitions, call);
      const isHelper = !isModule(call.owner) && call.owner.name && call.args.length > 0;
      // A helper that is given the name makes a table at each of its calls.
      if (!definition && isHelper && isMaker(call)) makers.add(call.owner.name);
      if (!definition) continue;
      const table = readTable(call, definition, services);
      tables.set(table.name, table);
      all.push(table);
    }
  }
  const tableOf = (expr: Expr | undefined): TableSchema | undefined =>
    expr && tables.get(drizzleTableOf(definitions.of(expr), services)?.table ?? '');
  for (const { args } of program.calls('relations')) {
    const table = tableOf(args[0]);
    if (table && args[1]) readRelations(table, args[1], services);
  }
  for (const { args } of ['defineRelations', 'defineRelationsPart'].flatMap((name) => program.calls(name))) {
    const named = (name: string): TableSchema | undefined =>
      tableOf(args[0] && option(definitions, args[0], name)) ??
      all.find(({ aliases }) => aliases.includes(name));
    for (const member of args[1] ? membersOf(definitions, args[1]) : [])
      readDefinedRelations(member, named, services);
  }
  return all;
}

/** Whether a function gives back what a call makes. */
function isMaker(call: Call): boolean {
  const last = rewrap(chainOf(call).at(-1)!);
  return call.owner.returned.some(
    (result) => result === last || (result.kind === 'ref' && result.variable.writes[0]?.value === last),
  );
}

function readTable(
  call: Call,
  { name, stored, columns, extras }: Definition,
  services: ProgramServices,
): TableSchema {
  const table = new TableSchema(name, 'Drizzle table', call);
  table.aliases.push(...assignedName(chainOf(call).at(-1)!), ...(stored && stored !== name ? [stored] : []));
  for (const member of columnsOf(services.definitions, columns)) {
    if (member?.value) readColumn(table, member, member.value, services);
    else table.partial = true;
  }
  for (const constraint of extras ? descendants(extras, isCall) : [])
    readConstraint(table, constraint, services);
  return table;
}

function readConstraint(table: TableSchema, call: Call, services: ProgramServices): void {
  const { definitions } = services;
  const listed = (key: string): Expr[] => {
    const list = option(definitions, call.args[0], key);
    return list && unwrap(list).kind === 'array' ? (unwrap(list) as Expr & { kind: 'array' }).items : [];
  };
  if (call.name === 'foreignKey') {
    const foreign = listed('foreignColumns');
    const at = Math.max(
      0,
      foreign.some((one) => nameOf(one) === 'id')
        ? foreign.findIndex((one) => nameOf(one) === 'id')
        : foreign.length - 1,
    );
    const column = listed('columns')[at];
    // A table that points at itself names its own columns through the callback's parameter.
    const target =
      foreign[at] && (ownerOf(foreign[at], services) ?? (isOwnColumn(foreign[at]) ? table.name : undefined));
    if (column && target) table.relate({ column: nameOf(column), target });
  } else if (call.name === 'primaryKey') {
    table.addKey(
      (call.args[0]?.kind === 'object' ? listed('columns') : call.args).map(columnName),
      'primary',
    );
  } else if (call.name === 'unique' || call.name === 'uniqueIndex') {
    const chain = chainOf(call);
    const columns =
      chain.find(({ name }) => name === 'on')?.args ??
      chain.find(({ name }) => name === 'using')?.args.slice(1);
    if (columns && !chain.some(({ name }) => name === 'where'))
      table.addKey(columns.map(columnName), 'unique');
  }
}

function isOwnColumn(column: Expr): boolean {
  return column.kind === 'member' && column.object.kind === 'ref' && !!column.object.variable.parameter;
}

/** `table.slug`, `table.slug.asc()` or ``sql`lower(${table.slug})` ``. */
function columnName(expr: Expr): string {
  const [first] = chainOf(expr);
  const [template] = first?.form === 'tagged' ? first.args : [];
  const column =
    template?.kind === 'template'
      ? template.values[0]
      : first?.callee.kind === 'member'
        ? first.callee.object
        : expr;
  return nameOf(column ?? expr);
}

function readColumn(table: TableSchema, member: Property, value: Expr, services: ProgramServices): void {
  const { definitions } = services;
  const written = chainOf(definitions.of(value));
  const helper = written[0] && definitions.functionOf(written[0].callee);
  const chain = helper ? [...chainOf(resultOf(definitions, helper)), ...written.slice(1)] : written;
  const has = (pattern: RegExp): boolean => chain.some((call) => pattern.test(call.name));
  const stored = [chain[0], written[0]].flatMap(
    (call) => (call?.args[0] && definitions.textOf(call.args[0])) ?? [],
  );
  table.addColumn(member.name, {
    at: member,
    stored: stored[0],
    primary: has(/^primaryKey$/),
    unique: has(/^unique$/),
    required: has(/^notNull$/) && !has(/default/i),
  });
  const reference = chain.find((call) => call.name === 'references')?.args[0];
  const column = reference && definitions.functionOf(reference)?.returned[0];
  const target = column && ownerOf(column, services);
  if (target) table.relate({ column: member.name, target });
}

function readRelations(table: TableSchema, body: Expr, services: ProgramServices): void {
  for (const member of membersOf(services.definitions, body)) {
    const [call] = member?.value ? chainOf(member.value) : [];
    const target = call?.args[0] && drizzleTableOf(services.definitions.of(call.args[0]), services)?.table;
    const [column, other] = ['fields', 'references'].map((key) =>
      lastItem(option(services.definitions, call?.args[1], key)),
    );
    if (target) table.relate({ name: member?.name, target, column: heldBy(table, column, other) });
  }
}

/** `seeds: { bed: r.one.beds({ from: r.seeds.bedId, to: r.beds.id }) }`. */
function readDefinedRelations(
  entry: Property | undefined,
  named: (name: string) => TableSchema | undefined,
  { definitions }: ProgramServices,
): void {
  const table = entry && named(entry.name);
  for (const member of table && entry.value ? membersOf(definitions, entry.value) : []) {
    const [call] = member?.value ? chainOf(member.value) : [];
    const target = call && named(call.name);
    if (!target) continue;
    const [from, to] = ['from', 'to'].map((key) => lastItem(option(definitions, call.args[0], key)));
    const isOne = call.callee.kind === 'member' && nameOf(call.callee.object) === 'one';
    table!.relate({
      name: member!.name,
      target: target.name,
      column: isOne ? heldBy(table!, from, to) : undefined,
    });
    const back = to?.kind === 'member' && from && table!.isPrimary(nameOf(from)) && heldBy(target, to, from);
    if (back && !target.foreignKey(back)) target.relate({ target: table!.name, column: back });
  }
}

/** The foreign key of a relation, unless it is the other side that holds it: `id` does not point at `userId`. */
function heldBy(table: TableSchema, column: Expr | undefined, other: Expr | undefined): string | undefined {
  if (column?.kind !== 'member') return undefined;
  return column.name === 'id' && table.isPrimary('id') && other && nameOf(other) !== 'id'
    ? undefined
    : column.name;
}

function ownerOf(column: Expr, services: ProgramServices): string | undefined {
  const read = unwrap(column);
  return read.kind === 'member'
    ? drizzleTableOf(services.definitions.of(read.object), services)?.table
    : undefined;
}
