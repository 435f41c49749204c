import type { NestedWrite } from '../../adapters/data/library.js';
import type { Term } from '../../calls/flow/frame.js';
import { LIMITS } from '../../model/limits.js';
import type { Relation, TableSchema } from '../../tables/table-schema.js';
import { isNothing, locate } from '../../values/locate.js';
import type { Reading } from '../../values/read/reading.js';
import { meaningOf, type Context } from '../context.js';
import { filterAt } from '../filters/conditions.js';
import { rowsOf } from '../filters/rows.js';
import { all, ANY_ROW, either, unknownName, unread, type Predicate } from '../predicate.js';
import type { Query, Reference } from '../query.js';
import { itemsOf, membersOf, placesIn, possibleReadings, type Found } from './options.js';

/** Rows that are being written, and under which further writes may be nested. */
interface Parent {
  schema: TableSchema;
  /** What holds for each of them. */
  where: Predicate;
  /** They are being inserted. */
  isNew: boolean;
  /** The relations that lead to them from the query's own table. */
  path: string[];
}

/**
 * A write with the rows that its nested data connects, and then the nested writes that need judging by themselves.
 * A write under a tenant's row stays with that tenant. One under a shared row, such as a user, may reach any tenant.
 */
export function withNestedWrites(context: Context, query: Query): Query[] {
  const schema = context.services.catalogue.schemaOf(query.sources[0]!.table);
  if (!schema || !context.library.models?.nested || !query.written) return [query];
  const nested = new NestedWrites(context);
  for (const part of query.written) {
    if (part.kind !== 'object' || part.path) continue;
    const row = part.onConflict ? undefined : query.row;
    nested.inRows(part.value, { schema, where: row ?? query.where, isNew: !!row, path: [] });
  }
  return [{ ...query, references: nested.references }, ...nested.queries];
}

class NestedWrites {
  readonly references: Reference[] = [];
  readonly queries: Query[] = [];

  constructor(private readonly context: Context) {}

  inRows(rows: Term, parent: Parent): void {
    const { schema, path } = parent;
    for (const [name, value] of this.#fieldsOf(rows)) {
      const relation = schema.relation(name);
      const key = path.length > 0 && !relation ? schema.foreignKey(name) : undefined;
      if (relation) this.#underRelation(value, relation, parent);
      else if (key && !isNothing(locate(value)))
        this.#refer(key.target, this.#byKey(key, value), [...path, name]);
    }
  }

  #fieldsOf(rows: Term): [string, Term][] {
    return itemsOf(this.context, rows).flatMap((row) => membersOf(this.context, row));
  }

  #byKey({ target }: Relation, value: Term): Predicate {
    const primary = this.context.services.catalogue
      .schemaOf(target)
      ?.columns.find((column) => column.primary);
    return { kind: 'equals', column: { name: primary?.name ?? 'id' }, value };
  }

  #refer(table: string, where: Predicate, path: string[]): void {
    this.references.push({ table, where, field: path.join('.') });
  }

  #underRelation(value: Term, relation: Relation, parent: Parent): void {
    const { context } = this;
    const { target } = relation;
    const path = [...parent.path, relation.name!];
    if (path.length > LIMITS.relationDepth)
      return this.#refer(target, unread('its data is nested too deeply'), path);
    const readings = possibleReadings(context, value);
    if (readings.some(isPartlyUnread))
      this.#refer(target, unread('its nested data could not be read', value), path);
    for (const [key, { terms, at }] of readings.flatMap((one) =>
      one.kind === 'bag' ? [...one.fields] : [],
    )) {
      const verb = meaningOf(context.library.models!.nested, key);
      if (!verb) this.#refer(target, unknownName(at, 'operator', key), path);
      else
        for (const term of terms)
          if (!isNothing(locate(term))) this.#apply(key, verb, term, relation, parent);
    }
  }

  #apply(operation: string, verb: NestedWrite, value: Term, relation: Relation, parent: Parent): void {
    const { context } = this;
    const { catalogue } = context.services;
    const schema = catalogue.schemaOf(relation.target);
    if (!schema) return;
    const path = [...parent.path, relation.name!];
    // A row is connected by a unique key, which is refused and not dropped when it is undefined.
    const exact = { ...context, drops: () => [] };
    for (const found of placesIn(context, value, verb.connects))
      for (const one of this.#eachOf(found))
        this.#refer(schema.name, filterAt(exact, one, schema.name), path);

    const related: Predicate = { kind: 'related', table: parent.schema.name, where: parent.where };
    const isLoose =
      !catalogue.tableOf(parent.schema.name)?.tenant && catalogue.tableOf(schema.name)?.tenant !== false;
    const query = {
      operation,
      outcome: 'many',
      sources: [{ table: schema.name }],
      nested: true,
    } satisfies Partial<Query>;
    for (const found of placesIn(context, value, verb.rows)) {
      const own = found.path
        ? unread('a related row could not be read')
        : rowsOf(context, found.value, schema.name);
      const row = all([own, related]);
      // A new parent is no way to existing rows, but the rows made under it still name a tenant.
      if (isLoose || this.#needsJudging(found, schema))
        this.queries.push({
          ...query,
          action: 'insert',
          where: ANY_ROW,
          row,
          written: [{ kind: 'object', ...found }],
        });
      if (!found.path) this.inRows(found.value, { schema, where: row, isNew: true, path });
    }
    if (!verb.action || parent.isNew) return;
    const filters = placesIn(context, value, verb.where);
    const own = filters.some(({ optional }) => optional)
      ? []
      : filters.map((found) => filterAt(context, found, schema.name));
    const where = all([either(own), related]);
    const named = placesIn(context, value, verb.changes);
    const changes = verb.bare && named.every((found) => found.path) ? [{ value }] : named;
    if (isLoose || changes.some((found) => this.#needsJudging(found, schema))) {
      const written = changes.map((found) => ({ kind: 'object' as const, ...found }));
      this.queries.push({ ...query, action: verb.action, where, written });
    }
    for (const found of changes)
      if (!found.path) this.inRows(found.value, { schema, where, isNew: false, path });
  }

  /** The items of a list that is all in sight, or else the whole. */
  #eachOf(found: Found): Found[] {
    if (found.path || possibleReadings(this.context, found.value).some(isPartlyUnread)) return [found];
    return itemsOf(this.context, found.value).map((value) => ({ value }));
  }

  /** Whether nested rows store what `references` cannot say: fields out of sight, or a tenant with no table. */
  #needsJudging({ value, path }: Found, schema: TableSchema): boolean {
    const { context } = this;
    const { catalogue } = context.services;
    if (catalogue.tableOf(schema.name)?.tenant === false) return false;
    const parts = [value, ...itemsOf(context, value)];
    if (path ?? parts.some((part) => possibleReadings(context, part).some(isPartlyUnread))) return true;
    return this.#fieldsOf(value).some(
      ([name]) => catalogue.isKey(schema.name, name) && !schema.foreignKey(name),
    );
  }
}

function isPartlyUnread(reading: Reading): boolean {
  return reading.kind === 'opaque' || (reading.kind !== 'constant' && reading.unread.length > 0);
}
