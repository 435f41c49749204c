import { checkChoice, isPlainObject, kindOf } from '../checks.js';
import { RuntimeError } from '../errors.js';
import type { Dialect, Fragment } from './dialect.js';
import { fieldOf, type ObjectDefinition } from './objects.js';
import type { OrderBy } from './query.js';
import { compileOperand, encodeValue, isForeignTo } from './values.js';

const COMPARISONS = new Map([
  ['$eq', '='],
  ['$ne', 'is distinct from'],
  ['$lt', '<'],
  ['$lte', '<='],
  ['$gt', '>'],
  ['$gte', '>='],
]);

/** Compiles a predicate into one parenthesised term, so that no `$or` in it can escape the tenant scope. */
export function compileWhere(dialect: Dialect, object: ObjectDefinition, where: unknown): Fragment {
  if (!isPlainObject(where)) throw invalid(`A filter must be a plain object, but is ${kindOf(where)}.`);

  const terms = Object.entries(where).flatMap(([key, condition]): Fragment[] => {
    if (key === '$and' || key === '$or') {
      if (!Array.isArray(condition)) throw invalid(`${key} takes an array, not ${kindOf(condition)}.`);
      const branches = Array.from(condition, (branch) => compileWhere(dialect, object, branch));
      return [join(key === '$and' ? 'and' : 'or', branches)];
    }
    if (key.startsWith('$')) throw unknownOperator(key);
    fieldOf(object, key);
    const comparisons = Object.entries(isPlainObject(condition) ? condition : { $eq: condition });
    if (comparisons.length === 0) throw invalid(`The filter on "${key}" has no operator.`);
    return comparisons.map(([operator, operand]) => compare(dialect, object, key, operator, operand));
  });
  return join('and', terms);
}

export function compileOrder(object: ObjectDefinition, orderBy: OrderBy): Fragment {
  if (!isPlainObject(orderBy) || Object.keys(orderBy).length === 0) {
    throw new RuntimeError('INVALID_OPTION', `orderBy takes fields and directions, as in { id: 'asc' }.`);
  }
  const terms = Object.entries(orderBy).map(([name, direction]) => {
    checkChoice(`orderBy.${name}`, direction, ['asc', 'desc']);
    // The databases put null at opposite ends. Saying which costs an index walk, so only where it can occur.
    const { fallback, notNull, form } = fieldOf(object, name);
    const term = `${form?.compared ?? '??'} ${direction}`;
    if (notNull || fallback !== undefined) return term;
    return direction === 'asc' ? `${term} nulls last` : `${term} nulls first`;
  });
  // A bare name would mean the result's column, which may be the table's converted to text.
  return { sql: terms.join(', '), bindings: Object.keys(orderBy).map((name) => `${object.name}.${name}`) };
}

function compare(
  dialect: Dialect,
  object: ObjectDefinition,
  name: string,
  operator: string,
  operand: unknown,
): Fragment {
  const sign = COMPARISONS.get(operator);
  if (sign === undefined && operator !== '$in') throw unknownOperator(operator);
  if (operand === undefined) {
    throw invalid(`The filter on "${name}" is undefined. Pass null to match empty fields, or leave it out.`);
  }

  const field = fieldOf(object, name);
  if (operator === '$in') {
    if (!Array.isArray(operand)) throw invalid(`$in on "${name}" takes an array, not ${kindOf(operand)}.`);
    const values = Array.from<unknown>(operand)
      .filter((value) => !isForeignTo(field, value))
      .map((value) => encodeValue(object, name, value));
    const anyOf = dialect.isAnyOf(name, values, field.form);
    return values.includes(null) ? join('or', [anyOf, { sql: '?? is null', bindings: [name] }]) : anyOf;
  }
  if (operand === null) {
    if (operator !== '$eq' && operator !== '$ne') throw invalid(`${operator} on "${name}" cannot take null.`);
    return { sql: operator === '$eq' ? '?? is null' : '?? is not null', bindings: [name] };
  }
  // An id from a URL that is no UUID is an id that was not found, and no error of the database.
  if (isForeignTo(field, operand) && (operator === '$eq' || operator === '$ne')) {
    return join(operator === '$eq' ? 'or' : 'and', []);
  }
  const { sql, bindings } = compileOperand(dialect, object, name, operand);
  return { sql: `${field.form?.compared ?? '??'} ${sign} ${sql}`, bindings: [name, ...bindings] };
}

function join(connective: 'and' | 'or', terms: Fragment[]): Fragment {
  if (terms.length === 0) return { sql: connective === 'and' ? '(1 = 1)' : '(1 = 0)', bindings: [] };
  return {
    sql: `(${terms.map((term) => term.sql).join(` ${connective} `)})`,
    bindings: terms.flatMap((term) => term.bindings),
  };
}

function invalid(message: string): RuntimeError {
  return new RuntimeError('INVALID_VALUE', message);
}

function unknownOperator(operator: string): RuntimeError {
  const known = [...COMPARISONS.keys(), '$in'].join(', ');
  return new RuntimeError(
    'UNKNOWN_OPERATOR',
    `"${operator}" is no operator here. A field takes ${known}; $and and $or join filters.`,
  );
}
