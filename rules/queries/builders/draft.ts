import type { Action, DataLibrary, Gives, Outcome, ResultStyle } from '../../adapters/data/library.js';
import { unique } from '../../support/collections.js';
import type { Term } from '../../calls/flow/frame.js';
import {
  all,
  any,
  ANY_ROW,
  branchesOf,
  either,
  isBareOr,
  unread,
  type ColumnRef,
  type Predicate,
} from '../predicate.js';
import type { Included, Query, Result, Source, Written } from '../query.js';

/** A builder's query so far. Drafts never change, so branches can share them. */
export interface Draft {
  operation: string;
  action: Action;
  outcome: Outcome;
  /** The step that set the outcome also ran the query. */
  isRun?: boolean | undefined;
  immediate?: boolean | undefined;
  source?: Source | undefined;
  joined: readonly Source[];
  /** The conditions of its joins. */
  on: Predicate;
  /** `a AND b OR c AND d` has one closed arm, and `c AND d` open. */
  closed: readonly Predicate[];
  open?: Predicate | undefined;
  /** What getters have said of the next condition. */
  next?: { or?: boolean; not?: boolean } | undefined;
  unfiltered?: boolean | undefined;
  /** A step that the adapter does not know. Nothing can be said of the query after it. */
  unknown?: Predicate | undefined;
  row?: Predicate | undefined;
  conflict?: string[] | undefined;
  overwrites?: boolean | undefined;
  ignoresConflicts?: boolean | undefined;
  written: readonly Written[];
  gives?: Gives | undefined;
  /** A step has named what it gives back. */
  selects?: boolean | undefined;
  /** Missing until a step names the fields of the result. */
  fields?: Record<string, ColumnRef> | undefined;
  column?: ColumnRef | undefined;
  grouped?: boolean | undefined;
  /** The relations that its joins load, each with its own alias and that of its holder. */
  loaded: readonly { holder: string | undefined; field: string; source: Source; where: Predicate }[];
  /** The names of its subqueries. */
  defined: readonly string[];
  options: readonly Term[];
}

export const EMPTY_DRAFT: Draft = {
  operation: 'select',
  action: 'read',
  outcome: 'many',
  joined: [],
  on: ANY_ROW,
  closed: [],
  written: [],
  loaded: [],
  defined: [],
  options: [],
};

export function withFilter(draft: Draft, how: 'and' | 'or' | 'replace', filter: Predicate): Draft {
  const { closed, open } = draft;
  if (filter.kind === 'any' && filter.bare) {
    return filter.parts.reduce((joined, arm, at) => withFilter(joined, at === 0 ? how : 'or', arm), draft);
  }
  if (isBareOr(filter)) {
    return branchesOf(filter)
      .map((part) => withFilter(draft, how, part))
      .reduce(merge);
  }
  if (how === 'replace') return { ...draft, closed: [], open: filter };
  if (how === 'or' && open) return { ...draft, closed: [...closed, open], open: filter };
  return { ...draft, open: open ? all([open, filter]) : filter };
}

/** The draft after a branch. */
export function merge(one: Draft, other: Draft): Draft {
  if (one === other) return one;
  return {
    ...(one.action === 'read' ? other : one),
    outcome: one.outcome === other.outcome ? one.outcome : 'many',
    joined: unique([...one.joined, ...other.joined]),
    on: either([one.on, other.on]),
    closed: unique([...one.closed, ...other.closed]),
    open: (one.open ?? other.open) && either([one.open ?? ANY_ROW, other.open ?? ANY_ROW]),
    row: one.row && other.row ? either([one.row, other.row]) : (one.row ?? other.row),
    written: mergeWritten(one.written, other.written),
    next: one.next ?? other.next,
    unfiltered: one.unfiltered ?? other.unfiltered,
    unknown: one.unknown ?? other.unknown,
    ignoresConflicts: one.ignoresConflicts ?? other.ignoresConflicts,
    overwrites: one.overwrites ?? other.overwrites,
    conflict: one.conflict ?? other.conflict,
    fields: (one.fields ?? other.fields) && { ...one.fields, ...other.fields },
    loaded: unique([...one.loaded, ...other.loaded]),
    options: unique([...one.options, ...other.options]),
  };
}

