import type { Action } from '../../adapters/data/library.js';
import type { Expr, Fn } from '../../facts/syntax.js';
import { LIMITS } from '../../model/limits.js';
import type { ProgramServices } from '../../program/services.js';
import { TableSchema } from '../table-schema.js';
import type { Switch, TableScope } from '../table-scope.js';
import { flagOption, functionBehind, listedIn, membersOf, option, textOption } from './syntax.js';
import { namesTenant, nodesWithHelpers } from './tenant-hooks.js';

const ENFORCED: Switch = { option: 'overrideAccess', is: false };
/** With no user, access control has no tenants to go by. */
const ONLY_WITH = ['user', 'req'].map((name) => [ENFORCED, { option: name, is: true }]);
const OPERATIONS: Record<string, Action> = { read: 'read', update: 'update', delete: 'delete' };

/** The collections of a Payload config, with their access control and what the multi-tenant plugin adds. */
export function payloadCollections(services: ProgramServices): TableSchema[] {
  const { program, definitions } = services;
  const configured = program
    .calls('buildConfig')
    .flatMap(({ args }) => listedIn(definitions, option(definitions, args[0], 'collections')));
  const tables = new Map<string, TableSchema>();
  const tableFor = (slug: string, definition?: Expr): TableSchema => {
    const table =
      tables.get(slug) ??
      Object.assign(new TableSchema(slug, 'Payload collection', definition), { partial: !definition });
    table.addColumn('id', { primary: true });
    tables.set(slug, table);
    return table;
  };
  for (const collection of configured) {
    const slug = textOption(definitions, collection, 'slug');
    if (!slug) continue;
    const table = tableFor(slug, collection);
    readFields(table, collection, services);
    table.scopes.push(...accessOf(slug, option(definitions, collection, 'access'), services));
  }
  for (const { args } of program.calls('multiTenantPlugin')) {
    const [options] = args;
    if (flagOption(definitions, options, 'enabled') === false) continue;
    const tenants = textOption(definitions, options, 'tenantsSlug') ?? 'tenants';
    const field = textOption(definitions, option(definitions, options, 'tenantField'), 'name') ?? 'tenant';
    const listed = option(definitions, options, 'collections');
    for (const member of listed ? membersOf(definitions, listed) : []) {
      const slug = member?.key ? definitions.textOf(member.key) : member?.name;
      if (!slug) continue;
      const table = tableFor(slug);
      addReference(table, field, tenants);
      if (flagOption(definitions, member?.value, 'useTenantAccess') !== false)
        table.scopes.push(pluginScope());
    }
    if (flagOption(definitions, options, 'useTenantsCollectionAccess') !== false)
      tableFor(tenants).scopes.push(pluginScope());
    // The plugin lists each user's tenants, and shows a user only those who share one.
    const users = configured.find((collection) => option(definitions, collection, 'auth'));
    const slug = textOption(definitions, users, 'slug');
    if (!slug) continue;
    const list = textOption(definitions, option(definitions, options, 'tenantsArrayField'), 'arrayFieldName');
    tableFor(slug).relate({ column: list ?? 'tenants', target: tenants });
    tableFor(slug).scopes.push(pluginScope());
  }
  return [...tables.values()];
}

function pluginScope(): TableScope {
  return {
    name: '',
    label: 'the multi-tenant plugin',
    isDefault: true,
    confines: 'always',
    actions: ['read', 'insert', 'update', 'delete'],
    onlyWith: ONLY_WITH,
  };
}

/** Payload stores a relationship named `tenant` in the column `tenant_id`. */
function addReference(table: TableSchema, name: string, target: string): void {
  table.addColumn(name, { stored: `${name}_id` });
  table.relate({ column: name, target });
}

/** Rows, collapsibles and tabs with no name only lay their fields out. */
function readFields(table: TableSchema, holder: Expr, services: ProgramServices, depth = 0): void {
  const { definitions } = services;
  const list = option(definitions, holder, 'fields') ?? option(definitions, holder, 'tabs');
  if (!list || depth > LIMITS.columnSpreads) return void (table.partial = true);
  for (const field of listedIn(definitions, list)) {
    const name = textOption(definitions, field, 'name');
    if (!name) {
      readFields(table, field, services, depth + 1);
      continue;
    }
    table.addColumn(name, { unique: flagOption(definitions, field, 'unique') });
    const target = textOption(definitions, field, 'relationTo');
    if (target) addReference(table, name, target);
  }
}

/** An access function scopes its operation if it answers with a filter on the tenant. */
function accessOf(slug: string, access: Expr | undefined, services: ProgramServices): TableScope[] {
  return Object.entries(OPERATIONS).flatMap(([operation, action]): TableScope[] => {
    const given = option(services.definitions, access, operation);
    const fn = functionBehind(services.definitions, given);
    if (!given || (fn && !hasFilter(services, fn, () => true))) return [];
    const isByTenant =
      fn && hasFilter(services, fn, (name) => namesTenant(services, name.replace(/\.id$/, '')));
    return [
      {
        name: '',
        label: `the ${operation} access of ${slug}`,
        isDefault: true,
        confines: isByTenant ? 'always' : 'partly',
        actions: [action],
        onlyWith: ONLY_WITH,
      },
    ];
  });
}

/** Whether a function, or a helper of it, writes `{ field: { equals } }` or `{ field: { in } }`. */
function hasFilter(services: ProgramServices, fn: Fn, isField: (name: string) => boolean): boolean {
  return nodesWithHelpers(services, fn).some(
    (node) =>
      node.kind === 'property' &&
      isField(node.name) &&
      ['equals', 'in'].some((operator) => option(services.definitions, node.value, operator)),
  );
}
