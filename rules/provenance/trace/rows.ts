import type { Result } from '../../queries/query.js';
import type { ColumnRef } from '../../queries/predicate.js';
import { remember } from '../../support/collections.js';
import { fold } from '../../support/names.js';
import { choice } from '../origins/choices.js';
import { truthOf } from '../origins/conditions.js';
import { columnOf, exactList, listOf, row, struct } from '../origins/containers.js';
import { all, ALWAYS } from '../origins/fact.js';
import { NULL, UNDEFINED, unknown, type Origin, type Row, type RowGroup } from '../origins/origin.js';
import type { Activation } from './activation.js';
import { linkBetween } from './relations.js';

/** A column of a row, or the rows that it is related to. */
export function rowMember(run: Activation, holder: Row, name: string): Origin {
  const { catalogue } = run.services;
  const schema = catalogue.schemaOf(holder.table);
  const included = holder.included?.[name];
  const relation = schema?.relation(name);
  const table =
    included?.table ?? (relation && fold(relation.column ?? '') !== fold(name) ? relation.target : undefined);
  if (table === undefined) {
    const owner =
      [holder, ...(holder.joined ?? [])].find((each) => catalogue.schemaOf(each.table)?.column(name)) ??
      holder;
    const column = namedColumn(run, owner, name);
    column.wasRead = true;
    return column;
  }
  return remember(holder.members, `.${name}`, () => {
    const group: RowGroup = {
      at: holder.group.at,
      where: ALWAYS,
      isSingle: true,
      parent: holder,
      filterOf: holder.group.filterOf,
    };
    const related = row(table, group, included?.included);
    const link = linkBetween(run, holder, related, name);
    group.isSingle = link.isToOne;
    group.where = all([
      truthOf(holder, true),
      link.fact,
      holder.group.filterOf?.(included, related) ?? ALWAYS,
    ]);
    return link.isToOne ? related : listOf(related);
  });
}

/** A column, under the one name that its schema has for it. */
export function namedColumn(
  { services }: Activation,
  holder: Row,
  name: string,
): ReturnType<typeof columnOf> {
  return columnOf(holder, services.catalogue.schemaOf(holder.table)?.column(name)?.name ?? name);
}

/** What a query gives, in terms of its rows. */
export function resultOf(
  found: Row,
  outcome: 'one' | 'many' | 'throws',
  { shape, missing, under, fields, column, count, failure }: Result,
  resolve: (ref: ColumnRef) => Origin,
): Origin {
  const item = column ? resolve(column) : fields ? projection(found, fields, resolve) : found;
  const size: Origin = { kind: 'size', of: listOf(found) };
  const summary = struct([], [size]);
  const one = (): Origin =>
    item === found || outcome === 'throws'
      ? item
      : choice([
          { when: truthOf(found, true), origin: item },
          { when: truthOf(found, false), origin: missing === 'null' ? NULL : UNDEFINED },
        ]);
  const many = outcome === 'many';
  const value =
    shape === 'count'
      ? size
      : shape === 'summary'
        ? many
          ? exactList([summary])
          : summary
        : many
          ? listOf(found, item)
          : one();
  if (under === undefined) return value;
  const members: [string, Origin][] = [[under, value]];
  if (count) members.push([count, size]);
  if (failure) {
    const failed = { when: truthOf(found, false), origin: struct([], [unknown(found.group.at)]) };
    members.push([failure, choice([{ when: truthOf(found, true), origin: NULL }, failed])]);
  }
  return struct(members, [unknown(found.group.at)]);
}

function projection(
  found: Row,
  fields: Record<string, ColumnRef>,
  resolve: (ref: ColumnRef) => Origin,
): Origin {
  const own = new Map<string, Origin>();
  const nested = new Map<string, [string, Origin][]>();
  for (const [name, ref] of Object.entries(fields)) {
    const [first = '', inner] = name.split('.');
    if (inner !== undefined) nested.set(first, [...(nested.get(first) ?? []), [inner, resolve(ref)]]);
    else if (name !== '*') own.set(name, resolve(ref));
  }
  for (const [name, inner] of nested) own.set(name, struct(inner));
  return struct(own, [fields['*'] ? resolve({ ...fields['*'], name: '*' }) : found]);
}
