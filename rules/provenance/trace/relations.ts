import { primaryKeyOf } from '../../tables/column-roles.js';
import { fold, stemOf, tableNamesFor } from '../../support/names.js';
import type { TableSchema } from '../../tables/table-schema.js';
import { ALWAYS, type Fact } from '../origins/fact.js';
import type { Row } from '../origins/origin.js';
import type { Activation } from './activation.js';
import { namedColumn } from './rows.js';

/** The foreign key that ties a row to one that a filter or a result reaches through a relation. */
export function linkBetween(
  run: Activation,
  from: Row,
  to: Row,
  name?: string,
): { fact: Fact; isToOne: boolean } {
  const { catalogue } = run.services;
  const [own, other] = [catalogue.schemaOf(from.table), catalogue.schemaOf(to.table)];
  const equal = (holder: Row, column: string, target: Row): Fact => ({
    kind: 'equal',
    left: namedColumn(run, holder, column),
    right: namedColumn(run, target, primaryKeyOf(catalogue.schemaOf(target.table))),
    holds: true,
    isFilter: true,
  });
  const keysTo = (schema: TableSchema | undefined, target: TableSchema | undefined): string[] =>
    schema?.relations.flatMap(({ column, target: table }) =>
      column && catalogue.schemaOf(table) === target ? column : [],
    ) ?? [];
  const named = name === undefined ? undefined : own?.relation(name);
  const [outward, inward] = [keysTo(own, other), keysTo(other, own)];
  const isPlural =
    name !== undefined && /s$|^children$/.test(name) && !outward.some((key) => stemOf(key) === fold(name));
  const forward =
    named?.column ??
    outward.find((key) => name && stemOf(key) === fold(name)) ??
    (isPlural || (named && inward.length > 0) ? undefined : outward[0]);
  if (forward) return { fact: equal(from, forward, to), isToOne: true };
  const backward =
    inward.find((key) => tableNamesFor(stemOf(key) ?? '').includes(fold(own?.name ?? ''))) ?? inward[0];
  if (backward)
    return {
      fact: equal(to, backward, from),
      isToOne: !isPlural && other?.column(backward)?.unique === true,
    };
  // A relation with no key in sight, as through an implicit link table, is taken for a parent.
  return { fact: to.table ? equal(from, `${to.table}Id`, to) : ALWAYS, isToOne: !isPlural };
}
