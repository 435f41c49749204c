import type { Term } from '../../calls/flow/frame.js';
import { LIMITS } from '../../model/limits.js';
import { locate } from '../../values/locate.js';
import { textsOf } from '../../values/texts.js';
import { itemsOf, optionOf, possibleReadings, type Found } from '../calls/options.js';
import type { Context } from '../context.js';
import { all, ANY_ROW, type Predicate } from '../predicate.js';
import type { Included } from '../query.js';
import { mergeLayers } from './merged-filter.js';
import { modelsBehind } from './models.js';

interface Joins {
  where: Predicate;
  included: Included;
}

/** Reads `include: [{ model, as, where, required, include }]`. A `where` makes the join an inner one. */
export function joinsOf(context: Context, lists: Found[], table: string | undefined, depth = 0): Joins {
  const { catalogue, reader } = context.services;
  const parts: Predicate[] = [];
  const included: Included = {};
  for (const { item, isCertain } of depth < LIMITS.filterDepth
    ? lists.flatMap((list) => itemsIn(context, list))
    : []) {
    const isOptions = locate(item).root.kind === 'object';
    const member = (name: string): Found[] => (isOptions ? optionOf(context, item, name) : []);
    const [named] = isOptions ? [...member('as'), ...member('association')] : [{ value: item }];
    const alias = named && textsOf(context.services, named.value)?.[0];
    const [model] = isOptions ? member('model') : [{ value: item }];
    const modelTable = model && modelsBehind(context, model.value)[0]?.source.table;
    const relation = catalogue
      .schemaOf(table)
      ?.relations.find(({ name, target }) =>
        alias ? name === alias : name && catalogue.schemaOf(target)?.name === modelTable,
      );
    const target = modelTable ?? relation?.target;
    if (!target) continue;
    const filters = member('where');
    const inner = joinsOf(context, member('include'), target, depth + 1);
    const where = all([...mergeLayers(context, [{ values: filters }], target), inner.where]);
    const required = member('required');
    const isInner =
      member('separate').length + member('or').length + member('right').length === 0 &&
      (required.length > 0
        ? required.every(({ value, path, optional }) => !path && !optional && reader.truth(value))
        : filters.length > 0);
    if (isInner && isCertain && where !== ANY_ROW) parts.push({ kind: 'related', table: target, where });
    const field = alias ?? relation?.name;
    if (field) included[field] = { table: target, where, included: inner.included };
  }
  return { where: all(parts), included };
}

function itemsIn(context: Context, { value, path, optional }: Found): { item: Term; isCertain: boolean }[] {
  if (path) return [];
  const lists = possibleReadings(context, value).filter((reading) => reading.kind === 'list');
  if (lists.length === 0) return [{ item: value, isCertain: !optional }];
  const items = lists.flatMap(({ items, sometimes = [] }) => [...items, ...sometimes]);
  const isInAll = ({ expr }: Term): boolean =>
    lists.every((list) => list.items.some((one) => one.expr === expr));
  return items.map((item) => ({ item, isCertain: !optional && isInAll(item) }));
}

/** Reads `populate('wall setter')` and `populate([{ path: 'wall', populate: 'gym' }])`. */
export function populatedBy(context: Context, terms: Term[], table: string | undefined, depth = 0): Included {
  const { services } = context;
  const included: Included = {};
  for (const item of depth < LIMITS.filterDepth ? terms.flatMap((term) => itemsOf(context, term)) : []) {
    const isOptions = locate(item).root.kind === 'object';
    const member = (name: string): Term[] =>
      isOptions ? optionOf(context, item, name).flatMap(({ value, path }) => (path ? [] : value)) : [];
    const fields = (isOptions ? member('path') : [item]).flatMap((term) => textsOf(services, term) ?? []);
    for (const field of fields.flatMap((text) => text.split(' '))) {
      const target = services.catalogue.schemaOf(table)?.foreignKey(field)?.target;
      if (!target || field.includes('.')) continue;
      const inner = populatedBy(context, member('populate'), target, depth + 1);
      included[field] = { table: target, where: ANY_ROW, included: inner };
    }
  }
  return included;
}
