import type { Expr } from '../../facts/syntax.js';
import type { Origin } from '../origins/origin.js';

/** What each expression of one activation was. All are written and few are read, so it is a log and no map. */
export class ValueLog {
  readonly #entries: (Expr | Origin)[] = [];

  add(expr: Expr, origin: Origin): void {
    this.#entries.push(expr, origin);
  }

  /** Its latest value. */
  get(expr: Expr): Origin | undefined {
    const at = this.#entries.lastIndexOf(expr);
    return at < 0 ? undefined : (this.#entries[at + 1] as Origin);
  }
}
