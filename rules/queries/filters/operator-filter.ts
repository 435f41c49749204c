import type { Term } from '../../calls/flow/frame.js';
import { fold, tableNamesFor } from '../../support/names.js';
import type { Relation } from '../../tables/table-schema.js';
import { locate } from '../../values/locate.js';
import type { Bag } from '../../values/read/reading.js';
import { itemsOf, possibleReadings } from '../calls/options.js';
import { meaningOf, type Context } from '../context.js';
import { rowsBehind } from '../mappers/rows.js';
import {
  all,
  any,
  ANY_ROW,
  either,
  unknownName,
  unread,
  type ColumnRef,
  type Predicate,
} from '../predicate.js';
import { condition } from './conditions.js';
import { eachTerm, valueFilter } from './object-filter.js';

/**
 * One field of a mapper's filter, whose value is a value, a list of values or an object of operators:
 * `team: id`, `id: { $in: ids }`, `'project.tenant': { equals: id }` or `[Op.or]: [...]`.
 */
export function operatorField(
  context: Context,
  name: string,
  term: Term,
  table: string | undefined,
): Predicate {
  const key = meaningOf(context.library.filters?.keys, name);
  if (key === 'or') return anyField(context, term, table);
  if (key === 'and' || key === 'through') return condition(context, term, table, 'and');
  if (key) return ANY_ROW;
  if (isOperatorName(context, name)) return unknownName(term.expr, 'operator', name);
  const [head = '', ...rest] = name.replace(/^\$|\$$/g, '').split('.');
  const relation = relationOf(context, table, head);
  if (rest.length === 0) return valueSide(context, { name: columnOf(context, table, head) }, term, relation);
  const inner = rest.join('.');
  if (relation) {
    // In `'tenants.tenant'`, a list of links is filtered by the row that each points at.
    const isOwnKey = fold(inner) === 'id' || tableNamesFor(fold(inner)).includes(fold(relation.target));
    if (isOwnKey && relation.column) return valueSide(context, { name: relation.column }, term, undefined);
    return {
      kind: 'related',
      table: relation.target,
      where: operatorField(context, inner, term, relation.target),
    };
  }
  // What is left is an alias of a builder, or a path into an embedded document.
  const last = rest.at(-1)!;
  const isAlias = context.library.builder && !context.services.catalogue.schemaOf(table)?.column(head);
  const embedded = context.services.tenancy.isTenantKey(last) ? last : [head, ...rest].join('_');
  return valueSide(context, isAlias ? { name: last, of: head } : { name: embedded }, term, undefined);
}

/** One field of a new row. */
export function storedField(
  context: Context,
  name: string,
  term: Term,
  table: string | undefined,
): Predicate {
  const relation = context.services.catalogue.schemaOf(table)?.relation(name);
  const { root, path } = locate(term);
  const column = { name: columnOf(context, table, name) };
  if (relation && !relation.column) return ANY_ROW;
  if (root.kind === 'literal' && root.value === null) return { kind: 'null', column, at: term };
  const isNested = relation && root.kind === 'object' && path.length === 0;
  const loaded = relation && asRow(context, term, relation);
  if (loaded) return loaded;
  return isNested
    ? { kind: 'related', table: relation.target, where: condition(context, term, relation.target) }
    : { kind: 'equals', column, value: referredId(context, term) };
}

/** A relation that holds a foreign key stands for that column. */
export function columnOf({ services }: Context, table: string | undefined, name: string): string {
  return services.catalogue.schemaOf(table)?.relation(name)?.column ?? name;
}

/** The id in `new ObjectId(id)` or `em.getReference(Kiln, id)`, or else the value itself. */
export function referredId({ services, library }: Context, term: Term): Term {
  const { root, path, frame } = locate(term);
  if (root.kind !== 'call' || path.length > 0 || !library.mapper?.references?.includes(root.name))
    return term;
  const id = root.args.slice(0, 2).findLast(({ kind }) => kind !== 'object');
  return id && !services.definitions.functionOf(root.callee) ? { expr: id, frame } : term;
}

export function isList({ services }: Context, term: Term): boolean {
  const { root, path } = locate(term);
  const isMade =
    root.kind === 'array' || (root.kind === 'call' && /^(?:map|filter|flatMap)$/.test(root.name));
  return (
    (isMade && path.length === 0) ||
    services.types.of(term.expr).some((type) => type.kind === 'collection' && !type.record)
  );
}

