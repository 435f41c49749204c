import type { StepRule } from '../../adapters/data/library.js';
import type { Term } from '../../calls/flow/frame.js';
import type { Call } from '../../facts/syntax.js';
import { locate } from '../../values/locate.js';
import { textsOf } from '../../values/texts.js';
import type { Context } from '../context.js';
import { stepFilter } from '../filters/step-filter.js';
import { all, ANY_ROW, unread, type Predicate } from '../predicate.js';
import { namedSource, sourceOf } from '../sources.js';
import { EMPTY_DRAFT, filterOf, linksIn, type Draft } from './draft.js';
import { withParameters } from './parameters.js';
import type { BuilderWalk } from './walk.js';

const RAW_JOIN = /^\s*(\w*).*?\bjoin\s+([\w."`]+(?:\s+(?:as\s+)?(?!on\b|using\b)\w+)?)/is;

/** The tables of an argument that is one, or a list of them. */
export function tablesIn(term: Term): Term[] {
  const { root, path, frame } = locate(term);
  return root.kind === 'array' && path.length === 0 ? root.items.map((expr) => ({ expr, frame })) : [term];
}

/** The draft after a step that joins a table. */
export function joined(
  context: Context,
  walk: BuilderWalk,
  draft: Draft,
  rule: StepRule,
  call: Call,
  args: Term[],
): Draft {
  const [target, ...rest] = args;
  if (!target) return draft;
  if (rule.join === 'raw') return joinedByText(context, draft, target);
  if (context.library.builder!.conditions === 'text') return joinedEntity(context, draft, rule, call, args);
  const test = context.library.builder!.conditions === 'columns' ? 'columns' : undefined;
  const grouped =
    test &&
    rest.length === 1 &&
    locate(rest[0]!).root.kind === 'function' &&
    walk.apply(rest[0]!, EMPTY_DRAFT);
  const on = grouped ? filterOf(grouped) : stepFilter(context, { test }, rest, call);
  const sources = tablesIn(target).map((table) => ({
    ...sourceOf(context, table),
    ...(rule.join !== 'inner' && { on }),
  }));
  return { ...draft, joined: [...draft.joined, ...sources], on: all([draft.on, ...kept(rule, on)]) };
}

/** A row that fails the condition of an outer join is still there, with nulls beside it. */
function kept({ join }: StepRule, on: Predicate): Predicate[] {
  return join === 'inner' ? [on] : linksIn(on);
}

function joinedByText({ services }: Context, draft: Draft, text: Term): Draft {
  const [, side, table] = RAW_JOIN.exec(textsOf(services, text)?.[0] ?? '') ?? [];
  const on = side?.toLowerCase() === 'left' ? ANY_ROW : unread('a join in SQL is not read');
  const sources = table && !/^lateral\b/i.test(table) ? [namedSource(table)] : [];
  return { ...draft, joined: [...draft.joined, ...sources], on: all([draft.on, on]) };
}

/** Reads `(Entity, alias, condition)` and `('alias.relation', alias, condition)`. */
function joinedEntity(
  context: Context,
  draft: Draft,
  rule: StepRule,
  call: Call,
  [target, name, ...rest]: Term[],
): Draft {
  const { services } = context;
  const alias = name && textsOf(services, name)?.[0];
  const [holder, field] = textsOf(services, target!)?.[0]?.split('.') ?? [];
  const owner = [draft.source, ...draft.joined].find((other) => other?.alias === holder);
  const table = field
    ? (services.catalogue.schemaOf(owner?.table)?.relation(field)?.target ?? field)
    : sourceOf(context, target!).table;
  const source = { table, alias };
  const links: Predicate[] = field
    ? [{ kind: 'link', left: { name: '', of: holder }, right: { name: '', of: alias } }]
    : [];
  const where = stepFilter(context, {}, withParameters(context, call, rest), call);
  return {
    ...draft,
    joined: [...draft.joined, source],
    on: all([draft.on, ...links, ...kept(rule, where)]),
    loaded: rule.loads && field ? [...draft.loaded, { holder, field, source, where }] : draft.loaded,
  };
}
