import type { ArrayLiteral, Call, Class, Expr, Fn, ObjectLiteral, Ref } from '../../facts/syntax.js';
import { grown, remember } from '../../support/collections.js';
import { LIMITS } from '../../model/limits.js';
import type { Frame } from './frame.js';
import { Cell } from './cell.js';
import type { Allowance } from './allowance.js';
import type { Solver } from './solver.js';

interface Made<Kind, Node> {
  kind: Kind;
  node: Node;
  /** The call in which it was made, where that matters. For an instance, the call of its constructor. */
  frame?: Frame | undefined;
  /** An object or a list with no function written in it. */
  plain?: boolean;
}

interface FunctionValue extends Made<'function', Fn> {
  /** The call of `bind` that fixed its first arguments. */
  bound?: Call | undefined;
}

/** An instance with no frame stands for every instance of the class and of its subclasses. */
export type InstanceValue = Made<'instance', Class>;

/** An array, a set or a map. The list of a rest parameter has that parameter's first read as its node. */
export type CollectionValue = Made<'collection', ArrayLiteral | Call | Ref>;

/** From a package, or a global. A `derived` one was read off it or returned by it, and may be the project's own. */
interface LibraryValue {
  kind: 'library';
  node?: undefined;
  name: string;
  global: boolean;
  derived: boolean;
}

/** Something that has members or can be called. Strings and numbers are left to values/read. */
export type Value =
  | FunctionValue
  | InstanceValue
  | Made<'class', Class>
  /** An object literal or, where the node is a constructor function, its prototype and its instances. */
  | Made<'object', ObjectLiteral | Fn>
  | CollectionValue
  | Made<'module', Fn>
  | LibraryValue
  | { kind: 'unknown'; node?: undefined };

type MadeValue = Value & { node: Expr };

export const UNKNOWN: Value = { kind: 'unknown' };

export function isOpaque({ kind }: Value): boolean {
  return kind === 'unknown' || kind === 'library';
}

/** A cell of values. Given too many plain objects it holds `unknown` instead, and calls on it are then only guessed. */
export class ValueCell extends Cell<Value> {
  #plain = 0;

  constructor(
    solver: Solver,
    private readonly at: Expr | undefined,
    private readonly allowance: Allowance | undefined,
  ) {
    super(solver);
  }

  /** Takes one step. If its file has none left, it holds `unknown` and takes no more values. */
  mayGrow(): boolean {
    if (!this.allowance || this.allowance.spend(this.at!)) return true;
    super.add(UNKNOWN);
    return false;
  }

  override add(value: Value): void {
    if (!this.mayGrow()) return;
    if (!(value as CollectionValue).plain) super.add(value);
    else if (!this.has(value)) super.add(this.#plain++ < LIMITS.plainObjects ? value : UNKNOWN);
  }

  override empty(): void {
    super.empty();
    this.#plain = 0;
  }
}

/** Gives equal values one identity. */
export class ValuePool {
  readonly #made = new Map<Expr | Frame, MadeValue[]>();
  readonly #libraries = new Map<string, LibraryValue>();

  made<Made extends MadeValue>(value: Made): Made {
    const { kind, node, frame, bound, plain } = value as FunctionValue;
    const known = (this.#made.get(frame ?? node) ?? []) as FunctionValue[];
    const twin = known.find(
      (other) => other.node === node && other.kind === kind && other.bound === bound && other.plain === plain,
    );
    if (!twin) this.#made.set(frame ?? node, grown(known, value as FunctionValue));
    return (twin ?? value) as Made;
  }

  library(name: string, global: boolean, derived = false): LibraryValue {
    const key = `${+global}${+derived}${name}`;
    return remember(this.#libraries, key, () => ({ kind: 'library', name, global, derived }));
  }

  /** What is read off, returned by or handed over by something that is not analysed. */
  from(value: Value): Value {
    return value.kind === 'library' ? this.library(value.name, value.global, true) : UNKNOWN;
  }
}
