import type { Connections } from './connections.js';
import type { Column } from './dialect.js';
import type { ColumnForm, FieldType } from './objects.js';

/** A domain counts as the type that it rests on. The categories are strings, enums and network addresses. */
const COLUMNS = `
  select attname as name, format_type(base.oid, -1) as "sqlType",
    case
      when base.typname in ('int2', 'int4', 'int8') then 'integer'
      when base.typname in ('float4', 'float8') then 'number'
      when base.typname = 'numeric' then 'decimal'
      when base.typname = 'bool' then 'boolean'
      when base.typname in ('json', 'jsonb') then 'json'
      when base.typname in ('timestamp', 'timestamptz') then 'time'
      when base.typname in ('uuid', 'date', 'time', 'interval') or base.typcategory in ('S', 'E', 'I') then 'text'
      else 'other'
    end as kind,
    attnotnull as "isNotNull",
    atthasdef or attidentity <> '' as "hasDefault",
    attgenerated <> '' or attidentity = 'a' as "isGenerated",
    exists (select from pg_constraint where conrelid = attrelid and contype = 'p' and attnum = any(conkey))
      as "isPrimaryKey"
  from pg_attribute
    join pg_type own on own.oid = atttypid
    join pg_type base on base.oid = coalesce(nullif(own.typbasetype, 0), own.oid)
  where attrelid = to_regclass(quote_ident(?)) and attnum > 0 and not attisdropped
  order by attnum`;

export function columnsOf(connections: Connections, table: string): Promise<Column[]> {
  return connections.select<Column>({ sql: COLUMNS, bindings: [table] });
}

/** Values cross as text and whole numbers, so that no type parser of the host's has a say in them. */
export function formOf({ kind, sqlType }: Column, type: FieldType): ColumnForm {
  if (kind === 'time' && type === 'time') {
    const zone = sqlType.includes('without') ? ` at time zone 'UTC'` : '';
    return {
      read: 'cast(floor(extract(epoch from ??) * 1000) as bigint)',
      compared: '??',
      toColumn: (operand) => `(to_timestamp(cast(${operand} as bigint) / 1000.0)${zone})`,
    };
  }
  // As a `bigint`, a number that is too large for the column is compared with it, and is no error.
  const target = kind === 'integer' ? 'bigint' : sqlType;
  return {
    read: type === 'boolean' ? 'cast(?? as integer)' : 'cast(?? as text)',
    compared: '??',
    toColumn: (operand) => `cast(cast(${operand} as text) as ${target})`,
  };
}
