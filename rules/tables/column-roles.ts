import { derivePair } from '../support/tracking/derive.js';
import type { Catalogue } from './catalogue.js';
import { isSecretColumn, isUserColumn } from './membership.js';
import { fold, isIdName } from '../support/names.js';
import type { TableSchema } from './table-schema.js';

/** What a column means for the question of whose row it is. */
export interface ColumnRole {
  /** It holds the tenant. */
  isKey: boolean;
  /** It is a key only through `tables.keys`, so it may come from the client. */
  isOwnKey: boolean;
  /** It names one row of its own table. */
  isUnique: boolean;
  isRequired: boolean;
  /** It points at a person, who may be in several tenants. */
  isUser: boolean;
  /** Knowing its value grants access to the row. */
  isSecret: boolean;
  /** It is a foreign key, or is named like an id. */
  isId: boolean;
  /** The table that it points at. */
  target: string | undefined;
}

export function primaryKeyOf(schema: TableSchema | undefined): string {
  const keys = schema?.columns.filter(({ primary }) => primary) ?? [];
  return keys.length === 1 ? keys[0]!.name : 'id';
}

export function columnRoles(catalogue: Catalogue): (table: string | null, column: string) => ColumnRole {
  return derivePair((table: string | null, column: string): ColumnRole => {
    const schema = catalogue.schemaOf(table);
    const target = schema?.foreignKey(column)?.target;
    return {
      isKey: catalogue.isKey(table, column),
      isOwnKey: catalogue.isOwnKey(table, column),
      isUnique: fold(column) === fold(primaryKeyOf(schema)) || schema?.column(column)?.unique === true,
      isRequired: schema?.column(column)?.required === true,
      isUser: isUserColumn(catalogue, table, column),
      isSecret: isSecretColumn(catalogue, table, column),
      isId: target !== undefined || isIdName(column),
      target,
    };
  });
}
