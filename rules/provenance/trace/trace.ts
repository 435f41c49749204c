import type { Frame, Term } from '../../calls/flow/frame.js';
import type { Expr, Fn, Node } from '../../facts/syntax.js';
import { LIMITS } from '../../model/limits.js';
import type { QueryServices } from '../../queries/services.js';
import type { Usage } from '../../queries/usage.js';
import { remember } from '../../support/collections.js';
import { input, type Input, type Origin, type Struct } from '../origins/origin.js';
import { Contracts } from './contracts.js';
import type { Declared } from './declared.js';
import type { Sources } from './sources.js';
import type { Validators } from './validators.js';
import type { ValueLog } from './value-log.js';

export interface TraceServices extends QueryServices {
  readonly usage: Usage;
  readonly sources: Sources;
  readonly declared: Declared;
  readonly validators: Validators;
}

/** One reading of everything that a request entry, or one function, runs. */
export class Trace {
  /** The calls that were followed, with the functions that each ran. */
  readonly followed = new Map<Expr, Fn[]>();
  readonly contracts = new Contracts();
  /** Top-level values, which are evaluated when first used. */
  readonly statics = new Map<unknown, Origin>();
  /** The members of the request that no code has set. */
  readonly slots = new Map<string, Origin>();
  /** For an object that was not built in sight: the one that its changed versions are made from. */
  readonly wrappers = new Map<Origin, Struct>();
  /** Input that has passed a schema which could not be read, so that its keys are not known. */
  readonly filtered = new Set<Origin>();
  readonly stack: Fn[] = [];
  /** What `steps` was at the last query. */
  stepsAtQuery: number;
  /** The most for one call that is given neither the request nor a function. */
  readonly callSteps: number;
  /** The outermost open call that has a share of the steps, and what `steps` is when that is spent. */
  share: { fn: Fn; end: number; hasInput: boolean } | undefined;
  /** The first call or function that the budget left unread. */
  cutAt: Node | undefined;
  /** How code has learnt who the caller is: by a call in sight, or from a slot that is filled out of sight. */
  readonly sessionFrom = new Set<'call' | 'slot'>();
  /** The entry says that it is open to anyone. */
  isPublic = false;
  /** The entry's label, such as `GET /berths/:id`. */
  label = '';
  /** The decorators of its method, then those of its class. */
  decorators: readonly Expr[] = [];
  /** The name of the call that registers it. */
  registeredBy = '';
  /** It only measures a function, and starts no other such trace. */
  isRehearsal = false;
  /** Nothing stands between the client and the handler. */
  isBare = false;

  readonly #inputs = new Map<string, Input>();
  readonly #values = new Map<Fn, ValueLog>();
  readonly #valuesByCall = new Map<Expr, { fn: Fn; values: ValueLog }>();

  constructor(
    readonly services: TraceServices,
    public steps: number,
    /** The call of the helper that registers the entry. */
    readonly frame?: Frame,
    /** Whether middleware that is out of sight fills a slot with input. */
    readonly isInputSlot: (name: string) => boolean = () => false,
  ) {
    this.stepsAtQuery = steps;
    this.callSteps = Math.max(steps / LIMITS.callShare, LIMITS.rehearsalSteps);
  }

  /** One part of the request, such as `body`. */
  input(part: string): Input {
    return remember(this.#inputs, part, input);
  }

  get readsHeaders(): boolean {
    return this.#inputs.has('headers');
  }

  get readsInput(): boolean {
    return this.#inputs.size > 0;
  }

  /** Only a route whose path is known can be seen to lack one. */
  lacksParam(name: string): boolean {
    return /^[A-Z]+ \/[^*]*$/.test(this.label) && !this.label.includes(name);
  }

  isFiltered(origin: Origin | undefined): boolean {
    return (
      origin?.kind === 'input' &&
      (this.filtered.has(origin) || this.isFiltered(origin.typical ?? origin.holder))
    );
  }

  noteValues(fn: Fn, at: Expr | undefined, values: ValueLog): void {
    this.#values.set(fn, values);
    if (at) this.#valuesByCall.set(at, { fn, values });
  }

  /** What an expression last was, in the call that its frame names if that is known. */
  valueOf({ expr, frame }: Term): Origin | undefined {
    const called = frame && this.#valuesByCall.get(frame.at);
    return (called?.fn === expr.owner ? called.values : this.#values.get(expr.owner))?.get(expr);
  }
}
