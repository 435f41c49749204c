import type { ProgramServices } from '../../program/services.js';
import { unitOf } from '../../program/nodes.js';
import { TableSchema } from '../table-schema.js';
import type { Type } from '../../program/types/type.js';
import { Mention } from '../../facts/keys.js';

/** Reads types that have one member for each table: found by their name, or given to a client's constructor. */
export function rowTypes(
  { program, types }: ProgramServices,
  names: string[],
  client?: string,
): TableSchema[] {
  const named = program
    .unitsWithAny(Mention.type, names)
    .flatMap((unit) =>
      unit.types.flatMap(({ name, type }) => (names.includes(name) ? types.resolve(type, unit) : [])),
    );
  const calls = client ? program.calls(client) : [];
  const given = calls.flatMap((call) => types.resolve(call.typeArgs?.[0], unitOf(call)));
  return [...new Set([...given, ...named])].flatMap((database) =>
    [...(database.kind === 'object' ? database.members : [])].flatMap(([name, member]) =>
      member.types().flatMap((row) => tableFrom(name, row)),
    ),
  );
}

/** Reads what Supabase generates: `Database['public']['Tables']['documents']['Row']`. */
export function generatedRowTypes({ program, types }: ProgramServices): TableSchema[] {
  const membersOf = (owners: Type[], pick: RegExp): [string, Type[]][] =>
    owners.flatMap((owner) =>
      [...(owner.kind === 'object' ? owner.members : [])].flatMap(([name, member]): [string, Type[]][] =>
        pick.test(name) ? [[name, member.types()]] : [],
      ),
    );
  const inside = (owners: Type[], pick: RegExp): Type[] =>
    membersOf(owners, pick).flatMap(([, inner]) => inner);
  const databases = program
    .unitsWith(Mention.type, 'Database')
    .flatMap((unit) =>
      unit.types.flatMap(({ name, type }) => (name === 'Database' ? types.resolve(type, unit) : [])),
    );
  const groups = inside(inside(databases, /^(?!auth$|storage$)/), /^(?:Tables|Views)$/);
  return membersOf(groups, /./).flatMap(([name, table]) =>
    inside(table, /^Row$/).flatMap((row) => tableFrom(name, row)),
  );
}

function tableFrom(name: string, row: Type): TableSchema[] {
  // `CompositeTableType<Row, Insert, Update>` and its like start with the whole row.
  if (row.kind === 'library') return row.args()[0]?.flatMap((inner) => tableFrom(name, inner)) ?? [];
  // In Supabase's `Database`, a member is a schema.
  if (row.kind !== 'object' || row.members.has('Tables') || name.startsWith('__')) return [];
  const table = new TableSchema(name.slice(name.lastIndexOf('.') + 1), 'row type');
  table.partial = row.open;
  for (const [column, { optional }] of row.members) table.addColumn(column, { required: !optional });
  return [table];
}
