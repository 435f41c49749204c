import { CHECK_NAME, COMPARISONS, STORE_READER } from '../../adapters/origins/vocabulary.js';
import { descendants } from '../../facts/children.js';
import type { Call, Fn, Node } from '../../facts/syntax.js';
import { LIMITS } from '../../model/limits.js';
import { globalName } from '../../program/nodes.js';
import { derivePair } from '../../support/tracking/derive.js';
import { targetsOf } from './targets.js';
import type { TraceServices } from './trace.js';

// A look at what a function calls is far cheaper than a trace, and is the same for every entry.

/** What one function has in it, or what it and the functions nearest below it have. */
interface Survey {
  /** In nodes. */
  size: number;
  hasQuery: boolean;
  /** It reads the request, signs someone in, or is named by the config. */
  hasSource: boolean;
  waitsForPackage: boolean;
}

/**
 * Whether a function is taken for a call of a package. It neither runs a query nor signs anyone in, and it either
 * talks to something outside, as the wrapper of a mailer does, or computes at length, as a parser does.
 */
export const isOutward = derivePair(
  (services: TraceServices, fn: Fn): boolean => {
    const { size, hasQuery, hasSource, waitsForPackage } = surveyBelow(
      services,
      fn,
      true,
      LIMITS.surveyedSize,
    );
    const isWrapper = fn.async && waitsForPackage && !CHECK_NAME.test(fn.name);
    return !hasQuery && !hasSource && (isWrapper || size > LIMITS.computingSize);
  },
  { weak: true },
);

/** Whether a function may take many steps, and has nothing of the request in it but its arguments. */
export const mayBeLong = derivePair(
  (services: TraceServices, fn: Fn): boolean => {
    const { size, hasSource } = surveyBelow(services, fn, false, LIMITS.computingSteps);
    return !hasSource && size > LIMITS.computingSteps;
  },
  { weak: true },
);

function surveyBelow(services: TraceServices, start: Fn, endsAtQuery: boolean, limit: number): Survey {
  const total: Survey = { size: 0, hasQuery: false, hasSource: false, waitsForPackage: false };
  const reached = new Set([start]);
  for (const fn of reached) {
    const own = surveyOf(services, fn);
    total.size += own.size;
    total.hasQuery ||= own.hasQuery;
    total.hasSource ||= own.hasSource;
    if (total.hasSource || (total.hasQuery && endsAtQuery)) break;
    if (total.size > limit) break;
    const { callees, waitsForPackage } = calleesOf(services, fn);
    total.waitsForPackage ||= waitsForPackage;
    for (const callee of callees) reached.add(callee);
  }
  return total;
}

const surveyOf = derivePair(
  (
    { dataCalls, engineSites, sources, declared, directives }: TraceServices,
    fn: Fn,
  ): Omit<Survey, 'waitsForPackage'> => {
    const nodes = descendants(fn, (node): node is Node => node !== fn);
    const calls = nodes.filter((node) => node.kind === 'call');
    const isSource = (call: Call): boolean =>
      COMPARISONS.has(call.name) ||
      call.name === STORE_READER ||
      !!sources.partOf('readers', call.name) ||
      (['sessions', 'signatures', 'requests', 'exits'] as const).some((list) =>
        sources.has(list, call.name),
      ) ||
      declared.isNamed(call);
    return {
      size: nodes.length,
      hasQuery: calls.some((call) => dataCalls.at(call) !== undefined || engineSites.isEngineCall(call)),
      hasSource: directives.hasAuthority(fn.unit) || calls.some(isSource),
    };
  },
  { weak: true },
);

/** Apart from the survey, since it takes value flow, which the last function of a search does not need. */
const calleesOf = derivePair(
  (services: TraceServices, fn: Fn): { callees: Fn[]; waitsForPackage: boolean } => {
    const calls = descendants(fn, (node): node is Call => node.kind === 'call');
    const targets = calls.map((call) => targetsOf(services, call));
    const isOutside = (call: Call, at: number): boolean =>
      targets[at]!.length === 0 &&
      call.parent.kind === 'await' &&
      !/^(?:Promise|Array)\./.test(globalName(call.callee) ?? '') &&
      !/^(?:json|text|formData|\w*[pP]arseAsync)$/.test(call.name);
    return { callees: targets.flat(), waitsForPackage: calls.some(isOutside) };
  },
  { weak: true },
);
