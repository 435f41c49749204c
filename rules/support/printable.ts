/** Characters that move a terminal's cursor, break a line or reorder text. */
export const CONTROLS = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

export function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** Puts text from the analysed project on one line, with its control characters spelt out. */
export function visible(text: string): string {
  return text.replace(/[\t\r\n]+/g, ' ').replace(CONTROLS, unicodeEscape);
}

/** CI runners obey a log line that starts with `::`, or that has `##[` or `##vso[` anywhere. */
export function printable(text: string): string {
  return visible(text)
    .replace(/^\s*(?=::)/, '$&\\')
    .replace(/(##(?:vso)?)\[/g, '$1\\[');
}
