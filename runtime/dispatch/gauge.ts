/**
 * Counts the work held for one endpoint, one tenant or a whole dispatcher, and says how much more to claim.
 *
 * Claiming ahead of the sends is what makes batches large, but rows that wait behind a slow endpoint only
 * use up their lease. So the allowance follows the pace: about what was finished in the last second or two.
 */
export class Gauge {
  /** Claimed and not finished. */
  held = 0;
  /** Being sent. */
  active = 0;
  private pace = 0;

  constructor(
    private readonly concurrency: number,
    private readonly batchSize: number,
  ) {}

  get canStart(): boolean {
    return this.active < this.concurrency;
  }

  /** Refilling only from half empty gives few large claims in place of many small ones. */
  get refill(): number {
    const allowance = 2 * this.concurrency + this.pace;
    return this.held <= allowance / 2 ? allowance - this.held : 0;
  }

  /** What is held may all be waiting for one slow endpoint. Free slots are still to be used. */
  get room(): number {
    return Math.max(this.refill, this.concurrency - this.active);
  }

  /** Whether its slots have each turned over twice lately, so that nothing waits long for one. */
  get isBrisk(): boolean {
    return this.pace >= 2 * Math.min(this.concurrency, this.batchSize);
  }

  get isIdle(): boolean {
    return this.held === 0 && this.pace === 0;
  }

  finish(): void {
    this.held -= 1;
    this.active -= 1;
    this.pace = Math.min(this.pace + 1, 2 * this.batchSize);
  }

  /** Halves the pace for each second that has passed. */
  age(seconds: number): void {
    this.pace = Math.floor(this.pace / 2 ** seconds);
  }
}
