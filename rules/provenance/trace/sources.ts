import type { OriginPattern } from '../../adapters/adapter.js';
import type { ProgramServices } from '../../program/services.js';
import { matchesAny } from '../../program/wildcards.js';
import { memoise, remember } from '../../support/collections.js';

type Listed = {
  [Key in keyof OriginPattern]-?: OriginPattern[Key] extends string[] | undefined ? Key : never;
}[keyof OriginPattern];

/** Where input and the session come from, by all the adapters that are on. */
export class Sources {
  readonly #lists = new Map<Listed, (name: string) => boolean>();
  readonly #parts = {
    input: new Map<string, string | undefined>(),
    readers: new Map<string, string | undefined>(),
  };

  constructor(private readonly services: ProgramServices) {}

  has(list: Listed, name: string): boolean {
    return remember(this.#lists, list, this.#testOf)(name);
  }

  readonly #testOf = (list: Listed): ((name: string) => boolean) => {
    const names = this.services.adapters.origins.flatMap((pattern) => pattern[list] ?? []);
    return memoise((name) => matchesAny(names, name));
  };

  /** The part of the request, such as `body`, that a member or a reader gives. */
  partOf(list: 'input' | 'readers', name: string): string | undefined {
    return remember(this.#parts[list], name, () => {
      const parts = this.services.adapters.origins.flatMap((pattern) => Object.entries(pattern[list] ?? {}));
      return parts.find(([, names]) => matchesAny(names, name))?.[0];
    });
  }

  isSessionSlot(name: string): boolean {
    return this.has('slots', name.toLowerCase()) || this.services.tenancy.speaksOfTenant(name);
  }
}
