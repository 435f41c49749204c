/** Ticks on every change, so that a computation can tell what has changed since it ran. */
let clock = 0;

/** Recording costs time and memory, so it is off until a census is kept from one edit to the next. */
export let isTracking = false;

/** The computation that is running. Whatever is read now is one of its inputs. */
export let current: Computation | undefined;

/** It stays on: an answer that was kept without its inputs could never be found out of date. */
export function startTracking(): void {
  isTracking = true;
}

/** Gives back the computation that was running, which the caller has to restore. */
export function switchTo(computation: Computation | undefined): Computation | undefined {
  const outer = current;
  current = computation;
  return outer;
}

export function runIn<Value>(computation: Computation | undefined, work: () => Value): Value {
  const outer = switchTo(computation);
  try {
    return work();
  } finally {
    current = outer;
  }
}

const FIRST_PRUNING = 8;

/** Something that computations read, and that may change. */
export class Dependency {
  #changedAt = 0;
  #dependents: Computation[] | undefined;
  #pruneAt = FIRST_PRUNING;

  /** A test of whether `result` read a dependency, however indirectly, when each step between them last ran. */
  static feeding(result: Computation): (dependency: Dependency) => boolean {
    const feeders = new Set(result.inputs);
    return (dependency) => {
      const reached = new Set([dependency]);
      for (const next of reached) {
        if (feeders.has(next)) return true;
        // A computation stays listed after a run in which it read other things.
        for (const dependent of next.#dependents ?? [])
          if (!reached.has(dependent) && dependent.inputs.includes(next)) reached.add(dependent);
      }
      return false;
    };
  }

  observe(): void {
    if (current && this.#admit(current)) current.inputs.push(this);
  }

  /** Everything that was derived from it, however indirectly, becomes suspect. Nothing runs yet. */
  change(): void {
    this.stamp();
    const pending: Dependency[] = [this];
    for (let next; (next = pending.pop());) {
      for (const dependent of next.#dependents ?? []) if (dependent.suspect()) pending.push(dependent);
    }
  }

  hasChangedSince(time: number): boolean {
    return this.#changedAt > time;
  }

  protected stamp(): void {
    this.#changedAt = ++clock;
  }

  /** False if the computation has only just read it. */
  #admit(dependent: Computation): boolean {
    if (dependent.isRetired) return true;
    let dependents = this.#dependents;
    if (!dependents) {
      this.#dependents = [dependent];
      return true;
    }
    if (dependents[dependents.length - 1] === dependent) return !dependent.hasJustRead(this);
    // A computation that runs again is listed again.
    if (dependents.length >= this.#pruneAt) {
      this.#dependents = dependents = [...new Set(dependents)].filter(({ isRetired }) => !isRetired);
      this.#pruneAt = Math.max(FIRST_PRUNING, dependents.length * 2);
    }
    dependents.push(dependent);
    return true;
  }
}

const RECENT_INPUTS = 8;

/** Work whose inputs are recorded. On its own it is never run again, and is out of date once it is suspect. */
export class Computation extends Dependency {
  /** In the order in which they were read. */
  inputs: Dependency[] = [];
  isSuspect = false;
  /** Nothing will ask for it again. */
  isRetired = false;
  #checkedAt = clock;

  /** False if it was suspect already, and so were its dependents. */
  suspect(): boolean {
    if (this.isSuspect || this.isRetired) return false;
    return (this.isSuspect = true);
  }

  hasJustRead(input: Dependency): boolean {
    return this.inputs.includes(input, -RECENT_INPUTS);
  }

  override hasChangedSince(time: number): boolean {
    return this.isSuspect || super.hasChangedSince(time);
  }

  /** The first input that changed ends the search, since those after it may have been read only because of it. */
  protected hasChangedInput(): boolean {
    const time = this.#checkedAt;
    return this.inputs.some((input) => input.hasChangedSince(time));
  }

  protected markChecked(): void {
    this.isSuspect = false;
    this.#checkedAt = clock;
  }
}
