import type { Fn } from '../../facts/syntax.js';
import { LIMITS } from '../../model/limits.js';
import { remember } from '../../support/collections.js';
import { derivePair } from '../../support/tracking/derive.js';
import { carries, Trait } from '../origins/traits.js';
import { Activation } from './activation.js';
import type { Contract } from './contract.js';
import { contractOf } from './functions.js';
import { emptySlots } from './request.js';
import { Trace, type TraceServices } from './trace.js';

/** A smaller function is traced in each entry, where a reader of queries can also see who calls it. */
const WORTH_SHARING = 5000;

/**
 * A large function that is given nothing and never looks at the request, as `await this.ensureSchema()`. It does the
 * same for every entry, so it is traced once.
 */
class Routine {
  constructor(
    private readonly contract: Contract,
    private readonly own: Trace,
  ) {}

  /** Leaves a trace as if it had run the function itself, with the same steps spent. */
  runIn(trace: Trace): Contract {
    const { steps, stepsAtQuery, cutAt, followed, sessionFrom } = this.own;
    if (stepsAtQuery < LIMITS.entrySteps)
      trace.stepsAtQuery = trace.steps - (LIMITS.entrySteps - stepsAtQuery);
    trace.steps -= LIMITS.entrySteps - steps;
    trace.cutAt ??= cutAt;
    for (const source of sessionFrom) trace.sessionFrom.add(source);
    for (const [at, fns] of followed)
      for (const fn of fns) remember(trace.followed, at, () => new Set<Fn>()).add(fn);
    return this.contract;
  }
}

export const routineOf = derivePair(
  (services: TraceServices, fn: Fn): Routine | undefined => {
    // It shares no routine itself, so that no answer depends on which function of a cycle was asked about first.
    const trace = new Trace(services, LIMITS.entrySteps);
    const contract = contractOf(new Activation(trace, fn, new Map([['slots', emptySlots()]])), []);
    // Origins compare by identity, so a session that it gives back must be the entry's own.
    const givesSession = carries(contract.returns, Trait.session);
    const isShared =
      !trace.hasUsedRequest() && !givesSession && LIMITS.entrySteps - trace.steps >= WORTH_SHARING;
    return isShared ? new Routine(contract, trace) : undefined;
  },
  { weak: true },
);
