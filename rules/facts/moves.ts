import { isSame } from '../support/tracking/sameness.js';
import { Lines } from './lines.js';
import type { PackedFacts } from './packed.js';
import { isPart, unpack, type Part } from './unpack.js';

/** Where the code of a file has gone, when an edit has done no more than push whole lines of it about. */
export interface Moves {
  /** Only for the lines on which something starts or ends. */
  lines: ReadonlyMap<number, number>;
  /** By the old `line:column`. */
  columns: ReadonlyMap<string, number>;
}

/** Nothing if the summaries differ in more than positions, or if a line of code was split or joined. */
export function movesBetween(before: PackedFacts, after: PackedFacts): Moves | undefined {
  if (before.problem ?? after.problem) return undefined;
  if (before.keys !== after.keys || !isSame(before.specifiers, after.specifiers)) return undefined;
  const [old, fresh] = [unpack(before), unpack(after)];
  const offsets = new Map<number, number>();
  const [oldParts, freshParts] = [old, fresh].map(({ main, variables, shapes, types, directives }) => [
    main.body,
    main.pragma,
    variables,
    shapes,
    types,
    directives,
  ]);
  if (!pairOffsets(oldParts, freshParts, offsets)) return undefined;

  const [oldLines, freshLines] = [new Lines(old.lineLengths), new Lines(fresh.lineLengths)];
  const moves = { lines: new Map<number, number>(), columns: new Map<string, number>() };
  let last = { offset: -1, from: 0, to: 0 };
  for (const [start, offset] of [...offsets].sort(([a], [b]) => a - b)) {
    const [from, to] = [oldLines.lineAt(start), freshLines.lineAt(offset)];
    // A directive that has moved past some code is out of order.
    if (offset <= last.offset || (from === last.from) !== (to === last.to)) return undefined;
    moves.lines.set(from, to);
    moves.columns.set(`${from}:${oldLines.columnAt(start)}`, freshLines.columnAt(offset));
    last = { offset, from, to };
  }
  return moves;
}

/** Whether two parts are equal but for their positions, which it pairs as offsets of first and last characters. */
function pairOffsets(old: unknown, fresh: unknown, offsets: Map<number, number>): boolean {
  if (!isPart(old) || !isPart(fresh)) return old === fresh;
  const keys = Object.keys(old);
  if (!isSame(keys, Object.keys(fresh))) return false;
  return keys.every((key) => {
    const from = offsetIn(old, key);
    const to = offsetIn(fresh, key);
    if (from === undefined || to === undefined) return pairOffsets(old[key], fresh[key], offsets);
    return (offsets.get(from) ?? to) === to && offsets.set(from, to);
  });
}

function offsetIn(part: Part, key: string): number | undefined {
  const offset = part[key];
  if (typeof offset !== 'number') return undefined;
  if (key === 'start' || key === 'nameStart') return offset;
  // What lowering makes up is empty, and has no last character.
  return key === 'end' || key === 'parametersEnd' ? offset - (offset === part.start ? 0 : 1) : undefined;
}
