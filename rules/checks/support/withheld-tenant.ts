import type { SiteServices } from '../../provenance/services.js';
import { contains, unitOf, unwrap } from '../../program/nodes.js';
import { turnsAt } from '../../values/read/control.js';
import { descendants } from '../../facts/children.js';
import type { Call, Expr, Fn, Node, Property } from '../../facts/syntax.js';
import { tenantGivenAt, tenantsGivenTo, type GivenTenant } from './given-tenant.js';

/** What a callee calls the tenant that it does not get. */
interface Lack {
  name: string;
  /** Set where the call itself spells out `name: undefined`. */
  property?: Property | undefined;
  isOmitted?: true;
}

/** A call by which a function that has a tenant hands `undefined` on in its place. Data calls are judged as sites. */
export function tenantWithheldAt(
  services: SiteServices,
  call: Call,
): (Lack & { given: GivenTenant }) | undefined {
  const given = call.form === 'jsx' ? undefined : tenantGivenAt(services, call);
  const lack = given && (inBag(services, call) ?? inPosition(services, call) ?? leftOut(services, call));
  if (!lack || isFoundMissing(call, given) || (!lack.isOmitted && isFallback(call, given))) return undefined;
  const isSite = services.sites.in(unitOf(call)).some((site) => contains(site.call, call));
  return isSite ? undefined : { ...lack, given };
}

function isUndefined(expr: Expr | undefined): boolean {
  const value = expr && unwrap(expr);
  return value?.kind === 'literal' && value.value === undefined;
}

function inBag({ tenancy }: SiteServices, call: Call): Lack | undefined {
  for (const arg of call.args) {
    const bag = literalBehind(arg);
    const carriers =
      bag.kind === 'object'
        ? bag.properties.filter((item) => item.kind !== 'property' || tenancy.isTenantOption(item.name))
        : [];
    const last = carriers.at(-1);
    if (
      last?.kind !== 'property' ||
      !carriers.every((item) => item.kind !== 'property' || isUndefined(item.value))
    )
      continue;
    // Clearing `tenantIds` after a spread leaves the spread's `tenantId` standing.
    const isOverridden = carriers.length === 1 || !last.name.endsWith('s');
    if (isOverridden) return { name: last.name, property: contains(call, last) ? last : undefined };
  }
  return undefined;
}

/** A variable that is read once cannot have been changed on the way. */
function literalBehind(arg: Expr): Expr {
  const value = unwrap(arg);
  if (value.kind !== 'ref') return value;
  const { reads, writes, parameter } = value.variable;
  return reads.length === 1 && writes.length === 1 && !parameter ? unwrap(writes[0]!.value) : value;
}

function inPosition(services: SiteServices, call: Call): Lack | undefined {
  if (!call.args.some(isUndefined)) return undefined;
  const declared = services.types
    .of(call.callee)
    .flatMap((type) => (type.kind === 'function' ? type.signature : []));
  const signatures =
    declared.length > 0 ? declared : services.flow.callees({ expr: call }).map(({ fn }) => fn);
  const parameter = signatures
    .flatMap(({ parameters }) => parameters.filter((_, position) => isUndefined(call.args[position])))
    .find(({ name }) => services.tenancy.isTenantOption(name));
  return parameter && { name: parameter.name };
}

/** An optional tenant makes its function's queries look scoped, so the caller that omits it is the place to report. */
function leftOut(services: SiteServices, call: Call): Lack | undefined {
  if (call.args.some(({ kind }) => kind === 'spread')) return undefined;
  const [type] = services.types.of(call.callee);
  const callee = type?.kind === 'function' ? (type.signature as Partial<Fn>) : undefined;
  if (callee?.kind !== 'function') return undefined;
  const fn = callee as Fn;
  const omitted = tenantsGivenTo(services, fn).find(({ parameter, optional, name }) => {
    const arg = call.args[fn.parameters.indexOf(parameter)];
    if (!arg) return parameter.optional === true && (parameter.name !== name || !parameter.default);
    const bag = literalBehind(arg);
    return (
      optional &&
      bag.kind === 'object' &&
      bag.properties.every((item) => item.kind === 'property' && item.name !== name && !item.key)
    );
  });
  return omitted && isScopedBy(services, omitted) ? { name: omitted.name, isOmitted: true } : undefined;
}

function isScopedBy(services: SiteServices, { fn, uses }: GivenTenant): boolean {
  const isUse = (node: Node): node is Node => uses.includes(node as Expr);
  return services.sites
    .in(fn.unit)
    .some(
      (site) =>
        contains(fn, site.call) &&
        services.sites.scopeOf(site) === 'tenant' &&
        descendants(site.call, isUse).length > 0,
    );
}

/** `find(tenantId) ?? find(undefined)` asks for the tenant's row, and then for the shared one. */
function isFallback(call: Call, { uses }: GivenTenant): boolean {
  const isUse = (node: Node): node is Node => uses.includes(node as Expr);
  return (unitOf(call).calls.get(call.name) ?? []).some(
    (other) => other.end <= call.start && other.args.some((arg) => descendants(arg, isUse).length > 0),
  );
}

/** On a branch that may have found the tenant missing, `undefined` is a decision. */
function isFoundMissing(call: Call, { uses }: GivenTenant): boolean {
  const isUse = (node: Node): node is Node => uses.includes(node as Expr);
  return turnsAt(call).some(
    ({ test, holds }) => descendants(test, isUse).length > 0 && !provesTruthy(test, holds),
  );
}

function provesTruthy(given: Expr, holds: boolean): boolean {
  const test = unwrap(given);
  if (test.kind !== 'operation') return holds;
  if (test.operator === '!') return provesTruthy(test.operands[0]!, !holds);
  const isNullTest = test.operands.some((operand) => operand.kind === 'literal' && operand.value == null);
  return isNullTest && test.operator === (holds ? '!=' : '==');
}
