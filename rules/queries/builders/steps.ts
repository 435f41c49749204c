import type { StepRule } from '../../adapters/data/library.js';
import { nameOf } from '../../facts/names.js';
import type { Call, Expr } from '../../facts/syntax.js';
import type { Frame, Term } from '../../calls/flow/frame.js';
import { receiverOf, unitOf } from '../../program/nodes.js';
import { entityBehind } from '../calls/entities.js';
import { condition } from '../filters/conditions.js';
import { rowsOf } from '../filters/rows.js';
import { stepFilter } from '../filters/step-filter.js';
import type { Context } from '../context.js';
import { defaultFilters } from '../mappers/default-filters.js';
import { all, ANY_ROW, leavesOf, unread, type Predicate } from '../predicate.js';
import type { Source } from '../query.js';
import { definedSource, sourceOf } from '../sources.js';
import { locate } from '../../values/place.js';
import { textsOf } from '../../values/texts.js';
import { callsNamed } from '../filters/trusted.js';
import { EMPTY_DRAFT, filterOf, merge, withFilter, type Draft } from './draft.js';
import { withSelection } from './selections.js';
import type { BuilderWalk } from './walk.js';
import { withWritten, writtenBy } from './writes.js';

/** The draft that a call of the client itself starts. */
export function firstDraft(context: Context, { expr, frame }: Term): Draft {
  const call = expr as Call;
  const options = call.args.slice(1).map((option) => ({ expr: option, frame }));
  return { ...EMPTY_DRAFT, source: typedSource(context, call, { expr: call.args[0]!, frame }), options };
}

/** The draft after one more call of its chain. */
export function afterStep(
  context: Context,
  walk: BuilderWalk,
  given: Draft,
  call: Call,
  frame: Frame | undefined,
): Draft {
  const { services } = context;
  const rule = context.starts.ruleOf(call.name);
  const args = call.args.map((expr) => ({ expr, frame }));
  if (!rule) {
    if (callsNamed(services, services.config.scopes, call))
      return withFilter(given, 'and', { kind: 'trusted', name: call.name });
    return { ...given, options: [...given.options, { expr: call, frame }, ...args] };
  }
  let draft: Draft = { ...given, outcome: rule.outcome ?? given.outcome, immediate: rule.immediate };
  if (rule.action) draft = { ...draft, action: rule.action, operation: call.name };
  if (rule.overwrites) draft.overwrites = true;
  if (rule.ignores) draft.ignoresConflicts = true;
  if (rule.groups) draft.grouped = true;
  if (rule.gives) draft.gives = rule.gives;
  if (rule.selects) draft = withSelection(context, draft, rule.selects, args);
  if (rule.writes) draft = withWritten(draft, writtenBy(context, rule.writes, args));
  if (rule.table) Object.assign(draft, namedTable(context, given, call, rule, frame));
  const rows = rule.rows && args[rule.table ? 1 : 0];
  if (rows) {
    draft.row = rowsOf(context, rows, draft.source?.table ?? undefined);
    draft.written = [
      ...draft.written,
      ...writtenBy(context, 'values', [rows]).filter(({ kind }) => kind === 'object'),
    ];
  }
  if (rule.clears && args[0] && textsOf(services, args[0])?.[0] === rule.clears)
    return withFilter(draft, 'replace', ANY_ROW);
  if (rule.defines && args[0])
    draft.defined = [...draft.defined, ...(textsOf(services, args[0]) ?? []).map(bareName)];
  if (rule.filter)
    return withFilter(draft, rule.filter, stepFilter(context, rule, args.slice(rule.table ? 1 : 0), call));
  if (rule.scopes) return withFilter(draft, 'and', defaultFilters(context, draft, args[0]));
  if (rule.join && args[0]) return joined(context, walk, draft, rule, args);
  if (rule.conflict !== undefined) return conflicting(context, walk, draft, args[rule.conflict]);
  return rule.applies === undefined ? draft : applied(context, walk, draft, rule.applies, args);
}

