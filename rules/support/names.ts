import { remember } from './collections.js';

const folded = new Map<string, string>();

/** One spelling for `chat_flow`, `ChatFlow` and `public."chatFlow"`. */
export function fold(name: string): string {
  return remember(folded, name, () =>
    name
      .slice(name.lastIndexOf('.') + 1)
      .replace(/[^\p{L}\p{N}]/gu, '')
      .toLowerCase(),
  );
}

export function words(name: string): string[] {
  return name
    .split(/[^\p{L}\p{N}]+|(?<=\p{Ll})(?=\p{Lu})/u)
    .filter(Boolean)
    .map((word) => word.toLowerCase());
}

/** What a column such as `project_id` points at, folded. Empty for `id`, and missing for other columns. */
export function stemOf(column: string): string | undefined {
  return /^(.*?)(?:uu)?id$/.exec(fold(column))?.[1];
}

/** Whether a column is named like an id. `paid` and `valid` are not. */
export function isIdName(column: string): boolean {
  return /^(?:uu)?id$/.test(words(column).at(-1) ?? '');
}

/** The folded names that a table of these things may have. */
export function tableNamesFor(stem: string): string[] {
  const stems = stem === 'org' ? [stem, 'organization', 'organisation'] : [stem];
  return stems.flatMap((one) => [one, `${one}s`, `${one}es`, one.replace(/y$/, 'ies')]);
}
