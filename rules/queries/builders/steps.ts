import type { StepRule } from '../../adapters/data/library.js';
import { nameOf } from '../../facts/names.js';
import type { Call, Expr, Member } from '../../facts/syntax.js';
import type { Frame, Term } from '../../calls/flow/frame.js';
import { callOf, receiverOf, unitOf } from '../../program/nodes.js';
import { entityBehind } from '../calls/entities.js';
import { condition } from '../filters/conditions.js';
import { rowsOf } from '../filters/rows.js';
import { stepFilter } from '../filters/step-filter.js';
import { meaningOf, type Context } from '../context.js';
import { defaultFilters } from '../mappers/default-filters.js';
import { all, ANY_ROW, unknownName, unread, type Predicate } from '../predicate.js';
import type { Source } from '../query.js';
import { definedSource, sourceOf } from '../sources.js';
import { locate } from '../../values/locate.js';
import { textsOf } from '../../values/texts.js';
import { callsNamed } from '../filters/trusted.js';
import { EMPTY_DRAFT, merge, withFilter, type Draft } from './draft.js';
import { joined, tablesIn } from './joins.js';
import { withParameters } from './parameters.js';
import { withSelection } from './selections.js';
import type { BuilderWalk } from './walk.js';
import { withWritten, writtenBy } from './writes.js';

/** The draft that a call of the client itself starts. */
export function firstDraft(context: Context, { expr, frame }: Term): Draft {
  const call = expr as Call;
  const options = call.args.slice(1).map((option) => ({ expr: option, frame }));
  return { ...EMPTY_DRAFT, source: typedSource(context, call, { expr: call.args[0]!, frame }), options };
}

/** The draft after a getter in its chain. Nothing, where the member is only read, as in `query.alias`. */
export function afterGetter(context: Context, draft: Draft, getter: Member): Draft | undefined {
  const meaning = meaningOf(context.library.builder!.getters, getter.name);
  if (meaning) return { ...draft, next: { ...draft.next, [meaning]: true } };
  const following = getter.parent.kind === 'member' ? callOf(getter.parent) : undefined;
  const rule = following && context.starts.ruleOf(following.name);
  return (rule?.filter ?? rule?.action)
    ? { ...draft, unknown: unknownName(getter, 'getter', getter.name) }
    : undefined;
}

/** Whether the adapter, or the project's config, says what a call on a builder does. */
export function isKnownStep({ services, library, starts }: Context, call: Call): boolean {
  return (
    !!starts.ruleOf(call.name) ||
    (library.builder!.harmless?.includes(call.name) ?? false) ||
    services.adapters.flagNames.has(call.name) ||
    callsNamed(services, services.config.scopes, call)
  );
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
  const rule = context.starts.ruleAt(call);
  const args = call.args.map((expr) => ({ expr, frame }));
  if (!rule) {
    if (callsNamed(services, services.config.scopes, call))
      return withFilter(given, 'and', { kind: 'trusted', name: call.name });
    return { ...given, options: [...given.options, { expr: call, frame }, ...args] };
  }
  if (rule.joinsUpdate && given.action === 'update')
    return joined(context, walk, given, { join: 'inner' }, call, args);
  let draft: Draft = {
    ...given,
    outcome: rule.outcome ?? given.outcome,
    immediate: rule.immediate,
    isRun: rule.runs && !!rule.outcome,
  };
  if (rule.action) draft = { ...draft, action: rule.action, operation: call.name };
  if (rule.overwrites) draft.overwrites = true;
  if (rule.unfiltered) draft.unfiltered = true;
  if (rule.unjoined) draft.on = ANY_ROW;
  if (rule.ignores) draft.ignoresConflicts = true;
  if (rule.groups) draft.grouped = true;
  if (rule.gives) draft.gives = { ...(rule.action ? undefined : draft.gives), ...rule.gives };
  // `update('title', title)` has a value in the place where `update({ title }, ['id'])` has columns.
  const returned =
    rule.returns === undefined || isColumnAndValue(context, rule, args)
      ? []
      : args.slice(rule.returns, rule.returns + 1);
  if (returned.length > 0) draft = withSelection(context, draft, 'fields', returned);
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
  if (rule.filter) return filtered(context, draft, rule, call, args.slice(rule.table ? 1 : 0));
  if (rule.scopes) return withFilter(draft, 'and', defaultFilters(context, draft, args[0]));
  if (rule.join) return joined(context, walk, draft, rule, call, args.slice(rule.joinAt));
  if (rule.conflict !== undefined) return conflicting(context, walk, draft, args[rule.conflict]);
  return rule.applies === undefined ? draft : applied(context, walk, draft, rule.applies, args);
}

function isColumnAndValue({ services }: Context, { writes }: StepRule, [first]: Term[]): boolean {
  return !!writes && !!first && textsOf(services, first) !== undefined;
}

function filtered(context: Context, draft: Draft, rule: StepRule, call: Call, args: Term[]): Draft {
  const { or, not } = draft.next ?? {};
  const table = draft.source?.table ?? undefined;
  const given = not ? ANY_ROW : stepFilter(context, rule, withParameters(context, call, args), call, table);
  // After the getter, each field of `.or.where({ a, b })` is an arm of its own.
  const isSplit = or && args.length === 1 && given.kind === 'all' && given.parts.length > 1;
  const filter: Predicate = isSplit ? { kind: 'any', parts: given.parts, bare: true } : given;
  return withFilter({ ...draft, next: undefined }, or ? 'or' : rule.filter!, filter);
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
  if (!(context.library.repositories ?? context.library.mapper)) {
    const [table, ...others] = first ? tablesIn(first) : [];
    const joined = [...draft.joined, ...others.map((other) => sourceOf(context, other))];
    return table ? { source: typedSource(context, call, table), joined } : {};
  }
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
  // `relation('members')` names a field of the entity that the builder already has.
  if (rule.action && context.services.catalogue.schemaOf(known?.table)?.relation(named.table ?? ''))
    return {};
  return {
    source: {
      ...(named.table === null && known && rule.action ? known : named),
      alias: rule.action ? undefined : aliasIn(second),
    },
    written:
      rule.action && second && aliasIn(second) === undefined
        ? [{ kind: 'object', value: second }]
        : draft.written,
  };
}

function conflicting(context: Context, walk: BuilderWalk, draft: Draft, target: Term | undefined): Draft {
  if (!target) return draft;
  const { root, frame } = locate(target);
  if (root.kind === 'function') {
    const after = walk.apply(target, { ...draft, conflict: undefined });
    if (!after)
      return { ...draft, overwrites: true, open: unread('what it does on a conflict could not be read') };
    // The target of a conflict may be an `expression`, which is also the name of a step that gives rows.
    const written = after.written.filter((part) => part.onConflict ?? draft.written.includes(part));
    return { ...after, row: draft.row, written };
  }
  if (root.kind !== 'object' && context.library.builder!.conditions === 'expression')
    return withWritten({ ...draft, open: unread('what it does on a conflict could not be read') }, [
      { kind: 'object', value: target, path: ['set'] },
    ]);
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
