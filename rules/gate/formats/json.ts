import { CONTROLS, unicodeEscape } from '../../support/printable.js';

/** JSON itself escapes only the ASCII controls, and a terminal or a CI log obeys more than those. */
export function json(document: object): string {
  const text = JSON.stringify(document, null, 2)
    .replace(CONTROLS, (control) => (control === '\n' ? control : unicodeEscape(control)))
    .replaceAll('##[', `##${unicodeEscape('[')}`);
  return `${text}\n`;
}
