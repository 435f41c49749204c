import type { Config } from '../config/config.js';
import { remember } from '../support/collections.js';
import { stemOf } from '../support/names.js';

/** `tenant_id`, `tenantId` and `TenantID` are one name. */
export function foldKey(name: string): string {
  return name.replaceAll('_', '').toLowerCase();
}

/** The engine's own two options hold a tenant whatever the project's keys are. */
export function isEngineTenantOption(name: string): boolean {
  return /^tenantIds?$/.test(name);
}

/** What applications call a tenant, as parts of a pattern. */
const TENANT_WORDS = ['tenant', '^org', 'organi[sz]ation', 'workspace', 'team'];

/** The project's words for a tenant and for a bypass. Every test of a tenant's name is here. */
export class Tenancy {
  readonly #keys: ReadonlySet<string>;
  readonly #word: RegExp;
  readonly #anyKey: RegExp;
  readonly #known = new Map<string, boolean>();

  constructor(private readonly config: Config) {
    this.#keys = new Set(config.tenantKeys.map(foldKey));
    const stems = config.tenantKeys.map((key) => (stemOf(key) || key).replace(/\W/g, ''));
    this.#word = new RegExp([...TENANT_WORDS, ...stems].join('|'), 'i');
    const spellings = [...new Set([foldKey('tenantId'), ...this.#keys])].map((key) =>
      [...key].map((letter) => letter.replace(/\W/, '\\$&')).join('_?'),
    );
    this.#anyKey = new RegExp(spellings.join('|'), 'i');
  }

  isTenantKey(name: string): boolean {
    return remember(this.#known, name, () => this.#keys.has(foldKey(name)));
  }

  /** An option that scopes an engine call. */
  isTenantOption(name: string): boolean {
    return isEngineTenantOption(name) || this.isTenantKey(name) || this.isTenantKey(name.replace(/s$/, ''));
  }

  /** Looser than a key: `tenant`, `activeOrganizationId`, `currentTeam`. */
  speaksOfTenant(name: string): boolean {
    return this.#word.test(name);
  }

  /** Whether some spelling of a key occurs anywhere in a text. */
  mentionsKey(text: string): boolean {
    return this.#anyKey.test(text);
  }

  isBypassFlag(name: string): boolean {
    return this.config.bypassFlags.includes(name);
  }
}
