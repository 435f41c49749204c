import type { Action, Outcome } from '../../adapters/data/library.js';
import type { ArgumentPath, MapperMethod } from '../../adapters/data/mapper.js';
import type { Term } from '../../calls/flow/frame.js';
import { fold } from '../../support/names.js';
import { itemsOf, membersOf, possibleReadings, valuesAt, type Found } from '../calls/options.js';
import { meaningOf, type Context } from '../context.js';
import { scopeBehind } from '../filters/trusted.js';
import { all, always, ANY_ROW, either, leavesOf, unread, type Predicate } from '../predicate.js';
import type { Query, Written } from '../query.js';
import { CallOptions } from './call-options.js';
import type { Chained } from './chain.js';
import { byId, filterOrIds, primaryKeyOf } from './ids.js';
import { joinsOf, populatedBy } from './joins.js';
import { mergeLayers, type Layer } from './merged-filter.js';
import { pipelineFilter } from './pipeline.js';
import { enforced, isByTenant, scopeLayers, type Scoped } from './scopes.js';
import { asColumns, newRow, updatedBy } from './stored.js';
import type { Target } from './targets.js';

/** One call of a mapper's method. */
interface MapperCall {
  name: string;
  method: MapperMethod;
  target: Target;
  chained?: Chained | undefined;
  /** What is assigned to a new row besides its arguments. */
  assigned?: Written[] | undefined;
}

export function mapperQueries(context: Context, call: MapperCall): Query[] {
  return call.method.batch ? batchQueries(context, call) : new MapperQuery(context, call).queries();
}

function batchQueries(context: Context, call: MapperCall): Query[] {
  const { name, method, target } = call;
  const [list] = target.args;
  const { action, outcome } = method;
  const where = unread('its operations could not be read');
  const lost: Query[] = [{ operation: name, action, outcome, sources: [target.source], where }];
  if (!list) return lost;
  const isWhole = possibleReadings(context, list).every(
    (one) => one.kind === 'list' && one.unread.length === 0,
  );
  const queries = itemsOf(context, list).flatMap((item) => {
    const operations = membersOf(context, item).flatMap(([key, value]) => {
      const inner = meaningOf(method.batch, key);
      return inner
        ? mapperQueries(context, { name, method: inner, target: { ...target, args: [value] } })
        : lost;
    });
    return operations.length > 0 ? operations : lost;
  });
  return isWhole && queries.length > 0 ? queries : [...queries, ...lost];
}

class MapperQuery {
  readonly #table: string | undefined;
  readonly #options: CallOptions;

  constructor(
    private readonly context: Context,
    private readonly call: MapperCall,
  ) {
    const { method, target, chained } = call;
    this.#table = target.source.table ?? undefined;
    const own = method.options === undefined ? undefined : target.args[method.options];
    this.#options = new CallOptions(context, [...(own ? [own] : []), ...(chained?.options ?? [])]);
  }

  queries(): Query[] {
    const { method } = this.call;
    if (method.rows) return [this.#insert(this.#objects(method.rows))];
    const found = this.#found();
    if (!method.defaults) return [found];
    // The filter fills in what the defaults leave out.
    const created = this.#insert(
      [...this.#objects(method.where), ...this.#objects(method.defaults)],
      'insert',
    );
    return [found, created];
  }

  #at(path: ArgumentPath | undefined): Found[] {
    const { args } = this.call.target;
    const spread = path && args.slice(0, path[0] + 1).find(({ expr }) => expr.kind === 'spread');
    if (spread) return [{ value: spread, path: path.slice(1).map(String) }];
    return path ? valuesAt(this.context, args, path) : [];
  }

