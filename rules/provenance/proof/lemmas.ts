import type { Held, Knowledge } from './knowledge.js';
import type { Proof } from './proof.js';

/** The proofs of one search's cases. Each holds in any other case that has the facts which it took from outside. */
export class Lemmas {
  readonly #known: { needs: Held[]; proof: Proof }[] = [];

  add(proof: Proof): void {
    this.#known.push({ needs: proof.support.filter(({ isInner }) => !isInner).reverse(), proof });
  }

  proofIn(knowledge: Knowledge): Proof | undefined {
    const isKnown = ({ fact }: Held): boolean => knowledge.levelOf(fact) !== undefined;
    const lemma = this.#known.findLast(({ needs }) => needs.every(isKnown));
    knowledge.work += this.#known.length >> 2;
    if (!lemma) return undefined;
    const support = lemma.proof.support.map((held) => ({
      ...held,
      level: held.isInner ? 0 : knowledge.levelOf(held.fact)!,
    }));
    return { ...lemma.proof, support };
  }
}
