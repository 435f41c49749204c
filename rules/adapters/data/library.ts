import type { MapperStyle, PolicyClient } from './mapper.js';

/** What the census knows about one data library. Argument positions count from zero. */
export interface DataLibrary {
  name: string;
  /** Switches it on when the project depends on or imports one of these, or with none always. `*` is a wildcard. */
  packages: string[];
  /** What its clients are usually called, in lower case. It counts where a client's origin is not in sight. */
  clients?: string[];
  /** Calls with which another library hands out a client of this one. They switch it on too. */
  lentBy?: string[];
  builder?: BuilderStyle;
  models?: ModelStyle;
  repositories?: RepositoryStyle;
  mapper?: MapperStyle;
  policies?: PolicyClient;
  postgrest?: PostgrestStyle;
  sql?: SqlStyle;
  filters?: FilterStyle;
  results?: ResultStyle;
  schema?: SchemaFormat;
}

/** A `save` inserts a row, or overwrites the one that has its primary key. */
export type Action = 'read' | 'insert' | 'update' | 'delete' | 'upsert' | 'save';

/** What a call gives back. One that `throws` does so when no row matches. */
export type Outcome = 'one' | 'many' | 'throws';

/** A result that is no row. A `count` is falsy when no row matches, while a `summary` has a row even then. */
export interface Gives {
  shape?: 'count' | 'summary';
  /** The member of the value that holds the result. */
  under?: string;
  /** What stands for a missing row, where that is not the library's usual. */
  missing?: ResultStyle['missing'];
}

export interface ResultStyle {
  /** What stands for the one row when none matches. */
  missing: 'null' | 'undefined';
  /** Options that name the related rows to load. */
  includes?: string[];
  /** Functions that sum up many rows in one. */
  aggregates?: string[];
  /** A join with no list of columns gives `{ documents: row, projects: row }`. */
  nestsJoins?: true;
}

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
  steps: Record<string, StepRule>;
  /** The other methods, which leave the rows of a query as they are. One in neither list makes it unknown. */
  harmless?: string[];
  /** Getters in a chain, and what each does to the next condition. */
  getters?: Record<string, 'or' | 'not'>;
  /** Steps beside conditions and joins in which a builder is a subquery, and no site of its own. */
  nests?: string[];
  /** Statements from which the library, on some database, leaves the joins out. */
  dropsJoins?: Action[];
  /** Calls that name a value which is bound when a prepared statement runs. */
  placeholders?: string[];
}

export interface StepRule {
  /** How its condition joins the earlier ones. */
  filter?: 'and' | 'or' | 'replace';
  /** What its arguments say, where that is not a condition in the library's usual form. */
  test?:
    'in' | 'null' | 'raw' | 'exists' | 'columns' | 'ids' | 'entities' | 'options' | 'postgrest' | 'other';
  /** Its first argument is the table, or an alias for it. */
  table?: true;
  /** In an update, its table is joined, and is not the one that is written. */
  joinsUpdate?: true;
  action?: Action;
  /** The statement touches every row, whatever its conditions. */
  unfiltered?: true;
  /** It takes in the rows that fail the conditions of the joins. */
  unjoined?: true;
  /** With a name and a function, it adds a listener and does nothing else. */
  listens?: true;
  /** It sets named parameters: an object of them, or `(name, value)`. */
  binds?: true;
  /** It drops all conditions when it is given this word. */
  clears?: string;
  /** Its first argument, or the one after the table, holds the new rows. */
  rows?: true;
  /** It stores an object or `(column, value)`, or has the database compute the column that it names. */
  writes?: 'values' | 'computed';
  /** Its arguments name the fields of the result, whole tables, or the one column that is the result. */
  selects?: 'fields' | 'tables' | 'column';
  /** It makes one row of each group, so an aggregate no longer has a row where none matches. */
  groups?: true;
  gives?: Gives;
  /** The argument that, if it is given, names the columns that a write returns. */
  returns?: number;
  /** The rows that it joins are loaded into the field of their relation. */
  loads?: true;
  /** An insert leaves the row that it meets alone. */
  ignores?: true;
  /** A `raw` join is written in SQL. */
  join?: 'inner' | 'outer' | 'raw';
  /** The position of the joined table, where that is not first. */
  joinAt?: number;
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
  /** It applies the default filters of its table. */
  scopes?: true;
  copies?: true;
  /** It gives a new, empty builder. */
  restarts?: true;
  /** It gives something else than the builder, such as its text, and runs nothing. */
  leaves?: true;
  runs?: true;
  /** It gives a statement, which the steps that `run` may then be called on. */
  prepares?: true;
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
  /** Where the values are that it stores in the rows that it finds. */
  changes?: [number, ...string[]];
  /** The argument that names a column which the database computes, as in `increment(filter, 'views', 1)`. */
  computes?: number;
  /** The option that, when true, makes an insert leave the row that it meets alone. */
  ignores?: [number, string];
  gives?: Gives;
  /** The argument that names the columns on which an insert may meet an existing row. */
  conflict?: number;
  /** The argument whose primary key alone finds the rows. Its other fields are no conditions. */
  key?: number;
  /** Its arguments are in a language that is not read. */
  unread?: true;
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
  /** Every member that the options of a method may have. Any other makes the query unknown. */
  options?: string[];
  /** What each key under a relation does, in the data of a write. */
  nested?: Record<string, NestedWrite>;
  /** Calls on the client that run a command which is not read. */
  commands?: string[];
  /** Calls on the client that are given `name(...values)`, and run the file `folder/name.sql`. */
  statementFiles?: { calls: string[]; folder: string };
  /** A relation may be called on the result of a unique read, as in `findUnique(options).members()`. */
  fluent?: true;
  /** How the type of a model ends, as in `DocumentDelegate`. */
  typeSuffix?: string;
  /** Methods that a project adds to models, in `call({ [option]: { document: { method() {} } } })`. */
  extensions?: { calls: string[]; option: string; self: string };
}