/** A loaded row may stand for its id, as in `{ kiln }`. */
function asRow(context: Context, term: Term, { target }: Relation): Predicate | undefined {
  const { root, path } = locate(term);
  const rows = root.kind === 'call' && path.length === 0 ? rowsBehind(context, term) : [];
  const isLoaded = rows.length > 0 && rows.every(({ id, made, isDeferred }) => !(id ?? made ?? isDeferred));
  return isLoaded ? { kind: 'related', table: target, where: { kind: 'entity', value: term } } : undefined;
}

function relationOf({ services }: Context, table: string | undefined, name: string): Relation | undefined {
  const schema = services.catalogue.schemaOf(table);
  const relation = schema?.relation(name) ?? schema?.foreignKey(name);
  return relation?.implied ? undefined : relation;
}

function isOperatorName({ library }: Context, name: string): boolean {
  const symbols = library.filters?.symbols;
  return /^\$\w+$/.test(name) || (!!symbols && name.startsWith(`${symbols}.`));
}

/** An OR takes a list of filters, or one object whose fields are the alternatives. */
function anyField(context: Context, term: Term, table: string | undefined): Predicate {
  const readings = possibleReadings(context, term);
  const bags = readings.filter((reading) => reading.kind === 'bag');
  if (bags.length === 0) return condition(context, term, table, 'or');
  const fields = (bag: Bag): Predicate[] => [
    ...[...bag.fields].flatMap(([name, { terms }]) =>
      terms.map((value) => operatorField(context, name, value, table)),
    ),
    ...bag.unread.map(() => unread('the filter could not be read')),
  ];
  return bags.length === readings.length ? either(bags.map((bag) => any(fields(bag)))) : ANY_ROW;
}

function valueSide(
  context: Context,
  column: ColumnRef,
  given: Term,
  relation: Relation | undefined,
): Predicate {
  const term = referredId(context, given);
  const { root, path, frame } = locate(term);
  if (root.kind === 'choice' && path.length === 0)
    return either(
      [root.then, root.else].map((expr) => valueSide(context, column, { expr, frame }, relation)),
    );
  const mayBeObject =
    path.length === 0 && (root.kind === 'object' || root.kind === 'ref' || root.kind === 'call');
  const readings = mayBeObject ? possibleReadings(context, term) : [];
  const isOperators = readings.some(({ kind, node }) => kind === 'bag' && node.kind === 'object');
  if (!isOperators) return plainValue(context, column, term, relation);
  return either(
    readings.map((reading) =>
      reading.kind === 'bag'
        ? operators(context, column, reading, relation)
        : reading.kind === 'constant'
          ? plainValue(context, column, { expr: reading.node, frame: reading.frame }, relation)
          : { kind: 'equals', column, value: term },
    ),
  );
}

function plainValue(
  context: Context,
  column: ColumnRef,
  term: Term,
  relation: Relation | undefined,
): Predicate {
  const loaded = relation && asRow(context, term, relation);
  if (loaded) return loaded;
  const isInverse = relation && !relation.column;
  const own = isInverse ? { name: 'id' } : column;
  const filter: Predicate = isList(context, term)
    ? { kind: 'equals', column: own, value: term, many: true }
    : valueFilter(context, own, term);
  return isInverse ? { kind: 'related', table: relation.target, where: filter } : filter;
}

function operators(context: Context, column: ColumnRef, bag: Bag, relation: Relation | undefined): Predicate {
  const read = (name: string, value: Term): Predicate => {
    const key = meaningOf(context.library.filters?.keys, name);
    if (relation && (!key || key === 'through'))
      return {
        kind: 'related',
        table: relation.target,
        where: operatorField(context, name, value, relation.target),
      };
    switch (key) {
      case 'equal':
        return plainValue(context, column, referredId(context, value), relation);
      case 'in':
        return relation && !relation.column
          ? {
              kind: 'related',
              table: relation.target,
              where: { kind: 'equals', column: { name: 'id' }, value, many: true },
            }
          : { kind: 'equals', column, value, many: true, drops: context.drops() };
      case 'and':
      case 'or': {
        if (locate(value).root.kind !== 'array') return ANY_ROW;
        const parts = itemsOf(context, value).map((item) => valueSide(context, column, item, relation));
        return key === 'and' ? all(parts) : any(parts);
      }
      default:
        return !key && isOperatorName(context, name) ? unknownName(value.expr, 'operator', name) : ANY_ROW;
    }
  };
  const rest = bag.unread.map(() => unread(`the condition on ${column.name} could not be read`));
  return all([
    ...[...bag.fields].map(([name, field]) => eachTerm(field, (value) => read(name, value))),
    ...rest,
  ]);
}
