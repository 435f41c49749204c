import type { Action, Outcome } from '../../adapters/data/library.js';
import { unique } from '../../support/collections.js';
import type { Term } from '../../calls/flow/frame.js';
import { all, any, ANY_ROW, either, unread, type Predicate } from '../predicate.js';
import type { Query, Source } from '../query.js';

/** A builder's query so far. Drafts never change, so branches can share them. */
export interface Draft {
  operation: string;
  action: Action;
  outcome: Outcome;
  immediate?: boolean | undefined;
  source?: Source | undefined;
  joined: readonly Source[];
  /** The conditions of its joins. */
  on: Predicate;
  /** `a AND b OR c AND d` has one closed arm, and `c AND d` open. */
  closed: readonly Predicate[];
  open?: Predicate | undefined;
  row?: Predicate | undefined;
  conflict?: string[] | undefined;
  overwrites?: boolean | undefined;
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
  defined: [],
  options: [],
};

export function withFilter(draft: Draft, how: 'and' | 'or' | 'replace', filter: Predicate): Draft {
  const { closed, open } = draft;
  if (filter.kind === 'any' && filter.bare) {
    return filter.parts.reduce((joined, arm, at) => withFilter(joined, at === 0 ? how : 'or', arm), draft);
  }
  if (filter.kind === 'either' && filter.parts.some((part) => part.kind === 'any' && part.bare)) {
    return filter.parts.map((part) => withFilter(draft, how, part)).reduce(merge);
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
    options: unique([...one.options, ...other.options]),
  };
}

export function filterOf({ closed, open }: Draft): Predicate {
  return any([...closed, open ?? ANY_ROW]);
}

export function finish(draft: Draft): Query {
  const { operation, outcome, immediate, source = { table: null }, defined, overwrites } = draft;
  const action = draft.action === 'insert' && overwrites ? 'upsert' : draft.action;
  const isNew = action === 'insert' || action === 'upsert' || action === 'save';
  return {
    operation: action === 'upsert' ? action : operation,
    action,
    outcome: action === 'insert' ? 'throws' : outcome,
    immediate,
    sources: [source, ...draft.joined].map((one) =>
      defined.includes(one.table ?? '') ? { table: null, alias: one.alias, derived: [] } : one,
    ),
    where: all([draft.on, filterOf(draft)]),
    row: isNew ? (draft.row ?? unread('its rows could not be read')) : undefined,
    conflict: overwrites ? (draft.conflict ?? []) : undefined,
    options: [...draft.options],
  };
}
