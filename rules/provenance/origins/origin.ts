import type { Class, Expr, Fn, Node, Variable } from '../../facts/syntax.js';
import type { Included } from '../../queries/query.js';
import { NO_ITEMS } from '../../support/collections.js';
import { step } from '../../support/steps.js';
import type { Fact } from './fact.js';

/**
 * Where a value comes from. Within one trace the same value has the same origin, so origins compare by identity:
 * `req.body.id` is one object, whether a middleware or the handler reads it.
 */
export type Origin =
  | Constant
  | Marker
  | Input
  | Session
  | Unknown
  | Row
  | Column
  | Size
  | Struct
  | List
  | Choice
  | Pending
  | Closure
  | Definition;

export interface Constant {
  kind: 'constant';
  value: string | number | boolean | null | undefined;
}

/** A generated id; the request itself; the function that passes a request on. */
export interface Marker {
  kind: 'fresh' | 'request' | 'next';
}

/**
 * What is made of other origins. These are built by their functions alone, never by `{ ...origin }`: a copy would keep
 * `traits`, and V8 gives copies layouts of their own, which slows every function that they get to.
 */
interface Composite {
  /** What `traits.ts` has found in it, once that has been asked. */
  traits: number | undefined;
}

/** What is known only by its path, and makes its members as they are read. */
interface Named {
  name: string;
  holder?: Input | Session | Unknown | Column | undefined;
  members?: Map<string, Origin> | undefined;
}

/** The client chooses it. */
export interface Input extends Named {
  kind: 'input';
  holder?: Input | undefined;
  /** For a witness: the typical item that it is one of. */
  typical?: Input | undefined;
  witnesses?: Map<unknown, Input> | undefined;
  /** The first expression that was seen to give it. */
  at?: Node | undefined;
  /** A validator has passed it, so it is no operator object. */
  validated?: 'required' | 'optional' | undefined;
  /** The code has asked for its type, which rules an operator out too. */
  isTypeChecked?: boolean;
}

/** Authentication has established it. */
export interface Session extends Named {
  kind: 'session';
}

/** Reading stopped here. */
export interface Unknown extends Named, Composite {
  kind: 'unknown';
  at?: Node | undefined;
  /** What it was computed from. */
  from: readonly Origin[];
  /** For what is certainly an object: the name of its class. */
  class?: string | undefined;
  /** For the typical key of an object: that object. */
  keyOf?: Origin | undefined;
  /** Functions that a package was given, and that calling this may run: `cache(fn)`. */
  wraps?: readonly Closure[] | undefined;
}

/** A row that a query finds. Of several, it is the typical one: what holds of it holds of each. */
export interface Row {
  kind: 'row';
  table: string | null;
  /** The rows of one query, joined ones included. */
  group: RowGroup;
  /** For a witness, which is some one row of several: the typical row. */
  typical?: Row | undefined;
  included?: Included | undefined;
  /** For the row of an outer join: what holds once one of its columns is seen to have a value. */
  on?: Fact | undefined;
  /** Other rows of the group, whose columns it shows as its own. */
  joined?: Row[] | undefined;
  /** Columns by their folded names, and related rows. */
  members: Map<string, Origin>;
}

export interface RowGroup {
  at: Node;
  /** What holds once a row is found. */
  where: Fact;
  /** The query can find only one. */
  isSingle: boolean;
  /** The query has just made it. */
  isNew?: boolean;
  /** It is a row that the query is about to insert, so its own key says nothing of whose it is. */
  isDraft?: boolean;
  /** What the query gives in place of a row that it does not find. */
  missing?: 'null' | 'undefined' | undefined;
  /** A part of its filter that could not be read. */
  unread?: string | undefined;
  /** The query is given ids that its filter uses in a way that is not modelled, as inside a JSON path. */
  hasOtherIds?: boolean;
  /** For related rows: the row that they were reached from. */
  parent?: Row | undefined;
  /** What the query asks of the related rows that it includes. */
  filterOf?: ((included: Included[string] | undefined, related: Row) => Fact | undefined) | undefined;
  witnesses?: Map<unknown, { group: RowGroup; rows: Map<Row, Row> }>;
}

export interface Column extends Named {
  kind: 'column';
  row: Row;
  /** The program has read it, and not only a query. */
  wasRead?: boolean;
}

/** The length of a list, or the count of a query. */
export interface Size {
  kind: 'size';
  of: Origin;
}

/** An object that was built in sight. */
export interface Struct extends Composite {
  kind: 'struct';
  /** Shared by the versions of one object, as it is changed. */
  identity: object;
  fields: ReadonlyMap<string, Origin>;
  /** Objects with unknown keys that were spread into it. They give the members that `fields` lacks. */
  spreads: readonly Origin[];
  /** The fields that came with a client's object, and that no code picked by name. */
  copied?: ReadonlySet<string> | undefined;
  class?: Class | undefined;
}

