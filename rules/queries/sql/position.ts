/** The part of a statement that some text stands in. `tail` is any clause that only orders or limits rows. */
type Clause = 'start' | 'columns' | 'tables' | 'condition' | 'set' | 'into' | 'values' | 'tail';

const CLAUSES: Record<string, Clause | undefined> = {
  select: 'columns',
  returning: 'columns',
  from: 'tables',
  join: 'tables',
  where: 'condition',
  on: 'condition',
  having: 'condition',
  set: 'set',
  into: 'into',
  values: 'values',
  by: 'tail',
  limit: 'tail',
  offset: 'tail',
};
const CLOSERS: Record<string, string | undefined> = { "'": "'", '"': '"', '`': '`', '--': '\n', '/*': '*/' };
/** All that changes the position. What lies between is only remembered. */
const TURN = new RegExp(String.raw`--|/\*|['"\x60()]|\b(?:update|${Object.keys(CLAUSES).join('|')})\b`, 'gi');
const REMEMBERED = 40;

/** After these, a hole holds a value and not a clause. */
export const BEFORE_VALUE =
  /(?:[=<>]|\b(?:is|distinct\s+from|like|ilike|limit|offset|(?<!::)interval|between|(?:in|any|values)\s*\(?)|['%$])\s*$/i;

/** Follows SQL as it is put together, to tell what the next part of it would be. */
export class Position {
  /** What ends the string, quoted name or comment that is open. */
  closer: string | undefined;
  readonly #clauses: Clause[];
  /** The text so far, with a space for each comment. It is tidied only when `before` is asked for. */
  #passed: string;

  constructor(start: 'start' | 'condition') {
    this.#clauses = [start];
    this.#passed = start === 'condition' ? 'where ' : '';
  }

  /** The last few characters, without comments. */
  get before(): string {
    return (this.#passed = this.#passed.replace(/\s+/g, ' ').slice(-REMEMBERED));
  }

  get clause(): Clause {
    return this.#clauses.at(-1)!;
  }

  get isInComment(): boolean {
    return this.closer === '\n' || this.closer === '*/';
  }

  advance(text: string): void {
    for (let at = 0; at < text.length;)
      at = this.closer ? this.#close(text, at, this.closer) : this.#turn(text, at);
  }

  /** Goes to the end of the open string or comment. */
  #close(text: string, from: number, closer: string): number {
    const found = text.indexOf(closer, from);
    const end = found < 0 ? text.length : found + closer.length;
    if (!this.isInComment) this.#passed += text.slice(from, end);
    if (found >= 0) this.closer = undefined;
    return end;
  }

  /** Goes past the next token that matters. */
  #turn(text: string, from: number): number {
    TURN.lastIndex = from;
    const found = TURN.exec(text);
    this.#passed += text.slice(from, found?.index);
    if (!found) return text.length;
    this.#read(found[0].toLowerCase());
    this.#passed += this.isInComment ? ' ' : found[0];
    return found.index + found[0].length;
  }

  #read(token: string): void {
    const clauses = this.#clauses;
    if (token === '(') clauses.push(this.clause);
    else if (token === ')') clauses.length = Math.max(1, clauses.length - 1);
    else if (CLOSERS[token]) this.closer = CLOSERS[token];
    else if (token === 'update' ? /\bkey $/i.test(this.before) : !/(?:\.|\bdistinct )$/i.test(this.before))
      clauses[clauses.length - 1] = CLAUSES[token] ?? 'set';
  }
}