function mergeWritten(one: readonly Written[], other: readonly Written[]): readonly Written[] {
  if (one === other) return one;
  const isIn = (parts: readonly Written[], part: Written): boolean =>
    parts.some(({ kind, value }) => kind === part.kind && value && value === part.value) ||
    parts.includes(part);
  const added = other.filter((part) => !isIn(one, part));
  return [...one, ...added].map((part) =>
    isIn(one, part) && isIn(other, part) ? part : { ...part, optional: true },
  );
}

/** The links between columns that hold for every row of a join. */
export function linksIn(on: Predicate): Predicate[] {
  return on.kind === 'all' ? on.parts.flatMap(linksIn) : on.kind === 'link' ? [on] : [];
}

export function filterOf({ closed, open }: Draft): Predicate {
  return any([...closed, open ?? ANY_ROW]);
}

export function finish(draft: Draft, { builder, results }: DataLibrary): Query {
  const { operation, immediate, source = { table: null }, defined, overwrites } = draft;
  const action = draft.action === 'insert' && overwrites ? 'upsert' : draft.action;
  const isNew = action === 'insert' || action === 'upsert' || action === 'save';
  // A link is kept: where its join is left out, a condition on the other table makes the statement fail.
  const on = builder?.dropsJoins?.includes(action) ? all(linksIn(draft.on)) : draft.on;
  return {
    operation: action === 'upsert' ? action : operation,
    action,
    outcome: outcomeOf(draft),
    immediate,
    sources: [source, ...draft.joined].map((one) =>
      defined.includes(one.table ?? '') ? { table: null, alias: one.alias, derived: [] } : one,
    ),
    where: draft.unknown ?? (draft.unfiltered ? ANY_ROW : all([on, filterOf(draft)])),
    row: isNew ? (draft.unknown ?? draft.row ?? unread('its rows could not be read')) : undefined,
    written: action === 'read' || action === 'delete' ? undefined : [...draft.written],
    result: resultOf(draft, results),
    ignoresConflicts: draft.ignoresConflicts,
    conflict: overwrites ? (draft.conflict ?? []) : undefined,
    options: [...draft.options],
  };
}

/** A write that returns its rows gives a list of them, in place of their count. */
function givenBy({ action, selects, gives, grouped }: Draft): Gives | undefined {
  const isRows = action === 'read' ? grouped && gives?.shape === 'summary' : selects;
  return isRows ? undefined : gives;
}

function outcomeOf(draft: Draft): Outcome {
  const { action, selects, outcome, isRun } = draft;
  if (action !== 'read' && selects && !isRun) return 'many';
  // A count or a summary is there even when no row matches, so nothing is thrown.
  return outcome === 'throws' && givenBy(draft)?.shape ? 'one' : outcome;
}

function resultOf(draft: Draft, style: ResultStyle | undefined): Result {
  const { column, source, joined, action } = draft;
  const isNested = style?.nestsJoins && action === 'read' && joined.length > 0 && !draft.fields;
  const names = isNested ? [source, ...joined].flatMap((one) => one?.alias ?? one?.table ?? []) : [];
  return {
    missing: style?.missing,
    ...givenBy(draft),
    fields: isNested ? Object.fromEntries(names.map((of) => [of, { name: '*', of }])) : draft.fields,
    column,
    included: includedIn(source?.alias, draft.loaded),
  };
}

function includedIn(alias: string | undefined, loaded: Draft['loaded']): Included | undefined {
  const others = loaded.filter(({ holder }) => holder !== alias);
  const entries = loaded.flatMap(({ holder, field, source, where }): [string, Included[string]][] =>
    holder === alias && source.table
      ? [[field, { table: source.table, where, included: includedIn(source.alias, others) }]]
      : [],
  );
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
