import { count } from '../../../model/wording.js';
import { visible } from '../../../support/printable.js';

/** A longer table is folded, so that it does not take over a pull request. */
const UNFOLDED_ROWS = 25;

/** Text that renders as itself: no markup, no end of a cell, no link, and no mention that notifies anyone. */
export function prose(text: string): string {
  return visible(text)
    .replace(/[`*[\]<>&~$]|(?<![a-z\d])_|_(?![a-z\d])|:(?=\/\/)|(?<=www)\.|[\\|]/gi, (mark) =>
      mark === '\\' || mark === '|' ? `&#${mark.charCodeAt(0)};` : `\\${mark}`,
    )
    .replace(/@(?=\w)|(?<!&)#(?=\d)/g, '$&<!---->');
}

/** Renderers disagree on what backticks make of a pipe or a backslash inside a table. */
export function code(text: string): string {
  return /[`|\\]|##|^\s*$/.test(visible(text)) ? `<code>${prose(text)}</code>` : `\`${visible(text)}\``;
}

/** The cells are Markdown already. */
export function table(head: string[], rows: string[][]): string {
  const lines = [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
  return rows.length > UNFOLDED_ROWS
    ? `<details>\n<summary>${count(rows.length, 'row')}</summary>\n\n${lines}\n\n</details>`
    : lines;
}

/** A heading with a table below it, or nothing if there are no rows. */
export function section(title: string, head: string[], rows: string[][]): string {
  return rows.length > 0 ? `### ${title}\n\n${table(head, rows)}` : '';
}

export function documentOf(blocks: string[]): string {
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}
