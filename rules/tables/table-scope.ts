import type { Action } from '../adapters/data/library.js';
import type { Expr } from '../facts/syntax.js';

/** An option of a call, given as true or as false. */
export interface Switch {
  option: string;
  is: boolean;
}

/** What a library adds to a table's queries by itself: a scope, a default filter, a hook or a policy. */
export interface TableScope {
  /** The name by which a call asks for it. */
  name: string;
  /** How the census names it. */
  label: string;
  /** The `name` of the library that applies it, which is the one that reads the schema. */
  library?: string;
  /** It applies without being asked for. */
  isDefault: boolean;
  /** The filter, or a function that gives it. */
  filter?: Expr | undefined;
  /** The member of that value which holds the filter. */
  member?: string | undefined;
  /** A call's own condition on the same key takes the place of the filter's. */
  yields?: boolean | undefined;
  /** Where there is no filter to read: whether it keeps a call to the caller's rows, or does so only in part. */
  confines?: 'always' | 'partly' | undefined;
  /** It is a hook, and runs before the events for which this is true. */
  runsBefore?: ((event: string) => boolean) | undefined;
  /** Without a list, a filter covers whatever finds rows, and a hook whatever it runs before. */
  actions?: readonly Action[] | undefined;
  /** Any one of these switches it off. */
  offWith?: readonly Switch[] | undefined;
  /** It applies only to a call that has all the switches of one of these lists. */
  onlyWith?: readonly (readonly Switch[])[] | undefined;
}