  #objects(path: ArgumentPath | undefined): Written[] {
    return this.#at(path).map((found) => ({ kind: 'object', ...found }));
  }

  #scoped(action: Action): Scoped {
    const { name, method, target } = this.call;
    return { model: target, action, events: method.hooks ?? [name], options: this.#options };
  }

  #query(parts: Pick<Query, 'action' | 'where'> & Partial<Query>): Query {
    const { name, method, target, chained } = this.call;
    return {
      operation: name,
      outcome: method.outcome,
      sources: [target.source],
      result: { ...method.gives, missing: this.context.library.results?.missing },
      options: [...target.args, ...(chained?.options ?? [])],
      ...parts,
    };
  }

  #insert(given: Written[], as = this.call.method.action): Query {
    const [context, table, options] = [this.context, this.#table, this.#options];
    const parts = [...given, ...(this.call.assigned ?? [])];
    const own = newRow(context, parts, table);
    // A hook that fills the tenant in mostly leaves alone one that the call has given.
    const hasTenant = always(own, (leaf) => isByTenant(context, leaf, table));
    const filled = hasTenant ? [] : enforced(context, this.#scoped('insert'));
    const action = as === 'insert' && options.mayBe('overwrites') ? 'upsert' : as;
    return this.#query({
      action,
      where: ANY_ROW,
      row: filled.length > 0 ? all([own, ...filled]) : own,
      written: asColumns(context, parts, table, options.names('columns')),
      conflict: action === 'upsert' ? (options.names('conflict') ?? this.#conflictIn(own)) : undefined,
      ignoresConflicts: options.mayBe('ignores'),
    });
  }

  /** An upsert that names no columns meets rows by the primary key, or without that by a unique column that it has. */
  #conflictIn(row: Predicate): string[] {
    const schema = this.context.services.catalogue.schemaOf(this.#table);
    const key = primaryKeyOf(this.context, this.#table);
    const names = leavesOf(row).flatMap((leaf) => (leaf.kind === 'equals' ? leaf.column.name : []));
    const unique = names.find((name) => schema?.column(name)?.unique);
    return [unique && !names.some((name) => fold(name) === fold(key)) ? unique : key];
  }

  #found(): Query {
    const [context, table, options] = [this.context, this.#table, this.#options];
    const { method, chained } = this.call;
    const ids = this.#at(method.id).filter(({ path }) => !path || !method.where);
    const joins = joinsOf(context, method.action === 'read' ? options.meaning('joins') : [], table);
    const { own, scopes } = this.#filters(ids);
    const added = method.unscoped ? [] : enforced(context, this.#scoped(method.action));
    const whole = all([own, joins.where, ...scopes, ...added, ...(chained?.conditions ?? [])]);
    const where = chained?.lost ?? (options.mayBe('unfiltered') ? ANY_ROW : whole);

    const changes = [...this.#at(method.changes), ...(chained?.changes ?? []).map((value) => ({ value }))];
    const parts = changes.flatMap((found) => updatedBy(context, found));
    const upserts = method.action === 'update' && options.mayBe('upserts');
    const included = { ...joins.included, ...populatedBy(context, chained?.loads ?? [], table) };
    const isOneOfMany = ids.length > 0 && !!method.where;
    return this.#query({
      action: upserts ? 'upsert' : method.action,
      outcome: this.#outcome(isOneOfMany ? 'throws' : method.outcome),
      where,
      row: upserts ? all([where, newRow(context, parts, table)]) : undefined,
      written:
        method.action === 'update' ? asColumns(context, parts, table, options.names('columns')) : undefined,
      result: {
        ...(!isOneOfMany && method.gives),
        missing: context.library.results?.missing,
        included: Object.keys(included).length > 0 ? included : undefined,
      },
    });
  }

  #outcome(usual: Outcome): Outcome {
    if (usual === 'throws') return this.#options.mayBe('answers') ? 'one' : usual;
    const throws = this.call.chained?.throws === true || this.#options.surelyIs('throws');
    return throws && usual === 'one' && !this.call.method.gives ? 'throws' : usual;
  }

  /** The call's own filter, and what is left of its scopes once that has replaced their keys. */
  #filters(ids: Found[]): { own: Predicate; scopes: Predicate[] } {
    const [context, table] = [this.context, this.#table];
    const { method, target, chained } = this.call;
    const scopes = method.unscoped ? [] : scopeLayers(context, target, this.#options.meaning('scopes'));
    const holder = method.where?.[1] === undefined ? undefined : target.args[method.where[0]];
    const trusted = holder && scopeBehind(context.services, holder);
    const first = chained?.replaces || trusted ? [] : [this.#ownLayer(ids)];
    const filters = mergeLayers(context, [...scopes, ...first, ...(chained?.layers ?? [])], table);
    return {
      own: all([...filters.slice(scopes.length), ...(trusted ? [trusted] : [])]),
      scopes: scopes.map((scope, at) => scope.finish(filters[at]!)),
    };
  }

  #ownLayer(ids: Found[]): Layer {
    const [context, table] = [this.context, this.#table];
    const { method, target } = this.call;
    const pipeline = method.pipeline === undefined ? undefined : target.args[method.pipeline];
    if (pipeline)
      return {
        values: [{ value: pipeline }],
        isApart: true,
        read: (term) => pipelineFilter(context, term, table),
      };
    const filters = this.#at(method.where);
    const read = method.takesIds && ((term: Term): Predicate => filterOrIds(context, term, table));
    if (ids.length === 0) return { values: filters, read };
    const [otherwise] = ids.some(({ optional }) => optional)
      ? mergeLayers(context, [{ values: filters }], table)
      : [];
    const values = ids.map((found) => ({ ...found, optional: false }));
    return {
      values,
      isApart: true,
      read: (term) => either([byId(context, term, table), ...(otherwise ? [otherwise] : [])]),
    };
  }
}
