import type { Expr } from '../../facts/syntax.js';
import type { SourceUnit } from '../../facts/unit.js';
import { LIMITS } from '../../model/limits.js';
import { unitOf } from '../../program/nodes.js';
import { remember } from '../../support/collections.js';

/** The steps that value flow has taken inside one file. */
export class Allowance {
  steps = 0;
  /** The first expression for which none were left. */
  spentAt: Expr | undefined;

  /** False once they are used up. */
  spend(at: Expr, steps = 1): boolean {
    if ((this.steps += steps) <= LIMITS.flowSteps) return true;
    this.spentAt ??= at;
    return false;
  }
}

/**
 * Cells serve many questions, so their work is charged to the file in which it is done. One tangled file then
 * uses up its own steps, and leaves those of the others.
 */
export class Allowances {
  readonly #byUnit = new Map<SourceUnit, Allowance>();

  for(expr: Expr): Allowance {
    return remember(this.#byUnit, unitOf(expr), () => new Allowance());
  }

  /** Where value flow was cut short, once for each file. */
  spent(): Expr[] {
    return [...this.#byUnit.values()].flatMap(({ spentAt }) => spentAt ?? []);
  }

  /** After an edit, so that a long session does not use them up. */
  renew(): void {
    for (const allowance of this.#byUnit.values()) allowance.steps = 0;
  }
}
