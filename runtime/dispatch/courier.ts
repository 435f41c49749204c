import type { Logger } from '../logger.js';
import type { Ack, Claim, Lane, Receipt } from '../outbox/claim.js';
import type { Delivery } from '../outbox/delivery.js';
import { AckBuffer } from './ack-buffer.js';
import { Attempt, toAcks, type SendResult } from './attempt.js';
import { SendQueue } from './send-queue.js';
import type { DispatcherSettings } from './settings.js';

/** Rows that are sent as one: a webhook, a notification or a digest. */
export type Parcel<Claimed> = readonly [Claimed, ...Claimed[]];

export interface CourierHooks<Claimed> {
  send: (parcel: Parcel<Claimed>, attempt: Attempt) => Promise<SendResult>;
  ack: (acks: Ack[]) => Promise<number>;
  refund: (receipts: Receipt[]) => Promise<number>;
  /** There may be a use for another claim. */
  onRoom: () => void;
}

/** The parcels of one claim. */
interface Batch {
  /** After this, on this process's monotonic clock, a send could outlast the lease. */
  sendBy: number;
  /** Takes note that a job has been dealt with, and of the write that records it. */
  account: (write: Promise<void>) => void;
}

interface Job<Claimed> extends Lane {
  parcel: Parcel<Claimed>;
  batch: Batch;
}

/** Sees claimed rows through: sends each within the caps and its lease, or hands it back, and records it. */
export class Courier<Claimed extends Claim<Delivery>> {
  readonly queue: SendQueue<Job<Claimed>>;
  private readonly acks: AckBuffer<Ack>;
  private readonly refunds: AckBuffer<Receipt>;
  private readonly attempts = new Set<Attempt>();

  constructor(
    private readonly settings: DispatcherSettings,
    private readonly hooks: CourierHooks<Claimed>,
    private readonly logger: Logger,
  ) {
    const buffering = { batchSize: settings.batchSize, patienceMs: settings.leaseMs, logger };
    this.queue = new SendQueue(settings, (job) => this.perform(job), hooks.onRoom);
    this.acks = new AckBuffer({
      ...buffering,
      write: hooks.ack,
      onWritten: (wasLagging) => wasLagging && hooks.onRoom(),
    });
    this.refunds = new AckBuffer({ ...buffering, write: hooks.refund, onWritten: hooks.onRoom });
  }

  /** How many more rows to claim: none while the acks lag, since their leases are running. */
  get room(): number {
    return this.acks.isLagging ? 0 : this.queue.room;
  }

  /**
   * Resolves once every parcel is acked or refunded. `claimedAt` is from before the claim began, so the
   * lease, which the database times, lasts at least as long as is assumed here.
   */
  async carry(parcels: readonly Parcel<Claimed>[], claimedAt: number): Promise<void> {
    const sendBy = claimedAt + this.settings.leaseMs - this.settings.timeoutMs;
    const writes = new Set<Promise<void>>();
    let timer: NodeJS.Timeout | undefined;

    await new Promise<void>((resolve) => {
      let remaining = parcels.length;
      const batch: Batch = {
        sendBy,
        account: (write) => {
          writes.add(write);
          if (--remaining === 0) resolve();
        },
      };
      timer = setTimeout(
        () => this.refundWaiting((job) => job.batch === batch),
        Math.max(0, sendBy - performance.now()),
      );
      this.queue.hold(
        parcels.map((parcel) => ({
          tenantKey: parcel[0].tenantKey,
          endpointKey: parcel[0].endpointKey,
          parcel,
          batch,
        })),
      );
    });
    clearTimeout(timer);
    await Promise.all(writes);
  }

  /** Hands back parcels that will not be sent. */
  handBack(parcels: readonly Parcel<Claimed>[]): Promise<void> {
    return this.refunds.submit(parcels.flat());
  }

  refundWaiting(matches: (job: Job<Claimed>) => boolean = () => true): void {
    for (const job of this.queue.withdraw(matches)) job.batch.account(this.handBack([job.parcel]));
  }

  /** Ends the sends in flight. They may have arrived, so they keep their attempt. */
  interruptAll(): void {
    for (const attempt of this.attempts) attempt.interrupt('The dispatcher stopped before an answer came.');
  }

  /** Stops retrying writes while the database is away. */
  giveUp(): void {
    this.acks.giveUp();
    this.refunds.giveUp();
  }

  private async perform({ parcel, batch }: Job<Claimed>): Promise<void> {
    if (performance.now() >= batch.sendBy) return batch.account(this.handBack([parcel]));

    const attempt = new Attempt((context) => this.hooks.send(parcel, context), this.settings.timeoutMs);
    this.attempts.add(attempt);
    const acks = toAcks(parcel, await attempt.result, this.settings);
    this.attempts.delete(attempt);

    batch.account(this.acks.submit(acks));
    for (const { id, status, error } of acks) {
      if (status === 'dead' || status === 'failed')
        this.logger.warn(`A delivery ended as ${status}`, { id, error });
    }
  }
}
