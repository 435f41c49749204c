import type { Term } from '../../calls/flow/frame.js';
import { nameOf } from '../../facts/names.js';
import { isIdName } from '../../support/names.js';
import { locate } from '../../values/locate.js';
import type { Context } from '../context.js';
import { condition } from '../filters/conditions.js';
import { isList, referredId } from '../filters/operator-filter.js';
import type { Predicate } from '../predicate.js';
import { rowsBehind } from './rows.js';

export function primaryKeyOf({ services }: Context, table: string | undefined): string {
  return services.catalogue.schemaOf(table)?.columns.find(({ primary }) => primary)?.name ?? 'id';
}

export function byId(context: Context, term: Term, table: string | undefined): Predicate {
  const column = { name: primaryKeyOf(context, table) };
  return { kind: 'equals', column, value: referredId(context, term), many: isList(context, term) };
}

/** Reads what may be a filter, an id, a loaded row, or a list of these. */
export function filterOrIds(context: Context, term: Term, table: string | undefined): Predicate {
  const { root, path } = locate(term);
  if (root.kind === 'object' && path.length === 0) return condition(context, term, table);
  if (isId(context, term)) return byId(context, term, table);
  const isRow = root.kind !== 'array' && rowsBehind(context, term).length > 0;
  return isRow ? { kind: 'entity', value: term } : condition(context, term, table);
}

function isId(context: Context, term: Term): boolean {
  const { root, path, source, frame } = locate(term);
  if (root.kind === 'array' && path.length === 0)
    return root.items.length > 0 && root.items.every((expr) => isId(context, { expr, frame }));
  const types = context.services.types
    .of(term.expr)
    .flatMap((type) => (type.kind === 'collection' ? type.items() : [type]));
  if (types.some(({ kind }) => kind === 'primitive') || referredId(context, term) !== term) return true;
  const names = [nameOf(term.expr), nameOf(source.expr), path.at(-1), locate(term, ['*']).path.at(-1)];
  return names.some((name) => name && isIdName(name.replace(/s$/, '')));
}
