import { CHECK_NAME, COMPARISONS } from '../../adapters/origins/vocabulary.js';
import { descendants } from '../../facts/children.js';
import { Mention } from '../../facts/keys.js';
import type { Call, Fn } from '../../facts/syntax.js';
import { LIMITS } from '../../model/limits.js';
import { COMMON_METHODS } from '../../program/built-ins.js';
import { globalName, thisClass, unwrap } from '../../program/nodes.js';
import { unique } from '../../support/collections.js';
import { derivePair } from '../../support/tracking/derive.js';
import type { TraceServices } from './trace.js';

/** The project's functions that a call may run, whoever makes it. */
export const targetsOf = derivePair(
  ({ definitions, flow, program, project, types }: TraceServices, at: Call): Fn[] => {
    const callee = unwrap(at.callee);
    const named = definitions.functionOf(callee);
    if (named && !named.bodiless) return [named];
    if (at.form === 'jsx' || globalName(callee)) return [];
    const base = at.name === 'super' ? thisClass(at)?.class : undefined;
    if (base)
      return definitions
        .lineage(base)
        .slice(1, 2)
        .map(({ construct: fn }) => fn);
    if (callee.kind === 'member') {
      // Value flow is costly, so it is not asked about a package's methods or about a name that nothing defines.
      const declared = types.of(callee.object);
      if (declared.length > 0 && declared.every(({ kind }) => kind !== 'object')) return [];
      if (
        COMMON_METHODS.has(callee.name) &&
        declared.length === 0 &&
        !/^(?:get|set|delete|find|add|clear)$/.test(callee.name)
      )
        return [];
      const isDefined = [Mention.property, Mention.function, Mention.write, Mention.export].some(
        (how) => program.filesWith(how, callee.name).length > 0,
      );
      if (!isDefined) return [];
    }
    const fns = unique(flow.callees({ expr: at }).map(({ fn }) => fn));
    return fns.filter((fn) => !fn.bodiless && !project.isImplementation(fn.unit.file));
  },
  { weak: true },
);

/**
 * Whether a function only talks to something outside, as the wrapper of a cache or a mailer does: it waits for a
 * package, and neither runs a query nor signs anyone in. It is taken for a call of that package, which saves most of a trace.
 */
export const isOutward = derivePair(
  (services: TraceServices, start: Fn): boolean => {
    if (!start.async || CHECK_NAME.test(start.name)) return false;
    const reached = new Set([start]);
    let waitsForPackage = false;
    for (const fn of reached) {
      const own = workOf(services, fn);
      if (!own || reached.size > LIMITS.outwardFunctions) return false;
      waitsForPackage ||= own.waitsForPackage;
      for (const callee of own.callees) reached.add(callee);
    }
    return waitsForPackage;
  },
  { weak: true },
);

/** Nothing, for a function that has a part in a proof. */
const workOf = derivePair(
  (services: TraceServices, fn: Fn): { callees: Fn[]; waitsForPackage: boolean } | undefined => {
    const { dataCalls, engineSites, sources, declared } = services;
    const calls = descendants(fn, (node): node is Call => node.kind === 'call');
    const isSource = ({ name }: Call): boolean =>
      COMPARISONS.has(name) ||
      !!sources.partOf('readers', name) ||
      (['sessions', 'signatures', 'requests', 'exits'] as const).some((list) => sources.has(list, name));
    const isQuery = (call: Call): boolean =>
      engineSites.isEngineCall(call) || dataCalls.in(fn.unit).some((each) => each.call === call);
    if (
      fn.unit.directives.length > 0 ||
      calls.some((call) => isSource(call) || isQuery(call) || declared.isNamed(call))
    )
      return undefined;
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
