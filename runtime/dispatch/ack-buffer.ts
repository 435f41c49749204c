import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../errors.js';
import type { Logger } from '../logger.js';

/** How long a small batch waits for company. A statement costs as much as dozens of rows. */
const LINGER_MS = 10;
const RETRY_PAUSE_MS = 250;

interface Batch<Item> {
  items: Item[];
  done: Promise<void>;
}

interface AckBufferOptions<Item> {
  /** Writes a batch, and returns how many of its rows were still this worker's. */
  write: (items: Item[]) => Promise<number>;
  onError: (error: unknown) => void;
  /** Called after each batch, with whether the buffer was lagging until then. */
  onWritten: (wasLagging: boolean) => void;
  /** A batch this large is written without waiting for more. */
  batchSize: number;
  /** How long to keep trying while the database is away. */
  patienceMs: number;
  logger: Logger;
}

/** Gathers the outcomes of single sends into batches, and writes one batch at a time. */
export class AckBuffer<Item> {
  private backlog = 0;
  private open: Batch<Item> | undefined;
  private last: Promise<void> = Promise.resolve();
  private giveUpsRequested = 0;

  constructor(private readonly options: AckBufferOptions<Item>) {}

  get isLagging(): boolean {
    return this.backlog >= 2 * this.options.batchSize;
  }

  /** Resolves once the items are written or given up, in which case their leases bring them back. */
  submit(items: readonly Item[]): Promise<void> {
    this.open ??= this.openBatch();
    for (const item of items) this.open.items.push(item);
    this.backlog += items.length;
    return this.open.done;
  }

  /** What has been submitted gets no further try after its next. */
  giveUp(): void {
    this.giveUpsRequested += 1;
  }

  private openBatch(): Batch<Item> {
    const items: Item[] = [];
    const giveUpsBefore = this.giveUpsRequested;
    const lingerUntil = performance.now() + LINGER_MS;
    this.last = this.last.then(async () => {
      while (items.length < this.options.batchSize && performance.now() < lingerUntil) await sleep(1);
      this.open = undefined;
      await this.writeBatch(items, () => this.giveUpsRequested > giveUpsBefore);
      const wasLagging = this.isLagging;
      this.backlog -= items.length;
      this.options.onWritten(wasLagging);
    });
    return { items, done: this.last };
  }

  private async writeBatch(items: Item[], isGivenUp: () => boolean): Promise<void> {
    const { write, patienceMs, logger } = this.options;
    const deadline = performance.now() + patienceMs;
    for (;;) {
      try {
        const stale = items.length - (await write(items));
        if (stale > 0) logger.warn('Outcomes were dropped, because their claims had ended', { count: stale });
        return;
      } catch (error) {
        this.options.onError(error);
        if (isGivenUp() || performance.now() > deadline) {
          const fields = { count: items.length, error: messageOf(error) };
          logger.error('Could not record outcomes; the rows return when their leases expire', fields);
          return;
        }
      }
      await sleep(RETRY_PAUSE_MS);
    }
  }
}
