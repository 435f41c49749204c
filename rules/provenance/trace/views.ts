import type { Call } from '../../facts/syntax.js';
import type { ColumnRef } from '../../queries/predicate.js';
import type { Query, Source } from '../../queries/query.js';
import { fold } from '../../support/names.js';
import { primaryKeyOf } from '../../tables/column-roles.js';
import { unknown, type Origin, type Row } from '../origins/origin.js';
import type { Activation } from './activation.js';
import { namedColumn } from './rows.js';

/** The tables that a part of a query can name, each with the row that stands for it. */
export type View = readonly { source: Source; row: Row }[];

/** The column that a name in the query at `at` stands for. */
export function resolveColumn(run: Activation, at: Call, { name, of }: ColumnRef, view: View): Origin {
  const { catalogue } = run.services;
  const schema = catalogue.schemaOf(of);
  const isTable = ({ table }: Source): boolean =>
    !!table && (fold(table) === fold(of!) || (!!schema && catalogue.schemaOf(table) === schema));
  const found =
    of === undefined
      ? (view.find(({ source }) => catalogue.schemaOf(source.table)?.column(name)) ?? view[0])
      : (view.find(({ source }) => source.alias?.toLowerCase() === of.toLowerCase()) ??
        view.find(({ source }) => !source.alias && isTable(source)) ??
        view.find(({ source }) => isTable(source)) ??
        // The name of the table, or of its alias, was not read.
        view.find(
          ({ source }) => !source.alias && (source.table === null || (view.length === 1 && !schema)),
        ));
  if (!found || name === '') return unknown(at, view[0] ? [view[0].row] : []);
  // The result of a subquery that is a site of its own.
  if (found.source.derived?.length === 0 && found !== view[0])
    return unknown(at, [], `${found.source.alias ?? ''}.${name}`);
  return name === '*' ? found.row : namedColumn(run, found.row, name);
}

/** The column that a subquery gives. Where it does not say, it is the one that fits. */
export function selectedBy(
  run: Activation,
  at: Call,
  { result }: Query,
  inner: View,
  wanted: Origin,
): Origin[] {
  const [ref] = result?.column ? [result.column] : Object.values(result?.fields ?? {});
  if (ref?.name && ref.name !== '*') return [resolveColumn(run, at, ref, inner)];
  if (wanted.kind !== 'column') return [];
  const { catalogue } = run.services;
  const own = catalogue.schemaOf(wanted.row.table);
  const meant =
    catalogue.schemaOf(own?.foreignKey(wanted.name)?.target) ??
    (own?.isPrimary(wanted.name) ? own : undefined);
  return inner.map(({ row: other }) => {
    const schema = catalogue.schemaOf(other.table);
    const pointing = schema?.relations.find(
      ({ column, target }) => column && catalogue.schemaOf(target) === meant,
    )?.column;
    const isOwn = schema && schema === meant;
    const name = isOwn
      ? primaryKeyOf(schema)
      : (pointing ??
        (schema?.column(wanted.name) || catalogue.isKey(null, wanted.name) ? wanted.name : 'id'));
    return namedColumn(run, other, name);
  });
}
