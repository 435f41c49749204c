import { checkChoice, checkKey, checkOptionNames, kindOf } from '../checks.js';
import type { ObjectDefinition } from '../driver/objects.js';
import type {
  AggregateQuery,
  InsertQuery,
  Query,
  ReadQuery,
  ScopeOptions,
  UpdateQuery,
} from '../driver/query.js';
import { RuntimeError } from '../errors.js';

/** On whose behalf a call is made. */
export interface CallContext {
  /**
   * The platform itself is writing. Its updates keep their read-only columns, and on objects outside the
   * tenancy inventory `bypassTenantAudit` defaults to `true`. It never widens a tenant scope.
   */
  isSystem?: boolean | undefined;
  /** The same as `options.tenantId`. */
  tenantId?: string | undefined;
  /** Stamped into `created_by` and `updated_by`. */
  userId?: string | undefined;
}

export interface CallOptions extends ScopeOptions {
  context?: CallContext | undefined;
  /** Apply an update or delete to every row that `where` matches. Other calls ignore it. */
  multi?: boolean | undefined;
}

export type FindOptions = CallOptions & ReadQuery;
export type CountOptions = CallOptions & Pick<Query, 'where'>;
export type AggregateOptions = CallOptions & AggregateQuery;
export type InsertOptions = CallOptions & InsertQuery;
export type UpdateOptions = CallOptions & UpdateQuery;
export type DeleteOptions = CallOptions & Query;

const COMMON = ['tenantId', 'tenantIds', 'bypassTenantAudit', 'context', 'transaction', 'multi'];
const PAGING = ['orderBy', 'limit', 'skipLocked'];

const KNOWN_OPTIONS = {
  find: [...COMMON, 'where', 'fields', ...PAGING, 'slices', 'distinct'],
  findOne: [...COMMON, 'where', 'fields', 'orderBy', 'skipLocked'],
  count: [...COMMON, 'where'],
  aggregate: [...COMMON, 'where', 'groupBy', 'ageOf'],
  insert: [...COMMON, 'ignoreDuplicates', 'returning'],
  update: [...COMMON, 'where', ...PAGING, 'returning'],
  delete: [...COMMON, 'where', ...PAGING],
};

/** Checks a call's options and folds its context into them, as the driver is to see them. */
export function resolveOptions<Options extends CallOptions>(
  method: keyof typeof KNOWN_OPTIONS,
  object: ObjectDefinition,
  options: Options,
): Options {
  checkOptionNames(`engine.${method}`, options, KNOWN_OPTIONS[method]);
  const { context = {}, multi, bypassTenantAudit, transaction } = options;
  checkOptionNames('context', context, ['isSystem', 'tenantId', 'userId']);
  for (const [name, flag] of Object.entries({ multi, bypassTenantAudit, isSystem: context.isSystem })) {
    if (flag !== undefined) checkChoice(name, flag, [true, false]);
  }
  checkQuery(options);
  if (
    transaction !== undefined &&
    (transaction as { isTransaction?: boolean } | null)?.isTransaction !== true
  ) {
    throw new RuntimeError(
      'INVALID_OPTION',
      `transaction must be a Knex transaction, but is ${kindOf(transaction)}.`,
    );
  }

  const resolved = { ...options };
  if (context.tenantId !== undefined) {
    if (options.tenantId !== undefined && options.tenantId !== context.tenantId) {
      throw new RuntimeError('INVALID_TENANT', 'tenantId and context.tenantId name different tenants.');
    }
    resolved.tenantId = context.tenantId;
  }
  if (context.isSystem && !object.inInventory) resolved.bypassTenantAudit ??= true;
  return resolved;
}

/** The id of the one row that a write without `multi` means. */
export function targetId(method: 'update' | 'delete', options: UpdateOptions): string | number {
  const { id, ...others } = options.where ?? {};
  if (id === undefined || typeof id === 'object') {
    throw new RuntimeError(
      'MULTI_REQUIRED',
      `engine.${method} needs where.id to be one id, or multi: true to write every row that matches.`,
    );
  }
  const inert = Object.keys(others);
  if (inert.length > 0) {
    throw new RuntimeError(
      'INERT_PREDICATE',
      `A by-id ${method} goes by the id alone, so the condition on ${inert.join(', ')} would not be applied. ` +
        'Pass multi: true for a compare-and-set, and check the count that it returns.',
    );
  }
  const needsMulti = [...PAGING, 'returning'].find((name) => name in options);
  if (needsMulti) throw new RuntimeError('INVALID_OPTION', `${needsMulti} needs multi: true.`);
  return typeof id === 'number' ? id : checkKey('where.id', id);
}

/** Refuses what the driver would otherwise pass over in silence. */
function checkQuery(query: ReadQuery & UpdateQuery & AggregateQuery): void {
  for (const name of ['fields', 'returning', 'groupBy'] as const) {
    const list = query[name];
    if (list !== undefined && (!Array.isArray(list) || list.length === 0)) {
      throw new RuntimeError('INVALID_OPTION', `${name} must be an array of at least one field name.`);
    }
  }
  const unusedByDistinct = query.fields ?? query.orderBy ?? query.skipLocked ?? query.slices;
  if (query.distinct && unusedByDistinct !== undefined) {
    throw new RuntimeError('INVALID_OPTION', 'distinct goes with where and limit only.');
  }
  if (query.slices !== undefined && !Array.isArray(query.slices)) {
    throw new RuntimeError('INVALID_OPTION', `slices must be an array, but is ${kindOf(query.slices)}.`);
  }
}
