import { descendants } from '../../facts/children.js';
import type { Call, Expr, Node, Variable } from '../../facts/syntax.js';
import { LIMITS } from '../../model/limits.js';
import { callOf, offsetOf, rewrap, unitOf, unwrap } from '../../program/nodes.js';
import type { ProgramServices } from '../../program/services.js';
import type { MigratedTables, Migration } from '../migrated-tables.js';
import { isRollback } from '../migration-files.js';
import { textsIn } from '../migration-names.js';
import { UNREAD_NAME } from '../sql-script.js';
import type { TableSchema } from '../table-schema.js';
import { chainOf } from './syntax.js';

/** One table, while a call of a migration changes it. */
interface Edit {
  tables: MigratedTables;
  table: TableSchema;
  services: ProgramServices;
  /** The names that an argument gives, alone or in a list. */
  names: (expr: Expr | undefined) => string[];
}

const NAMES_NO_COLUMN =
  /^(?:index|comment|engine|charset|collate|check|timestamps|drop(?!Column|Unique).*|.*Nullable)$/;

const isCall = (node: Node): node is Call => node.kind === 'call';

function migrations(
  services: ProgramServices,
  calls: string[],
  apply: (edit: Edit, call: Call) => void,
): Migration[] {
  const names = (expr: Expr | undefined): string[] => {
    const list = expr && unwrap(expr);
    return (list?.kind === 'array' ? list.items : list ? [list] : []).flatMap((one) =>
      textsIn(services, one),
    );
  };
  const isChange = (call: Call): boolean => call.name !== 'table' || call.args.length > 1;
  return calls
    .flatMap((name) => services.program.calls(name))
    .filter((call) => !isRollback(call) && isChange(call))
    .map((call) => ({
      file: unitOf(call).file,
      offset: offsetOf(call),
      changes: names(call.args[0]).map((name) => (tables) => {
        const [other] = /^(?:renameTable|createTableLike)$/.test(call.name) ? names(call.args[1]) : [];
        if (other && call.name === 'renameTable') return tables.rename(name, other);
        const isNew = call.name.startsWith('create');
        const table = isNew ? tables.create(name, call) : tables.alter(name, call);
        if (other) table.copy(tables.alter(other));
        apply({ tables, table, services, names }, call);
        table.partial ||= table.columns.length === 0;
      }),
    }));
}

/** `createTable(name, (table) => { table.uuid('project_id').references('projects.id') })`. */
export function knexMigrations(services: ProgramServices): Migration[] {
  const calls = [
    'createTable',
    'createTableIfNotExists',
    'createTableLike',
    'alterTable',
    'table',
    'renameTable',
  ];
  return migrations(services, calls, (edit, { args }) => {
    const callback = args.length > 1 ? services.definitions.functionOf(args.at(-1)!) : undefined;
    if (callback) useBuilder(edit, callback.unit.variable(callback.parameters[0]?.slot), 0);
  });
}

/** Follows the table's builder into helpers, such as `addTenantColumn(table)`. */
function useBuilder(edit: Edit, builder: Variable | undefined, depth: number): void {
  for (const read of builder?.reads ?? []) {
    const use = rewrap(read);
    const { parent } = use;
    const first = parent.kind === 'member' ? callOf(parent) : undefined;
    const helper = parent.kind === 'call' ? edit.services.definitions.functionOf(parent.callee) : undefined;
    const slot = helper?.parameters[(parent as Call).args.indexOf(use)]?.slot;
    if (first) editWithKnex(edit, chainOf(first));
    else if (helper && depth < LIMITS.builderHelpers) useBuilder(edit, helper.unit.variable(slot), depth + 1);
    else edit.table.addColumn(UNREAD_NAME);
  }
}

function editWithKnex({ tables, table, names }: Edit, chain: Call[]): void {
  const [first] = chain as [Call];
  const { name: kind, args } = first;
  const columns = args[0] ? names(args[0]) : kind.endsWith('ncrements') ? ['id'] : [];
  const step = (name: string): Call | undefined => chain.find((call) => call.name === name);
  if (columns.length === 0 || NAMES_NO_COLUMN.test(kind)) return;
  if (kind === 'inherits') return table.copy(tables.alter(columns[0]!));
  if (kind.startsWith('dropColumn')) return args.flatMap(names).forEach((name) => table.dropColumn(name));
  if (kind === 'renameColumn') return table.renameColumn(columns[0]!, names(args[1])[0] ?? UNREAD_NAME);
  if (kind === 'dropUnique') return table.dropKey(columns);
  if (kind === 'primary' || kind === 'unique') return table.addKey(columns, kind);
  const target =
    names((step('inTable') ?? step('on'))?.args[0])[0] ?? tablePart(names(step('references')?.args[0])[0]);
  for (const column of kind === 'foreign' ? columns.slice(-1) : columns) {
    table.addColumn(column, {
      at: first,
      primary: !!step('primary') || kind.endsWith('ncrements'),
      unique: !!step('unique'),
    });
    if (target) table.relate({ column, target });
  }
}

/** `createTable(name).addColumn('project_id', 'uuid', (column) => column.references('projects.id'))`. */
export function kyselyMigrations(services: ProgramServices): Migration[] {
  return migrations(services, ['createTable', 'alterTable'], (edit, start) =>
    editWithKysely(edit, chainOf(start), 0),
  );
}

function editWithKysely(edit: Edit, chain: Call[], depth: number): void {
  const { tables, table, names, services } = edit;
  const last = rewrap(chain.at(-1)!).parent;
  // A builder that is kept or handed on may be given more columns.
  const isKept = last.kind === 'assign' || last.kind === 'call';
  if (depth === 0 && isKept && chain.at(-1)!.name !== 'execute') table.addColumn(UNREAD_NAME);
  for (const call of chain) {
    const { name, args } = call;
    const [first, second, third] = args.map((arg) => (arg.kind === 'function' ? [] : names(arg)));
    const traits = args[2] ? descendants(args[2], isCall) : [];
    const trait = (wanted: string): Call | undefined => traits.find((one) => one.name === wanted);
    const [column] = first ?? [];
    if (name === '$call') {
      const helper = depth < LIMITS.builderHelpers ? services.definitions.functionOf(args[0]!) : undefined;
      if (!helper?.returned[0]) table.addColumn(UNREAD_NAME);
      else editWithKysely(edit, chainOf(helper.returned[0]), depth + 1);
    } else if (!column) continue;
    else if (name === 'addColumn') {
      table.addColumn(column, { at: call, primary: !!trait('primaryKey'), unique: !!trait('unique') });
      const target = tablePart(names(trait('references')?.args[0])[0]);
      if (target) table.relate({ column, target });
    } else if (name === 'dropColumn') table.dropColumn(column);
    else if (name === 'renameColumn') table.renameColumn(column, second?.[0] ?? column);
    else if (name === 'renameTo') tables.rename(table.name, column);
    else if (name === 'dropConstraint') tables.dropKey(column);
    else if (name === 'addUniqueConstraint') tables.addKey(table, second ?? [], 'unique', column);
    else if (name === 'addPrimaryKeyConstraint') tables.addKey(table, second ?? [], 'primary', column);
    else if (name === 'addForeignKeyConstraint' && third?.[0])
      table.relate({ column: second?.at(-1), target: third[0] });
  }
}

function tablePart(reference: string | undefined): string | undefined {
  return reference?.split('.').at(-2);
}
