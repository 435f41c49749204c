import { LIMITS } from '../model/limits.js';

const SQL_WORD = /\b(?:select|insert|update|delete|where|join|table|truncate)\s/i;
/** A condition, a list of columns or a policy, which may have none of those words. */
const SQL_PART =
  /\b(?:AND|OR|AS)\s|\b(?:and|or)\s+\(*[\w."]+\s*(?:[=<>]|is\s+null|in\s*\()|\bcreate policy\s/;

/** The parts of a string as a summary keeps them. Of prose and embedded documents, only SQL matters. */
export function keptParts(parts: string[]): string[] {
  return parts.some((part) => SQL_PART.test(part)) ? parts : digestedParts(parts);
}

export function keptText(text: string): string {
  return text.length <= LIMITS.plainText ? text : keptParts([text])[0]!;
}

/** The parts as a digest of code takes them. Baselines store digests, so this must stay as it is. */
export function digestedParts(parts: string[]): string[] {
  return parts.some((part) => SQL_WORD.test(part))
    ? parts
    : parts.map((part) => part.slice(0, LIMITS.plainText));
}

/** Whether a string of a summary may be only the start of the one in the source. */
export function mayBeCut(text: string): boolean {
  return text.length === LIMITS.plainText && !SQL_WORD.test(text) && !SQL_PART.test(text);
}
