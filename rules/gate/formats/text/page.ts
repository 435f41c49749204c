import type { Step } from '../../../model/report.js';
import { placeOf } from '../../../model/wording.js';
import type { Paint, Palette } from './palette.js';
import { printable } from '../../../support/printable.js';

export type Cell = string | [text: string, paint: Paint];

/** One long cell should not push a whole column off the screen. */
const MAX_COLUMN_WIDTH = 72;

/** Lines for a terminal. Every cell is made printable here, so that no caller can forget to. */
export class Page {
  readonly #lines: string[] = [];

  constructor(readonly palette: Palette) {}

  line(depth: number, ...cells: Cell[]): this {
    return this.table(depth, [cells]);
  }

  /** Aligns the cells in columns. */
  table(depth: number, rows: Cell[][]): this {
    const table = rows.map((row) =>
      row.map((cell) => {
        const [text, paint = String] = typeof cell === 'string' ? [cell] : cell;
        return { text: printable(text), paint };
      }),
    );
    const widths: number[] = [];
    for (const [column, { text }] of table.flatMap((row) => [...row.entries()])) {
      widths[column] = Math.max(widths[column] ?? 0, text.length > MAX_COLUMN_WIDTH ? 0 : text.length);
    }
    for (const row of table) {
      const cells = row.map(
        ({ text, paint }, column) => paint(text) + ' '.repeat(Math.max(widths[column]! - text.length, 0)),
      );
      this.#lines.push(('  '.repeat(depth) + cells.join('  ')).trimEnd());
    }
    return this;
  }

  path(depth: number, steps: (Step & { detail?: string })[]): this {
    const { cyan, dim } = this.palette;
    return this.table(
      depth,
      steps.map((step, index) => [
        [step.function, index === 0 ? cyan : String],
        [placeOf(step), dim],
        step.detail
          ? step.detail + (step.note ? `  (${step.note})` : '')
          : [step.note ? `(${step.note})` : '', dim],
      ]),
    );
  }

  heading(title: string): this {
    return this.blank().line(0, [title, this.palette.bold]);
  }

  /** A heading with a table below it, or nothing if there are no rows. */
  section(title: string, rows: Cell[][]): this {
    return rows.length > 0 ? this.heading(title).table(1, rows) : this;
  }

  blank(): this {
    if (this.#lines.at(-1)) this.#lines.push('');
    return this;
  }

  toString(): string {
    return `${this.#lines.join('\n').trimEnd()}\n`;
  }
}
