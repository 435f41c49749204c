import { isStorableText, kindOf } from '../checks.js';
import { groupBy } from '../collections.js';
import { messageOf, RuntimeError } from '../errors.js';
import type { Dialect, Fragment, Stored } from './dialect.js';
import { DatabaseNow, Increment, PerRow, SliceColumn } from './expressions.js';
import { fieldOf, type FieldDefinition, type ObjectDefinition } from './objects.js';
import type { Row } from './query.js';

const EXPECTED = {
  text: 'a string without NUL or lone surrogates',
  integer: 'a whole number',
  number: 'a finite number',
  boolean: 'true or false',
  time: 'a Date, an ISO 8601 string or milliseconds since the epoch',
};

export function toJson(name: string, value: unknown): string {
  try {
    const json = JSON.stringify(value) as string | undefined;
    if (json === undefined) throw new TypeError(`it is ${kindOf(value)}`);
    return json;
  } catch (cause) {
    throw new RuntimeError('INVALID_VALUE', `${name} cannot be written as JSON: ${messageOf(cause)}.`);
  }
}

/** Whether a string has no place in the column, as `abc` in one of UUIDs. */
export function isForeignTo({ pattern }: FieldDefinition, value: unknown): boolean {
  return pattern !== undefined && typeof value === 'string' && !pattern.test(value);
}

/** Checks a value here, because SQLite would store what PostgreSQL refuses. */
export function encodeValue(object: ObjectDefinition, name: string, value: unknown): Stored {
  const field = fieldOf(object, name);
  if (value === null) return null;
  if (field.type === 'json') return toJson(`${object.name}.${name}`, value);
  const isForeign = isForeignTo(field, value);
  const encoded = isForeign ? undefined : encodeScalar(field, value);
  if (encoded !== undefined) return encoded;
  const expected = isForeign ? `a string that matches ${field.pattern}` : EXPECTED[field.type];
  throw new RuntimeError('INVALID_VALUE', `${object.name}.${name} takes ${expected}, not ${kindOf(value)}.`);
}

function encodeScalar({ type, pattern }: FieldDefinition, value: unknown): Stored | undefined {
  if (type === 'text') return isStorableText(value) ? value : undefined;
  if (type === 'boolean') return typeof value === 'boolean' ? Number(value) : undefined;
  if (type === 'number') return Number.isFinite(value) ? (value as number) : undefined;

  let number = value;
  // Tenants, users and the ids in a URL are strings, also where the column is an integer.
  if (pattern && typeof value === 'string') number = Number(value);
  const isDate = value instanceof Date || (typeof value === 'string' && /^\d{4}-\d\d-\d\d/.test(value));
  if (type === 'time' && isDate) number = new Date(value).getTime();
  return Number.isSafeInteger(number) ? (number as number) : undefined;
}

/** A value, the database's clock, or a column of the slices. */
export function compileOperand(
  dialect: Dialect,
  object: ObjectDefinition,
  name: string,
  value: unknown,
): Fragment {
  const { type, form } = fieldOf(object, name);
  const written = (sql: string, ...bindings: Stored[]): Fragment => ({
    sql: form?.toColumn(sql) ?? sql,
    bindings,
  });
  if (value instanceof SliceColumn) return written(`slice.${value.name}`);
  if (value instanceof DatabaseNow && type === 'time') {
    return written(`(${dialect.now} + ?)`, encodeValue(object, name, value.offsetMs));
  }
  return written('?', encodeValue(object, name, value));
}

/** The right-hand side of `set name = ...`. */
export function compileAssignment(
  dialect: Dialect,
  object: ObjectDefinition,
  name: string,
  value: unknown,
): Fragment {
  if (value instanceof Increment && ['integer', 'number'].includes(fieldOf(object, name).type)) {
    const amount = compileOperand(dialect, object, name, value.amount);
    return { sql: `?? + ${amount.sql}`, bindings: [name, ...amount.bindings] };
  }
  if (!(value instanceof PerRow)) return compileOperand(dialect, object, name, value);
  if (value.valueById.size === 0) return { sql: '??', bindings: [name] };

  // A batch mostly holds few distinct values, and one branch for each keeps the statement short.
  const groups = groupBy(value.valueById, ([, rowValue]) => rowValue);
  const branches = [...groups].map(([rowValue, entries]): Fragment => {
    const ids = entries.map(([id]) => encodeValue(object, 'id', id));
    const test =
      ids.length === 1
        ? { sql: 'id = ?', bindings: ids }
        : dialect.isAnyOf('id', ids, fieldOf(object, 'id').form);
    const result = compileOperand(dialect, object, name, rowValue);
    return { sql: `when ${test.sql} then ${result.sql}`, bindings: [...test.bindings, ...result.bindings] };
  });
  return {
    sql: `case ${branches.map((branch) => branch.sql).join(' ')} else ?? end`,
    bindings: [...branches.flatMap((branch) => branch.bindings), name],
  };
}

/** What an aggregate selects beside its group, under names that no field can have. */
export function compileTotals(
  dialect: Dialect,
  object: ObjectDefinition,
  ageOf: string | undefined,
): Fragment {
  if (ageOf === undefined) return { sql: 'count(*) as "$count", null as "$age"', bindings: [] };
  const { type, form } = fieldOf(object, ageOf);
  if (type !== 'time')
    throw new RuntimeError('INVALID_OPTION', `ageOf takes a time, and "${ageOf}" is ${type}.`);
  const earliest = `min(cast(${form?.read ?? '??'} as bigint))`;
  return { sql: `count(*) as "$count", ${dialect.now} - ${earliest} as "$age"`, bindings: [ageOf] };
}

/** Makes rows, in place, look the same from both databases: `pg` hands over every `bigint` as a string. */
export function decodeRows(object: ObjectDefinition, fields: readonly string[], rows: Row[]): Row[] {
  for (const name of fields) {
    const decode = decoderOf(object, name);
    if (!decode) continue;
    for (const row of rows) if (row[name] !== null) row[name] = decode(row[name]);
  }
  return rows;
}

function decoderOf(object: ObjectDefinition, name: string): ((stored: unknown) => unknown) | undefined {
  const { type, lenient } = fieldOf(object, name);
  const unreadable = (problem: string): RuntimeError =>
    new RuntimeError('INVALID_VALUE', `A row holds ${problem} in ${object.name}.${name}.`);

  if (type === 'text') return undefined;
  if (type === 'boolean') return (stored) => Number(stored) !== 0;
  if (type === 'json') {
    return (stored): unknown => {
      try {
        return JSON.parse(stored as string);
      } catch {
        if (lenient) return undefined;
        throw unreadable('text that is not JSON');
      }
    };
  }
  if (type !== 'integer' || !object.isOwn) return Number;
  // Rounded, a large id would name another row.
  return (stored) => {
    if (Number.isSafeInteger(Number(stored))) return Number(stored);
    throw unreadable('what is no safe integer, and can only be declared as text,');
  };
}
