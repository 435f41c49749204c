import type { Term } from '../../calls/flow/frame.js';
import { LIMITS } from '../../model/limits.js';
import { locate } from '../../values/locate.js';
import { textsOf } from '../../values/texts.js';
import type { Context } from '../context.js';
import { filterAt } from '../filters/conditions.js';
import { ANY_ROW, either, type Predicate } from '../predicate.js';
import type { Included } from '../query.js';
import { itemsOf, membersOf, optionOf } from './options.js';

/** The related rows that the options of a call load, as in `{ include: { members: { where } } }`. */
export function includedBy(
  context: Context,
  options: Term,
  table: string | undefined,
  depth = 0,
): Included | undefined {
  const lists = (context.library.results?.includes ?? [])
    .flatMap((name) => optionOf(context, options, name))
    .flatMap(({ value, path }) => (path ? [] : value));
  const included: Included = {};
  for (const list of lists) addRelations(context, included, list, table, depth);
  return Object.keys(included).length > 0 ? included : undefined;
}

function addRelations(
  context: Context,
  included: Included,
  list: Term,
  table: string | undefined,
  depth: number,
): void {
  if (depth > LIMITS.relationDepth) return;
  // A repository takes `['project.team']` or `{ project: { team: true } }`, with no options in between.
  const isBare = context.library.repositories !== undefined;
  for (const item of isBare ? itemsOf(context, list) : [])
    for (const path of textsOf(context.services, item) ?? [])
      addPath(context, included, path.split('.'), table);
  for (const [field, value] of membersOf(context, list)) {
    const target = targetOf(context, table, field);
    const { root, path } = locate(value);
    const isFlag = root.kind === 'literal' && path.length === 0;
    if (!target || (isFlag && !root.value)) continue;
    const where = isFlag || isBare ? ANY_ROW : filterIn(context, value, target);
    const earlier = included[field];
    const entry = { table: target, where: earlier ? either([earlier.where, where]) : where };
    if (isFlag) included[field] = entry;
    else if (!isBare) included[field] = { ...entry, included: includedBy(context, value, target, depth + 1) };
    else
      addRelations(
        context,
        (included[field] = { ...entry, included: {} }).included,
        value,
        target,
        depth + 1,
      );
  }
}

function addPath(context: Context, included: Included, [field, ...rest]: string[], table?: string): void {
  const target = field && targetOf(context, table, field);
  if (!target) return;
  const entry = (included[field] ??= { table: target, where: ANY_ROW });
  if (rest.length > 0) addPath(context, (entry.included ??= {}), rest, target);
}

function targetOf({ services }: Context, table: string | undefined, field: string): string | undefined {
  return services.catalogue.schemaOf(table)?.relation(field)?.target;
}

function filterIn(context: Context, options: Term, table: string): Predicate {
  const filters = optionOf(context, options, 'where');
  const mayLack = filters.some(({ optional }) => optional);
  return either([...filters.map((found) => filterAt(context, found, table)), ...(mayLack ? [ANY_ROW] : [])]);
}
