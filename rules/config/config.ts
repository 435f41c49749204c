import type { Adapter } from '../adapters/adapter.js';
import type { Preset, RuleName, RuleSetting } from '../model/rules.js';

/** The settings of one run, with every default filled in. */
export interface Config {
  tenantKeys: string[];
  bypassFlags: string[];
  /** Dotted paths inside a call's options. */
  systemFlags: string[];
  /** Name patterns: a bare word matches a name's first word, `*` is a wildcard, `^...` is a regular expression. */
  signatures: {
    always: string[];
    /** Redeliver-like only when the function writes a tenant's table on a request path. */
    whenWriting: string[];
  };
  tables: {
    tenant: string[];
    global: string[];
    inventory: string[];
    /** Tables that join users to tenants, where the schema does not show it. */
    membership: string[];
    /** The columns that scope a table, where they differ from `tenantKeys`. */
    keys: Record<string, string[]>;
  };
  /** Paths or functions that hold the signed-in user and their tenant. */
  session: { user: string[]; tenant: string[] };
  /** Fields of the session's user that mark platform staff. */
  staffFlags: string[];
  scopes: string[];
  guards: string[];
  authorities: string[];
  /** Functions whose callback runs without tenant scoping, such as `withoutTenant`. */
  bypassWrappers: string[];
  /** Clients that skip tenant scoping. */
  unscopedClients: string[];
  /** Functions whose callback is scoped for it, as by row-level security. */
  scopedWrappers: string[];
  /** Clients that scope every query themselves. */
  scopedClients: string[];
  /** Globs. */
  implementations: string[];
  /** A driver's function names, for `require-scope-chokepoint`. */
  chokepoint: { builders: string[]; scopes: string[] };
  adapters: Adapter[];
  /** Packages whose queries or routes the user knows are not read. */
  unread: string[];
  preset: Preset;
  /** The preset with the user's overrides applied. */
  rules: Record<RuleName, RuleSetting>;
  /** Globs of files to leave out. */
  ignore: string[];
  /** Globs of files to analyse although they look like tests or build output, or git ignores them. */
  include: string[];
  /** The config file. Globs are relative to its folder, or without one to the analysed folder. */
  file?: string;
}
