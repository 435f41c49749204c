/** What the census knows about one data library. Argument positions count from zero. */
export interface DataLibrary {
  name: string;
  /** Switches it on when the project depends on or imports one of these. `*` is a wildcard. */
  packages: string[];
  builder?: BuilderStyle;
  models?: ModelStyle;
  repositories?: RepositoryStyle;
  sql?: SqlStyle;
  filters?: FilterStyle;
  schema?: SchemaFormat;
}

/** A `save` inserts a row, or overwrites the one that has its primary key. */
export type Action = 'read' | 'insert' | 'update' | 'delete' | 'upsert' | 'save';

/** What a call gives back. One that `throws` does so when no row matches. */
export type Outcome = 'one' | 'many' | 'throws';

/** Queries made by a chain of calls. */
export interface BuilderStyle {
  /** Steps that mark a chain as this library's, whatever it is called on. */
  starts: string[];
  /** Steps that do so only when the client or the table is known to be this library's. */
  hints?: string[];
  /** Names of the parameters on which only subqueries start. */
  subqueryMakers?: string[];
  /** The client is itself a function that takes a table. */
  callable?: boolean;
  /** A step changes the builder that it is called on. */
  mutable: boolean;
  /** How a step's arguments state a condition: `('id', '=', id)`, `('id = :id', { id })` or one expression. */
  conditions: 'columns' | 'text' | 'expression';
  /** Steps that are not listed leave the rows of a query as they are. */
  steps: Record<string, StepRule>;
}

export interface StepRule {
  /** How its condition joins the earlier ones. */
  filter?: 'and' | 'or' | 'replace';
  /** What its arguments say, where that is not a condition in the library's usual form. */
  test?: 'in' | 'null' | 'raw' | 'exists' | 'columns' | 'ids' | 'other';
  /** Its first argument is the table, or an alias for it. */
  table?: true;
  action?: Action;
  /** It drops all conditions when it is given this word. */
  clears?: string;
  /** Its first argument, or the one after the table, holds the new rows. */
  rows?: true;
  join?: 'inner' | 'outer';
  /** The argument that names the columns on which an insert may meet an existing row. */
  conflict?: number;
  /** An insert overwrites the row that it meets. */
  overwrites?: true;
  /** It hands the builder to the function at this position; at 1, only if the first argument is true. */
  applies?: 0 | 1;
  /** It names a subquery, which later steps use like a table. */
  defines?: true;
  /** A builder among its arguments is a query of its own. */
  embeds?: true;
  copies?: true;
  runs?: true;
  /** With a synchronous driver, its result needs no `await`. */
  immediate?: true;
  outcome?: Outcome;
}

export interface Method {
  action: Action;
  outcome: Outcome;
  /** Where the filter is: an argument, then a path inside it. */
  where?: [number, ...string[]];
  /** Where the new rows are. */
  rows?: [number, ...string[]];
  /** The argument that names the columns on which an insert may meet an existing row. */
  conflict?: number;
  /** The filter must name a unique row, so the library refuses one that is left empty. */
  unique?: true;
}

/** Calls of the form `client.model.method(options)`. */
export interface ModelStyle {
  /** A member that stands between the client and the model. */
  through?: string;
  methods: Record<string, Method>;
  /** Methods whose names other objects have too. */
  ambiguous?: string[];
}

/** Calls on an entity's repository, on its class, or on a manager that is given the entity first. */
export interface RepositoryStyle {
  /** Calls and decorators that give the repository of the entity they are passed. */
  sources: string[];
  /** Types whose first argument is the entity. */
  types: string[];
  /** Names of the members, variables and types that hold a manager. */
  managers: string[];
  /** Methods that make an entity out of their arguments. */
  makers: string[];
  /** Methods that an entity has for writing itself. */
  own: string[];
  methods: Record<string, Method>;
}

export interface SqlStyle {
  /** Calls whose first argument is a statement, and whose other arguments are bound to it. */
  calls?: string[];
  /** Template tags that bind their values. */
  tags?: string[];
  /** Calls on a prepared statement that bind its values. */
  binders?: string[];
  /** Calls that put text into a tagged template as it is. */
  verbatim?: string[];
}

export type Operator = 'and' | 'or' | 'equal' | 'in' | 'null' | 'exists' | 'raw' | 'group' | 'other';

export interface FilterStyle {
  /** Values for which an object filter leaves the condition out. */
  drops?: ('undefined' | 'null')[];
  /** The special keys of an object filter. `through` leads into a relation. */
  keys?: Record<string, Operator | 'through'>;
  /** Functions that make a condition, or the value side of one. */
  functions?: Record<string, Operator>;
}

/** Where a library keeps what it knows of tables. Each format has a reader in `tables/schemas`. */
export type SchemaFormat = 'prisma' | 'drizzle' | 'typeorm' | 'kysely' | 'knex';

/** Gives several names one meaning. */
export function each<const Meaning>(names: string, meaning: Meaning): Record<string, Meaning> {
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, meaning]));
}
