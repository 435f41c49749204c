import type { Term } from '../calls/flow/frame.js';
import type { Node } from '../facts/syntax.js';
import { remember } from '../support/collections.js';
import type { Query } from './query.js';

export interface ColumnRef {
  name: string;
  /** The alias or table that qualifies it. */
  of?: string | undefined;
}

/** The column is the value or, with `many`, one of its items. */
export interface Equals {
  kind: 'equals';
  column: ColumnRef;
  /** Missing where it is written in SQL, or bound out of sight. */
  value?: Term | undefined;
  many?: boolean | undefined;
  /** The values for which the library leaves the condition out. */
  drops?: readonly ('undefined' | 'null')[] | undefined;
}

export interface IsNull {
  kind: 'null';
  column: ColumnRef;
  /** Where the code says so. Missing when the statement itself has just found a bound value to be null. */
  at?: Term | undefined;
}

/** A row that was not made in sight: loaded, given or instantiated. */
interface Entity {
  kind: 'entity';
  value: Term;
}

export interface Unread {
  kind: 'unread';
  reason: string;
  /** The filter object, whose declared type or origin may still tell. */
  value?: Term | undefined;
  /** Where the filter is inside `value`, if that is a whole object of options. */
  path?: readonly string[] | undefined;
  /** The keys that stand before it in `{ tenantId, ...value }`, and that it may therefore replace. */
  overrides?: readonly string[] | undefined;
  /** The method, getter, operator or option that the adapter does not know. It is reported as a gap. */
  unknown?: Node | undefined;
}

interface Combination {
  /** `any` is the database's OR. `either` is the program's: one part for each branch. */
  kind: 'all' | 'any' | 'either';
  parts: readonly Predicate[];
  /** An OR in text with no brackets round it, whose outer arms take in the conditions beside it. */
  bare?: true;
}

/** What holds for every row that a query touches, or that it inserts. Only what can scope is kept. */
export type Predicate =
  | Equals
  | IsNull
  | Entity
  | Combination
  | { kind: 'link'; left: ColumnRef; right: ColumnRef }
  /** `column IN (query)`, or with no column `EXISTS (query)`. */
  | { kind: 'subquery'; column?: ColumnRef | undefined; query: Query }
  | { kind: 'related'; table: string; where: Predicate; name?: string }
  /** Made by one of the functions that the `scopes` setting names. */
  | { kind: 'trusted'; name: string; call?: Term | undefined }
  | Unread;

export const ANY_ROW: Predicate = { kind: 'all', parts: [] };

function combine(kind: 'all' | 'any' | 'either', given: readonly Predicate[]): Predicate {
  const parts = [...new Set(given)];
  return parts.length === 1 ? parts[0]! : parts.length === 0 ? ANY_ROW : { kind, parts };
}

export function all(parts: readonly Predicate[]): Predicate {
  return combine(
    'all',
    parts.filter((part) => part !== ANY_ROW),
  );
}

export function any(parts: readonly Predicate[]): Predicate {
  return combine('any', parts);
}

export function either(parts: readonly Predicate[]): Predicate {
  return combine('either', parts);
}

export function unread(reason: string, value?: Term): Unread {
  return { kind: 'unread', reason, value };
}

export function unknownName(
  at: Node,
  what: 'method' | 'getter' | 'operator' | 'option',
  name: string,
): Unread {
  return { kind: 'unread', reason: `the ${what} ${name || '[computed]'} is not known`, unknown: at };
}

/** `documents.id`, `"d"."id"` or `id`. */
export function columnRef(text: string): ColumnRef {
  const [name = '', of] = text.replace(/["`]/g, '').split('.').reverse();
  return { name, of };
}

/** Whether, on some branch, it is an OR in text with no brackets round it. */
export function isBareOr(predicate: Predicate): boolean {
  return branchesOf(predicate).some((branch) => branch.kind === 'any' && branch.bare);
}

/** What a predicate may come to, on each branch of the program. */
export function branchesOf(root: Predicate): Predicate[] {
  const found = new Set([root]);
  for (const predicate of found)
    if (predicate.kind === 'either') for (const part of predicate.parts) found.add(part);
  return [...found].filter(({ kind }) => kind !== 'either');
}

/** Whether a test holds for some part of every conjunction that the predicate may come to. */
export function always(root: Predicate, test: (leaf: Predicate) => boolean): boolean {
  // Branches share their earlier conditions, so a walk with no memory would take exponential time.
  const known = new Map<Predicate, boolean>();
  const visit = (predicate: Predicate): boolean => {
    let result = known.get(predicate);
    if (result !== undefined) return result;
    if (!('parts' in predicate)) result = test(predicate);
    else result = predicate.kind === 'all' ? predicate.parts.some(visit) : predicate.parts.every(visit);
    known.set(predicate, result);
    return result;
  };
  return visit(root);
}

/** Whether the program picks among parts of it. */
export function hasBranches(root: Predicate): boolean {
  return root.kind === 'either' || ('parts' in root && root.parts.some(hasBranches));
}

export function leavesOf(root: Predicate): Predicate[] {
  const found = new Set([root]);
  for (const predicate of found)
    if ('parts' in predicate) for (const part of predicate.parts) found.add(part);
  return [...found].filter((predicate) => !('parts' in predicate));
}

/** The leaves of a predicate, with those inside its relations and subqueries. */
export function allLeavesOf(root: Predicate): Predicate[] {
  return leavesOf(root).flatMap((leaf) => {
    const inner =
      leaf.kind === 'related' ? leaf.where : leaf.kind === 'subquery' ? leaf.query.where : undefined;
    return inner ? [leaf, ...allLeavesOf(inner)] : leaf;
  });
}

export function mapLeaves(root: Predicate, change: (leaf: Predicate) => Predicate): Predicate {
  const known = new Map<Predicate, Predicate>([[ANY_ROW, ANY_ROW]]);
  const visit = (predicate: Predicate): Predicate =>
    remember(known, predicate, () => {
      if (!('parts' in predicate)) return change(predicate);
      const parts = predicate.parts.map(visit);
      return predicate.kind === 'all' ? all(parts) : { ...predicate, parts };
    });
  return visit(root);
}
