import type { Method } from './library.js';

/** An argument, or a member of one: `[0, 'where']`. */
export type ArgumentPath = [number, ...string[]];

/**
 * An object mapper: calls on a model (`Hive.destroy(options)`), on a client that is told the table
 * (`em.find(Hive, filter)`), or on a row (`hive.save()`).
 */
export interface MapperStyle {
  /** Positions count from the first argument after the table, where a client is given one. */
  methods: Record<string, MapperMethod>;
  /** The methods with which a row writes itself. */
  rowMethods?: Record<string, MapperMethod>;
  /** The verbs with which a row reaches its associations, as in `hive.getFrames()` and `hive.$get('frames')`. */
  associations?: Record<string, AssociationVerb>;
  client?: MapperClient;
  /** Calls and decorators that give the model which they are passed, or whose name they are passed. */
  sources?: string[];
  /** Types of a model, whose first argument is the type of its rows. */
  types?: string[];
  /** Members of a model that give it again: the `same`, with the `scopes` that they name, or `bare` of all hooks. */
  variants?: Record<string, 'same' | 'scopes' | 'bare'>;
  /** Methods of a model that make a row, and do not store it. */
  makers?: string[];
  /** Calls that stand for the id that is their last argument. */
  references?: string[];
  /** Calls that copy values into a row: `row.set(values)`, or `em.assign(row, values)`. */
  assigners?: string[];
  /** The calls that may follow a method in its chain. Any other makes the query unknown. */
  steps?: Record<string, MapperStep>;
  /** What the members of a method's options do. */
  options?: Record<string, OptionMeaning>;
  /** The keys of an update that hold `values` to store, or name columns that are `computed`. */
  updates?: Record<string, 'values' | 'computed'>;
  /** The stages of a pipeline. After one that is not listed, a filter is no longer about the table's own columns. */
  stages?: Record<string, 'filter' | 'keeps' | 'unread'>;
  /** The methods of a model, a client or a row that touch no rows, or only those of rows that are already loaded. */
  harmless?: string[];
}

export type AssociationVerb = 'read' | 'count' | 'insert' | 'link' | 'unlink';

export interface MapperClient {
  /** Names of the variables, members and types that hold it. `*` is a wildcard. */
  names: string[];
  /** The member of the first argument that names the table. Without it, the first argument is the table. */
  table?: string;
  /** Methods whose first argument is a row, or a list of rows. */
  rowMethods?: Record<string, MapperMethod>;
  /** Calls that store the changes made to loaded rows. */
  flushes?: string[];
}

export interface MapperMethod extends Pick<
  Method,
  'action' | 'outcome' | 'where' | 'rows' | 'changes' | 'gives'
> {
  /** Where the primary key is. Once it is given, `where` is not read. */
  id?: ArgumentPath;
  /** An id, a row, or a list of either may stand in place of the filter. */
  takesIds?: true;
  /** The argument that holds its options. */
  options?: number;
  /** The argument that is a list of `stages`. */
  pipeline?: number;
  /** It is given a list such as `[{ updateOne: { filter, update } }]`. Each key is read as one of these. */
  batch?: Record<string, MapperMethod>;
  /** Where no row matches it inserts one, made of its filter and the values here. */
  defaults?: ArgumentPath;
  /** The row that it gives is stored later, with what is assigned to it until then. */
  deferred?: true;
  /** The model's scopes and default filters do not apply. */
  unscoped?: true;
  /** The events whose hooks run before it, where that is not its own name. */
  hooks?: string[];
}

export interface MapperStep {
  /** A `merge` replaces the earlier conditions on the same keys. `or` takes a list of alternatives. */
  filter?: 'and' | 'or' | 'merge' | 'replace';
  /** Its argument is compared with the column that an earlier `where('column')` has named. */
  compares?: 'equal' | 'in';
  /** Its argument holds options. */
  options?: true;
  /** Its argument holds values to store. */
  changes?: true;
  /** Its arguments name references, whose rows are loaded in place of their ids. */
  loads?: true;
  /** It makes the query throw when no row matches. */
  throws?: true;
  /** Later filters are no longer about the table's own columns. */
  reshapes?: true;
  /** What it does to the rows is not read. */
  unread?: true;
}

/**
 * - `throws`, `answers`: when true, a call that finds no row throws, or no longer does.
 * - `upserts`, `ignores`, `overwrites`: when true, an update may insert; an insert skips, or overwrites, the row that it meets.
 * - `unfiltered`: when true, the filter is not used.
 * - `conflict`, `columns`: it lists the columns on which rows meet, or the only ones that are stored.
 * - `joins`: it lists related models, as `{ model, as, where, required }`.
 * - `scopes`: `false` switches all default filters off; a list or an object switches them by name.
 */
export type OptionMeaning =
  | 'throws'
  | 'answers'
  | 'upserts'
  | 'ignores'
  | 'overwrites'
  | 'unfiltered'
  | 'conflict'
  | 'columns'
  | 'joins'
  | 'scopes';

/** A client that applies the schema's access policies to the calls of another library. */
export interface PolicyClient {
  /** The `name` of that library. */
  wraps: string;
  /** The functions that make such a client. */
  makers: string[];
  /** Where a maker may be given a list of features, and the one that it must then hold. */
  features?: { at: ArgumentPath; needs: string };
}
