/** Turns a file's offsets into lines and columns, both counted from one. */
export class Lines {
  readonly #starts: Uint32Array;

  constructor(lengths: readonly number[]) {
    const starts = (this.#starts = new Uint32Array(lengths.length + 1));
    for (let line = 0; line < lengths.length; line++) starts[line + 1] = starts[line]! + lengths[line]!;
  }

  lineAt(offset: number): number {
    const starts = this.#starts;
    let low = 0;
    for (let high = starts.length; high - low > 1;) {
      const middle = (low + high) >> 1;
      if (starts[middle]! <= offset) low = middle;
      else high = middle;
    }
    return low + 1;
  }

  columnAt(offset: number): number {
    return offset - this.#starts[this.lineAt(offset) - 1]! + 1;
  }
}
