import type { Connections } from './connections.js';
import type { Column } from './dialect.js';
import type { ColumnForm, FieldType } from './objects.js';

interface ColumnInfo {
  name: string;
  type: string;
  notnull: number | bigint;
  dflt_value: string | null;
  pk: number | bigint;
  hidden: number | bigint;
}

/** SQLite keeps any type name, so a column's kind is read from it. The first match holds. */
const KINDS: [RegExp, Column['kind']][] = [
  [/bool/, 'boolean'],
  [/json/, 'json'],
  [/datetime|timestamp/, 'time'],
  [/int/, 'integer'],
  [/char|clob|text|uuid|date|time/, 'text'],
  [/real|floa|doub|num|dec/, 'number'],
];

/** One column may hold both: Knex writes milliseconds, and a default of `current_timestamp` writes text. */
const MILLISECONDS = `(select iif(typeof(at) = 'text', cast(round(unixepoch(at, 'subsec') * 1000) as integer), at)
  from (select ?? as at))`;

export async function columnsOf(connections: Connections, table: string): Promise<Column[]> {
  const query = { sql: 'select * from pragma_table_xinfo(?)', bindings: [table] };
  return (await connections.select<ColumnInfo>(query)).map((info) => {
    const sqlType = info.type.toLowerCase();
    const isPrimaryKey = info.pk > 0;
    return {
      name: info.name,
      sqlType,
      kind: KINDS.find(([pattern]) => pattern.test(sqlType))?.[1] ?? 'other',
      isNotNull: info.notnull > 0 || isPrimaryKey,
      // An `integer primary key` numbers itself.
      hasDefault: info.dflt_value !== null || (isPrimaryKey && sqlType === 'integer'),
      isGenerated: info.hidden > 0,
      isPrimaryKey,
    };
  });
}

export function formOf({ kind }: Column, type: FieldType): ColumnForm {
  const toColumn = (operand: string): string => operand;
  if (kind === 'time' && type === 'time') return { read: MILLISECONDS, compared: MILLISECONDS, toColumn };
  return { read: type === 'text' || type === 'json' ? 'cast(?? as text)' : '??', compared: '??', toColumn };
}
