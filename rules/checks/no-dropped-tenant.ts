import type { SiteServices } from '../provenance/services.js';
import { inputsOf } from '../calls/flow/inputs.js';
import { contains, functionName, isInside, spanOf } from '../program/nodes.js';
import { gather } from '../support/collections.js';
import { derivePair } from '../support/tracking/derive.js';
import type { Bag } from '../values/read/reading.js';
import type { Suggestion } from '../model/report.js';
import type { DataSite } from '../queries/data-site.js';
import { shapeOf } from '../program/shape.js';
import { descendants } from '../facts/children.js';
import type { Call, Expr, Fn, Node, Statement } from '../facts/syntax.js';
import type { Parameter } from '../facts/type-syntax.js';
import type { SourceUnit } from '../facts/unit.js';
import { evidenceOf, isLibraryCall, withFault } from './faults.js';
import { leadsToEngine } from './support/engine-use.js';
import { atCall, atSite, withScope, type Problem, type SiteCheck } from './problem.js';
import { isNamedAlways } from './signatures/names.js';
import { isComponent } from './signatures/redeliver-like.js';
import { tenantGivenAt, tenantIn, type GivenTenant } from './support/given-tenant.js';
import { passTenant } from './support/option-edits.js';
import { bagsOf, optionsOf, termsOf } from './support/options.js';
import { tenantWithheldAt } from './support/withheld-tenant.js';
import { actor, actorOf, deed, detail, passAdvice } from './support/wording.js';

const rule = 'no-dropped-tenant';
const FILTER_OPTIONS = ['where', 'filter', 'filters'];

/** A data call that goes without the tenant its function was given. */
export const noDroppedTenant: SiteCheck = (services, subject) => {
  const { site, blamed } = subject;
  const shown = isLibraryCall(site) ? withFault(services, subject, 'row', 'unfiltered') : undefined;
  const cases = isLibraryCall(site) ? (shown?.location.cases ?? []) : withScope(subject, 'none', 'system');
  const given = cases.length > 0 ? tenantGivenAt(services, site.call) : undefined;
  if (!given || (given.optional && isHandedTo(site, given))) return undefined;
  if (site.form === 'engine' && site.access === 'read' && filtersByTenant(services, site, given))
    return undefined;
  const { route, case: worst } = services.sites.reachOf(site, cases);
  const { spelling, name } = given;
  const why = shown ? `: ${evidenceOf(shown.fault)}` : detail(worst!);
  return {
    ...(shown?.location ?? atSite(subject, cases, route)),
    rule,
    fault: blamed
      ? `${actorOf(subject)} ${deed(subject)} without the ${name} that it is given${why}.`
      : `${recipient(given)} is given ${spelling ?? name}, but ${deed(subject)} without it${why}.`,
    advice: passAdvice(subject, blamed ? undefined : (spelling ?? name)),
    suggest: () => (spelling ? passTenant(services, subject, spelling) : []),
  };
};

/** The function passes on all that it got, so it is some caller that left the tenant out. */
function isHandedTo({ call }: DataSite, { handovers }: GivenTenant): boolean {
  return handovers.some((expr) => contains(call, spanOf(expr)));
}

/** The driver does not count it as scoped, but the tenant was not dropped. */
function filtersByTenant(
  services: SiteServices,
  site: DataSite,
  { fn, parameter, name }: GivenTenant,
): boolean {
  const variable = parameter.name === name ? fn.unit.variable(parameter.slot) : undefined;
  const hasKey = ({ fields }: Bag): boolean =>
    [...fields.keys()].some((key) => services.tenancy.isTenantKey(key));
  return optionsOf(services, site, site.cases)
    .flatMap((options) => FILTER_OPTIONS.flatMap((option) => termsOf(options, option)))
    .some(
      (term) =>
        (variable && inputsOf(term.expr).includes(variable)) ||
        bagsOf(services.reader.read(term)).some(hasKey),
    );
}

/** Tenants that are replaced by `undefined`, or never used. `reported` are the calls that already have a finding. */
export function droppedTenantsIn(
  services: SiteServices,
  unit: SourceUnit,
  reported: () => Call[],
): Problem[] {
  const { calls, functions } = suspectsIn(services, unit);
  const handed = calls.flatMap((call) => withheldProblem(services, call) ?? []);
  const unused = functions.flatMap((fn) =>
    fn.parameters.flatMap((parameter) => neverUsed(services, fn, parameter) ?? []),
  );
  const explains = (fn: Fn): boolean =>
    handed.some(({ span }) => contains(fn, span)) || reported().some(({ owner }) => isInside(owner, fn));
  return [...handed, ...unused.filter(({ fn }) => !explains(fn)).map((given) => unusedProblem(unit, given))];
}

