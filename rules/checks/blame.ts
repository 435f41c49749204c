import type { SiteServices } from '../provenance/services.js';
import { inputsOf } from '../calls/flow/inputs.js';
import { contains, isInside } from '../program/nodes.js';
import type { Case, DataSite } from '../queries/data-site.js';
import { descendants } from '../facts/children.js';
import type { Call, Expr, Fn } from '../facts/syntax.js';
import type { SourceUnit } from '../facts/unit.js';
import { append, unique } from '../support/collections.js';
import type { Subject } from './problem.js';

/**
 * An editor finds the sites that may blame a file by following its calls this far. A caller that it would not find
 * is not blamed, and the finding stays at the site, so that the editor and the gate agree.
 */
const MAX_HOPS = 4;

/** A site's cases, by where each is reported. The site itself comes first. */
export function subjectsOf(services: SiteServices, site: DataSite): Subject[] {
  const byCaller = new Map<Call | undefined, Case[]>([[undefined, []]]);
  for (const each of site.cases)
    append(byCaller, isTraceable(services, site, each) ? each.blame : undefined, each);
  return [...byCaller].flatMap(([blamed, cases]) => (cases.length > 0 ? [{ site, cases, blamed }] : []));
}

/** The sites of other files that may blame a call in this one. */
export function sitesBelow(services: SiteServices, unit: SourceUnit): DataSite[] {
  if (services.adapters.libraries.length === 0) return [];
  const reached = new Set<Fn>();
  let calls = [...unit.calls.values()].flat();
  for (let hop = 0; hop < MAX_HOPS; hop++) {
    const next = unique(calls.flatMap((call) => calleesOf(services, call))).filter((fn) => !reached.has(fn));
    for (const fn of next) reached.add(fn);
    calls = next
      .flatMap((fn) => descendants(fn, (node): node is Call => node.kind === 'call'))
      .filter(handsOn);
  }
  const byUnit = new Map<SourceUnit, Fn[]>();
  for (const fn of reached) append(byUnit, fn.unit, fn);
  return [...byUnit]
    .filter(([other]) => other !== unit && !services.project.isImplementation(other.file))
    .flatMap(([other, fns]) =>
      services.librarySites.where(other, (call) => fns.some((fn) => contains(fn, call))),
    );
}

function isTraceable(services: SiteServices, { call }: DataSite, { blame, hops }: Case): boolean {
  if (!blame || hops.length > MAX_HOPS || hops.at(-1)?.at !== blame) return false;
  if (services.project.isImplementation(blame.owner.unit.file)) return false;
  return hops.every(({ at, fn }, position) => {
    const inner = position === 0 ? call : hops[position - 1]!.at;
    return isInside(inner.owner, fn) && calleesOf(services, at).includes(fn) && (at === blame || handsOn(at));
  });
}

/** By names and declared types alone, since value flow is too slow to ask of every call on each keystroke. */
function calleesOf({ definitions, types }: SiteServices, call: Expr): Fn[] {
  if (call.kind !== 'call' || call.args.length === 0) return [];
  const named = definitions.functionOf(call.callee);
  if (named) return [named];
  return types
    .of(call.callee)
    .flatMap((type) => (type.kind === 'function' && 'body' in type.signature ? (type.signature as Fn) : []));
}

/** Whether a call passes on something that its function was given. */
function handsOn(call: Expr): boolean {
  return call.kind === 'call' && call.args.some((arg) => inputsOf(arg).some((input) => !('kind' in input)));
}
