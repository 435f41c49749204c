import type { Config } from '../config/config.js';
import { remember } from '../support/collections.js';

/** `tenant_id`, `tenantId` and `TenantID` are one name. */
export function foldKey(name: string): string {
  return name.replaceAll('_', '').toLowerCase();
}

/** The project's words for a tenant and for a bypass. */
export class Tenancy {
  readonly #keys: ReadonlySet<string>;
  readonly #known = new Map<string, boolean>();

  constructor(private readonly config: Config) {
    this.#keys = new Set(config.tenantKeys.map(foldKey));
  }

  isTenantKey(name: string): boolean {
    return remember(this.#known, name, () => this.#keys.has(foldKey(name)));
  }

  /** An option that scopes an engine call. The engine's own two hold whatever the project's keys are. */
  isTenantOption(name: string): boolean {
    return /^tenantIds?$/.test(name) || this.isTenantKey(name) || this.isTenantKey(name.replace(/s$/, ''));
  }

  isBypassFlag(name: string): boolean {
    return this.config.bypassFlags.includes(name);
  }
}