/** An array, a set or a map. */
export interface List extends Composite {
  kind: 'list';
  identity: object;
  items: readonly Origin[];
  /** `items` are all of its items, in order. Otherwise each stands for any number. */
  isExact: boolean;
  /** For a map, whose items are pairs. */
  isMap: boolean;
  whenEmpty: Fact;
  whenFilled: Fact;
}

export interface Option {
  when: Fact;
  origin: Origin;
}

/** One of several, each with the facts of the branch that gave it. No option is itself a choice. */
export interface Choice extends Composite {
  kind: 'choice';
  options: readonly Option[];
}

/** A promise. What its work has established counts only once it is awaited. */
export interface Pending {
  kind: 'pending';
  value: Origin;
  ensures: Fact;
  /** For a query builder: it may gain conditions until this is called. */
  run?: (() => void) | undefined;
}

/** What a variable map is keyed by. `this` and the request's slots are kept like variables. */
export type Binding = Variable | 'this' | 'slots';

export interface Closure {
  kind: 'closure';
  fn: Fn;
  captured: ReadonlyMap<Binding, Origin>;
  /** The activation that made it. While that runs, the closure shares its variables. */
  home?: object | undefined;
}

/** A module, a class or a top-level object, whose members are looked up only when they are read. */
export interface Definition {
  kind: 'definition';
  expr: Expr;
}

const NOTHING_CAPTURED: Closure['captured'] = new Map();

const constants = new Map<Constant['value'], Constant>();

export const UNDEFINED = fixed(undefined);
export const NULL = fixed(null);
export const TRUE = fixed(true);
export const FALSE = fixed(false);
export const REQUEST: Marker = { kind: 'request' };
export const NEXT: Marker = { kind: 'next' };

/** In a path: the typical item of a list. */
export const ITEM = '*';

function fixed(value: Constant['value']): Constant {
  const made: Constant = { kind: 'constant', value };
  constants.set(value, made);
  return made;
}

/** Constants are the exception to identity: they compare by value. */
export function constant(value: Constant['value']): Constant {
  return constants.get(value) ?? { kind: 'constant', value };
}

export function unknown(at: Node | undefined, from: readonly Origin[] = NO_ITEMS, name = ''): Unknown {
  return {
    kind: 'unknown',
    at,
    from,
    name,
    holder: undefined,
    members: undefined,
    class: undefined,
    keyOf: undefined,
    wraps: undefined,
    traits: undefined,
  };
}

/** Certainly an object of some class, and otherwise unknown. */
export function instanceOf(name: string, at?: Node): Unknown {
  const made = unknown(at);
  made.class = name;
  return made;
}

export function input(name: string, holder?: Input, typical?: Input): Input {
  return {
    kind: 'input',
    name,
    holder,
    typical,
    members: undefined,
    witnesses: undefined,
    at: undefined,
    validated: undefined,
    isTypeChecked: false,
  };
}

export function session(name: string, holder?: Session): Session {
  return { kind: 'session', name, holder, members: undefined };
}

export function closed(fn: Fn, captured: Closure['captured'] = NOTHING_CAPTURED, home?: object): Closure {
  return { kind: 'closure', fn, captured, home };
}

export function pending(value: Origin, ensures: Fact, run?: () => void): Pending {
  return { kind: 'pending', value, ensures, run };
}

export function isNothing(origin: Origin): boolean {
  return origin.kind === 'constant' && origin.value == null;
}

export function textOf(origin: Origin | undefined): string | undefined {
  return origin?.kind === 'constant' && origin.value != null ? String(origin.value) : undefined;
}

/** The row of the query itself, for one that it includes. */
export function loadedWith(row: Row): Row {
  return row.group.parent ? loadedWith(row.group.parent) : row;
}

/** `body.items.*.id`. */
export function pathOf(origin: Input | Session | Unknown | Column): string[] {
  return [...(origin.holder ? pathOf(origin.holder) : []), origin.name];
}

/** What an origin holds or was computed from, one level down. */
export function partsOf(origin: Origin): readonly Origin[] {
  switch (origin.kind) {
    case 'unknown':
      return origin.holder ? [origin.holder] : origin.from;
    case 'size':
      return [origin.of];
    case 'struct':
      return [...origin.fields.values(), ...origin.spreads];
    case 'list':
      return origin.items;
    case 'choice':
      return origin.options.map((option) => option.origin);
    case 'pending':
      return [origin.value];
    default:
      return [];
  }
}

/** Everything that some origins hold or were computed from, themselves included. */
export function ingredientsOf(origins: readonly Origin[]): Set<Origin> {
  const found = new Set(origins);
  for (const origin of found) {
    step();
    for (const part of partsOf(origin)) found.add(part);
  }
  return found;
}