/** Each place is a member of the key's value, or empty for that value itself. The value may be a list. */
export interface NestedWrite {
  /** What it does to the rows that are related already. */
  action?: 'update' | 'delete';
  /** Where the filter on those is. */
  where?: string;
  /** Where the filter on any rows is, which become related. */
  connects?: string;
  /** Where the new rows are. */
  rows?: string;
  /** Where the values are that it stores. With `bare`, the key's value may be those itself. */
  changes?: string;
  bare?: true;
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
  /** Calls that give a repository with more methods, and where the original is: their receiver or their argument. */
  extenders?: Record<string, 'receiver' | 'argument'>;
  /** Calls whose callback is given a manager. */
  transactions?: string[];
  /** Every member that the options of a method may have. Any other makes the query unknown. */
  options?: string[];
  /** The other methods of a repository, which touch no rows. One in no list makes a query that is unknown. */
  harmless?: string[];
  methods: Record<string, Method>;
}

/** A builder whose queries go to PostgREST, where row-level security holds for a user's client. */
export interface PostgrestStyle {
  /** The calls that make a client. */
  makers: Record<string, ClientMaker>;
  /** Names, in lower case, of the settings that hold a key which skips row-level security. `*` is a wildcard. */
  serviceKeys: string[];
  /** The same for a key that does not. */
  userKeys: string[];
  /** Options of a client, in lower case, that give it a user's session. */
  sessionOptions: string[];
  /** Members of a client whose `from` names no table. */
  otherServices: string[];
  /** Calls that run a function of the database. */
  procedures: string[];
}

/** With neither member, it makes the service's client. */
export interface ClientMaker {
  /** The argument that is its key. */
  key?: number;
  /** It takes the user's session from the request by itself. */
  hasSession?: true;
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

/** What some calls of a driver give back for a statement in text. */
export interface DriverResult {
  packages: string[];
  /** The last call of the chain, or the template's tag. */
  calls: string[];
  /** The member that holds the rows, if the value is not itself the rows. */
  rows?: string;
  /** The member that counts the rows of a write. Empty if the value is the count. */
  count?: string;
  outcome?: Outcome;
  missing?: 'null' | 'undefined';
}

export type Operator = 'and' | 'or' | 'equal' | 'in' | 'null' | 'exists' | 'raw' | 'group' | 'not' | 'other';

export interface FilterStyle {
  /** Values for which an object filter leaves the condition out. */
  drops?: ('undefined' | 'null')[];
  /** The versions of a package that drop those values. The others refuse them. */
  dropsIn?: { package: string; range: string };
  /** A setting such as `{ undefined: 'ignore' }` that overrides the version. Only with it do writes drop a value. */
  dropSetting?: string;
  /** The library's own values that leave a condition out. */
  skips?: string[];
  /** Calls of the form `name()(value)` that give the value back. */
  validators?: string[];
  /** The export whose members are symbols that serve as keys. They are listed as `Op.or`. */
  symbols?: string;
  /** Calls that stand for the value that they are given. */
  values?: string[];
  /** The special keys of an object filter. `through` leads into a relation. */
  keys?: Record<string, Operator | 'through'>;
  /** Functions that make a condition, or the value side of one. */
  functions?: Record<string, Operator>;
}

/** Where a library keeps what it knows of tables. Each format has a reader in `tables/schemas`. */
export const SCHEMA_FORMATS = [
  'prisma',
  'drizzle',
  'typeorm',
  'kysely',
  'knex',
  'sequelize',
  'mikro-orm',
  'mongoose',
  'payload',
  'zmodel',
  'supabase',
] as const;

export type SchemaFormat = (typeof SCHEMA_FORMATS)[number];

/** A list of names, written with spaces between them. */
export function names(text: string): string[] {
  return text.trim().split(/\s+/);
}

/** Gives several names one meaning. */
export function each<const Meaning>(text: string, meaning: Meaning): Record<string, Meaning> {
  return Object.fromEntries(names(text).map((name) => [name, meaning]));
}
