import type { SiteServices } from '../provenance/services.js';
import { foldKey } from '../program/tenancy.js';
import { matchesAny } from '../program/wildcards.js';
import { Mention, Trait } from '../facts/keys.js';
import { headerOf } from '../support/codec.js';
import { remember, unique } from '../support/collections.js';
import { hasRedeliverName } from './signatures/redeliver-like.js';

const NAMED = [Mention.function, Mention.signature, Mention.property, Mention.call, Mention.export].join('');

/** Tells from a file's names, without unpacking it, whether a rule about its functions can apply. */
export class Candidates {
  readonly #tenantWord: RegExp;
  readonly #named = new RegExp(`^[${NAMED}](.+)$`, 'gm');
  readonly #names = new Map<string, boolean>();

  constructor(private readonly services: SiteServices) {
    const words = unique(['tenantId', ...services.config.tenantKeys].map(foldKey)).map((key) =>
      [...key].map((letter) => letter.replace(/\W/, '\\$&')).join('_?'),
    );
    this.#tenantWord = new RegExp(words.join('|'), 'i');
  }

  mayHaveFindings(file: string): boolean {
    const { keys } = this.services.project.files.get(file)!;
    return (
      keys.includes(Mention.trait + Trait.directives) ||
      this.#speaksOfTenant(file) ||
      this.#hasCheckedName(keys)
    );
  }

  /** The index of names has no parameters, so this takes every word of the summary. */
  #speaksOfTenant(file: string): boolean {
    return this.#tenantWord.test(headerOf(this.services.project.files.get(file)!.body));
  }

  #hasCheckedName(keys: string): boolean {
    const { services } = this;
    const isChecked = (name: string): boolean =>
      hasRedeliverName(services, name) || matchesAny(services.config.chokepoint.builders, name);
    for (const [, name] of keys.matchAll(this.#named)) {
      if (remember(this.#names, name!, () => isChecked(name!))) return true;
    }
    return false;
  }
}
