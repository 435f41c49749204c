import type { Term } from '../../calls/flow/frame.js';
import { mayBeCut } from '../../facts/kept-text.js';

/** A stretch of SQL, a value that a template binds, or text that could not be read. */
export interface Piece {
  kind: 'text' | 'bound' | 'lost';
  /** For a value, `?` if it stands for a list of placeholders. */
  text: string;
  term: Term;
  /** The members that are taken from a bound object, as in `sql(row, 'title', 'slug')`. */
  columns?: string[] | undefined;
}

/** One of several texts. An optional part is a choice with an empty option. */
export interface Choice {
  kind: 'choice';
  options: readonly Text[];
  size: number;
}

/** All that an expression may come to. Twenty optional clauses are twenty choices in a row. */
export type Text = readonly (Piece | Choice)[];

export function piece(kind: Piece['kind'], term: Term, text = ''): Text {
  if (kind !== 'text') return [{ kind, text, term }];
  return text === '' ? [] : [{ kind, text, term }, ...(mayBeCut(text) ? piece('lost', term) : [])];
}

/** How many pieces a text has, over all of its options. */
export function sizeOf(text: Text): number {
  return text.reduce((size, part) => size + (part.kind === 'choice' ? part.size : 1), 0);
}

export function piecesOf(text: Text, pieces: Piece[] = []): Piece[] {
  for (const part of text) {
    if (part.kind !== 'choice') pieces.push(part);
    else for (const option of part.options) piecesOf(option, pieces);
  }
  return pieces;
}

export function isBlank(part: Piece | Choice): boolean {
  return part.kind === 'text' && part.text.trim() === '';
}

/** Either of two texts. What they share stays outside the choice: `a` or `a b` is `a`, and then perhaps `b`. */
export function eitherText(first: Text, second: Text): Text {
  const [one, other] = [trimmed(first), trimmed(second)];
  const shortest = Math.min(one.length, other.length);
  let [head, tail] = [0, 0];
  while (head < shortest && one[head] === other[head]) head++;
  while (head + tail < shortest && one.at(-1 - tail) === other.at(-1 - tail)) tail++;
  const differing = (text: Text): readonly Text[] => optionsOf(text.slice(head, text.length - tail));
  const options = [...differing(one), ...differing(other)];
  const filled = options.filter((option) => option.length > 0);
  if (filled.length === 0) return first;
  const choice: Choice = {
    kind: 'choice',
    options: filled.length < options.length ? [[], ...filled] : filled,
    size: filled.reduce((size, option) => size + sizeOf(option), 0),
  };
  const indent = [first[0], second[0]].find((part) => part && isBlank(part));
  return [...(indent ? [indent] : []), ...one.slice(0, head), choice, ...one.slice(one.length - tail)];
}

function trimmed(text: Text): Text {
  const start = text.findIndex((part) => !isBlank(part));
  return start < 0 ? [] : text.slice(start);
}

function optionsOf(text: Text): readonly Text[] {
  const [only, ...others] = text;
  return only?.kind === 'choice' && others.length === 0 ? only.options : [text];
}
