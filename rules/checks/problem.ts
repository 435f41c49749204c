import type { SiteServices } from '../provenance/services.js';
import type { Route } from '../calls/graph/reach.js';
import { pathOf } from '../calls/paths.js';
import { functionName, receiverOf, unitOf, unwrap } from '../program/nodes.js';
import type { Span, Step, Suggestion } from '../model/report.js';
import type { Case, DataSite, Fault } from '../queries/data-site.js';
import { shapeOf } from '../program/shape.js';
import type { RuleName } from '../model/rules.js';
import type { Call, Expr } from '../facts/syntax.js';
import type { SourceUnit } from '../facts/unit.js';

/** Where a finding is reported. */
export interface Location {
  unit: SourceUnit;
  span: Span;
  /** What an editor underlines, and what an `allow` directive must cover. */
  tight: Span;
  function: string;
  path: Step[];
  shape: string;
  site?: DataSite;
  /** The cases of the site that are at fault. */
  cases?: Case[];
  /** The caller that is reported in place of the site. */
  blamed?: Call | undefined;
  input?: Fault['input'];
  /** The unread function that stands between it and a proof. */
  helper?: string | undefined;
}

/** A finding, before waivers and severities, and still tied to the code that it is about. */
export interface Problem extends Location {
  rule: RuleName;
  /** What is wrong. */
  fault: string;
  /** What to do. */
  advice: string;
  field?: string | undefined;
  /** Reported as one with it. A baseline accepts each on its own. */
  folded?: Problem[];
  /** Only an editor asks, since edits need the file's text. */
  suggest?: () => Suggestion[];
}

/** A data call, as some of its callers make it. With `blamed`, those that come through that call. */
export interface Subject {
  site: DataSite;
  cases: Case[];
  blamed?: Call | undefined;
}

export type SiteCheck = (services: SiteServices, subject: Subject) => Problem | undefined;

export function withScope({ cases }: Subject, ...scopes: Case['scope'][]): Case[] {
  return cases.filter(({ scope }) => scopes.includes(scope));
}

/** The name by which a call, or the read of a getter, is written. */
export function nameSpan(at: Expr): Span | undefined {
  const named = at.kind === 'call' ? unwrap(at.callee) : at;
  if (named.kind === 'member') return { start: named.end - named.name.length, end: named.end };
  if (at.kind !== 'call') return undefined;
  const name = at.callee.kind === 'ref' && at.form !== 'new' && at.form !== 'jsx' && at.callee.variable.name;
  return { start: at.start, end: name ? at.start + name.length : at.end };
}

export function atCall(call: Call): Location {
  return {
    unit: unitOf(call),
    span: call,
    tight: nameSpan(call)!,
    function: functionName(call.owner),
    path: [],
    shape: shapeOf(call),
  };
}

export function atSite({ site, blamed }: Subject, cases: Case[], route: Route | undefined): Location {
  const where = blamed ? atCall(blamed) : { ...atCall(site.call), tight: nameSpan(operationOf(site))! };
  return { ...where, path: pathOf(route, site.call), site, cases, blamed };
}

/** The link of a builder's chain that says what it does. */
function operationOf({ call, operation }: DataSite): Call {
  for (let link: Expr | undefined = call; link?.kind === 'call'; link = receiverOf(link)) {
    if (link.name === operation) return link;
  }
  return call;
}
