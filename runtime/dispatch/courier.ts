import { setImmediate as yieldToIo } from 'node:timers/promises';
import { codeOf } from '../errors.js';
import type { Logger } from '../logger.js';
import { LEASE_EXPIRED, type Ack, type Claim, type Lane, type Receipt } from '../outbox/claim.js';
import type { Delivery } from '../outbox/delivery.js';
import { AckBuffer } from './ack-buffer.js';
import { Attempt, toAcks, type SendResult } from './attempt.js';
import { SendQueue, type Conduct } from './send-queue.js';
import type { DispatcherSettings } from './settings.js';

/** Rows that are sent as one: a webhook, a notification or a digest. */
export type Parcel<Claimed> = readonly [Claimed, ...Claimed[]];

interface CourierHooks<Claimed> {
  send: (parcel: Parcel<Claimed>, attempt: Attempt) => Promise<SendResult>;
  ack: (acks: Ack[]) => Promise<number>;
  refund: (receipts: Receipt[]) => Promise<number>;
  confirmAttempt: (receipts: readonly Receipt[]) => Promise<number>;
  onWriteError: (error: unknown) => void;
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
  private readonly confirmations: AckBuffer<Receipt>;
  private readonly attempts = new Set<Attempt>();
  private lastAttempts: Promise<unknown> = Promise.resolve();
  private recalls = 0;

  constructor(
    private readonly settings: DispatcherSettings,
    private readonly hooks: CourierHooks<Claimed>,
    private readonly logger: Logger,
  ) {
    const buffering = {
      batchSize: settings.batchSize,
      patienceMs: settings.leaseMs,
      onError: hooks.onWriteError,
      logger,
    };
    this.queue = new SendQueue(settings, (job) => this.perform(job), hooks.onRoom);
    this.acks = new AckBuffer({
      ...buffering,
      write: (acks) => this.record(acks),
      onWritten: (wasLagging) => wasLagging && hooks.onRoom(),
    });
    this.refunds = new AckBuffer({ ...buffering, write: hooks.refund, onWritten: hooks.onRoom });
    // A send waits for its confirmation, so that waits for no company.
    this.confirmations = new AckBuffer<Receipt>({
      ...buffering,
      batchSize: 1,
      write: hooks.confirmAttempt,
      onWritten: () => {},
    });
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
    if (performance.now() >= sendBy) {
      this.logger.warn('A claim took so long that no send fits into its lease. Raise leaseMs', {
        leaseMs: this.settings.leaseMs,
      });
    }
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

  /** Hands back all that has not been sent. */
  recall(): void {
    this.recalls += 1;
    this.refundWaiting(() => true);
  }

  /** Ends the sends in flight. The receiver is not to blame, so their attempts do not count. */
  interruptAll(): void {
    for (const attempt of this.attempts)
      attempt.interrupt('stop', 'The dispatcher stopped before an answer came.');
  }

  /** Stops retrying writes while the database is away. */
  giveUp(): void {
    this.acks.giveUp();
    this.refunds.giveUp();
    this.confirmations.giveUp();
  }

  private refundWaiting(matches: (job: Job<Claimed>) => boolean): void {
    for (const job of this.queue.withdraw(matches)) job.batch.account(this.handBack([job.parcel]));
  }

  private async perform(job: Job<Claimed>): Promise<Conduct | undefined> {
    const { parcel, batch } = job;
    const isSuspect = parcel.some(({ delivery }) => delivery.error === LEASE_EXPIRED);
    if ((isSuspect && !(await this.confirm(job))) || performance.now() >= batch.sendBy) {
      batch.account(this.handBack([parcel]));
      return undefined;
    }

    const attempt = new Attempt((context) => this.hooks.send(parcel, context), this.settings.timeoutMs);
    this.attempts.add(attempt);
    const result = await attempt.result;
    this.attempts.delete(attempt);
    if (attempt.cutOffBy === 'stop') {
      batch.account(this.handBack([parcel]));
      return undefined;
    }

    batch.account(this.acks.submit(toAcks(parcel, result, this.settings)));
    if (result.outcome === 'failed') {
      for (const { id } of parcel)
        this.logger.warn('A delivery ended as failed', { id, error: result.error });
    }
    return attempt.cutOffBy === 'timeout' ? 'hangs' : 'answers';
  }

  /**
   * A crash gives a claimed row its attempt back, since most were only waiting. A row that has been through
   * one may be its cause, so its next send is recorded before it begins, and counts. Last attempts go one at
   * a time: a row that kills the process at once then takes no other with it.
   */
  private async confirm({ parcel, batch }: Job<Claimed>): Promise<boolean> {
    const { recalls } = this;
    const isWanted = (): boolean => recalls === this.recalls && performance.now() < batch.sendBy;
    if (parcel.every(({ delivery }) => delivery.attempts < this.settings.maxAttempts)) {
      await this.confirmations.submit(parcel);
    } else {
      const turn = this.lastAttempts.then(() => (isWanted() ? this.confirmations.submit(parcel) : undefined));
      this.lastAttempts = turn.then(() => yieldToIo());
      await turn;
    }
    return isWanted();
  }

  private async record(acks: Ack[]): Promise<number> {
    try {
      return await this.hooks.ack(acks);
    } catch (error) {
      if (codeOf(error) !== 'INVALID_VALUE') throw error;
      // A database that is not in UTF-8 refuses the whole batch for one character of one receiver's answer.
      return this.hooks.ack(
        acks.map((ack) => ({ ...ack, error: toAscii(ack.error), responseBody: toAscii(ack.responseBody) })),
      );
    }
  }
}

function toAscii(text: string | undefined): string | undefined {
  return text?.replace(/\P{ASCII}/gu, '?');
}
