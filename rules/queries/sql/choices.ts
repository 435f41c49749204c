import type { Term } from '../../calls/flow/frame.js';
import { LIMITS } from '../../model/limits.js';
import { remember } from '../../support/collections.js';
import { derive } from '../../support/tracking/derive.js';
import { EITHER } from './markers.js';
import { Position } from './position.js';
import { piecesOf, type Choice, type Piece, type Text } from './text.js';

/** A text with no choices left in it. */
export type Variant = (Piece & { optional: boolean })[];

const OTHER_CLAUSE = /\b(?:select|from|join|where|union|intersect|except|set|values|having)\b|[;()]/i;
const TAIL = /\b(?:order\s+by|group\s+by|limit|offset|returning|for\s+(?:update|share|no|key))\b/i;
const COMPARES = /[=<>~@[]|\b(?:in|is|like|ilike|between|true|false)\b/i;
const INEQUALITY = /^(?:[<>]=?|<>|!=|(?:not\s+)?i?like)$/i;

/**
 * The few statements that speak for a text. A choice between conditions is written into the statement, as
 * `either(a, b)`, so any number of them costs one parse. Other optional parts, such as joins, are left out
 * together and then put in together. Only alternatives that make different statements multiply: nothing is
 * given if there are too many of those.
 */
export function variantsOf(text: Text, start: 'start' | 'condition'): Variant[] | undefined {
  const variants: Variant[] = [];
  let room: number = LIMITS.sqlPieces;
  for (let depth = 0, isComplete = false; !isComplete; depth++) {
    isComplete = true;
    for (let picks: number[] | undefined = []; picks;) {
      if (variants.length >= LIMITS.sqlStatements) return undefined;
      const writer: Writer = new Writer(new Position(start), depth, picks, room);
      writer.write(text, 0);
      room -= writer.pieces.length;
      if (room < 0) return undefined;
      variants.push(writer.pieces);
      isComplete &&= !writer.hasLeftOut;
      picks = writer.nextPicks();
    }
  }
  return variants;
}

/** The words of a text outside its brackets, strings and comments. Each pair of brackets leaves `[]`. */
function outline(text: Text): string {
  let rest = piecesOf(text)
    .map((piece) => (piece.kind === 'text' ? piece.text : ' ? '))
    .join('')
    .replace(/'[^']*'|"[^"]*"|`[^`]*`|--.*|\/\*[^]*?\*\/|\bdistinct\s+from\b/gi, (found) =>
      /^[-/]/.test(found) ? ' ' : ' x ',
    );
  for (let last; last !== rest; rest = rest.replace(/\([^()]*\)/g, '[]')) last = rest;
  return rest.trim();
}

/** The options of a choice that are not empty, and what all of them are. Each variant asks, and a text never changes. */
const kindOf = derive(
  ({ options }: Choice) => {
    const outlines = options.map(outline);
    const filled = options.filter((_, at) => outlines[at] !== '');
    const all = (test: (words: string) => boolean): boolean =>
      outlines.every((words) => !words || test(words));
    return {
      filled,
      isOptional: filled.length < options.length,
      areTails: all((words) => TAIL.exec(words)?.index === 0 && !OTHER_CLAUSE.test(words)),
      stayInClause: all((words) => !OTHER_CLAUSE.test(words)),
      startWithAnd: all((words) => /^and\b/i.test(words) && isConjunct(words)),
      startWithWhere:
        filled.every(startsWithWhere) && all((words) => isConjunct(words.slice('where'.length))),
      startWithOr: all((words) => /^or\b/i.test(words) && isConjunct(words.replace(/\bor\b/gi, ''))),
      endWithAnd: all((words) => /\band$/i.test(words) && isConjunct(words)),
      areInequalities: all((words) => INEQUALITY.test(words)),
      areConditions: all((words) => COMPARES.test(words) && isConjunct(words) && !/[=<>,]$|,/.test(words)),
    };
  },
  { weak: true },
);

/** Whether some text stays one operand of the ANDs around it. */
function isConjunct(words: string): boolean {
  return !/\bor\b/i.test(words) && !OTHER_CLAUSE.test(words) && !TAIL.test(words);
}

class Writer {
  readonly pieces: Variant = [];
  hasLeftOut = false;
  /** The alternatives that were met, each with the option that it was given. */
  readonly #picked = new Map<Choice, { pick: number; count: number }>();
  #openChoices = 0;
  #dropsWhere = false;

