import type { SiteServices } from '../../provenance/services.js';
import { matchesAny } from '../../program/wildcards.js';
import { remember } from '../../support/collections.js';

const matchers = new WeakMap<readonly string[], ((name: string) => boolean)[]>();

export function isNamedAlways({ config }: SiteServices, name: string): boolean {
  return matches(config.signatures.always, name);
}

export function isNamedWhenWriting({ config }: SiteServices, name: string): boolean {
  return matches(config.signatures.whenWriting, name);
}

function matches(patterns: readonly string[], name: string): boolean {
  return (
    name !== '' && remember(matchers, patterns, () => patterns.map(matcherOf)).some((test) => test(name))
  );
}

function matcherOf(pattern: string): (name: string) => boolean {
  if (pattern.includes('*') && !pattern.startsWith('^')) {
    const patterns = [pattern];
    return (name) => matchesAny(patterns, name);
  }
  const expression = new RegExp(pattern.startsWith('^') ? pattern : firstWords(pattern));
  return (name) => expression.test(name);
}

/** `redeliver` starts `redeliverHttp`, `#redeliver` and `redeliver_all`, but not `redelivery`. */
function firstWords(words: string): string {
  const [first = '', ...rest] = [...words].map((letter) => letter.replace(/\W/, '\\$&'));
  return `^[#_$]*(?:${first.toLowerCase()}|${first.toUpperCase()})${rest.join('')}(?![a-z])`;
}
