import type { Action, Outcome } from '../adapters/data/library.js';
import type { Call, Expr } from '../facts/syntax.js';
import type { Frame, Term } from '../calls/flow/frame.js';
import type { Type } from '../program/types/type.js';
import { derive } from '../support/tracking/derive.js';
import { leavesOf, type ColumnRef, type Predicate } from './predicate.js';

/** A table that a query reads or writes. */
export interface Source {
  /** Null where its name could not be read, or differs from one caller to the next. */
  table: string | null;
  alias?: string | undefined;
  /** The tables that it may be, where there are several. */
  candidates?: string[] | undefined;
  /** The row type that the call states for it. */
  rowType?: Type[] | undefined;
  /** It is no table, but the result of these. Empty where they are sites of their own. */
  derived?: Query[] | undefined;
  /** The condition of the outer join that brings it in. It holds only where that has found a row. */
  on?: Predicate | undefined;
}

/** Part of what a statement stores. A later part overrides an earlier one. */
export type Written =
  /** `value` is missing where the database computes it. */
  (
    | { kind: 'column'; column: string; value?: Term | undefined }
    /** An object, or a list of objects, whose keys are columns or relations. It is at `path` inside `value`. */
    | { kind: 'object'; value: Term; path?: readonly string[] | undefined }
  ) & {
    /** An upsert stores it in the row that it meets, so it overrides nothing of the new row. */
    onConflict?: boolean | undefined;
    /** Only some branches store it, so it overrides nothing for certain. */
    optional?: boolean | undefined;
  };

/** Related rows that are loaded with each row, by the field that holds them. */
export type Included = Record<string, { table: string; where: Predicate; included?: Included | undefined }>;

/** What the awaited call gives, where `outcome` does not say it all. */
export interface Result {
  /** A `count` is falsy when no row matches. A `summary`, such as `SELECT count(*)`, has a row even then. */
  shape?: 'count' | 'summary' | undefined;
  /** What stands for the one row when none matches. */
  missing?: 'null' | 'undefined' | undefined;
  /** The member of the value that holds the result: `rows`, `data`, or `0` of a pair. */
  under?: string | undefined;
  /**
   * The fields that are renamed or come from a joined table. `*` as a name stands for that table's whole row, and
   * an empty name for a computed value. The key `*` holds the table of all other fields; `a.b` is a nested field.
   */
  fields?: Record<string, ColumnRef> | undefined;
  /** A member beside `under` that counts the rows, as `rowCount` does. */
  count?: string | undefined;
  /** A member beside `under` that is truthy when no row matches, as `error` is in `{ data, error }`. */
  failure?: string | undefined;
  /** Each item is the value of this column, and no row. */
  column?: ColumnRef | undefined;
  included?: Included | undefined;
}

/** An existing row that a write points at through its nested data. */
export interface Reference {
  table: string;
  where: Predicate;
  /** The way to it from the query's own table, such as `project` or `tasks.assigneeId`. */
  field: string;
}

/** One statement, in terms that are the same for every library. */
export interface Query {
  operation: string;
  action: Action;
  outcome: Outcome;
  /** Its result needs no `await`. */
  immediate?: boolean | undefined;
  /** The table that it is about, then those that it joins. */
  sources: Source[];
  where: Predicate;
  /** The library refuses a filter that does not name one row by a unique key, given as plain values. */
  unique?: true | undefined;
  row?: Predicate | undefined;
  /** What an insert, an update or either half of an upsert stores, scoping or not. */
  written?: Written[] | undefined;
  /** The rows that it connects, and those that nested rows point at. Its own foreign keys are in `written`. */
  references?: Reference[] | undefined;
  /** It runs beside the call's first query, as a write to related rows does. It has no part in the call's result. */
  nested?: true | undefined;
  /** The database refuses a stored tenant key that is not the caller's. */
  checksTenant?: boolean | undefined;
  result?: Result | undefined;
  /** An insert that leaves an existing row alone, and so does not show that its key is new. */
  ignoresConflicts?: boolean | undefined;
  /** The columns on which a new row may meet, and overwrite, an existing one. */
  conflict?: string[] | undefined;
  /** The arguments in which a bypass flag may stand. */
  options?: Term[] | undefined;
}

/** A call of a data library, before it is judged. */
export interface DataCall {
  /** The whole call, or the last call of the chain that starts the builder. */
  call: Call;
  form: string;
  /** For a call that runs a prepared statement: where that is written. */
  prepared?: Call | undefined;
  /** It is an ordinary call, such as of a transaction, and its queries run once that has ended. */
  isAfter?: true | undefined;
  /** What it is called on. */
  client: Expr;
  /** The calls whose value is its result. */
  results: Expr[];
  /** What it runs for every caller: several statements where branches or uses differ. Never empty. */
  queries: Query[];
}

/** The same, as the code that found it in one version of its file gives it. */
export interface FoundCall extends DataCall {
  /** What it runs for one caller. */
  read(frame: Frame): Query[];
}

/** Every trace that comes to a query asks, and a predicate never changes. */
const hasUnreadLeaf = derive(
  (predicate: Predicate): boolean =>
    leavesOf(predicate).some(({ kind }) => kind === 'unread' || kind === 'entity'),
  { weak: true },
);

export function hasUnreadPart({ where, row }: Query): boolean {
  return hasUnreadLeaf(where) || (row !== undefined && hasUnreadLeaf(row));
}
