import type { ProgramServices } from '../../program/services.js';
import { keysOf } from '../../calls/flow/keys.js';
import { callOf, offsetOf, unitOf } from '../../program/nodes.js';
import { isRollback } from '../migration-files.js';
import type { Migration } from '../migrated-tables.js';
import type { TableSchema } from '../table-schema.js';
import { descendants } from '../../facts/children.js';
import type { Call, Expr, Node } from '../../facts/syntax.js';
import { chainOf, lastItem } from './syntax.js';

type Edit = (table: TableSchema, call: Call, text: (expr: Expr | undefined) => string | undefined) => void;

const NAMES_NO_COLUMN =
  /^(?:index|comment|engine|charset|collate|inherits|check|drop(?!Column).*|.*Nullable)$/;

const isCall = (node: Node): node is Call => node.kind === 'call';

function migrations(services: ProgramServices, names: string[], edit: Edit): Migration[] {
  const texts = (expr: Expr | undefined): string[] =>
    expr ? keysOf(services.definitions, expr).known.filter((key) => typeof key === 'string') : [];
  return names
    .flatMap((name) => services.program.calls(name))
    .filter((call) => !isRollback(call))
    .map((call) => ({
      file: unitOf(call).file,
      offset: offsetOf(call),
      changes: texts(call.args[0]).map((name) => (tables) => {
        const [newName] = call.name === 'renameTable' ? texts(call.args[1]) : [];
        if (newName) return tables.rename(name, newName);
        const table = tables.alter(name);
        edit(table, call, (expr) => texts(lastItem(expr))[0]);
        if (call.name.startsWith('create') && table.columns.length > 0) tables.create(name);
      }),
    }));
}

/** `createTable(name, (table) => { table.uuid('project_id').references('projects.id') })`. */
export function knexMigrations(services: ProgramServices): Migration[] {
  const names = ['createTable', 'createTableIfNotExists', 'alterTable', 'table', 'renameTable'];
  return migrations(services, names, (table, { args }, text) => {
    const callback = args[1] && services.definitions.functionOf(args[1]);
    for (const read of callback?.unit.variable(callback.parameters[0]?.slot)?.reads ?? []) {
      const first = read.parent.kind === 'member' ? callOf(read.parent) : undefined;
      if (first) editWithKnex(table, chainOf(first), text);
      else addedByHelper(table, read, services, text);
    }
  });
}

function editWithKnex(table: TableSchema, chain: Call[], text: Parameters<Edit>[2]): void {
  const { name: kind, args } = chain[0]!;
  const column = text(args[0]) ?? (kind.endsWith('ncrements') ? 'id' : undefined);
  const isCompound = args[0]?.kind === 'array' && args[0].items.length > 1;
  if (!column || NAMES_NO_COLUMN.test(kind)) return;
  if (kind.startsWith('dropColumn')) return args.forEach((name) => table.dropColumn(text(name) ?? ''));
  if (kind === 'renameColumn') return table.renameColumn(column, text(args[1]) ?? column);
  const step = (name: string): Call | undefined => chain.find((call) => call.name === name);
  table.addColumn(column, {
    primary: !isCompound && (!!step('primary') || kind.endsWith('ncrements')),
    unique: !isCompound && !!step('unique'),
  });
  const target =
    text((step('inTable') ?? step('on'))?.args[0]) ?? tablePart(text(step('references')?.args[0]));
  if (target) table.relate({ column, target });
}

/** `addTenantColumn(table)`. */
function addedByHelper(
  table: TableSchema,
  read: Expr,
  services: ProgramServices,
  text: Parameters<Edit>[2],
): void {
  const { parent } = read;
  if (parent.kind !== 'call') return;
  const helper = services.definitions.functionOf(parent.callee);
  for (const use of helper?.unit.variable(helper.parameters[parent.args.indexOf(read)]?.slot)?.reads ?? []) {
    const first = use.parent.kind === 'member' && callOf(use.parent);
    if (first) editWithKnex(table, chainOf(first), text);
  }
}

/** `createTable(name).addColumn('project_id', 'uuid', (column) => column.references('projects.id'))`. */
export function kyselyMigrations(services: ProgramServices): Migration[] {
  return migrations(services, ['createTable', 'alterTable'], (table, start, text) => {
    for (const { name, args } of chainOf(start)) {
      const column = text(args[name === 'addForeignKeyConstraint' ? 1 : 0]);
      if (!column) continue;
      const traits = args[2] ? descendants(args[2], isCall) : [];
      const trait = (wanted: string): Call | undefined => traits.find((call) => call.name === wanted);
      if (name === 'addColumn')
        table.addColumn(column, { primary: !!trait('primaryKey'), unique: !!trait('unique') });
      else if (name === 'dropColumn') table.dropColumn(column);
      else if (name === 'renameColumn') table.renameColumn(column, text(args[1]) ?? column);
      const target =
        name === 'addForeignKeyConstraint' ? text(args[2]) : tablePart(text(trait('references')?.args[0]));
      if (target) table.relate({ column, target });
    }
  });
}

function tablePart(reference: string | undefined): string | undefined {
  return reference?.split('.').at(-2);
}
