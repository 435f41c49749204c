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
const TOKEN = /--|\/\*|\*\/|\w+|[ \t]+|[^]/g;
const REMEMBERED = 40;

/** After these, a hole holds a value and not a clause. */
export const BEFORE_VALUE =
  /(?:[=<>]|\b(?:is|distinct\s+from|like|ilike|limit|offset|(?<!::)interval|between|(?:in|any|values)\s*\(?)|['%$])\s*$/i;

/** Follows SQL as it is put together, to tell what the next part of it would be. */
export class Position {
  /** The last few characters, without comments. */
  before: string;
  /** What ends the string, quoted name or comment that is open. */
  closer: string | undefined;
  readonly #clauses: Clause[];

  constructor(start: 'start' | 'condition') {
    this.#clauses = [start];
    this.before = start === 'condition' ? 'where ' : '';
  }

  get clause(): Clause {
    return this.#clauses.at(-1)!;
  }

  get isInComment(): boolean {
    return this.closer === '\n' || this.closer === '*/';
  }

  advance(text: string): void {
    for (const token of text.match(TOKEN) ?? []) {
      const wasInComment = this.isInComment;
      if (this.closer) this.closer = token === this.closer ? undefined : this.closer;
      else this.#read(token);
      const seen = wasInComment || this.isInComment || !token.trim() ? ' ' : token;
      if (seen !== ' ' || !this.before.endsWith(' ')) this.before = (this.before + seen).slice(-REMEMBERED);
    }
  }

  #read(token: string): void {
    const word = token.toLowerCase();
    if (Object.hasOwn(CLOSERS, token)) this.closer = CLOSERS[token];
    else if (token === '(') this.#clauses.push(this.clause);
    else if (token === ')' && this.#clauses.length > 1) this.#clauses.pop();
    else if (word === 'update' && /\bkey $/i.test(this.before)) this.#clauses.splice(-1, 1, 'set');
    else if (Object.hasOwn(CLAUSES, word) && !/(?:\.|\bdistinct )$/i.test(this.before))
      this.#clauses.splice(-1, 1, CLAUSES[word]!);
  }
}
