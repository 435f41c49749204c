import type { Method } from '../../adapters/data/library.js';
import { nameOf } from '../../facts/names.js';
import type { Call } from '../../facts/syntax.js';
import type { Term } from '../../calls/flow/frame.js';
import { columnNames } from '../builders/steps.js';
import { condition } from '../filters/conditions.js';
import { eachTerm, valueFilter } from '../filters/object-filter.js';
import { rowsOf } from '../filters/rows.js';
import type { Context } from '../context.js';
import { ANY_ROW, either, mapLeaves, unknownName, unread, type Predicate } from '../predicate.js';
import type { Query, Result, Source, Written } from '../query.js';
import { locate } from '../../values/locate.js';
import { scopeBehind } from '../filters/trusted.js';
import { isIdName } from '../../support/names.js';
import { includedBy } from './included.js';
import { withNestedWrites } from './nested-writes.js';
import { possibleReadings, valuesAt, type Found } from './options.js';

/** The query of a call that takes its filter and its rows as arguments, then those of its nested writes. */
export function methodQueries(
  given: Context,
  call: Call,
  method: Method,
  source: Source,
  args: Term[],
): Query[] {
  const table = source.table ?? undefined;
  const drops =
    method.unique && hasOneField(args[0]) ? [] : given.drops(method.action === 'read' ? 'find' : 'write');
  const context = { ...given, drops: () => drops };
  const lost = method.unread
    ? unread(`the arguments of ${call.name} are not read`)
    : unknownOption(context, optionsOf(method, args));
  const target = method.conflict === undefined ? undefined : args[method.conflict];
  const mayBeTrue = ({ value, path }: Found): boolean =>
    !path && context.services.reader.truth(value) !== false;
  const query: Query = {
    operation: call.name,
    action: method.action,
    outcome: method.outcome,
    sources: [source],
    where: lost ?? filterOf(context, method, args, table),
    unique: method.unique,
    row: method.rows && (lost ?? inside(context, args, method.rows, (term) => rowsOf(context, term, table))),
    written: writtenBy(context, method, args),
    result: resultOf(context, method, args, table),
    ignoresConflicts: method.ignores && valuesAt(context, args, method.ignores).some(mayBeTrue),
    conflict: target && columnNames(context, target),
    options: args,
  };
  return withNestedWrites(context, query);
}

function filterOf(context: Context, method: Method, args: Term[], table: string | undefined): Predicate {
  const keyed = method.key === undefined ? undefined : args[method.key];
  if (keyed) return byPrimaryKey(context, keyed, table);
  const filter = (term: Term): Predicate =>
    isIds(context, term, method) ? byIds(context, term) : condition(context, term, table);
  return method.where ? inside(context, args, method.where, filter) : ANY_ROW;
}

/** The rows that have the primary keys of the given ones. `{ id, tenantId }` finds a row of any tenant. */
export function byPrimaryKey(context: Context, rows: Term, table: string | undefined): Predicate {
  const schema = context.services.catalogue.schemaOf(table);
  const isPrimary = (column: string): boolean => schema?.isPrimary(column) ?? column === 'id';
  return mapLeaves(rowsOf(context, rows, table), (leaf) => {
    const isField = leaf.kind === 'related' || leaf.kind === 'null' || leaf.kind === 'trusted';
    return isField || (leaf.kind === 'equals' && !isPrimary(leaf.column.name)) ? ANY_ROW : leaf;
  });
}

/** The filter in an object of options, for a step that takes the same ones as a method. */
export function optionsFilter(context: Context, options: Term, table: string | undefined): Predicate {
  return (
    unknownOption(context, options) ??
    inside(context, [options], [0, 'where'], (term) => condition(context, term, table))
  );
}

function optionsOf({ where, rows }: Method, args: Term[]): Term | undefined {
  const [position, name] = where ?? rows ?? [];
  return position === undefined || name === undefined ? undefined : args[position];
}

function unknownOption(context: Context, options: Term | undefined): Predicate | undefined {
  const { services, library } = context;
  const known = (library.models ?? library.repositories)?.options;
  if (!known || !options) return undefined;
  const found = possibleReadings(context, options)
    .flatMap((reading) => (reading.kind === 'bag' ? [...reading.fields] : []))
    .find(([name]) => !known.includes(name) && !services.adapters.flagNames.has(name));
  return found && unknownName(found[1].at, 'option', found[0]);
}

function writtenBy(context: Context, method: Method, args: Term[]): Written[] | undefined {
  const { action, rows, changes, computes } = method;
  if (action === 'read' || action === 'delete') return undefined;
  const objects = (at: Method['rows'], onConflict: boolean): Written[] =>
    at ? valuesAt(context, args, at).map((found) => ({ kind: 'object', ...found, onConflict })) : [];
  const computed = computes === undefined ? undefined : args[computes];
  return [
    ...objects(rows, false),
    ...objects(changes, action === 'upsert'),
    ...(computed ? columnNames(context, computed) : []).map((column): Written => ({
      kind: 'column',
      column,
    })),
  ];
}

function resultOf(context: Context, method: Method, args: Term[], table: string | undefined): Result {
  const options = optionsOf(method, args);
  return {
    missing: context.library.results?.missing,
    ...method.gives,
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
  const parts = possibleReadings(context, options).map((reading) => {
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
