import { remember } from '../../support/collections.js';
import type { Origin } from '../origins/origin.js';
import { Knowledge, type Held } from './knowledge.js';
import { first, type Proof } from './proof.js';
import { subjectOf } from './relevance.js';

/** A value that another equals. The way there is spelt out only for the few that a proof uses. */
export class Source {
  constructor(
    readonly origin: Origin,
    private readonly before?: Source,
    private readonly link?: Held,
  ) {}

  get support(): Held[] {
    return [...(this.before?.support ?? []), ...(this.link ? [this.link] : [])];
  }
}

/** The values that each value equals, in one case. */
export class Equals {
  readonly #sources = new Map<Origin, Source[]>();
  /** For each question: the values that an open or failed try at it takes in. */
  readonly #covered = new Map<string, Set<Origin>>();

  /** `isStrict` says not to go from raw input to a column, which an operator in the input would match too. */
  constructor(
    private readonly knowledge: Knowledge,
    private readonly asked: Set<unknown>,
    private readonly isStrict: boolean,
  ) {}

  /** The other values that this one is known to equal, or to be one of. */
  of(start: Origin): Source[] {
    const known = this.#sources.get(start);
    if (known) return known;
    const found = new Map<Origin, Source>().set(start, new Source(start));
    const [values, columns]: [Source[], Source[]] = [[], []];
    for (const source of found.values()) {
      const { origin } = source;
      // A value that settles the question by itself comes before a row that must be proved in its turn.
      if (origin !== start) (origin.kind === 'column' ? columns : values).push(source);
      this.asked.add(subjectOf(origin));
      if (origin.kind === 'constant' || origin.kind === 'session') continue;
      const typical = Knowledge.typicalOf(origin);
      if (typical && !found.has(typical)) found.set(typical, new Source(typical, source));
      for (const held of this.knowledge.linksOf(origin)) {
        const { left, right, holds, isAmong, isWeak } = held.fact;
        const isBlocked = left !== origin && (isAmong === true || (isWeak === true && this.isStrict));
        const other = left === origin ? right : left;
        if (holds && !isBlocked && !found.has(other)) found.set(other, new Source(other, source, held));
      }
    }
    const sources = [...values, ...columns];
    this.#sources.set(start, sources);
    return sources;
  }

  /** Puts a question to each of them. One tenant id may be in fifty rows, and none of those need ask it again. */
  ask(question: string, start: Origin, proofOf: (source: Source) => Proof | undefined): Proof | undefined {
    const covered = remember(this.#covered, question, () => new Set<Origin>());
    if (covered.has(start)) return undefined;
    const sources = this.of(start);
    const added = sources.filter(({ origin }) => origin.kind === 'column' && !covered.has(origin));
    for (const { origin } of added) covered.add(origin);
    const found = first(sources, proofOf);
    if (found) for (const { origin } of added) covered.delete(origin);
    return found;
  }
}
