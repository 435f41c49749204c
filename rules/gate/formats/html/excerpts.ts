import type { Finding, Place, Step } from '../../../model/report.js';
import { splitLines } from '../../../support/decode.js';
import { visible } from '../../../support/printable.js';
import { memoise } from '../../../support/collections.js';
import { stepNearest } from '../steps.js';

/** A place with the source around it. `line` to `endLine` are marked. */
export interface Excerpt extends Place {
  endLine: number;
  title: string;
  note?: string;
  firstLine: number;
  lines: string[];
  /** For each line that was too long, by its number: how many characters were left out. */
  cuts?: Record<number, number>;
}

type Stretch = Step & { endLine?: number };

const MAX_LINES = 16;
const MAX_LINE_LENGTH = 240;

/** Paths share most of their steps, so each excerpt is stored once and known by its position. */
export class Excerpts {
  readonly all: Excerpt[] = [];
  readonly #positions = new Map<string, number>();
  readonly #linesOf: (file: string) => string[];

  constructor(source: (file: string) => string) {
    this.#linesOf = memoise((file) => splitLines(source(file)));
  }

  /** The excerpts of a path that leads to `end`, which is shown whole and with more around it. */
  along(path: Step[], title: string, end: Place & { endLine?: number }, input?: Finding['input']): number[] {
    const { file, line, endLine = line } = end;
    const last = path.at(-1);
    const endsHere = last?.file === file && last.line >= line && last.line <= endLine;
    const hops = withInlineHandler(path.slice(0, endsHere ? -1 : undefined));
    if (input) markInput(hops, input);
    return [
      ...hops.map((hop) => this.#add(hop, 1)),
      this.#add({ function: title, file, line, endLine, note: endsHere ? last.note : undefined }, 2),
    ];
  }

  #add({ function: title, file, line, endLine = line, note }: Stretch, margin: number): number {
    const key = JSON.stringify([title, file, line, endLine, note, margin]);
    if (!this.#positions.has(key)) {
      const source = this.#linesOf(file);
      let [firstLine, lastLine] = [line - margin, Math.min(endLine + margin, line + MAX_LINES)];
      while (firstLine < line && !source[firstLine - 1]?.trim()) firstLine++;
      while (lastLine > endLine && !source[lastLine - 1]?.trim()) lastLine--;
      this.#positions.set(key, this.all.length);
      this.all.push({
        title,
        file,
        line,
        endLine,
        note,
        firstLine,
        ...tidy(source.slice(firstLine - 1, lastLine), firstLine),
      });
    }
    return this.#positions.get(key)!;
  }
}

/** A handler that is written where its route is registered would show the same lines twice. */
function withInlineHandler(path: Step[]): Stretch[] {
  const [entry, handler, ...rest] = path;
  if (!entry || handler?.file !== entry.file || ![0, 1].includes(handler.line - entry.line)) return path;
  return [{ ...entry, endLine: handler.line, note: entry.note ?? handler.note }, ...rest];
}

/** The client's value is noted on the step that shows it, or else gets a step before the nearest one. */
function markInput(hops: Stretch[], { file, line, text }: NonNullable<Finding['input']>): void {
  const note = `from the client: ${text}`;
  const at = hops.findIndex(
    (hop) => hop.file === file && hop.line <= line && line <= (hop.endLine ?? hop.line),
  );
  if (at < 0)
    hops.splice(Math.max(stepNearest(hops, { file, line }), 1), 0, { function: 'Input', file, line, note });
  else hops[at] = { ...hops[at]!, note: [note, hops[at]!.note].filter(Boolean).join('; ') };
}

/** Drops the indentation that the lines share, and the tail of one that is too long to read. */
function tidy(source: string[], firstLine: number): Pick<Excerpt, 'lines' | 'cuts'> {
  const spaced = source.map((line) => visible(line.replaceAll('\t', '  ')));
  const indent = Math.min(...spaced.filter((line) => line.trim()).map((line) => line.search(/\S/)));
  const cuts = spaced
    .map((line, offset) => [firstLine + offset, line.length - indent - MAX_LINE_LENGTH] as const)
    .filter(([, excess]) => excess > 0);
  return {
    lines: spaced.map((line) => line.slice(indent, indent + MAX_LINE_LENGTH)),
    cuts: cuts.length > 0 ? Object.fromEntries(cuts) : undefined,
  };
}
