import type { Expr } from '../../facts/syntax.js';
import { remember } from '../../support/collections.js';
import type { Frame, Term } from '../../calls/flow/frame.js';
import type { Focus, Reading } from './reading.js';

/** One reading of an expression. Few are read in more than one way, so a chain is quicker than maps in maps. */
interface Known {
  focus: Focus;
  frame: Frame | undefined;
  readings: Reading[];
  other: Known | undefined;
}

type Truths = Map<Expr, boolean | undefined>;

/** What one evaluation has found so far. Most evaluations are short, so each table is made on first use. */
export class Memo {
  #known: Map<Expr, Known> | undefined;
  #truths: Map<Frame | undefined, Truths> | undefined;

  find(expr: Expr, frame: Frame | undefined, focus: Focus): Reading[] | undefined {
    let known = this.#known?.get(expr);
    while (known && (known.frame !== frame || known.focus !== focus)) known = known.other;
    return known?.readings;
  }

  /** `readings` stand in until the caller replaces them. */
  begin(expr: Expr, frame: Frame | undefined, focus: Focus, readings: Reading[]): { readings: Reading[] } {
    const known = { focus, frame, readings, other: this.#known?.get(expr) };
    (this.#known ??= new Map<Expr, Known>()).set(expr, known);
    return known;
  }

  truth({ expr, frame }: Term, decide: () => boolean | undefined): boolean | undefined {
    this.#truths ??= new Map();
    return remember(
      remember(this.#truths, frame, () => new Map()),
      expr,
      decide,
    );
  }
}
