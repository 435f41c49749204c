import { isPlainObject, kindOf } from '../checks.js';
import { RuntimeError } from '../errors.js';
import type { SliceTable, Stored } from './dialect.js';
import { SliceColumn } from './expressions.js';
import { fieldOf, type ObjectDefinition } from './objects.js';
import type { Row, Slice, Where } from './query.js';
import { encodeValue } from './values.js';

interface Term {
  field: string;
  operator: string;
  operand: unknown;
}

/** Slices that differ only in their operands. */
interface Shape {
  terms: Term[];
  rows: Stored[][];
}

/**
 * Gathers the slices that differ only in their operands into one predicate and a table of those operands.
 * The database then plans one subquery, where a union would have it plan hundreds.
 */
export function tabulateSlices(
  object: ObjectDefinition,
  slices: readonly Slice[],
): { where: Where; table: SliceTable }[] {
  const shapes: Shape[] = [];
  for (const slice of slices) {
    const terms = termsOf(slice);
    const row: Stored[] = [];
    for (const { field, operand } of terms)
      if (operand !== null) row.push(encodeValue(object, field, operand));
    const shape = shapes.find((known) => areAlike(known.terms, terms));
    if (shape) shape.rows.push(row);
    else shapes.push({ terms, rows: [row] });
  }

  return shapes.map(({ terms, rows }) => {
    const columns: SliceColumn[] = [];
    const conditions = terms.map(({ field, operator, operand }) => {
      if (operand === null) return { [field]: { [operator]: null } };
      const isText = ['text', 'json', 'number'].includes(fieldOf(object, field).type);
      columns.push(new SliceColumn(`operand${columns.length}`, isText));
      return { [field]: { [operator]: columns.at(-1) } };
    });
    return { where: { $and: conditions }, table: { columns, rows } };
  });
}

function areAlike(these: Term[], those: Term[]): boolean {
  return (
    these.length === those.length &&
    these.every(({ field, operator, operand }, index) => {
      const other = those[index] as Term;
      return (
        field === other.field &&
        operator === other.operator &&
        (operand === null) === (other.operand === null)
      );
    })
  );
}

function termsOf(slice: unknown): Term[] {
  if (!isPlainObject(slice)) {
    throw new RuntimeError('INVALID_VALUE', `A slice must be a plain object, but is ${kindOf(slice)}.`);
  }
  const terms: Term[] = [];
  for (const field of Object.keys(slice)) {
    const condition = slice[field];
    const operators = isPlainObject(condition) ? Object.keys(condition) : [];
    if (operators.length === 0) terms.push({ field, operator: '$eq', operand: condition });
    for (const operator of operators) terms.push({ field, operator, operand: (condition as Row)[operator] });
  }
  return terms;
}
