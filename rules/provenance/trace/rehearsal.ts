import { CHECK_NAME, CHECK_VERB } from '../../adapters/origins/vocabulary.js';
import type { Fn } from '../../facts/syntax.js';
import { LIMITS } from '../../model/limits.js';
import { derivePair } from '../../support/tracking/derive.js';
import { traceFunction } from './entry.js';
import { mayBeLong } from './survey.js';
import { Trace, type TraceServices } from './trace.js';

/**
 * Why a function is not worth a trace for each entry, as one run of it by itself shows: it computes at length and
 * runs no query, or it is an engine of permissions, which no proof would come through.
 */
export const tooLong = derivePair(
  (services: TraceServices, fn: Fn): 'computation' | 'check' | undefined => {
    if (!mayBeLong(services, fn)) return undefined;
    const trace = new Trace(services, LIMITS.checkSteps);
    const { events } = traceFunction(trace, fn);
    if (trace.sessionFrom.size > 0 || trace.readsInput) return undefined;
    if (trace.cutAt) return CHECK_NAME.test(fn.name) || CHECK_VERB.test(fn.name) ? 'check' : undefined;
    return events.length === 0 && LIMITS.checkSteps - trace.steps > LIMITS.computingSteps
      ? 'computation'
      : undefined;
  },
  { weak: true, inCycle: () => undefined },
);
