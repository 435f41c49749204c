import type { Catalogue } from './catalogue.js';
import { fold, isIdName, words } from '../support/names.js';
import type { TableSchema } from './table-schema.js';

const USER_TABLE = /^(?:auth|app)?(?:users?|accounts?|persons?|people|profiles?|identit(?:y|ies))$/;
const USER_COLUMN = /^(?:user|owner|author|creator|person|actor)(?:id|uu?id)?$|(?:by|user)(?:id)?$/;

const MEMBERSHIP_WORD =
  /^(?:member(?:ship)?|user|role|access|permission|collaborator|seat|staff|grant|acl|employee|admin|owner)s?$/;
/** A row of these says that a user wants in, or has looked, and not that they belong. */
const OUTSIDER_WORD =
  /^(?:request|invit\w+|invite|applica\w+|pending|waitlist|favou?rite|star|like|follow\w*|view|visit|subscri\w+|watch\w*|vote|bookmark|log|event|session|ban|block\w*)s?$/;
/** Columns that a bare link between a user and a tenant may have. */
const LINK_COLUMN = /(?:role|type|status|permissions?|level|at|active|disabled|accepted|default)$/;

const SECRET_COLUMN =
  /(?:token|secret|password|apikey|accesskey|privatekey|publickey|nonce|otp)(?:hash|digest)?$|^hashed(?:key|code)$|^(?:key|code)hash$|^(?:invite|invitation|verification|access|share|auth|authorization|device)(?:code|key|link)$/;
/** A digest is a secret if it is of one. A `contentHash` is not. */
const CREDENTIAL_COLUMN =
  /^(?:key|code|state|value|hash|digest)$|(?:key|code|token|secret|lookup)(?:hash|digest)|hashed\w*(?:key|code|token|secret|value)/;
const CREDENTIAL_TABLE = /token|key|secret|invit|verif|session|auth|code|credential|otp|share/;

export function isUserTable(name: string): boolean {
  return USER_TABLE.test(fold(name));
}

/** A login session is its user's, whichever tenant they have open in it. */
export function remembersTenant(table: string, column: string): boolean {
  return /^(?:auth|user)?sessions?$/.test(fold(table)) && /^(?:active|current)\w+id$/.test(fold(column));
}

/** Whether a column points at a person, who may be in several tenants and so is no row's parent. */
export function isUserColumn(catalogue: Catalogue, table: string | null, column: string): boolean {
  if (catalogue.isKey(table, column) && !catalogue.isOwnKey(table, column)) return false;
  const target = catalogue.schemaOf(table)?.foreignKey(column)?.target;
  return target
    ? isUserTable(catalogue.schemaOf(target)?.name ?? target)
    : USER_COLUMN.test(fold(column)) || fold(column).endsWith('email');
}

/** Sign-in begins by finding a user by their address, and OAuth by finding an application by its client id. */
export function isPublicName(table: string, column: string): boolean {
  if (isUserTable(table)) return /^(?:email|username)$/.test(fold(column));
  return fold(column) === 'clientid' && /oauth|oidc/.test(fold(table));
}

/** An invitation to the caller's own address was made by someone in the tenant. */
export function isInvitation(table: string, column: string): boolean {
  return /invit/.test(fold(table)) && /email/.test(fold(column));
}

/** Whether knowing a column's value is what grants access to its row. */
export function isSecretColumn(catalogue: Catalogue, table: string | null, column: string): boolean {
  const name = fold(column);
  if (SECRET_COLUMN.test(name)) return true;
  const isKeyLike = CREDENTIAL_COLUMN.test(name) && CREDENTIAL_TABLE.test(fold(table ?? ''));
  const isLink = (name === 'id' || name === 'publicid') && /invit|verif|^sessions?$/.test(fold(table ?? ''));
  return (
    isKeyLike ||
    (isLink && !catalogue.schemaOf(table)?.column('token') && !catalogue.schemaOf(table)?.column('email'))
  );
}

export function speaksOfOutsiders(table: string): boolean {
  return words(table).some((word) => OUTSIDER_WORD.test(word));
}

/** Whether a row of a table gives its user access to the tenant or the row that it points at. */
export function looksLikeMembership(name: string, schema: TableSchema | undefined): boolean {
  const parts = words(name);
  if (speaksOfOutsiders(name)) return false;
  const columns = schema?.columns.map((column) => column.name) ?? [];
  const isBare =
    columns.length > 0 && columns.every((column) => isIdName(column) || LINK_COLUMN.test(fold(column)));
  const hasRole = columns.some((column) => /^role(?:id|s)?$/.test(fold(column)));
  const isNamedSo =
    MEMBERSHIP_WORD.test(parts.at(-1) ?? '') ||
    (MEMBERSHIP_WORD.test(parts[0] ?? '') && /^(?:on|in|to|of)$/.test(parts[1] ?? '')) ||
    (/^(?:user|member)s?$/.test(parts[0] ?? '') && (isBare || hasRole || !schema || parts.length === 3));
  return isNamedSo || isBare || (hasRole && !/message|chat/.test(fold(name)));
}
