import { remember } from '../support/collections.js';

const compiled = new WeakMap<readonly string[], RegExp>();

/** Whether a name is one of these, where `*` stands for any run of characters. */
export function matchesAny(patterns: readonly string[], name: string): boolean {
  return remember(compiled, patterns, () => {
    const choices = patterns.map((pattern) => pattern.replace(/[^\w*]/g, '\\$&').replaceAll('*', '.*'));
    return new RegExp(`^(?:${choices.join('|') || '(?!)'})$`, 's');
  }).test(name);
}
