import { Computation, Dependency, runIn } from './dependency.js';

class Note<Value> extends Dependency {
  constructor(readonly value: Value) {
    super();
  }
}

/**
 * What computations say beside their answers, such as "this handler was not found". An answer that is kept through
 * an edit does not say it again, so a note counts as one of its inputs, and holds while the result rests on it.
 */
export class Notes<Value> {
  readonly #notes: Note<Value>[] = [];
  /** Stands for the result. Until the first edit there is none, and every note holds. */
  #result: Computation | undefined;

  add(value: Value): void {
    const note = new Note(value);
    note.observe();
    this.#notes.push(note);
  }

  /** After an edit, a note holds only once the work given to `collect` has used the answer that made it. */
  doubt(): void {
    this.#result = new Computation();
    // It only lists what was read, and need not be told of changes.
    this.#result.isRetired = true;
  }

  collect<Result>(work: () => Result): Result {
    return runIn(this.#result, work);
  }

  all(): Value[] {
    const result = this.#result;
    const held = result ? this.#notes.filter(Dependency.feeding(result)) : this.#notes;
    return held.map(({ value }) => value);
  }
}
