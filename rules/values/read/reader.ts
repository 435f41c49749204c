import type { Expr } from '../../facts/syntax.js';
import { derive, derivePair } from '../../support/tracking/derive.js';
import type { ValueServices } from '../services.js';
import type { Frame, Term } from '../../calls/flow/frame.js';
import { BRIEF, FULL, GLANCE, LOCAL, OPTIONS } from './efforts.js';
import { Evaluation } from './evaluation.js';
import type { Focus, Reading, Stored } from './reading.js';

/** Evaluates options, tables and filters: in order, branch by branch, and for one caller where a frame is given. */
export class Reader {
  constructor(private readonly services: ValueServices) {}

  /** With no frame, a parameter is whatever any caller passes. With a focus, objects have those fields alone. */
  read(term: Stored, focus?: Focus): Reading[] {
    if (term.readings) return term.readings;
    return this.#withFocus(focus)(term.frame, term.expr);
  }

  readonly #withFocus = derive((focus: Focus) =>
    derivePair((frame: Frame | undefined, expr: Expr): Reading[] =>
      new Evaluation(this.services, focus ? OPTIONS : FULL).readFor(focus, { expr, frame }),
    ),
  );

  /** A parameter that no frame binds stays opaque. */
  readLocally(term: Stored): Reading[] {
    if (term.readings) return term.readings;
    // Each of the parts in `where.OR = [...where.OR, more]` would replay the whole function again.
    return this.#locally(term.frame, term.expr);
  }

  readonly #locally = derivePair((frame: Frame | undefined, expr: Expr): Reading[] =>
    new Evaluation(this.services, LOCAL).read({ expr, frame }),
  );

  /** For what is of use only if it is close at hand, such as a table's name. */
  readBriefly(term: Term): Reading[] {
    return new Evaluation(this.services, BRIEF).read(term);
  }

  /** For what matters only if it is a constant. */
  glance(term: Stored): Reading[] {
    return new Evaluation(this.services, GLANCE).read(term);
  }

  member(readings: Reading[], name: string): Reading[] {
    return new Evaluation(this.services, FULL).member(readings, name);
  }

  truth(term: Term): boolean | undefined {
    return new Evaluation(this.services, FULL).truth(term);
  }
}
