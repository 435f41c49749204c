import type { Expr } from '../../facts/syntax.js';
import type { Term } from '../../calls/flow/frame.js';
import type { Bag, Field, Opaque } from '../../values/read/reading.js';
import { isLibraryExport } from '../calls/clients.js';
import { meaningOf, type Context } from '../context.js';
import {
  all,
  any,
  ANY_ROW,
  columnRef,
  either,
  unknownName,
  type ColumnRef,
  type Predicate,
} from '../predicate.js';
import { locate } from '../../values/locate.js';
import { operatorField } from './operator-filter.js';
import { scopeBehind } from './trusted.js';
import { comparison, unwrapped } from './comparisons.js';
import { condition, fromOpaque } from './conditions.js';

/** Reads `{ id, project: { tenantId }, OR: [...] }`. */
export function objectFilter(context: Context, bag: Bag, table: string | undefined): Predicate {
  const fields = [...bag.fields].map(([name, field]) =>
    eachTerm(field, (term) => fieldFilter(context, name, term, table)),
  );
  const spreads = spreadsOf(bag);
  const trusted = spreads.flatMap((term) => scopeBehind(context.services, term) ?? []);
  const rest = bag.unread.map((opaque) => {
    const spread = spreads.length === 1 ? spreads[0] : spreads.find((term) => holds(context, term, opaque));
    const part = fromOpaque(context, opaque, spread, table, 'and');
    return part.kind === 'unread' ? { ...part, overrides: spread && keysBefore(bag, spread) } : part;
  });
  return all([...fields, ...trusted, ...rest]);
}

/** Whether a value is, or has spread into it, the part at which reading stopped. */
function holds({ services }: Context, term: Term, { node, path }: Opaque): boolean {
  return services.reader
    .readLocally(term)
    .flatMap((reading) =>
      reading.kind === 'bag' ? reading.unread : reading.kind === 'opaque' ? reading : [],
    )
    .some((other) => other.node === node && other.path.join() === path.join());
}

function keysBefore({ node, fields }: Bag, spread: Term): string[] {
  const items = node.kind === 'object' ? node.properties : [];
  const later = items.slice(items.findIndex(({ value }) => value === spread.expr) + 1);
  return [...fields].flatMap(([name, { at }]) =>
    at.kind === 'assign' || later.some((item) => item === at) ? [] : name,
  );
}

export function spreadsOf({ node, frame }: Bag): Term[] {
  const items = node.kind === 'object' ? node.properties : [];
  return items.flatMap((item) => (item.kind === 'spread' ? [{ expr: item.value, frame }] : []));
}

export function eachTerm({ terms, optional }: Field, read: (term: Term) => Predicate): Predicate {
  return either([...terms.map(read), ...(optional ? [ANY_ROW] : [])]);
}

function fieldFilter(context: Context, name: string, term: Term, table: string | undefined): Predicate {
  if (context.library.mapper) return operatorField(context, name, term, table);
  const { catalogue } = context.services;
  const { filters, repositories } = context.library;
  const key = meaningOf(filters?.keys, name);
  if (key === 'and' || key === 'or') return condition(context, term, table, key);
  if (key === 'through') return condition(context, term, table);
  if (key) return ANY_ROW;
  const schema = catalogue.schemaOf(table);
  const relation = schema?.relation(name);
  const { root, path } = locate(term);
  const isNested = root.kind === 'object' && path.length === 0 && !isOperatorObject(context, root);
  if (relation ?? (isNested && !schema && !name.includes('_'))) {
    // An entity, or its id, may stand for the relation itself.
    const isValue = repositories && !isNested && root.kind !== 'array';
    const where = isValue
      ? valueFilter(context, { name: 'id' }, term)
      : condition(context, term, relation?.target ?? name);
    return { kind: 'related', table: relation?.target ?? name, where, name };
  }
  // A compound unique key, all of whose parts must be given.
  if (isNested && !schema?.column(name)) return condition({ ...context, drops: () => [] }, term, table);
  if (schema && !schema.column(name) && name.includes('_'))
    return condition({ ...context, drops: () => [] }, term, table);
  return valueFilter(context, columnRef(name), term);
}

function isOperatorObject({ library }: Context, object: Expr & { kind: 'object' }): boolean {
  return object.properties.some((item) => {
    const key = item.kind === 'property' ? meaningOf(library.filters?.keys, item.name) : undefined;
    return (
      key === 'equal' ||
      key === 'in' ||
      key === 'null' ||
      (key === 'other' && item.kind === 'property' && item.name !== 'NOT')
    );
  });
}

/** Whether a value is the one with which the library leaves a condition out, where it refuses `undefined`. */
function isSkip({ library }: Context, term: Term): boolean {
  const { root, path } = locate(term);
  const name =
    path.length === 1 ? path[0] : path.length === 0 && root.kind === 'member' ? root.name : undefined;
  return name !== undefined && !!library.filters?.skips?.includes(name);
}

/** What the value side of a field says: a value, `{ in: values }` or `In(values)`. */
export function valueFilter(context: Context, column: ColumnRef, term: Term): Predicate {
  const { filters } = context.library;
  const { root, path, frame } = locate(term);
  const inner = (expr: Expr): Predicate => valueFilter(context, column, { expr, frame });
  const drops = context.drops();
  const plain: Predicate = { kind: 'equals', column, value: term, drops };
  if (isSkip(context, term)) return ANY_ROW;
  if (path.length > 0) return plain;
  switch (root.kind) {
    case 'literal':
      return root.value === null && !drops.includes('null') ? { kind: 'null', column, at: term } : plain;
    case 'choice':
      return either([inner(root.then), inner(root.else)]);
    case 'operation': {
      const last = root.operands.at(-1);
      if (!last || (root.operator !== '??' && root.operator !== '||')) return plain;
      const fallback = inner(last);
      const given: Predicate = { ...plain, value: { expr: root.operands[0]!, frame }, drops: [] };
      return fallback.kind === 'equals' ? plain : either([given, fallback]);
    }
    case 'object':
      return all(
        root.properties.map((item) => {
          const key = item.kind === 'property' ? meaningOf(filters?.keys, item.name) : undefined;
          if (item.kind === 'property' && !key && filters?.keys)
            return unknownName(item, 'operator', item.name);
          if (!item.value || (key !== 'equal' && key !== 'in' && key !== 'null')) return ANY_ROW;
          if (key === 'null') return { kind: 'null', column, at: term };
          return key === 'in'
            ? { ...plain, value: { expr: item.value, frame }, many: true }
            : inner(item.value);
        }),
      );
    case 'call': {
      const operator = meaningOf(filters?.functions, root.name);
      const [first] = root.args;
      if (operator === 'null') return { kind: 'null', column, at: { expr: root, frame } };
      if (operator === 'and' || operator === 'or')
        return (operator === 'and' ? all : any)(root.args.map(inner));
      if (first && (operator === 'equal' || operator === 'in'))
        return comparison(context, column, { expr: first, frame }, operator === 'in');
      if (operator === 'other') return ANY_ROW;
      const isUnknown = !operator && context.library.repositories && isLibraryExport(context, root.callee);
      return isUnknown
        ? unknownName(root, 'operator', root.name)
        : (unwrapped(context, column, root, frame) ?? plain);
    }
    default:
      return plain;
  }
}
