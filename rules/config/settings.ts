import type { Adapter } from '../adapters/adapter.js';
import { listOf, objectOf, type Schema, TEXT, TEXTS } from '../support/schema.js';
import { ADAPTER_SCHEMA } from './adapter-schema.js';
import type { Config } from './config.js';
import { RULE_NAMES, type RuleName, type RuleSetting } from '../model/rules.js';

export const CONFIG_VERSION = 1;

type Groups = 'signatures' | 'session' | 'tables' | 'chokepoint' | 'adapters' | 'rules';

/** The content of `tenant-audit.config.json`. */
export interface Settings extends Partial<Omit<Config, Groups | 'file'>> {
  $schema?: string;
  version?: typeof CONFIG_VERSION;
  signatures?: string[] | Partial<Config['signatures']>;
  session?: Partial<Config['session']>;
  tables?: Partial<Config['tables']>;
  chokepoint?: Partial<Config['chokepoint']>;
  adapters?: Adapter[] | Partial<Adapter>;
  rules?: Partial<Record<RuleName, RuleSetting | 'warning'>>;
}

const names = (description: string): Schema => ({ description, ...TEXTS });
const SEVERITY: Schema = { enum: ['error', 'warn', 'warning', 'off'] };

/** Validates the config file, and is shipped as `schema.json` for editors. */
export const SETTINGS_SCHEMA = objectOf<Settings>({
  $schema: TEXT,
  version: { description: 'The version of this format.', enum: [CONFIG_VERSION] },
  tenantKeys: { ...names('The names that hold a tenant. Snake and camel case are one key.'), minItems: 1 },
  bypassFlags: names('Options that switch the tenant audit off for one call.'),
  systemFlags: names('Dotted paths in the options of a call that mark a system context.'),
  signatures: {
    description: 'Names of functions that must require a tenant. A plain list means `always`.',
    anyOf: [
      TEXTS,
      objectOf<Config['signatures']>({
        always: names('A bare word matches the first word, * is a wildcard, ^ starts a regular expression.'),
        whenWriting: names("The same, for functions that write a tenant's table on a request path."),
      }),
    ],
  },
  tables: objectOf<Config['tables']>({
    tenant: names('Tables whose rows belong to a tenant, whatever the schema says.'),
    global: names('Tables that all tenants share.'),
    inventory: names('Tables for which a system context never silences the audit.'),
    membership: names('Tables that join users to tenants, where the schema does not show it.'),
    keys: {
      description: 'The columns that scope a table, where they differ from `tenantKeys`.',
      type: 'object',
      additionalProperties: TEXTS,
    },
  }),
  session: objectOf<Config['session']>({
    user: names('Paths or functions that hold the signed-in user, where the defaults miss them.'),
    tenant: names("The same for the user's tenant."),
  }),
  staffFlags: names("Fields of the session's user that mark platform staff."),
  scopes: names('Trusted functions that build a tenant filter.'),
  guards: names("Trusted functions that check that a row is the caller's."),
  authorities: names('Trusted functions that grant access by other means than a tenant.'),
  bypassWrappers: names('Functions whose callback runs without tenant scoping.'),
  unscopedClients: names('Clients that skip tenant scoping.'),
  scopedWrappers: names('Functions whose callback is scoped for it, as by row-level security.'),
  scopedClients: names('Clients that scope every query themselves.'),
  implementations: names('Globs of the files that implement the engine or driver.'),
  chokepoint: objectOf<Config['chokepoint']>({
    builders: names("The driver's functions that make a query builder."),
    scopes: names('The functions that every builder must pass before it runs.'),
  }),
  adapters: {
    description:
      'Entries, data libraries, locators and events of your own: a list of adapters, or one with no name.',
    anyOf: [listOf(ADAPTER_SCHEMA), { ...ADAPTER_SCHEMA, required: [] }],
  },
  unread: names('Data libraries and routers that you know are not read, by package name.'),
  preset: { description: 'The severities to start from.', enum: ['recommended', 'strict'] },
  rules: {
    description: 'Severities that differ from the preset.',
    ...objectOf<Record<string, unknown>>(Object.fromEntries(RULE_NAMES.map((name) => [name, SEVERITY]))),
  },
  ignore: names('Globs of files to leave out.'),
  include: names(
    'Globs of files to analyse although they look like tests or build output, or git ignores them.',
  ),
});
