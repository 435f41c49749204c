import type { Action } from '../../adapters/data/library.js';
import type { Frame, Term } from '../../calls/flow/frame.js';
import type { Expr } from '../../facts/syntax.js';
import { unwrap } from '../../program/nodes.js';
import type { Switch, TableScope } from '../../tables/table-scope.js';
import { mentionsTenant } from '../../tables/schemas/tenant-hooks.js';
import { isNothing, locate } from '../../values/locate.js';
import { textsOf } from '../../values/texts.js';
import { membersOf, optionOf, possibleReadings, type Found } from '../calls/options.js';
import type { Context } from '../context.js';
import { always, ANY_ROW, leavesOf, mapLeaves, unread, type Predicate } from '../predicate.js';
import type { CallOptions } from './call-options.js';
import type { Layer } from './merged-filter.js';
import type { Model } from './models.js';

/** One call, as far as its scopes depend on it. */
export interface Scoped {
  model: Model;
  action: Action;
  /** The events whose hooks run before it. */
  events: readonly string[];
  options: CallOptions;
}

/** A filter that the library adds, and what is left to say of it once it is merged with the call's own. */
interface ScopeLayer extends Layer {
  finish(filter: Predicate): Predicate;
}

/** A scope as a call asks for it: with the arguments of its function, where the call gives them. */
interface Request {
  scope: TableScope;
  args?: { exprs: Expr[]; at: Term };
}

/** What the hooks, policies and plugins of a table make of a call. */
export function enforced(context: Context, { model, action, events, options }: Scoped): Predicate[] {
  return scopesOf(context, model)
    .filter(
      ({ confines, actions, runsBefore }) =>
        confines && actions?.includes(action) && (!runsBefore || events.some(runsBefore)),
    )
    .map((scope) => switched(scope, options, verdictOf(scope)));
}

export function verdictOf({ confines, label }: TableScope): Predicate {
  return confines === 'always'
    ? { kind: 'trusted', name: label }
    : unread(`${label} also admits rows by other means than the caller's tenant`);
}

/** The named scopes and default filters that apply to a call, whose `switches` may turn some on or off. */
export function scopeLayers(context: Context, model: Model, switches: Found[]): ScopeLayer[] {
  const scopes = scopesOf(context, model).filter(({ filter }) => filter);
  const table = model.source.table ?? undefined;
  const mayBeOff = switches.some(({ path }) => path);
  const layerOf = ({ scope, args }: Request): ScopeLayer => ({
    values: filtersOf(context, scope, args),
    isApart: !scope.yields,
    // With arguments from the call, the call answers for it as for a filter of its own.
    finish: (filter) => (args ? asGiven(filter) : judged(context, scope, filter, table, mayBeOff)),
  });
  const { scopedBy } = model;
  if (!scopedBy) return switchedBy(context, switches, scopes).map(layerOf);
  return scopedBy.call.args.flatMap((expr) =>
    namedBy(context, { expr, frame: scopedBy.frame }, scopes, layerOf),
  );
}

/** Puts the call's arguments in place of the scope's parameters, since only the library runs that function. */
function asGiven(filter: Predicate): Predicate {
  return mapLeaves(filter, (leaf) => {
    if (leaf.kind === 'related') return { ...leaf, where: asGiven(leaf.where) };
    return leaf.kind === 'equals' && leaf.value ? { ...leaf, value: locate(leaf.value).source } : leaf;
  });
}

/** A scope that finds the tenant by itself is trusted to find the caller's. */
function judged(
  context: Context,
  { label }: TableScope,
  filter: Predicate,
  table: string | undefined,
  mayBeOff: boolean,
): Predicate {
  const isTenants = (leaf: Predicate): boolean => isByTenant(context, leaf, table);
  const leaves = leavesOf(filter);
  if (!leaves.some(isTenants))
    return leaves.some(({ kind }) => kind === 'unread') ? unread(`${label} could not be read`) : ANY_ROW;
  if (mayBeOff) return unread(`its options may switch ${label} off`);
  return always(filter, isTenants)
    ? { kind: 'trusted', name: label }
    : unread(`${label} has the tenant only on some branches`);
}

export function isByTenant(context: Context, leaf: Predicate, table: string | undefined): boolean {
  if (leaf.kind === 'related') return always(leaf.where, (inner) => isByTenant(context, inner, leaf.table));
  return (
    leaf.kind === 'trusted' ||
    (leaf.kind === 'equals' && context.services.catalogue.isKey(table, leaf.column.name))
  );
}

function scopesOf({ services, library }: Context, { source, isBare }: Model): TableScope[] {
  if (isBare) return [];
  return (
    services.catalogue.schemaOf(source.table)?.scopes.filter((scope) => scope.library === library.name) ?? []
  );
}