/** `recent(id, name)` defines `recent`. */
function bareName(text: string): string {
  return text.replace(/\(.*/, '');
}

function typedSource(context: Context, call: Call, table: Term): Source {
  const rowType = call.typeArgs && context.services.types.resolve(call.typeArgs[0], unitOf(call));
  return { ...sourceOf(context, table), rowType };
}

function namedTable(
  context: Context,
  draft: Draft,
  call: Call,
  rule: StepRule,
  frame: Frame | undefined,
): Partial<Draft> {
  const [first, second] = call.args.map((expr) => ({ expr, frame }));
  if (!(context.library.repositories ?? context.library.mapper))
    return first ? { source: typedSource(context, call, first) } : {};
  // A builder of entities takes the entity, its alias, or both, and otherwise has that of its repository.
  const aliasIn = (term: Term | undefined): string | undefined =>
    term && textsOf(context.services, term)?.[0];
  const receiver = receiverOf(call);
  const isFirst = context.library.builder!.starts.includes(call.name);
  const known = isFirst && receiver ? entityBehind(context, { expr: receiver, frame }) : draft.source;
  const isPatch = rule.action && first && locate(first).root.kind === 'object';
  const isAlias = isFirst && !second && !(first && definedSource(context, first));
  if (!first || isPatch || isAlias || (isFirst && known)) {
    return {
      source: known && { ...known, alias: (isFirst ? aliasIn(first) : undefined) ?? known.alias },
      written: isPatch ? [{ kind: 'object', value: first }] : draft.written,
    };
  }
  const named = sourceOf(context, first);
  return {
    source: { ...(named.table === null && known && rule.action ? known : named), alias: aliasIn(second) },
    written: rule.action && second ? [{ kind: 'object', value: second }] : draft.written,
  };
}

function joined(
  context: Context,
  walk: BuilderWalk,
  draft: Draft,
  rule: StepRule,
  [target, ...rest]: Term[],
): Draft {
  const { catalogue } = context.services;
  let source = sourceOf(context, target!);
  const links: Predicate[] = [];
  let relation: { holder: string | undefined; field: string } | undefined;
  if (context.library.builder!.conditions === 'text') {
    const alias = rest[0] && textsOf(context.services, rest.shift()!)?.[0];
    const [owner, field] = textsOf(context.services, target!)?.[0]?.split('.') ?? [];
    const holder = [draft.source, ...draft.joined].find((other) => other?.alias === owner);
    source = {
      table: field ? (catalogue.schemaOf(holder?.table)?.relation(field)?.target ?? field) : source.table,
      alias,
    };
    if (field) relation = { holder: owner, field };
    if (field) links.push({ kind: 'link', left: { name: '', of: owner }, right: { name: '', of: alias } });
  }
  const grouped = rest[0]?.expr.kind === 'function' && walk.apply(rest[0], EMPTY_DRAFT);
  const test = context.library.builder!.conditions === 'columns' ? 'columns' : undefined;
  const on = grouped ? filterOf(grouped) : stepFilter(context, { test }, rest, target!.expr);
  // A row that fails the condition of an outer join is still there, with nulls beside it.
  const kept = rule.join === 'inner' ? [on] : leavesOf(on).filter(({ kind }) => kind === 'link');
  return {
    ...draft,
    joined: [...draft.joined, source],
    on: all([draft.on, ...links, ...kept]),
    loaded: rule.loads && relation ? [...draft.loaded, { ...relation, source, where: on }] : draft.loaded,
  };
}

function conflicting(context: Context, walk: BuilderWalk, draft: Draft, target: Term | undefined): Draft {
  if (!target) return draft;
  const { root, frame } = locate(target);
  if (root.kind === 'function') return { ...(walk.apply(target, draft) ?? draft), row: draft.row };
  if (root.kind !== 'object')
    return { ...draft, conflict: [...(draft.conflict ?? []), ...columnNames(context, target)] };
  const option = (...names: string[]): Term[] =>
    root.properties.flatMap((item) =>
      item.kind === 'property' && item.value && names.includes(item.name)
        ? [{ expr: item.value, frame }]
        : [],
    );
  const conflict = option('target').flatMap((term) => columnNames(context, term));
  return withFilter(
    withWritten(
      { ...draft, conflict },
      option('set').map((value) => ({ kind: 'object', value })),
    ),
    'and',
    all(option('where', 'setWhere').map((term) => condition(context, term))),
  );
}

/** The columns that a string, a column of a table, or a list of either names. */
export function columnNames(context: Context, term: Term): string[] {
  const { expr, frame } = locate(term).source;
  const value: Expr = context.services.definitions.of(expr);
  if (value.kind === 'array')
    return value.items.flatMap((item) => columnNames(context, { expr: item, frame }));
  if (value.kind === 'object') {
    return value.properties.flatMap((item) =>
      item.kind === 'property' && item.name === 'conflictPaths' && item.value
        ? columnNames(context, { expr: item.value, frame })
        : [],
    );
  }
  if (value.kind === 'literal') return [String(value.value)];
  return expr.kind === 'member' ? [nameOf(expr)] : [];
}

function applied(context: Context, walk: BuilderWalk, draft: Draft, position: 0 | 1, args: Term[]): Draft {
  const { services } = context;
  const callback = args[position];
  const truth = position === 0 || services.reader.truth(args[0]!);
  if (!callback || truth === false) return draft;
  const { root } = locate(callback);
  const name = nameOf(root.kind === 'call' ? root.callee : callback.expr);
  const extra = args.slice(position + 1).map(({ expr }) => expr);
  const result = services.config.scopes.includes(name)
    ? withFilter(draft, 'and', { kind: 'trusted', name })
    : (walk.apply(callback, draft, extra) ??
      withFilter(draft, 'and', unread(`${name || 'a callback'} is not analysed`)));
  return truth ? result : merge(result, draft);
}
