import { remember } from '../collections.js';
import { step } from '../steps.js';
import { Computation, isTracking, runIn } from './dependency.js';
import { isSame } from './sameness.js';

interface Derivation<Key, Value> {
  /** The answer for a key that is asked for while it is being worked out. */
  inCycle?: (key: Key) => Value;
  /** Whether an answer may be kept. */
  isFinal?: (value: Value) => boolean;
  /** Puts the parts of the last answer back into a new one where they still hold, so that they keep their identity. */
  reuse?: (next: Value, last: Value) => Value;
  /** For a table that outlives its census. */
  weak?: boolean;
}

interface Recipe<Key, Value> extends Derivation<Key, Value> {
  compute: (key: Key) => Value;
}

/** Stands for `undefined` in a table, which saves a second look-up. */
const NOTHING = Symbol();

/**
 * A function that remembers its answers, and works one out again once something that it read has changed.
 * `compute` may read only its key, other derived functions, solved cells and the program. A plain cache
 * among those would hide its own inputs. Edits also move nodes, and only `lineAt` and `columnAt` observe that: an
 * answer that copies an offset must observe the `version` of its unit.
 */
export function derive<Key, Value>(
  compute: (key: Key) => Value,
  { inCycle, isFinal, reuse, weak }: Derivation<Key, NoInfer<Value>> = {},
): (key: Key) => Value {
  const recipe: Recipe<Key, Value> = { compute, inCycle, isFinal, reuse };
  const known = tableFor<Key, unknown>(weak);
  const keep = (key: Key, value: Value): unknown => known.set(key, value === undefined ? NOTHING : value);

  const track = (key: Key): Value => {
    const answer = new Answer(recipe, key);
    if (inCycle) known.set(key, answer);
    const value = answer.workOut();
    const isConstant = answer.inputs.length === 0;
    if (!isConstant) answer.observe();
    if (isConstant && answer.isFinal) keep(key, value);
    else known.set(key, answer);
    return value;
  };

  const workOut = (key: Key): Value => {
    if (inCycle) keep(key, inCycle(key));
    const value = compute(key);
    if (isFinal && !isFinal(value)) known.delete(key);
    else keep(key, value);
    return value;
  };

  return (key) => {
    step();
    const found = known.get(key);
    if (found === NOTHING) return undefined as Value;
    if (isTracking && found instanceof Answer) return found.isFinal ? (found.read() as Value) : track(key);
    if (found !== undefined) return found as Value;
    try {
      return isTracking ? track(key) : workOut(key);
    } catch (error) {
      // What stood in for the answer in a cycle must not be taken for it.
      known.delete(key);
      throw error;
    }
  };
}

/** The same for two keys. The first should be the one with fewer values, and is the one that `weak` is about. */
export function derivePair<First, Second, Value>(
  compute: (first: First, second: Second) => Value,
  { weak, ...derivation }: Derivation<Second, NoInfer<Value>> = {},
): (first: First, second: Second) => Value {
  const tables = tableFor<First, (second: Second) => Value>(weak);
  const tableOf = (first: First): ((second: Second) => Value) =>
    derive((second) => compute(first, second), derivation);
  return (first, second) => remember(tables, first, tableOf)(second);
}

/** The same for no key. */
export function deriveOnce<Value>(
  compute: () => Value,
  derivation?: Derivation<void, NoInfer<Value>>,
): () => Value {
  return derive(compute, derivation);
}

function tableFor<Key, Value>(weak = false): Map<Key, Value> {
  return (weak ? new WeakMap() : new Map()) as Map<Key, Value>;
}

class Answer<Key, Value> extends Computation {
  isFinal = true;
  #value!: Value;
  #isNew = true;
  /** Checking its inputs takes the steps that working it out would, and so meets a cycle at the same point. */
  #isOpen = false;

  constructor(
    private readonly recipe: Recipe<Key, Value>,
    private readonly key: Key,
  ) {
    super();
  }

  read(): Value {
    const { recipe, key } = this;
    if (this.#isOpen) {
      if (!recipe.inCycle) return recipe.compute(key);
      this.observe();
      return recipe.inCycle(key);
    }
    if (this.isSuspect) this.#refresh();
    this.observe();
    return this.#value;
  }

  workOut(): Value {
    const { compute, reuse, isFinal } = this.recipe;
    const isNew = this.#isNew;
    this.#isNew = false;
    this.#isOpen = true;
    this.inputs = [];
    let value = runIn(this, () => compute(this.key));
    this.isFinal = isFinal?.(value) ?? true;
    if (!isNew && reuse) value = reuse(value, this.#value);
    if (isNew || !isSame(value, this.#value)) {
      this.#value = value;
      if (!isNew) this.stamp();
    }
    // A list that grew by `push` has room for many more.
    this.inputs = this.inputs.slice();
    this.#isOpen = false;
    this.markChecked();
    return this.#value;
  }

  /** An answer that comes out the same has not changed, which is what keeps an edit from spreading. */
  override hasChangedSince(time: number): boolean {
    // Nothing in a cycle can vouch for the rest of it.
    if (this.#isOpen) return true;
    if (this.isSuspect) this.#refresh();
    return super.hasChangedSince(time);
  }

  #refresh(): void {
    this.#isOpen = true;
    if (this.hasChangedInput()) return void this.workOut();
    this.#isOpen = false;
    this.markChecked();
  }
}