function switched(
  { label, offWith = [], onlyWith }: TableScope,
  options: CallOptions,
  verdict: Predicate,
): Predicate {
  const values = ({ option }: Switch): Found[] => options.named(option).filter(({ path }) => !path);
  const mayBe = (wanted: Switch): boolean =>
    values(wanted).some((found) => options.truth(found) !== !wanted.is);
  // A value that is handed over, such as a user, counts as there. A flag counts as false only if it surely is.
  const isGiven = (wanted: Switch): boolean =>
    values(wanted).length > 0 &&
    values(wanted).every((found) => !found.optional && (options.truth(found) ?? true) === wanted.is);
  if (offWith.some(mayBe)) return ANY_ROW;
  const isOn = onlyWith?.some((switches) => switches.every(isGiven)) ?? true;
  const open = isOn ? offWith : onlyWith!.flat();
  const isHidden = open.some(({ option }) => options.named(option).some(({ path }) => path));
  if (isHidden) return unread(`its options, on which ${label} depends, could not be read`);
  return isOn ? verdict : ANY_ROW;
}

/** One argument of `scope('open', { method: ['ofTenant', id] }, { where })`, or a list of them. */
function namedBy(
  context: Context,
  term: Term,
  scopes: TableScope[],
  layerOf: (request: Request) => ScopeLayer,
): ScopeLayer[] {
  const { services } = context;
  const named = (name: Term, args?: Request['args']): ScopeLayer[] => {
    const names = textsOf(services, name);
    const scope = names?.length === 1 && scopes.findLast((one) => one.name === names[0]);
    if (scope) return [layerOf({ scope, args })];
    const candidates = scopes.filter((one) => names?.includes(one.name) ?? true);
    const mayScope =
      !isNothing(locate(name)) && candidates.some(({ filter }) => mentionsTenant(services, filter!));
    return mayScope ? [{ values: [], finish: () => unread('which scopes it has could not be read') }] : [];
  };
  const { root, path, frame } = locate(term);
  if (path.length > 0 || (root.kind !== 'array' && root.kind !== 'object')) return named(term);
  if (root.kind === 'array')
    return root.items.flatMap((expr) => namedBy(context, { expr, frame }, scopes, layerOf));
  const [method] = optionOf(context, term, 'method');
  if (!method) return [{ values: optionOf(context, term, 'where'), finish: (filter) => filter }];
  const { root: list, frame: holder } = locate(method.value);
  if (list.kind !== 'array' || !list.items[0]) return named(method.value);
  return named(
    { expr: list.items[0], frame: holder },
    { exprs: list.items.slice(1), at: { expr: list, frame: holder } },
  );
}

/** `filters: false`, `filters: ['open']` or `filters: { tenant: false, open: { since } }`. */
function switchedBy(context: Context, switches: Found[], scopes: TableScope[]): Request[] {
  const given = switches.filter(({ path }) => !path);
  const readings = given.flatMap(({ value }) => possibleReadings(context, value));
  const mayBeOff = readings.some((reading) =>
    reading.kind === 'constant'
      ? reading.value === false
      : reading.kind === 'opaque' || reading.unread.length > 0,
  );
  if (mayBeOff) return [];
  const isCertain = given.length === 1 && !given[0]!.optional && readings.length === 1;
  const listed = readings.flatMap((reading) => (reading.kind === 'list' ? reading.items : []));
  const members = given.flatMap(({ value }) => membersOf(context, value));
  return scopes.flatMap((scope): Request[] => {
    const values = members.flatMap(([name, value]) => (name === scope.name ? value : []));
    const isObject = (value: Term): boolean => locate(value).root.kind === 'object';
    if (values.some((value) => !isObject(value) && !context.services.reader.truth(value))) return [];
    const isAsked =
      values.length > 0 || listed.some((item) => textsOf(context.services, item)?.[0] === scope.name);
    if (!scope.isDefault && !(isAsked && isCertain)) return [];
    const args = isCertain ? values.find(isObject) : undefined;
    return [{ scope, args: args && { exprs: [args.expr], at: args } }];
  });
}

/** What a scope's filter may be: the value itself, or each result of its function. */
function filtersOf(context: Context, { filter, member }: TableScope, args: Request['args']): Found[] {
  const { definitions, flow } = context.services;
  const fn = definitions.functionOf(filter!);
  const frame: Frame | undefined =
    fn &&
    args &&
    flow.frames.of({ fn, at: unwrap(args.at.expr), args: args.exprs }, args.at.frame, undefined);
  const values = (fn?.returned ?? [filter!]).map((expr) => ({ expr, frame }));
  const found = values.map((value) => (member ? optionOf(context, value, member) : [{ value }]));
  const optional = found.some((some) => some.length === 0);
  return found.flat().map((one) => (optional ? { ...one, optional } : one));
}
