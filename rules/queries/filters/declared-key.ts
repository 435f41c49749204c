import type { TableServices } from '../../tables/services.js';
import type { Term } from '../../calls/flow/frame.js';
import { INSERT_TYPE } from '../../adapters/origins/vocabulary.js';
import { Mention } from '../../facts/keys.js';
import type { TypeNode } from '../../facts/type-syntax.js';
import { unwrap } from '../../program/nodes.js';
import { present, type Type } from '../../program/types/type.js';

/** What the declared type of a filter or a row says of the tenant. Nothing, where it leaves that open. */
export function declaredKey(
  services: TableServices,
  value: Term,
  table: string | null,
): { scope: 'tenant' | 'none'; reason: string } | undefined {
  const items = (type: Type): Type[] => (type.kind === 'collection' && !type.record ? type.items() : [type]);
  const types = present(services.types.of(value.expr)).flatMap(items);
  const keys = types.map((type) => keyIn(services, type, table));
  if (keys.length === 0 || keys.includes(undefined)) return byInsertType(services, value, table);
  if (keys.every(Boolean)) return { scope: 'tenant', reason: `its type requires ${keys[0]}` };
  return { scope: 'none', reason: 'its type does not require a tenant' };
}

/** The key that a type requires, or `false` if it surely requires none. */
function keyIn({ catalogue }: TableServices, type: Type, table: string | null): string | false | undefined {
  if (type.kind !== 'object') return undefined;
  const keys = [...type.members].filter(([name]) => catalogue.isKey(table, name));
  const required = keys.find(
    ([, { optional, types }]) => !optional && types().every(({ kind }) => kind !== 'undefined'),
  );
  return required?.[0] ?? (type.open && keys.length === 0 ? undefined : false);
}

/** A type that the library derives from the table for its inserts requires each column that the table does. */
function byInsertType(
  { catalogue, program }: TableServices,
  { expr }: Term,
  table: string | null,
): { scope: 'tenant'; reason: string } | undefined {
  const isDerived = (node: TypeNode | undefined, isAliased: boolean): boolean => {
    if (node?.kind === 'array') return isDerived(node.element, isAliased);
    if (node?.kind !== 'name' && node?.kind !== 'typeof') return false;
    if (INSERT_TYPE.test(node.name)) return true;
    const aliases = isAliased ? [] : program.unitsWith(Mention.type, node.name).flatMap(({ types }) => types);
    return aliases.some(({ name, type }) => name === node.name && isDerived(type, true));
  };
  const read = unwrap(expr);
  const key = catalogue
    .schemaOf(table)
    ?.columns.find(({ name, required }) => required && catalogue.isKey(table, name));
  return key && read.kind === 'ref' && isDerived(read.variable.type, false)
    ? { scope: 'tenant', reason: `its type requires ${key.name}` }
    : undefined;
}