  constructor(
    private readonly position: Position,
    /** How many levels of optional parts are put in. */
    private readonly depth: number,
    private readonly picks: number[],
    /** It gives up past this many pieces. */
    private readonly room: number,
  ) {}

  /** Counts on, as an odometer does. */
  nextPicks(): number[] | undefined {
    const made = [...this.#picked.values()];
    const last = made.findLastIndex(({ pick, count }) => pick + 1 < count);
    return last < 0 ? undefined : made.slice(0, last + 1).map(({ pick }, at) => pick + Number(at === last));
  }

  write(text: Text, level: number): void {
    for (const part of text) {
      if (this.pieces.length > this.room) return;
      if (part.kind !== 'choice') this.#add(part);
      else {
        this.#openChoices++;
        this.#choose(part, level);
        this.#openChoices--;
      }
    }
  }

  #add(piece: Piece): void {
    const text = this.#dropsWhere ? piece.text.replace(/\bwhere\b/i, '') : piece.text;
    if (text !== piece.text) this.#dropsWhere = false;
    const { kind, term, columns } = piece;
    this.pieces.push({ kind, text, term, columns, optional: this.#openChoices > 0 });
    this.position.advance(piece.kind === 'text' ? text : '?');
  }

  #choose(choice: Choice, level: number): void {
    const { clause, closer } = this.position;
    const kind = kindOf(choice);
    const { filled, isOptional } = kind;
    const join = (open: string, close: string, lead = '', trail = ''): void =>
      this.#writeEither(filled, isOptional, level, { open, close, lead, trail });
    const isInCondition = clause === 'condition' && !closer;

    if (filled.length === 0) return;
    if (kind.areTails) return isOptional ? undefined : this.write(filled[0]!, level);
    // Which columns come back, and in what order, picks no rows.
    if ((clause === 'columns' || clause === 'tail') && kind.stayInClause)
      return this.write(filled[0]!, level);
    if (kind.startWithAnd) return isInCondition || !isOptional ? join('and', '', 'true') : undefined;
    if (kind.startWithWhere) return join(isInCondition && this.#hasWhere() ? 'and' : 'where', '', 'where');
    if (isInCondition) {
      // An OR can only add rows, so the statement with all of them speaks for the rest.
      if (kind.startWithOr) return filled.forEach((option) => this.write(option, level));
      if (kind.endWithAnd) return join('', 'and', '', 'true');
      if (!isOptional && kind.areInequalities) return this.write(filled[0]!, level);
      const start = isOptional ? /\b(?:where|and)\s*$/i : /(?:\b(?:where|and|or|on|having)|[(,])\s*$/i;
      if (kind.areConditions && start.test(this.position.before)) return join('', '');
    }
    if (isOptional && level >= this.depth) this.hasLeftOut = true;
    else this.write(filled[this.#pick(choice, filled.length)]!, level + Number(isOptional));
  }

  #pick(choice: Choice, count: number): number {
    return remember(this.#picked, choice, () => ({ pick: this.picks[this.#picked.size] ?? 0, count })).pick;
  }

  /** Whether the open condition is a WHERE, and not the ON of a join. */
  #hasWhere(): boolean {
    const words = outline(this.pieces).match(/\b(?:where|on)\b/gi);
    return words?.at(-1)?.toLowerCase() !== 'on';
  }

  /** `[AND a]` becomes `and either(true AND a, true)`. `lead` and `trail` make each option a whole condition. */
  #writeEither(
    options: Text[],
    isOptional: boolean,
    level: number,
    { open, close, lead, trail }: Record<'open' | 'close' | 'lead' | 'trail', string>,
  ): void {
    const term: Term = firstPiece(options[0]!)!.term;
    const add = (text: string): void => this.#add({ kind: 'text', text, term });
    add(` ${open} ${EITHER}(`);
    options.forEach((option, at) => {
      add(`${at > 0 ? ',' : ''} ${lead === 'where' ? '' : lead} `);
      this.#dropsWhere = lead === 'where';
      this.write(option, level);
      // The option may end in a comment.
      add(`\n${trail}`);
    });
    add(`${isOptional ? ', true' : ''}) ${close} `);
  }
}

function firstPiece([part]: Text): Piece | undefined {
  return part?.kind === 'choice' ? firstPiece(part.options.find(({ length }) => length > 0)!) : part;
}

function startsWithWhere(option: Text): boolean {
  const first = option.find((part) => part.kind !== 'text' || part.text.trim());
  return first?.kind === 'text' && /^\s*where\b/i.test(first.text);
}
