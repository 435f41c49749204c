import type { SiteServices } from '../provenance/services.js';
import { matchesAny } from '../program/wildcards.js';
import { Mention, Trait } from '../facts/keys.js';
import { headerOf } from '../support/codec.js';
import { remember } from '../support/collections.js';
import { hasRedeliverName } from './signatures/redeliver-like.js';

const NAMED = [Mention.function, Mention.signature, Mention.property, Mention.call, Mention.export].join('');

/** Tells from a file's names, without unpacking it, whether a rule about its functions can apply. */
export class Candidates {
  readonly #named = new RegExp(`^[${NAMED}](.+)$`, 'gm');
  readonly #names = new Map<string, boolean>();

  constructor(private readonly services: SiteServices) {}

  mayHaveFindings(file: string): boolean {
    const { keys } = this.services.project.files.get(file)!;
    return (
      keys.includes(Mention.trait + Trait.directives) || this.#mentionsKey(file) || this.#hasCheckedName(keys)
    );
  }

  /** The index of names has no parameters, so this takes every word of the summary. */
  #mentionsKey(file: string): boolean {
    return this.services.tenancy.mentionsKey(headerOf(this.services.project.files.get(file)!.body));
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