/** Problems hold positions, so only the nodes that have one are kept through an edit. */
const suspectsIn = derivePair(
  (services: SiteServices, unit: SourceUnit): { calls: Call[]; functions: Fn[] } => ({
    calls: gather([...unit.calls.values()], (calls) =>
      calls.filter((call) => withheldProblem(services, call)),
    ),
    functions: unit.functions.filter((fn) =>
      fn.parameters.some((parameter) => neverUsed(services, fn, parameter)),
    ),
  }),
  { weak: true },
);

function withheldProblem(services: SiteServices, call: Call): Problem | undefined {
  const withheld = tenantWithheldAt(services, call);
  if (!withheld || !leadsToEngine(services, call.owner)) return undefined;
  const { given, name, property, isOmitted } = withheld;
  const spelling = given.spelling ?? given.name;
  const callee = call.name || 'a function';
  const suggest = (): Suggestion[] => {
    if (!property || !given.spelling) return [];
    const text = spelling === name ? name : `${name}: ${spelling}`;
    const edit = { start: property.start, end: property.end, text };
    return [{ description: `Pass ${spelling} as the tenant`, edits: [edit] }];
  };
  return {
    ...atCall(call),
    ...(property && { tight: property }),
    rule,
    fault: `${recipient(given)} is given ${spelling}, but ${isOmitted ? `calls ${callee} without its optional ${name}` : `hands ${callee} undefined as its ${name}`}.`,
    advice: `Pass ${spelling} on.`,
    suggest,
  };
}

/** A constructor receives a tenant for its whole class. */
function recipient({ fn }: GivenTenant): string {
  return fn.parent.kind === 'class' && fn.parent.name ? fn.parent.name : actor(fn);
}

/** `void tenantId` quiets a linter, and uses nothing. */
function isDiscarded({ parent }: Expr): boolean {
  const statement =
    parent.kind === 'operation' &&
    parent.operands.every(({ kind }) => kind === 'ref' || kind === 'member' || kind === 'literal')
      ? parent
      : undefined;
  const holder = statement?.parent;
  return holder?.kind === 'function' || (holder?.kind === 'arm' && holder.test !== statement);
}

/** A stub does no work that a tenant could scope. */
function refuses(statement: Statement): boolean {
  const value = statement.kind === 'return' ? statement.value : statement;
  return (
    value?.kind === 'throw' ||
    (value?.kind === 'call' && /^(?:not|un)_?(?:implemented|supported)/i.test(value.name))
  );
}

function neverUsed(services: SiteServices, fn: Fn, parameter: Parameter): GivenTenant | undefined {
  if (fn.bodiless ?? (!fn.name || fn.body.some(refuses))) return undefined;
  const { name, type } = parameter;
  const isOwed = isNamedAlways(services, fn.name);
  // A named type such as a context has members for every purpose, and need not be used in full.
  const isOwnBag = type?.kind === 'shape';
  if (!isOwed && !isOwnBag && name !== '' && !services.tenancy.isTenantOption(name)) return undefined;
  const given = tenantIn(services, fn, parameter);
  if (!given || ![...given.uses, ...given.handovers].every(isDiscarded)) return undefined;
  // Elsewhere than in a redeliver, an underscore or a pattern that leaves it out says that it is not needed.
  const isDeclined = given.spelling === undefined ? !isOwnBag : given.spelling.startsWith('_');
  const isView = /\.[jt]sx$/.test(fn.unit.file);
  if (((isDeclined || isView) && !isOwed) || isComponent(fn)) return undefined;
  const isArguments = (node: Node): node is Node => node.kind === 'global' && node.name === 'arguments';
  return descendants(fn, isArguments).length === 0 && (isOwed || leadsToEngine(services, fn))
    ? given
    : undefined;
}

function unusedProblem(unit: SourceUnit, { fn, span, name, spelling }: GivenTenant): Problem {
  return {
    rule,
    unit,
    span,
    tight: span,
    function: functionName(fn),
    path: [],
    shape: shapeOf(`unused ${name}`),
    fault: `${actor(fn)} is given ${spelling ?? name} and never uses it.`,
    advice: `Scope its work by the tenant. If there is nothing to scope, say so with "tenant-audit: allow ${rule} -- reason".`,
  };
}
