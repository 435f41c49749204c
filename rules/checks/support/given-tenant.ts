import { REQUEST_NAME } from '../../adapters/http/vocabulary.js';
import type { SiteServices } from '../../provenance/services.js';
import { contains, isModule, rewrap, spanOf, thisClass, unwrap } from '../../program/nodes.js';
import type { Span } from '../../model/report.js';
import { present, type ObjectType } from '../../program/types/type.js';
import type { Call, Expr, Fn, Member, Node, Statement, Variable } from '../../facts/syntax.js';
import type { Parameter } from '../../facts/type-syntax.js';
import { derivePair } from '../../support/tracking/derive.js';

/** A tenant that a function's caller hands it: a parameter, or a member of one. */
export interface GivenTenant {
  fn: Fn;
  parameter: Parameter;
  /** How the function's body can write it. Missing where a pattern leaves it out. */
  spelling: string | undefined;
  name: string;
  /** Where the signature mentions it. */
  span: Span;
  /** A member that callers may leave out. */
  optional: boolean;
  /** The expressions that read it. */
  uses: Expr[];
  /** The places where the whole parameter that holds it is handed on. */
  handovers: Expr[];
}

/** Names that say that a type with an `id` is a function's arguments, and no row. */
const ARGUMENTS_TYPE =
  /(?:Options|Opts|Params|Parameters|Args|Input|Context|Ctx|Scope|Request|Command|Query)$/;

/** The tenant of the nearest function around a node that is given one. */
export function tenantGivenAt(services: SiteServices, node: Node): GivenTenant | undefined {
  for (let fn = node.owner; !isModule(fn); fn = fn.owner) {
    const [given] = tenantsGivenTo(services, fn);
    // A constructor owns the members of its class, which see only what it keeps in a field.
    const found = given && (contains(fn, spanOf(node)) ? given : keptInField(given));
    if (found) return found;
  }
  return undefined;
}

function keptInField(given: GivenTenant): GivenTenant | undefined {
  const [field] = given.uses.flatMap(({ parent }) =>
    parent.kind === 'assign' && parent.target.kind === 'member' && parent.target.object.kind === 'this'
      ? parent.target.name
      : [],
  );
  const isCertain = !given.optional && !given.parameter.optional;
  return field && isCertain ? { ...given, spelling: `this.${field}` } : undefined;
}

export const tenantsGivenTo = derivePair(
  (services: SiteServices, fn: Fn): GivenTenant[] => {
    // A span is a copy of positions.
    fn.unit.version.observe();
    return fn.parameters.flatMap((parameter) => tenantIn(services, fn, parameter) ?? []);
  },
  { weak: true },
);

export function tenantIn(services: SiteServices, fn: Fn, parameter: Parameter): GivenTenant | undefined {
  const variable = fn.unit.variable(parameter.slot);
  if (!variable) return undefined;
  const { name, start } = parameter;
  const span = { start, end: name ? start + name.length : parameter.end };
  if (!services.tenancy.isTenantOption(name)) return memberOf(services, variable, span);
  return { fn, parameter, name, spelling: name, span, optional: false, uses: variable.reads, handovers: [] };
}

/**
 * A row has a tenant too, and so has a request, but neither is an instruction to act for that tenant. Nor is an
 * optional member that the function never looks at.
 */
function memberOf(services: SiteServices, variable: Variable, span: Span): GivenTenant | undefined {
  const { tenancy, types } = services;
  const { owner: fn, reads } = variable;
  const parameter = variable.parameter!;
  const parents = reads.map((read) => rewrap(read).parent);
  const members = parents.filter((parent): parent is Member => parent.kind === 'member');
  const read = members.filter(({ name }) => tenancy.isTenantOption(name));
  const objects = present(types.resolve(parameter.type, fn.unit)).filter((type) => type.kind === 'object');
  const required =
    objects[0] && [...objects[0].members.keys()].find((key) => isRequiredTenant(services, objects, key));
  const name = read[0]?.name ?? required;
  if (name === undefined || REQUEST_NAME.test(parameter.name) || objects.some(isRow)) return undefined;
  const isUndeclared = objects.length === 0;
  if (isUndeclared && (!fn.name || (parameter.name !== '' && looksLikeRow(name, members)))) return undefined;

  const bound = parameter.name ? undefined : read[0] && boundBy(read[0]);
  const access = parameter.optional && !parameter.default ? '?.' : '.';
  return {
    fn,
    parameter,
    name,
    spelling: parameter.name ? parameter.name + access + name : bound?.name,
    span: bound ? bound.writes[0]! : span,
    optional: required === undefined,
    uses: read.flatMap((member): Expr[] => boundBy(member)?.reads ?? [member]),
    handovers: reads.filter((_, at) => parents[at]!.kind !== 'member'),
  };
}

function isRequiredTenant({ tenancy }: SiteServices, objects: ObjectType[], key: string): boolean {
  return tenancy.isTenantOption(key) && objects.every(({ members }) => members.get(key)?.optional === false);
}

function isRow({ name, members }: ObjectType): boolean {
  return name !== '' && members.has('id') && !ARGUMENTS_TYPE.test(name);
}

/** With no type to go by, a column's spelling or an `id` beside it marks a row. */
function looksLikeRow(key: string, members: Member[]): boolean {
  return key.includes('_') || members.some(({ name }) => name === 'id');
}

/** The variable that a member is read into. */
function boundBy(member: Member): Variable | undefined {
  const { parent } =
    member.parent.kind === 'operation' && member.parent.operator === 'default' ? member.parent : member;
  return parent.kind === 'assign' && parent.declares && parent.target.kind === 'ref'
    ? parent.target.variable
    : undefined;
}

/** How a call can write a tenant that it has to hand: a local, a parameter, or a field of its class. */
export function tenantInScope(services: SiteServices, call: Call): string | undefined {
  const { tenancy } = services;
  for (let at: Node = call; at.parent !== at; at = at.parent) {
    const parent: Node = at.parent;
    if (parent.kind !== 'arm' && parent.kind !== 'function') continue;
    const before = parent.body.slice(0, Math.max(0, parent.body.indexOf(at as Statement)));
    for (const statement of before.reverse()) {
      const target = statement.kind === 'assign' && statement.declares ? unwrap(statement.target) : undefined;
      if (target?.kind === 'ref' && tenancy.isTenantOption(target.variable.name)) return target.variable.name;
    }
    const spelling = parent.kind === 'function' ? tenantsGivenTo(services, parent)[0]?.spelling : undefined;
    if (spelling) return spelling;
  }
  const field = thisClass(call)?.class.properties.find(
    (property) => !property.static && tenancy.isTenantOption(property.name),
  );
  return field && `this.${field.name}`;
}
