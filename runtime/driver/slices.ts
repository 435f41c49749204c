import { isPlainObject, kindOf } from '../checks.js';
import { groupBy } from '../collections.js';
import { RuntimeError } from '../errors.js';
import type { SliceTable } from './dialect.js';
import { SliceColumn } from './expressions.js';
import { fieldOf, type ObjectDefinition } from './objects.js';
import type { Slice, Where } from './query.js';
import { encodeValue } from './values.js';

type Term = [field: string, operator: string, operand: unknown];

/**
 * Gathers the slices that differ only in their operands into one predicate and a table of those operands.
 * The database then plans one subquery, where a union would have it plan hundreds.
 */
export function tabulateSlices(
  object: ObjectDefinition,
  slices: readonly Slice[],
): { where: Where; table: SliceTable }[] {
  const shapes = groupBy(slices.map(termsOf), (terms) =>
    terms.map(([field, operator, operand]) => `${field} ${operator} ${operand === null}`).join(),
  );
  return [...shapes.values()].map((alike) => {
    const columns: SliceColumn[] = [];
    const conditions = (alike[0] ?? []).map(([field, operator, operand]) => {
      if (operand === null) return { [field]: { [operator]: null } };
      const isText = ['text', 'json', 'number'].includes(fieldOf(object, field).type);
      columns.push(new SliceColumn(`operand${columns.length}`, isText));
      return { [field]: { [operator]: columns.at(-1) } };
    });
    const rows = alike.map((terms) =>
      terms
        .filter((term) => term[2] !== null)
        .map(([field, , operand]) => encodeValue(object, field, operand)),
    );
    return { where: { $and: conditions }, table: { columns, rows } };
  });
}

function termsOf(slice: unknown): Term[] {
  if (!isPlainObject(slice)) {
    throw new RuntimeError('INVALID_VALUE', `A slice must be a plain object, but is ${kindOf(slice)}.`);
  }
  return Object.entries(slice).flatMap(([field, condition]): Term[] => {
    const comparisons = isPlainObject(condition) ? Object.entries(condition) : [];
    if (comparisons.length === 0) return [[field, '$eq', condition]];
    return comparisons.map(([operator, operand]) => [field, operator, operand]);
  });
}
