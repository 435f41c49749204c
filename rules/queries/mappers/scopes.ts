import type { Action } from '../../adapters/data/library.js';
import type { Frame, Term } from '../../calls/flow/frame.js';
import type { Expr } from '../../facts/syntax.js';
import { unwrap } from '../../program/nodes.js';
import type { Switch, TableScope } from '../../tables/table-scope.js';
import { locate } from '../../values/place.js';
import { textsOf } from '../../values/texts.js';
import { membersOf, optionOf, possibleReadings, type Found } from '../calls/options.js';
import type { Context } from '../context.js';
import { always, ANY_ROW, leavesOf, unread, type Predicate } from '../predicate.js';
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
export interface ScopeLayer extends Layer {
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
  const inline: ScopeLayer[] = [];
  const requests = model.scopedBy
    ? namedBy(context, model.scopedBy, scopes, inline)
    : switchedBy(context, switches, scopes);
  const hidden = switches.some(({ path }) => path);
  const layers = requests.map(({ scope, args }): ScopeLayer => {
    const finish = (filter: Predicate): Predicate => {
      // The arguments are the call's own, so it answers for them as for any filter.
      if (args) return filter;
      const isTenants = (leaf: Predicate): boolean => isByTenant(context, leaf, table);
      if (!leavesOf(filter).some(isTenants))
        return leavesOf(filter).some(({ kind }) => kind === 'unread')
          ? unread(`${scope.label} could not be read`)
          : ANY_ROW;
      if (hidden) return unread(`its options may switch ${scope.label} off`);
      return always(filter, isTenants)
        ? { kind: 'trusted', name: scope.label }
        : unread(`${scope.label} has the tenant only on some branches`);
    };
    return { values: filtersOf(context, scope, args), isApart: !scope.yields, finish };
  });
  return [...layers, ...inline];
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

/** `scope('open', { method: ['ofTenant', id] }, { where })` replaces the default scope with those that it names. */
function namedBy(
  context: Context,
  { call, frame }: NonNullable<Model['scopedBy']>,
  scopes: TableScope[],
  inline: ScopeLayer[],
): Request[] {
  const { services } = context;
  const request = (term: Term, args?: Request['args']): Request[] => {
    const [name, ...others] = textsOf(services, term) ?? [];
    const scope = others.length === 0 && scopes.findLast((one) => one.name === name);
    return scope ? [{ scope, args }] : [];
  };
  const read = (term: Term): Request[] => {
    const { root, path, frame: inner } = locate(term);
    const at = (expr: Expr): Term => ({ expr, frame: inner });
    if (path.length > 0) return request(term);
    if (root.kind === 'array') return root.items.flatMap((item) => read(at(item)));
    if (root.kind !== 'object') return request(term);
    const [method] = optionOf(context, term, 'method');
    if (!method) {
      inline.push({ values: optionOf(context, term, 'where'), finish: (filter) => filter });
      return [];
    }
    const { root: list, frame: holder } = locate(method.value);
    if (list.kind !== 'array' || !list.items[0]) return request(method.value);
    return request(
      { expr: list.items[0], frame: holder },
      { exprs: list.items.slice(1), at: { expr: call, frame: holder } },
    );
  };
  return call.args.flatMap((expr) => read({ expr, frame }));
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
