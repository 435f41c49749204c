import type { Term } from '../../calls/flow/frame.js';
import { locate } from '../../values/locate.js';
import { membersOf, possibleReadings, type Found } from '../calls/options.js';
import { meaningOf, type Context } from '../context.js';
import { columnOf, referredId, storedField } from '../filters/operator-filter.js';
import { rowsOf } from '../filters/rows.js';
import { all, ANY_ROW, either, unread, type Predicate } from '../predicate.js';
import type { Written } from '../query.js';

/** What an update stores. `{ $set: values, $inc: { views } }` is taken apart. */
export function updatedBy(context: Context, found: Found): Written[] {
  const { updates } = context.library.mapper!;
  const members = updates && !found.path ? membersOf(context, found.value) : [];
  if (!members.some(([name]) => meaningOf(updates, name))) return [{ kind: 'object', ...found }];
  const rest = possibleReadings(context, found.value)
    .flatMap((reading) =>
      reading.kind === 'bag' ? reading.unread : reading.kind === 'opaque' ? reading : [],
    )
    .map(({ node, frame, path }): Written => ({ kind: 'object', value: { expr: node, frame }, path }));
  const parts = members.flatMap(([name, value]): Written[] => {
    const meaning = meaningOf(updates, name);
    if (meaning === 'values') return [{ kind: 'object', value }];
    if (!meaning) return [{ kind: 'column', column: name, value }];
    return membersOf(context, value).map(([column]) => ({ kind: 'column', column }));
  });
  return [...rest, ...parts];
}

/** Names each column as the schema does, puts its id in place of a reference, and keeps only the listed `columns`. */
export function asColumns(
  context: Context,
  parts: Written[],
  table: string | undefined,
  columns?: string[],
): Written[] {
  return parts.flatMap((part): Written[] => {
    if (part.kind === 'column') {
      const value = part.value && referredId(context, part.value);
      const column = columnOf(context, table, part.column);
      return !columns || columns.includes(part.column) ? [{ ...part, column, value }] : [];
    }
    const isLiteral = !part.path && locate(part.value).root.kind === 'object';
    const members = isLiteral ? membersOf(context, part.value) : [];
    const asColumn = ([column, value]: [string, Term | undefined]): Written[] =>
      asColumns(context, [{ kind: 'column', column, value, optional: part.optional }], table);
    if (columns)
      return columns.flatMap((name) => asColumn([name, members.find(([key]) => key === name)?.[1]]));
    return [part, ...members.filter(([, value]) => referredId(context, value) !== value).flatMap(asColumn)];
  });
}

/** What holds for a new row that is made of these parts. */
export function newRow(context: Context, parts: Written[], table: string | undefined): Predicate {
  const read = (part: Written): Predicate => {
    if (part.kind === 'column')
      return part.value ? storedField(context, part.column, part.value, table) : ANY_ROW;
    if (part.path) return { ...unread('its row could not be read', part.value), path: part.path };
    return rowsOf(context, part.value, table);
  };
  const rows = parts.map((part) => (part.optional ? either([read(part), ANY_ROW]) : read(part)));
  // An empty list of rows is an `either` with no parts, which stands for no insert at all.
  return rows.length === 1 ? rows[0]! : all(rows);
}
