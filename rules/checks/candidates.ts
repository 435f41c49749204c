import type { SiteServices } from '../provenance/services.js';
import { matchesAny } from '../program/wildcards.js';
import { Mention, Trait } from '../facts/keys.js';
import { headerOf } from '../support/codec.js';
import { derivePair } from '../support/tracking/derive.js';
import { hasRedeliverName } from './signatures/redeliver-like.js';

const NAMED = [Mention.function, Mention.signature, Mention.property, Mention.call, Mention.export].join('');
const NAMES = new RegExp(`^[${NAMED}](.+)$`, 'gm');

/** Tells from a file's names, without unpacking it, whether a rule about its functions can apply. */
export const mayHaveFindings = derivePair(
  (services: SiteServices, file: string): boolean => {
    const { keys, body } = services.program.facts(file);
    // The index of names has no parameters, so the search for a key takes every word of the summary.
    if (keys.includes(Mention.trait + Trait.directives) || services.tenancy.mentionsKey(headerOf(body)))
      return true;
    for (const [, name] of keys.matchAll(NAMES)) if (isChecked(services, name!)) return true;
    return false;
  },
  { weak: true },
);

const isChecked = derivePair(
  (services: SiteServices, name: string): boolean =>
    hasRedeliverName(services, name) || matchesAny(services.config.chokepoint.builders, name),
  { weak: true },
);
