import type { Span } from '../model/report.js';
import { Kind, ts, type TS } from './compiler.js';

/** A `tenant-audit:` comment as it was written. Its own span is the comment's. */
export interface DirectiveComment extends Span {
  /** The words between the colon and the `--`. */
  words: string[];
  reason: string;
  /** The code that it stands on; missing when nothing follows it. */
  covers?: Span;
}

export const DIRECTIVE_MARK = 'tenant-audit:';
const DIRECTIVE_LINE = /^tenant-audit:(.*?)(?:(?:^|\s)--(.*))?$/;

export function readDirectives(source: TS.SourceFile): DirectiveComment[] {
  const { text } = source;
  const found = new Map<number, DirectiveComment>();
  const record = (comments: TS.CommentRange[] | undefined, covers: Span | undefined): void => {
    for (const directive of parseComments(text, comments ?? [])) {
      if (!found.has(directive.start)) found.set(directive.start, { ...directive, covers });
    }
  };
  // Outer nodes come first, so a comment goes to the largest piece of code that it touches.
  const visit = (node: TS.Node): void => {
    const lineEnd = text.indexOf('\n', node.end);
    if (!text.slice(node.pos, lineEnd < 0 ? undefined : lineEnd).includes(DIRECTIVE_MARK)) return;
    if (node.kind === Kind.JsxText) return;
    if (node !== source && node.kind !== Kind.SyntaxList) {
      const span = { start: node.getStart(source), end: node.end };
      const isCode = node.kind > Kind.LastPunctuation || node.kind === Kind.StringLiteral;
      record(ts.getLeadingCommentRanges(text, node.pos), isCode ? span : undefined);
      const end = text[node.end] === ',' ? node.end + 1 : node.end;
      if (isCode) record(ts.getTrailingCommentRanges(text, end), span);
    }
    for (const child of node.getChildren(source)) {
      // A comment after an opening bracket speaks for the statement or member that the bracket is part of.
      if (child.kind >= Kind.FirstPunctuation && child.kind <= Kind.LastPunctuation) {
        record(ts.getTrailingCommentRanges(text, child.end), enclosing(source, child));
      }
      visit(child);
    }
  };
  visit(source);
  return [...found.values()].sort((a, b) => a.start - b.start);
}

/** The largest piece of code that starts on the token's line and contains it. */
function enclosing(source: TS.SourceFile, token: TS.Node): Span | undefined {
  const lineStart = source.text.lastIndexOf('\n', token.end - 1) + 1;
  const search = (node: TS.Node): Span | undefined => {
    if (node.pos > token.end || node.end < token.end) return undefined;
    const start = node.getStart(source);
    return start >= lineStart && start < token.end ? { start, end: node.end } : node.forEachChild(search);
  };
  return source.forEachChild(search);
}

/** A reason may run on over the following lines, up to a blank line, a tag or another directive. */
function parseComments(text: string, comments: TS.CommentRange[]): DirectiveComment[] {
  const directives: DirectiveComment[] = [];
  let open: DirectiveComment | undefined;
  for (const { pos, end, kind } of comments) {
    const isBlock = kind === Kind.MultiLineCommentTrivia;
    if (isBlock) open = undefined;
    let start = pos;
    for (const raw of text.slice(pos, end).split('\n')) {
      const line = raw.replace(/^\s*(?:\/\/+|\/\*+|\*(?!\/))|\*\/\s*$/g, '').trim();
      const match = DIRECTIVE_LINE.exec(line);
      if (match) {
        const words = (match[1] ?? '').split(/[\s,]+/).filter(Boolean);
        const from = isBlock ? start + raw.indexOf(DIRECTIVE_MARK) : start;
        open = { words, reason: match[2]?.trim() ?? '', start: from, end: start + raw.trimEnd().length };
        directives.push(open);
      } else if (open?.reason && line && !/^(?:@|eslint-|prettier-)/.test(line)) open.reason += ` ${line}`;
      else open = undefined;
      start += raw.length + 1;
    }
    if (isBlock) open = undefined;
  }
  return directives;
}
