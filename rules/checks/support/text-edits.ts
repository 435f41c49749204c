import type { ObjectLiteral } from '../../facts/syntax.js';
import type { Suggestion } from '../../model/report.js';

export type Edit = Suggestion['edits'][number];

export function insertion(at: number, text: string): Edit {
  return { start: at, end: at, text };
}

export function setProperty(text: string, literal: ObjectLiteral, name: string, property: string): Edit {
  const existing = literal.properties.findLast((item) => item.kind === 'property' && item.name === name);
  if (existing?.kind === 'property') return { start: existing.start, end: existing.end, text: property };
  const last = literal.properties.at(-1);
  if (!last) {
    const isBlank = text.slice(literal.start + 1, literal.end - 1).trim() === '';
    return {
      start: literal.start + 1,
      end: isBlank ? literal.end - 1 : literal.start + 1,
      text: ` ${property} `,
    };
  }
  // It goes last where it can, so that no spread overrides it.
  const end = last.kind === 'property' ? last.end : endOfLastItem(text, literal.end - 1);
  if (end === undefined) return insertion(literal.start + 1, ` ${property},`);
  const lineStart = text.lastIndexOf('\n', end - 1);
  const ownLine =
    lineStart > literal.start &&
    /^\r?\n[ \t]*/.exec(text.slice(lineStart - +(text[lineStart - 1] === '\r'), end));
  return insertion(end, `,${ownLine ? ownLine[0] : ' '}${property}`);
}

/** Where the last item before a closing bracket ends. Nothing if a comment may be in the way. */
export function endOfLastItem(text: string, bracket: number): number | undefined {
  let end = bracket;
  while (/[\s,]/.test(text[end - 1]!)) end--;
  const line = text.slice(text.lastIndexOf('\n', end - 1) + 1, end);
  const isOpenComment = line.includes('//') && text.slice(end, bracket).includes('\n');
  return isOpenComment || line.endsWith('*/') ? undefined : end;
}
