import type { Term } from '../../calls/flow/frame.js';
import { locate } from '../../values/locate.js';
import { textsOf } from '../../values/texts.js';
import type { TableServices } from '../../tables/services.js';
import { Bindings, type Placeholder } from './bindings.js';
import type { Variant } from './choices.js';
import { LOST, OBJECT } from './markers.js';
import { BEFORE_VALUE, Position } from './position.js';
import { isBlank, type Piece } from './text.js';

/** What a placeholder stands for. */
export interface Value {
  term?: Term | undefined;
  columns?: string[] | undefined;
  /** It is the NULL of an `IS NULL`, and `term` is the code that wrote it. */
  isNull?: true;
}

/** SQL whose every placeholder is `$n`, whichever way it was written. Its strings are emptied. */
export interface Rendered {
  text: string;
  values: Value[];
  /** The code that wrote its first piece. */
  origin: Term | undefined;
  /** A clause could not be read, and was left out. */
  incomplete: boolean;
}

/** Goes round the number of a piece, while the text is searched for placeholders. */
const MARK = '\u{E000}';
const QUOTED_HOLE = new RegExp(`^'${MARK}(\\d+)${MARK}'$`);
const TOKEN = new RegExp(
  [
    String.raw`(?<string>'\\'(?=[\s),]|$)|(?:\b[en])?'(?:[^'\\]|''|\\[^])*'|\$(?<quote>[a-z_]*)\$[^]*?\$\k<quote>\$)`,
    String.raw`(?<name>"[^"]*"|\x60[^\x60]*\x60|(?<![\w)\]"]|array\s)\[[a-z_][\w ]*\])`,
    String.raw`(?<comment>--.*|/\*[^]*?\*/)`,
    String.raw`(?<isNull>\bis\s+null\b)`,
    String.raw`(?<operator>::|\\\?|\?[|&](?!\|)|\?(?=\s*(?:'|${MARK})))`,
    String.raw`(?<computed>\$)?${MARK}(?<hole>\d+)${MARK}`,
    String.raw`[?$](?<number>\d+)(?::(?:csv|list|json|value)\b)?`,
    String.raw`(?<ordered>\?\??)`,
    String.raw`(?:(?<![\w\]]):(?:\.\.\.)?|@|(?<!\w)\$)(?<key>[a-z_]\w*)`,
    String.raw`(?:\$\(|\$?\{\{?)\s*(?<braced>[a-z_]\w*)(?:[^{}()]|\([^()]*\))*(?:\)|\}\}?)`,
  ].join('|'),
  'giu',
);
const BEFORE_SUBQUERY = /\b(?:as|from|join|exists|lateral) ?\( ?$/i;
const BEFORE_NAME = /(?:\b(?:from|into|update|join|using|truncate|table|as) |[\w."`])$/i;
const BEFORE_OPERAND =
  /(?:^|[-+*/%=<>(,[|&~^?@:]|\b(?:select|distinct|where|and|or|on|not|having|when|then|else|case|by|zone|returning|array))\s*$/i;

/** `args` are the arguments after the text. */
export function render(
  services: TableServices,
  variant: Variant,
  args: Term[],
  start: 'start' | 'condition',
): Rendered {
  const position = new Position(start);
  const starts: number[] = [];
  let [marked, incomplete] = ['', false];
  for (const [at, piece] of variant.entries()) {
    const text = piece.kind === 'text' ? piece.text : holeText(variant, at, position);
    incomplete ||= text === undefined;
    starts.push(marked.length);
    marked += text ?? ' ';
    position.advance(text ?? ' ');
  }
  // It is asked for offsets in their order.
  let reached = 0;
  const pieceAt = (offset: number): Variant[number] => {
    while (starts[reached + 1]! <= offset) reached++;
    return variant[reached]!;
  };
  const { text, values } = numbered(services, marked, variant, pieceAt, new Bindings(args));
  return { text, values, origin: variant[0]?.term, incomplete };
}

/** What keeps a statement grammatical in the place of a hole. Nothing, where the hole is a clause of its own. */
function holeText(variant: Variant, at: number, position: Position): string | undefined {
  const { clause, before, closer } = position;
  const isBound = variant[at]!.kind === 'bound';
  const after = textAfter(variant, at);
  const value = `${MARK}${at}${MARK}`;
  if (position.isInComment) return '';
  if (closer === "'" || before.endsWith('$')) return value;
  if (BEFORE_SUBQUERY.test(before) && /^\s*\)/.test(after)) return `select * from ${LOST}`;
  if (BEFORE_SUBQUERY.test(before) && /^\s*(?:and|or)\b/i.test(after))
    return `select * from ${LOST} where ${LOST}`;
  if (closer || after.startsWith('.')) return LOST;
  if (BEFORE_VALUE.test(before) && !/'\s*$/.test(before)) return value;
  if (BEFORE_NAME.test(before) && !(isBound && /[\w"`]$/.test(before))) return LOST;
  if (clause === 'set' && /(?:\bset|\bupdate|,) ?$/i.test(before)) {
    if (/^\s*=/.test(after)) return LOST;
    return isBound ? `${OBJECT} = ${value}` : `${LOST} = 0`;
  }
  if (clause === 'into') {
    if (/[(,] ?$/.test(before)) return LOST;
    if (/^\s*(?:values|select)\b/i.test(after)) return `(${LOST})`;
    if (/\) ?$/.test(before)) return `values (${value})`;
    return `(${isBound ? OBJECT : LOST}) values (${value})`;
  }
  if (BEFORE_OPERAND.test(before)) return isBound || clause === 'values' ? value : LOST;
  return clause === 'tail' ? '' : undefined;
}

function textAfter(variant: Variant, at: number): string {
  let next = at + 1;
  while (variant[next] && isBlank(variant[next]!)) next++;
  return variant[next]?.text ?? '';
}

function numbered(
  services: TableServices,
  marked: string,
  pieces: Piece[],
  pieceAt: (offset: number) => Variant[number],
  bindings: Bindings,
): Pick<Rendered, 'text' | 'values'> {
  const values: Value[] = [];
  const [ordered, computed] = [new Map<Value, Placeholder>(), new Map<Value, Placeholder>()];
  const bind = (value: Value): string => `$${values.push(value)}`;
  const wait = (group: typeof ordered, { term, optional }: Variant[number], value: Value = {}): string => {
    group.set(value, { written: term, optional });
    return bind(value);
  };
  const text = marked.replace(TOKEN, (token: string, ...rest: unknown[]) => {
    const found = rest.at(-1) as Record<string, string | undefined>;
    const piece = pieceAt(rest.at(-3) as number);
    // A value that is pasted between quotes is still a value.
    const hole = pieces[Number(found.hole ?? QUOTED_HOLE.exec(token)?.[1])];
    if (found.computed) {
      // `$${values.push(slug)}` is the number of `slug`.
      const { root, frame } = locate(hole!.term);
      const pushed = root.kind === 'call' && root.name === 'push' && root.args.at(-1);
      return pushed ? bind({ term: { expr: pushed, frame } }) : wait(computed, piece);
    }
    if (hole?.text === '?') return wait(ordered, piece, { term: hole.term });
    if (hole) return bind({ term: hole.term, columns: hole.columns });
    if (found.string) return "''";
    if (found.name) return `"${token.slice(1, -1) || LOST}"`;
    if (found.comment) return ' ';
    if (found.isNull) return `is not distinct from ${bind({ term: piece.term, isNull: true })}`;
    if (found.number) return bind({ term: bindings.at(Number(found.number) - 1) });
    if (found.ordered) return `${token === '??' ? MARK : ''}${wait(ordered, piece)}`;
    const key = found.key ?? found.braced;
    return key ? bind({ term: bindings.named(key) }) : token.replace('\\', '');
  });
  const fill = (group: typeof ordered, terms: (Term | undefined)[]): void =>
    [...group.keys()].forEach((value, at) => (value.term ??= terms[at]));
  if (ordered.size > 0) fill(ordered, bindings.inOrder([...ordered.values()]));
  if (computed.size > 0) fill(computed, bindings.computed([...computed.values()]));
  // `??` binds a name.
  const named = text.replace(/\u{E000}\$(\d+)/gu, (_, number: string) => {
    const { term } = values[Number(number) - 1]!;
    const [name, ...others] = (term && textsOf(services, term)) ?? [];
    return name && others.length === 0 ? name : LOST;
  });
  return { text: named, values };
}
