import { checkKey, checkOptionalKey, isPlainObject, kindOf } from '../checks.js';
import { databaseNow, increment } from '../driver/expressions.js';
import { fieldOf, type ObjectDefinition } from '../driver/objects.js';
import type { Row } from '../driver/query.js';
import { RuntimeError } from '../errors.js';
import { newId } from './new-id.js';
import type { CallContext } from './options.js';

const TIMESTAMPS = ['created_at', 'updated_at'];

/** A new row as it is stored: with an id, and those of the timestamps and authors that its table has. */
export function stampRow(object: ObjectDefinition, row: unknown, context: CallContext = {}): Row {
  const times = object.stamps.filter((name) => TIMESTAMPS.includes(name));
  const stamped = writable(object, row, context.isSystem ? [] : times);
  // Where the tenant is the row, as in a table of organizations, its id is the scope's to give.
  if (object.tenantField !== 'id') giveId(object, stamped);
  for (const name of object.stamps) {
    if (times.includes(name)) stamped[name] ??= databaseNow();
    else if (context.userId !== undefined) stamped[name] = context.userId;
  }
  return stamped;
}

/** A patch as it is applied: without read-only columns, unless the system sends it, and with its stamps. */
export function stampPatch(
  object: ObjectDefinition,
  patch: unknown,
  id: unknown,
  context: CallContext = {},
): Row {
  const { tenantField, stamps } = object;
  const { id: patchedId, ...stamped } = writable(
    object,
    patch,
    context.isSystem ? [] : [tenantField, ...stamps],
  );
  if (patchedId !== undefined && asKey(patchedId) !== asKey(id)) {
    throw new RuntimeError('INVALID_VALUE', `An update cannot change the id of a row of "${object.name}".`);
  }
  if (stamps.includes('updated_at')) stamped.updated_at ??= databaseNow();
  if (stamps.includes('updated_by') && context.userId !== undefined) stamped.updated_by = context.userId;
  // Timestamps can tie, so a compare-and-set needs a count of the writes.
  if (!object.isOwn && object.fields.has('revision')) stamped.revision = increment();
  return stamped;
}

function giveId(object: ObjectDefinition, row: Row): void {
  if (row.id !== undefined && row.id !== null) checkKey('id', asKey(row.id));
  else if (object.makesIds) delete row.id;
  else if (fieldOf(object, 'id').type === 'text') row.id = newId();
  else
    throw new RuntimeError(
      'INVALID_VALUE',
      `A row of "${object.name}" needs an id: its column has no default.`,
    );
}

/** A key as text, since an integer column takes both `7` and `'7'`. */
function asKey(value: unknown): unknown {
  return typeof value === 'number' ? String(value) : value;
}

function writable(object: ObjectDefinition, data: unknown, readOnly: readonly string[]): Row {
  if (!isPlainObject(data)) {
    throw new RuntimeError('INVALID_VALUE', `A row or patch must be a plain object, but is ${kindOf(data)}.`);
  }
  const kept: Row = {};
  for (const [name, value] of Object.entries(data)) {
    if (!fieldOf(object, name).derived && value !== undefined && !readOnly.includes(name)) kept[name] = value;
  }
  checkOptionalKey(object.tenantField, asKey(kept[object.tenantField]));
  return kept;
}
