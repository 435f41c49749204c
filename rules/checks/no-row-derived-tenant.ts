import type { SiteServices } from '../provenance/services.js';
import type { Term } from '../calls/flow/frame.js';
import { inputsOf } from '../calls/flow/inputs.js';
import { describePlace, receiverOf, unwrap } from '../program/nodes.js';
import { turnsAt } from '../values/read/control.js';
import { isNothing, type Opaque, type Reading } from '../values/read/reading.js';
import type { Case, DataSite } from '../queries/data-site.js';
import { descendants } from '../facts/children.js';
import { nameOf } from '../facts/names.js';
import type { Call, Expr, Node, Operation } from '../facts/syntax.js';
import { atSite, withScope, type SiteCheck } from './problem.js';
import { bagsOf, filtersOf, mayShareTable, optionsOf, sourceOf, termsOf } from './support/options.js';
import { actorOf, deed, isInsert } from './support/wording.js';

/** The values by which a data call names its tenant and its row. */
interface Target {
  tenants: Term[];
  ids: Term[];
  /** An engine call's whole `where`. */
  filters?: Term[];
}

export const noRowDerivedTenant: SiteCheck = (services, subject) => {
  const { site } = subject;
  const cases = withScope(subject, 'tenant');
  if (site.access !== 'write' || isInsert(site) || cases.length === 0) return undefined;
  const source = targetsOf(services, site, cases)
    .map((target) => unscopedSource(services, site, target) ?? claimBehind(services, site, target))
    .find(Boolean);
  if (!source) return undefined;
  const { reach, route } = services.sites.reachOf(site, cases);
  const origin = source.access === 'read' ? 'an unscoped read' : 'a claim';
  return {
    ...atSite(subject, cases, route),
    rule: 'no-row-derived-tenant',
    fault: `${actorOf(subject)} ${deed(subject)} with the tenant of the very row that it targets, which came from ${origin} (${describePlace(source.call)}). That excludes nothing.`,
    advice:
      reach !== 'background'
        ? "Pass the caller's tenant to both calls."
        : site.form === 'engine'
          ? 'Pass a tenant that the job was given, or declare a sweep.'
          : 'Filter both calls by a tenant that the job was given, or write by the id alone.',
  };
};

/** The call that produced the row, if the write's tenant and its id are both that row's. */
function unscopedSource(
  services: SiteServices,
  site: DataSite,
  { tenants, ids }: Target,
): DataSite | undefined {
  if (ids.length === 0) return undefined;
  // A library's filter is not taken apart here, so its values are followed only inside their function.
  const read = (term: Term): Reading[] =>
    site.form === 'engine' ? services.reader.read(term) : services.reader.readLocally(term);
  const sources = tenants.map((term) => {
    if (isCompared(site, term.expr)) return undefined;
    return read(term)
      .filter((value): value is Opaque => value.kind === 'opaque' && value.path.length > 0)
      .map((value) => {
        const source = sourceOf(services, value);
        if (!source || !mayShareTable(site, source) || !isUnscoped(services, source)) return undefined;
        const known = [
          { ...value, path: [...value.path.slice(0, -1), 'id'] },
          ...targetsOf(services, source, [{ ...source.cases[0]!, frame: value.frame }]).flatMap((target) =>
            target.ids.flatMap(read),
          ),
        ];
        return ids
          .flatMap(read)
          .flatMap((id) => listedIn(services, id))
          .some((id) => known.some((other) => isSame(id, other)))
          ? source
          : undefined;
      })
      .find(Boolean);
  });
  return sources.every(Boolean) ? sources[0] : undefined;
}

/**
 * A dispatcher keeps its rows in queues and buffers, where their origin is lost. So a background write whose tenant and
 * filter are read off one such value is charged to the claim that its dispatcher makes on that table.
 */
function claimBehind(
  services: SiteServices,
  site: DataSite,
  { tenants, filters = [] }: Target,
): DataSite | undefined {
  const isOwnRows = (term: Term): boolean => {
    const inputs = inputsOf(term.expr).filter((input) => !('kind' in input));
    return (
      filters.some(({ expr }) => inputsOf(expr).some((input) => inputs.includes(input))) &&
      services.reader
        .readLocally({ expr: term.expr })
        .some((value) => value.kind === 'opaque' && value.path.length > 0) &&
      services.reader.read(term).every((value) => isLost(services, value))
    );
  };
  if (tenants.length === 0 || !tenants.every(isOwnRows)) return undefined;
  const { reach, route } = services.sites.reachOf(site);
  if (reach !== 'background') return undefined;
  const sharesEntry = (other: DataSite): boolean =>
    services.reach.routes(other.call.owner).routes.some(({ origin }) => origin.node === route!.origin.node);
  const claims = services.sites
    .bypasses()
    .filter((other) => other.operation !== 'delete' && mayShareTable(site, other));
  return claims.sort((a, b) => +(a.access === 'read') - +(b.access === 'read')).find(sharesEntry);
}

