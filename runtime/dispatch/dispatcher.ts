import { setImmediate as yieldToIo, setTimeout as sleep } from 'node:timers/promises';
import { checkInteger, checkOptionNames } from '../checks.js';
import type { Engine } from '../engine/engine.js';
import { messageOf } from '../errors.js';
import type { Ack, Claim, ClaimOptions, PruneOptions, Receipt } from '../outbox/claim.js';
import type { Delivery } from '../outbox/delivery.js';
import { Alarm } from './alarm.js';
import type { Attempt, SendResult } from './attempt.js';
import { Courier, type Parcel } from './courier.js';
import type { DispatcherSettings } from './settings.js';

const DEFAULT_STOP_DEADLINE_MS = 10_000;

/** How long past its deadline `stop` waits for the database to record what was interrupted. */
const STOP_GRACE_MS = 2000;

/** A claim takes milliseconds, so a partition whose lock is taken is soon worth another try. */
const LOCKED_PAUSE_MS = 20;

const PRUNE_INTERVAL_MS = 60_000;
const PRUNE_BATCH = 1000;

/** What a dispatcher needs of an outbox, besides its claims. */
interface Source {
  readonly engine: Engine;
  readonly object: string;
  readonly partitionCount: number;
  ack(acks: readonly Ack[]): Promise<number>;
  refund(receipts: readonly Receipt[]): Promise<number>;
  prune(options: PruneOptions): Promise<number>;
}

export interface StopOptions {
  /** How long sends in flight may take to finish. Default: 10 seconds. */
  deadlineMs?: number | undefined;
}

/** From one `start` to its `stop`. */
interface Shift {
  alarm: Alarm;
  poll: NodeJS.Timeout;
  /** The partitions that are being claimed from. */
  visiting: Set<number>;
  pruneAt: number;
  isFailing: boolean;
}

/**
 * Drains an outbox for all tenants. Any number can run on one database. Start it at boot and never call it
 * from a request: every statement that it makes bypasses the tenant audit.
 */
export abstract class Dispatcher<Claimed extends Claim<Delivery>> {
  private readonly courier: Courier<Claimed>;
  /** Everything that `stop` waits for. */
  private readonly unfinished = new Set<Promise<unknown>>();
  private shift: Shift | undefined;
  /** Work that began before the latest `stop` sees this change. */
  private stops = 0;

  protected constructor(
    private readonly source: Source,
    private readonly lockPrefix: string,
    private readonly settings: DispatcherSettings,
  ) {
    this.courier = new Courier(
      settings,
      {
        send: (parcel, context) => this.send(parcel, context),
        ack: (acks) => source.ack(acks),
        refund: (receipts) => source.refund(receipts),
        onRoom: () => this.shift?.alarm.wakeAll(),
      },
      source.engine.logger,
    );
  }

  protected abstract claimParcels(options: ClaimOptions): Promise<Parcel<Claimed>[]>;
  protected abstract send(parcel: Parcel<Claimed>, attempt: Attempt): Promise<SendResult>;

  /**
   * Sweep. Claims one batch from each partition that no other node is claiming from, and resolves, to the
   * number of rows, once they are acked. For tests, and for hosts that bring their own scheduler.
   */
  tick(): Promise<number> {
    return this.track(this.passOverPartitions());
  }

  /** Sweep. Sends deliveries as they are enqueued or come due, until `stop`. Does nothing if started. */
  start(): void {
    if (this.shift) return;
    const alarm = new Alarm(this.source.partitionCount);
    const poll = setInterval(() => alarm.poll(), this.settings.pollIntervalMs);
    this.shift = { alarm, poll, visiting: new Set(), pruneAt: 0, isFailing: false };
    this.source.engine.wakeups.subscribe(this.source.object, alarm);
    alarm.poll();
    void this.track(this.loop(this.shift));
  }

  /**
   * Sweep. Stops claiming, hands back what has not been sent without charging the attempt, and lets sends
   * in flight finish until the deadline. Those that have not are aborted and will be retried.
   */
  async stop(options: StopOptions = {}): Promise<void> {
    checkOptionNames('stop', options, ['deadlineMs']);
    const deadlineMs = checkInteger('deadlineMs', options.deadlineMs ?? DEFAULT_STOP_DEADLINE_MS, 0);
    const { shift } = this;
    this.shift = undefined;
    this.stops += 1;
    if (shift) {
      clearInterval(shift.poll);
      this.source.engine.wakeups.unsubscribe(shift.alarm);
      shift.alarm.nudge();
    }

    this.courier.refundWaiting();
    if (await this.finishesWithin(deadlineMs)) return;
    this.courier.interruptAll();
    if (await this.finishesWithin(STOP_GRACE_MS)) return;
    this.courier.giveUp();
  }

