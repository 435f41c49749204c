import { Computation, isTracking, runIn } from '../../support/tracking/dependency.js';

/** Each proof that rests on another adds one. Real chains are a handful long. */
const MAX_OPEN = 20;

interface Kept {
  answer: unknown;
  /** What it was made from, where that is tracked. */
  work: Computation | undefined;
}

/**
 * Remembers the answers to questions that ask each other. An answer that a cycle has cut short lasts only
 * until the question that began the cycle is answered, so that none depends on the order of asking.
 */
export class Answers {
  readonly #known = new Map<object, Kept>();
  readonly #provisional = new Map<object, Kept & { cutAt: number }>();
  readonly #open: object[] = [];
  #cutAt = Infinity;

  /** `assumed` stands in for the answer while it is being worked out, and `lost` where that goes too deep. */
  of<Answer>(question: object, work: () => Answer, assumed: Answer, lost = assumed): Answer {
    const known = this.#known.get(question);
    if (known && !known.work?.isSuspect) return use(known) as Answer;
    if (known?.work) known.work.isRetired = true;
    const depth = this.#open.length;
    const position = this.#open.indexOf(question);
    const earlier = this.#provisional.get(question);
    if (earlier) return this.#cut(earlier.cutAt, use(earlier) as Answer);
    if (position >= 0) return this.#cut(position, assumed);
    if (depth >= MAX_OPEN) return this.#cut(0, lost);

    const outer = this.#cutAt;
    this.#cutAt = Infinity;
    this.#open.push(question);
    const tracked = isTracking ? new Computation() : undefined;
    const kept = { answer: runIn(tracked, work), work: tracked };
    this.#open.pop();
    if (this.#cutAt < depth) this.#provisional.set(question, { ...kept, cutAt: this.#cutAt });
    else {
      this.#known.set(question, kept);
      for (const [other, { cutAt }] of this.#provisional) if (cutAt >= depth) this.#provisional.delete(other);
      this.#cutAt = Infinity;
    }
    this.#cutAt = Math.min(outer, this.#cutAt);
    return use(kept) as Answer;
  }

  #cut<Answer>(at: number, answer: Answer): Answer {
    this.#cutAt = Math.min(this.#cutAt, at);
    return answer;
  }
}

function use({ answer, work }: Kept): unknown {
  work?.observe();
  return answer;
}