/** Not a constant, the result of a call that is known or foreign, or what an entry is started with. */
function isLost({ entries, flow, engineSites }: SiteServices, value: Reading): boolean {
  const { node } = value;
  if (value.kind !== 'opaque') return isNothing(value);
  if (node.kind === 'ref') return entries.of(node.variable.owner).length === 0 || !node.variable.parameter;
  if (node.kind !== 'call') return node.kind !== 'global' && node.kind !== 'module';
  return (
    !engineSites.isEngineCall(node) && (flow.callees({ expr: node }).length > 0 || isOnCollection(flow, node))
  );
}

function isOnCollection(flow: SiteServices['flow'], call: Call): boolean {
  const receiver = receiverOf(call);
  return receiver !== undefined && flow.values({ expr: receiver }).some(({ kind }) => kind === 'collection');
}

/** The ids of `{ $in: ids }`, or the one id. */
function listedIn({ reader }: SiteServices, id: Reading): Reading[] {
  return id.kind === 'bag' ? reader.member(reader.member([id], '$in'), '0') : [id];
}

function isUnscoped(services: SiteServices, site: DataSite): boolean {
  return !isInsert(site) && /^(?:none|system|bypass|unknown)$/.test(services.sites.scopeOf(site));
}

function isSame(one: Reading, other: Reading): boolean {
  if (one.kind === 'constant')
    return !isNothing(one) && other.kind === 'constant' && one.value === other.value;
  if (one.kind !== 'opaque' || other.kind !== 'opaque') return false;
  const root = ({ node }: Opaque): unknown => (node.kind === 'ref' ? node.variable : node);
  return root(one) === root(other) && one.path.join() === other.path.join();
}

/** A row's tenant that was found equal to another value is that value. */
function isCompared({ call }: DataSite, tenant: Expr): boolean {
  return turnsAt(call).some(({ test, holds }) =>
    descendants(test, (node): node is Operation => node.kind === 'operation').some(
      ({ operator, operands }) =>
        operator === (holds ? '==' : '!=') &&
        operands.every((operand) => unwrap(operand).kind !== 'literal') &&
        operands.some((operand) => nameOf(operand) === nameOf(tenant)),
    ),
  );
}

function targetsOf(services: SiteServices, site: DataSite, cases: Case[]): Target[] {
  const { tenancy, reader } = services;
  if (site.form !== 'engine') return [writtenTarget(services, site)];
  return optionsOf(services, site, cases).map((options) => {
    const holders = [options, ...bagsOf(termsOf(options, 'context').flatMap((term) => reader.read(term)))];
    const ids = filtersOf(services, options).flatMap((filter) => termsOf(filter, 'id'));
    return {
      tenants: holders.flatMap(({ fields }) =>
        [...fields].flatMap(([name, { terms }]) => (tenancy.isTenantOption(name) ? terms : [])),
      ),
      ids,
      filters: termsOf(options, 'where'),
    };
  });
}

/** The values that are written in a library call under a tenant's or an id's name. */
function writtenTarget({ tenancy }: SiteServices, { call }: DataSite): Target {
  const values = descendants(call, (node: Node): node is Expr => {
    const { parent } = node;
    return (node.kind === 'ref' || node.kind === 'member') && parent.kind !== 'member' && !isColumn(node);
  });
  const named = (test: (name: string) => boolean): Term[] =>
    values
      .filter((expr) => test(expr.parent.kind === 'property' ? expr.parent.name : nameOf(expr)))
      .map((expr) => ({ expr }));
  return {
    tenants: named((name) => tenancy.isTenantKey(name)),
    ids: named((name) => /(?:^id|Id|_id)$/.test(name) && !tenancy.isTenantKey(name)),
  };
}

/** `invoices.orgId`, where `invoices` is a table that is imported or declared at the top of the file. */
function isColumn(expr: Expr): boolean {
  while (expr.kind === 'member') expr = unwrap(expr.object);
  return expr.kind === 'ref' && expr.variable.owner === expr.owner.unit.main;
}