  // tenant-audit: entry background -- runs from start() to stop(), woken by a timer or a resolved promise and never by a call
  private async loop(shift: Shift): Promise<void> {
    const { batchSize } = this.settings;
    while (this.shift === shift) {
      const { room } = this.courier;
      // While sends are outrunning claims, a second claim works as the first one waits for the database.
      const mostVisits = room >= 2 * batchSize ? 2 : Math.min(room, 1);
      const partition =
        shift.visiting.size < mostVisits ? shift.alarm.takePartition(shift.visiting) : undefined;
      if (partition === undefined) await shift.alarm.untilWoken();
      else void this.track(this.visit(shift, partition, Math.min(room, batchSize)));
    }
  }

  private async visit(shift: Shift, partition: number, limit: number): Promise<void> {
    const { alarm } = shift;
    const upkeep = alarm.isUpkeepDue;
    alarm.isUpkeepDue = false;
    shift.visiting.add(partition);
    try {
      const claim = await this.claimPartition({ partition, limit, upkeep, capacity: this.courier.queue });
      if (!claim) {
        alarm.isUpkeepDue ||= upkeep;
        // The lock's holder may have looked before the row that woke this loop was committed.
        setTimeout(() => alarm.wake(partition), LOCKED_PAUSE_MS).unref();
      } else if (claim.rows > 0) {
        alarm.wake(partition);
      }
      await this.pruneIfDue(shift);
      this.reportHealth(shift);
    } catch (error) {
      this.reportHealth(shift, messageOf(error));
    }
    // SQLite answers without ever leaving the microtask queue, which would starve sockets and timers.
    await yieldToIo();
    shift.visiting.delete(partition);
    alarm.nudge();
  }

  /** The next poll tries again after an error, and one line is enough for an outage. */
  private reportHealth(shift: Shift, error?: string): void {
    const { engine, object } = this.source;
    if (error !== undefined) {
      const level = shift.isFailing ? 'debug' : 'error';
      engine.logger[level]('The dispatcher could not claim, and will keep trying', { object, error });
    } else if (shift.isFailing) {
      engine.logger.info('The dispatcher is claiming again', { object });
    }
    shift.isFailing = error !== undefined;
  }

  private async passOverPartitions(): Promise<number> {
    const { stops } = this;
    const claims = [];
    try {
      for (let partition = 0; partition < this.source.partitionCount && stops === this.stops; partition++) {
        const claim = await this.claimPartition({ partition, limit: this.settings.batchSize });
        if (claim) claims.push(claim);
      }
    } finally {
      await Promise.all(claims.map((claim) => claim.done));
    }
    return claims.reduce((total, claim) => total + claim.rows, 0);
  }

  /** Claims under the partition's lock, and starts sending once the lock and its connection are released. */
  private async claimPartition(
    options: ClaimOptions,
  ): Promise<{ rows: number; done: Promise<void> } | undefined> {
    const { stops } = this;
    const { leaseMs, maxAttempts } = this.settings;
    let claimedAt = 0;
    const parcels = await this.source.engine.withLock(
      `${this.lockPrefix}.dispatcher.partition.${options.partition}`,
      (transaction) => {
        claimedAt = performance.now();
        return this.claimParcels({ ...options, leaseMs, maxAttempts, transaction });
      },
    );
    if (!parcels) return undefined;
    if (parcels.length === 0) return { rows: 0, done: Promise.resolve() };

    const done =
      stops === this.stops ? this.courier.carry(parcels, claimedAt) : this.courier.handBack(parcels);
    return {
      rows: parcels.reduce((total, parcel) => total + parcel.length, 0),
      done: this.track(done),
    };
  }

  private async pruneIfDue(shift: Shift): Promise<void> {
    const { retentionMs } = this.settings;
    if (retentionMs === undefined || performance.now() < shift.pruneAt) return;
    // One batch between claims, so that years of history do not hold up today's deliveries.
    const pruned = await this.source.prune({ olderThanMs: retentionMs, limit: PRUNE_BATCH });
    if (pruned < PRUNE_BATCH) shift.pruneAt = performance.now() + Math.min(PRUNE_INTERVAL_MS, retentionMs);
    else shift.alarm.wakeAll();
  }

  private track<Result>(work: Promise<Result>): Promise<Result> {
    const forget = (): boolean => this.unfinished.delete(work);
    this.unfinished.add(work);
    work.then(forget, forget);
    return work;
  }

  private async finishesWithin(ms: number): Promise<boolean> {
    const timer = new AbortController();
    const timeout = sleep(ms, false, { signal: timer.signal }).catch(() => false);
    const drain = async (): Promise<boolean> => {
      while (this.unfinished.size > 0) await Promise.allSettled(this.unfinished);
      return true;
    };
    return Promise.race([drain(), timeout]).finally(() => timer.abort());
  }
}
