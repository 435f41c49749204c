import type { Action } from '../../adapters/data/library.js';
import type { Frame, Term } from '../../calls/flow/frame.js';
import type { Call } from '../../facts/syntax.js';
import type { Command } from '../../model/report.js';
import { chainNames } from '../../program/nodes.js';
import { once } from '../../support/collections.js';
import { checksNewTenant } from '../../tables/security/row-security.js';
import { locate } from '../../values/locate.js';
import { textsOf } from '../../values/texts.js';
import { optionOf } from '../calls/options.js';
import type { Context } from '../context.js';
import { all, ANY_ROW, unread, type Predicate } from '../predicate.js';
import type { FoundCall, Query, Result } from '../query.js';
import { roleOf, type Role } from './roles.js';
import { includedIn, readSelection, withEmbeddedFilters } from './selection.js';

const COMMANDS: Record<Action, Command> = {
  read: 'select',
  insert: 'insert',
  update: 'update',
  upsert: 'update',
  save: 'update',
  delete: 'delete',
};

const STORING: Partial<Record<Action, ('insert' | 'update')[]>> = {
  insert: ['insert'],
  update: ['update'],
  upsert: ['insert', 'update'],
};

/** Adds to a builder's call what PostgREST makes of it: its embedded rows, its response, and the table's policies. */
export function overPostgrest(context: Context, call: FoundCall): FoundCall[] {
  const style = context.library.postgrest;
  if (!style) return [call];
  const { source, path } = locate({ expr: call.client });
  if ([chainNames(source.expr)[0], path.at(-1)].some((name) => style.otherServices.includes(name ?? '')))
    return [];
  const apply = (queries: Query[], frame?: Frame): Query[] => {
    const role = once(() => roleOf(context, { expr: call.client, frame }));
    return queries.map((query) => withPolicies(context, withRequest(context, query, call, frame), role));
  };
  return [{ ...call, queries: apply(call.queries), read: (frame) => apply(call.read(frame), frame) }];
}

function withRequest(
  context: Context,
  query: Query,
  { results }: FoundCall,
  frame: Frame | undefined,
): Query {
  const { services } = context;
  const step = (name: string): Call | undefined =>
    results.findLast((result): result is Call => result.kind === 'call' && result.name === name);
  const argument = (name: string, position: number): Term | undefined => {
    const expr = step(name)?.args[position];
    return expr && { expr, frame };
  };
  const option = (name: string, key: string): string | undefined => {
    const options = argument(name, 1);
    const [found, ...others] = options ? optionOf(context, options, key) : [];
    return found && !found.path && !found.optional && others.length === 0
      ? textsOf(services, found.value)?.[0]
      : undefined;
  };
  const { table } = query.sources[0]!;
  const columns = argument('select', 0);
  const selection = readSelection(
    services.catalogue,
    table,
    (columns && textsOf(services, columns)?.[0]) ?? '',
  );
  const hasRows = query.action === 'read' ? option('select', 'head') !== 'true' : !!step('select');
  const isCounted = !!option('select', 'count') || !!option(query.operation, 'count');
  const result: Result = hasRows
    ? {
        under: 'data',
        missing: 'null',
        fields: selection.fields,
        included: includedIn(selection),
        failure: step('single') && 'error',
      }
    : { under: isCounted ? 'count' : 'data', shape: isCounted ? 'count' : 'summary' };
  const isOne = !!(step('single') ?? step('maybeSingle'));
  const request: Query = {
    ...query,
    outcome: step('single') && step('throwOnError') ? 'throws' : isOne ? 'one' : 'many',
    where: withEmbeddedFilters(query.where, selection),
    result,
  };
  if (!query.row) return request;
  // A failed insert is an `error` in the response, which the code is free to ignore.
  const inserted = { ...request, where: ANY_ROW, ignoresConflicts: !step('throwOnError') || undefined };
  if (query.action === 'insert') return inserted;
  if (option('upsert', 'ignoreDuplicates') === 'true')
    return { ...inserted, action: 'insert', conflict: undefined, ignoresConflicts: true };
  const conflict =
    option('upsert', 'onConflict')?.split(/\s*,\s*/) ?? services.catalogue.schemaOf(table)?.keys[0];
  return { ...request, where: ANY_ROW, conflict: conflict ?? ['id'] };
}

function withPolicies({ services }: Context, query: Query, role: () => Role): Query {
  const { catalogue } = services;
  const { table } = query.sources[0]!;
  const schema = catalogue.schemaOf(table);
  const isMigrated = !!table && catalogue.isMigrated(table);
  const policy = (command: Command): Predicate => {
    if (table && catalogue.tableOf(table)?.tenant === false) return ANY_ROW;
    if (isMigrated && !(schema && catalogue.rowSecurity(schema).confines.includes(command))) return ANY_ROW;
    if (role() === 'service') return ANY_ROW;
    if (!isMigrated) return unread('no migration shows whether row-level security holds its client');
    return role() === 'user'
      ? { kind: 'trusted', name: 'row-level security' }
      : unread("its client may be the user's, which row-level security holds, or the service's");
  };
  const commands = STORING[query.action] ?? [];
  const isChecked =
    !!schema && commands.length > 0 && commands.every((one) => checksNewTenant(schema, catalogue, one));
  return {
    ...query,
    checksTenant: (isChecked && role() === 'user') || undefined,
    where: query.action === 'insert' ? query.where : all([query.where, policy(COMMANDS[query.action])]),
    row: query.row && all([query.row, policy('insert')]),
  };
}
