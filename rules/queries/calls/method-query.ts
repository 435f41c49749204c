import type { Method } from '../../adapters/data/library.js';
import { nameOf } from '../../facts/names.js';
import type { Call } from '../../facts/syntax.js';
import type { Term } from '../../calls/flow/frame.js';
import { columnNames } from '../builders/steps.js';
import { condition } from '../filters/conditions.js';
import { eachTerm, valueFilter } from '../filters/object-filter.js';
import { rowsOf } from '../filters/rows.js';
import type { Context } from '../context.js';
import { ANY_ROW, either, unread, type Predicate } from '../predicate.js';
import type { Query, Result, Source, Written } from '../query.js';
import { locate } from '../../values/place.js';
import { isPossible } from '../../values/presence.js';
import { scopeBehind } from '../filters/trusted.js';
import { isIdName } from '../../tables/names.js';
import { includedBy } from './included.js';
import { valuesAt, type Found } from './options.js';

/** The query of a call that takes its filter and its rows as arguments. */
export function methodQuery(given: Context, call: Call, method: Method, source: Source, args: Term[]): Query {
  const table = source.table ?? undefined;
  const context = method.unique && hasOneField(args[0]) ? { ...given, drops: () => [] } : given;
  const filter = (term: Term): Predicate =>
    isIds(context, term, method) ? byIds(context, term) : condition(context, term, table);
  const rows = method.rows && inside(context, args, method.rows, (term) => rowsOf(context, term, table));
  const isNew = method.action !== 'update' && method.action !== 'delete';
  const target = method.conflict === undefined ? undefined : args[method.conflict];
  const mayBeTrue = ({ value, path }: Found): boolean =>
    !path && context.services.reader.truth(value) !== false;
  return {
    operation: call.name,
    action: method.action,
    outcome: method.outcome,
    sources: [source],
    where: method.where ? inside(context, args, method.where, filter) : isNew ? ANY_ROW : (rows ?? ANY_ROW),
    unique: method.unique,
    row: isNew ? rows : undefined,
    written: writtenBy(context, method, args),
    result: resultOf(context, method, args, table),
    ignoresConflicts: method.ignores && valuesAt(context, args, method.ignores).some(mayBeTrue),
    conflict: target && columnNames(context, target),
    options: args,
  };
}

function writtenBy(context: Context, method: Method, args: Term[]): Written[] | undefined {
  const { action, rows, changes, computes } = method;
  if (action === 'read' || action === 'delete') return undefined;
  const objects = (at: Method['rows'], onConflict: boolean): Written[] =>
    at ? valuesAt(context, args, at).map((found) => ({ kind: 'object', ...found, onConflict })) : [];
  const computed = computes === undefined ? undefined : args[computes];
  return [
    ...objects(action === 'update' ? undefined : rows, false),
    ...objects(changes, action === 'upsert'),
    ...(computed ? columnNames(context, computed) : []).map((column): Written => ({
      kind: 'column',
      column,
    })),
  ];
}

function resultOf(context: Context, method: Method, args: Term[], table: string | undefined): Result {
  const [position, name] = method.where ?? method.rows ?? [];
  const options = position === undefined || name === undefined ? undefined : args[position];
  return {
    ...method.gives,
    missing: context.library.results?.missing,
    included: options && includedBy(context, options, table),
  };
}

/** A unique filter with only one field is refused, not widened, when that field is left out. */
function hasOneField(options: Term | undefined): boolean {
  const where = options && locate(options, ['where']);
  return (
    where?.root.kind === 'object' &&
    where.root.properties.length === 1 &&
    where.root.properties[0]!.kind === 'property'
  );
}

/** Reads the value at a path inside an argument. */
function inside(
  context: Context,
  args: Term[],
  [position, name]: NonNullable<Method['where']>,
  read: (term: Term) => Predicate,
): Predicate {
  const options = args[position];
  if (!options) return ANY_ROW;
  if (name === undefined) return read(options);
  if (isIds(context, options)) return byIds(context, options);
  const trusted = scopeBehind(context.services, options);
  if (trusted) return trusted;
  const lost = { ...unread('its options could not be read', options), path: [name] };
  const parts = context.services.reader
    .readLocally(options)
    .filter(({ when }) => when.every((turn) => isPossible(context.services, turn)))
    .map((reading) => {
      if (reading.kind !== 'bag') return reading.kind === 'constant' ? ANY_ROW : lost;
      const field = reading.fields.get(name);
      return field ? eachTerm(field, read) : reading.unread.length > 0 ? lost : ANY_ROW;
    });
  return parts.length > 0 ? either(parts) : lost;
}

/** A repository takes an id, or a list of ids, in place of a filter. */
function isIds({ services, library }: Context, term: Term, method?: Method): boolean {
  if (!library.repositories || (method?.where?.length ?? 1) > 1) return false;
  const { root, path, source } = locate(term);
  if (root.kind === 'object' && path.length === 0) return false;
  const types = services.types
    .of(term.expr)
    .flatMap((type) => (type.kind === 'collection' ? type.items() : [type]));
  if (types.some(({ kind }) => kind === 'primitive')) return true;
  const item = locate(term, ['*']);
  return [nameOf(term.expr), nameOf(source.expr), path.at(-1) ?? '', item.path.at(-1) ?? ''].some((name) =>
    isIdName(name.replace(/s$/, '')),
  );
}

function byIds(context: Context, term: Term): Predicate {
  const { root } = locate(term);
  const isList =
    root.kind === 'array' || nameOf(term.expr).endsWith('s') || (root.kind === 'call' && root.name === 'map');
  const column = { name: 'id' };
  return isList
    ? { kind: 'equals', column, value: term, many: true }
    : valueFilter({ ...context, drops: () => [] }, column, term);
}
