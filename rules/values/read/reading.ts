import type { Expr, Literal, Node } from '../../facts/syntax.js';
import type { Frame, Term } from '../../calls/flow/frame.js';
import { LIMITS } from '../../model/limits.js';

/** A test that held, or failed, on the way to a reading. */
export interface Condition {
  test: Term;
  holds: boolean;
}

interface Base {
  /** Where the value was made, or where reading stopped. */
  node: Expr;
  frame?: Frame | undefined;
  when: readonly Condition[];
}

interface Constant extends Base {
  kind: 'constant';
  value: Literal['value'];
  /** The right side of `??` or `||`, or a parameter's default. */
  fallback?: true;
}

/** A term, with its readings where a later assignment to one of its members has changed them. */
export interface Stored extends Term {
  readings?: Reading[];
}

export interface Field {
  /** Read each with `Reader.read`. Several, where branches were merged. */
  terms: Stored[];
  /** The property or assignment that set it last. */
  at: Node;
  /** Missing on some of the merged branches. */
  optional?: boolean;
}

export interface Bag extends Base {
  kind: 'bag';
  fields: ReadonlyMap<string, Field>;
  /** Spreads and computed keys that could not be read. Each may add any field. */
  unread: readonly Opaque[];
}

export interface List extends Base {
  kind: 'list';
  items: readonly Term[];
  /** Items that only some of the merged branches have. */
  sometimes?: readonly Term[];
  unread: readonly Opaque[];
}

/** A value known only at run time: a library's result, a parameter that nothing passes, a function. */
export interface Opaque extends Base {
  kind: 'opaque';
  /** The members that were read off `node`: `row.organization_id` is the call that gave `row`, and one name. */
  path: readonly string[];
  /** Set where a limit, and not the code, stopped the reading. */
  limit?: true;
}

/** One of the things that an expression may be. */
export type Reading = Constant | Bag | List | Opaque;

/** The fields that are asked about: one name, or a test. Reading only these saves following all the others. */
export type Focus = string | ((name: string) => boolean) | undefined;

export function isInFocus(focus: Focus, name: string): boolean {
  return typeof focus === 'function' ? focus(name) : focus === undefined || focus === name;
}

export const ALWAYS: readonly Condition[] = [];

export function constant({ expr, frame }: Term, value: Constant['value']): Constant {
  return { kind: 'constant', node: expr, frame, when: ALWAYS, value };
}

export function opaque({ expr, frame }: Term, path: readonly string[] = []): Opaque {
  return { kind: 'opaque', node: expr, frame, when: ALWAYS, path };
}

export function emptyBag({ expr, frame }: Term): Bag {
  return { kind: 'bag', node: expr, frame, when: ALWAYS, fields: new Map(), unread: [] };
}

export function isNothing(reading: Reading): boolean {
  return reading.kind === 'constant' && reading.value == null;
}

export function truthOf(reading: Reading): boolean | undefined {
  return reading.kind === 'constant' ? Boolean(reading.value) : reading.kind === 'opaque' ? undefined : true;
}

export function under<Item extends Reading>(readings: Item[], when: readonly Condition[]): Item[] {
  if (when.length === 0) return readings;
  return readings.map((reading) => ({
    ...reading,
    when: [...reading.when, ...when].slice(0, LIMITS.conditions),
  }));
}
