import type { SiteServices } from '../provenance/services.js';
import type { Hop } from '../calls/graph/hop.js';
import { isEntry, type Route } from '../calls/graph/reach.js';
import {
  callGiven,
  describePlace,
  functionName,
  isInside,
  isModule,
  spanOf,
  unwrap,
} from '../program/nodes.js';
import type { Span } from '../model/report.js';
import { Mention, Trait } from '../facts/keys.js';
import type { Call, Fn } from '../facts/syntax.js';
import type { SourceUnit } from '../facts/unit.js';
import { unique, uniqueBy } from '../support/collections.js';
import type { Inspection } from './inspection.js';
import { noRequestBypass } from './no-request-bypass.js';
import { nameSpan, type Problem } from './problem.js';

interface HandlerMark {
  problem: Problem;
  unit: SourceUnit;
  span: Span;
  message: string;
}

/** The calls in a file's request handlers that start a path to a bypass. */
export function handlerMarksIn(
  services: SiteServices,
  inspection: Inspection,
  unit: SourceUnit,
): HandlerMark[] {
  if (!mayHaveMarks(services, inspection) || !unit.functions.some((fn) => mayBeHandler(services, fn)))
    return [];
  return marks(services, inspection, (home) => home === unit);
}

/** Every file that may have such a mark. */
export function filesWithMarks(services: SiteServices, inspection: Inspection): string[] {
  const all = mayHaveMarks(services, inspection) ? marks(services, inspection, () => true) : [];
  return unique(all.map(({ unit }) => unit.file));
}

function mayHaveMarks(services: SiteServices, inspection: Inspection): boolean {
  return inspection.isOn('no-request-bypass') && mayHaveBypass(services);
}

function marks(
  services: SiteServices,
  inspection: Inspection,
  isWanted: (unit: SourceUnit) => boolean,
): HandlerMark[] {
  return services.sites.bypasses().flatMap((site) => {
    const problem = noRequestBypass(services, { site, cases: site.cases });
    if (!problem || inspection.waiverOf(problem)) return [];
    const starts = services.reach.resolvedRoutes(site.call.owner, problem.cases!).flatMap((route) => {
      const { origin } = route;
      if (!isEntry(origin) || origin.kind !== 'request') return [];
      const { handler, hops } = unwrapped(route);
      if (!isWanted(handler.unit) || isInside(site.call.owner, handler)) return [];
      // The call that leaves the handler's text, past any callbacks that are written in it.
      const call = hops.findLast(({ fn }) => !isInside(fn, handler))?.at;
      return call ? [{ call, unit: handler.unit, label: origin.label }] : [];
    });
    return uniqueBy(starts, ({ call }) => call).map(({ call, unit, label }) => ({
      problem,
      unit,
      span: nameSpan(call) ?? spanOf(call),
      message: `This call takes ${label} to ${functionName(site.call.owner)} (${describePlace(site.call)}), which bypasses the tenant audit. Call a function that takes the caller's tenant, or leave this work to a background job.`,
    }));
  });
}

/** By the index of names alone. Most projects have no bypass at all. */
function mayHaveBypass({ config, program, adapters }: SiteServices): boolean {
  const mentions = (how: Mention, name: string): boolean => program.filesWith(how, name).length > 0;
  const ways = [Mention.property, Mention.write, Mention.text, Mention.call];
  return (
    config.bypassWrappers.length + config.unscopedClients.length + adapters.sweeps.size > 0 ||
    mentions(Mention.trait, Trait.directives) ||
    config.bypassFlags.some((flag) => ways.some((how) => mentions(how, flag)))
  );
}

/** Registered for requests, or handed to a function of the project that returns a function, which may be. */
function mayBeHandler({ entries, definitions, flow }: SiteServices, fn: Fn): boolean {
  if (isModule(fn) || fn.parent.kind === 'class') return false;
  const isWrapper = (call: Call | undefined): boolean =>
    (call && definitions.functionOf(call.callee)?.returned.some((value) => definitions.functionOf(value))) ??
    false;
  return (
    isWrapper(callGiven(fn)) ||
    entries.of(fn).some(({ kind }) => kind === 'request') ||
    (fn.name !== '' && flow.places(fn).some(({ expr }) => isWrapper(callGiven(expr))))
  );
}

/** In `guarded(handler)` the entry starts a function of the wrapper, whose author is not the one to tell. */
function unwrapped({ start, hops }: Route): { handler: Fn; hops: Hop[] } {
  let handler = start;
  let rest = hops;
  for (;;) {
    const leaving = rest.findLastIndex(({ fn }) => !isInside(fn, handler));
    const hop = rest[leaving];
    const callee = hop?.at.kind === 'call' ? unwrap(hop.at.callee) : undefined;
    const isWrapped =
      callee?.kind === 'ref' && callee.variable.parameter && !isInside(callee.variable.owner, handler);
    if (!hop || !isWrapped) return { handler, hops: rest };
    [handler, rest] = [hop.fn, rest.slice(0, leaving)];
  }
}
