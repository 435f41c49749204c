import { Mention } from '../../facts/keys.js';
import type { Call, Fn } from '../../facts/syntax.js';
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
