import type { Report } from '../model/report.js';
import type { Moves } from '../facts/moves.js';

/** The report with its places in these files moved. Nothing if it has one that cannot be told for certain. */
export function movedReport(report: Report, moved: ReadonlyMap<string, Moves>): Report | undefined {
  let isCertain = true;
  const certainly = (found: number | undefined): number | undefined => {
    isCertain &&= found !== undefined;
    return found;
  };

  const move = (part: unknown): unknown => {
    if (typeof part === 'string') isCertain &&= !namesMovedLine(part, moved);
    if (typeof part !== 'object' || part === null) return part;
    if (Array.isArray(part)) return part.map(move);
    const copy = Object.fromEntries(Object.entries(part).map(([key, value]) => [key, move(value)]));
    const { file = '', line, endLine, column } = part as Partial<Report['sites'][number]>;
    const moves = moved.get(file);
    if (!moves || line === undefined) return copy;
    return {
      ...copy,
      line: certainly(lineAfter(moves, line)),
      ...(endLine !== undefined && { endLine: certainly(lineAfter(moves, endLine)) }),
      ...(column !== undefined && { column: certainly(moves.columns.get(`${line}:${column}`)) }),
    };
  };
  const result = move(report) as Report;
  return isCertain ? result : undefined;
}

/** The first line also stands for the whole file, and then stays where it is. */
function lineAfter({ lines }: Moves, line: number): number | undefined {
  if (line > 1) return lines.get(line);
  return (lines.get(1) ?? 1) === 1 ? 1 : undefined;
}

/** A place in a sentence is never rewritten, since a user may have written that sentence. */
function namesMovedLine(text: string, moved: ReadonlyMap<string, Moves>): boolean {
  for (const { 1: digits, index } of text.matchAll(/:(\d+)/g)) {
    const [before, line] = [text.slice(0, index), Number(digits)];
    for (const [file, moves] of moved)
      if (before.endsWith(file) && lineAfter(moves, line) !== line) return true;
  }
  return false;
}
