import { setImmediate as yieldToIo } from 'node:timers/promises';
import { checkInteger, checkOptionNames } from '../checks.js';
import { settlesWithin } from '../deadline.js';
import type { Engine } from '../engine/engine.js';
import { messageOf } from '../errors.js';
import type { Ack, AckOptions, Claim, ClaimOptions, PruneOptions, Receipt } from '../outbox/claim.js';
import type { Delivery } from '../outbox/delivery.js';
import { Alarm } from './alarm.js';
import type { Attempt, SendResult } from './attempt.js';
import { Courier, type Parcel } from './courier.js';
import { HealthLog, type DispatcherHealth } from './health.js';
import { resolveSettings, type DispatcherOptions, type DispatcherSettings } from './settings.js';

const DEFAULT_STOP_DEADLINE_MS = 10_000;

/** How long past its deadline `stop` waits for the database to record what was interrupted. */
const STOP_GRACE_MS = 2000;

/** A claim takes milliseconds, so a partition whose lock is taken is soon worth another try. */
const LOCKED_PAUSE_MS = 20;

const PRUNE_INTERVAL_MS = 60_000;
const PRUNE_BATCH = 1000;

/** What a dispatcher needs of an outbox, besides its claims. */
interface Source<Dead> {
  readonly engine: Engine;
  readonly object: string;
  readonly partitionCount: number;
  ack(acks: readonly Ack[], options: AckOptions<Dead>): Promise<number>;
  confirmAttempt(receipts: readonly Receipt[]): Promise<number>;
  refund(receipts: readonly Receipt[]): Promise<number>;
  prune(options: PruneOptions): Promise<number>;
}

export interface StopOptions {
  /** How long sends in flight may take to finish. Default: 10 seconds. */
  deadlineMs?: number | undefined;
}

export function stopDeadline(options: StopOptions = {}): number {
  checkOptionNames('stop', options, ['deadlineMs']);
  return checkInteger('deadlineMs', options.deadlineMs ?? DEFAULT_STOP_DEADLINE_MS, 0);
}

/** From one `start` to its `stop`. */
interface Shift {
  alarm: Alarm;
  poll: NodeJS.Timeout;
  /** The partitions that are being claimed from. */
  visiting: Set<number>;
  pruneAt: number;
}

/**
 * Drains an outbox for all tenants. Any number can run on one database. Start it at boot and never call it
 * from a request: every statement that it makes bypasses the tenant audit.
 */
export abstract class Dispatcher<Claimed extends Claim<Delivery>> {
  private readonly settings: DispatcherSettings;
  private readonly courier: Courier<Claimed>;
  private readonly log: HealthLog;
  private readonly deadHooks = new Set<Promise<void>>();
  /** Everything that `stop` waits for. */
  private readonly unfinished = new Set<Promise<unknown>>();
  private shift: Shift | undefined;
  /** Work that began before the latest `stop` sees this change. */
  private stops = 0;

  /** `ownOptions` are those that a kind of dispatcher reads itself. */
  protected constructor(
    private readonly source: Source<Claimed['delivery']>,
    private readonly lockPrefix: string,
    private readonly options: DispatcherOptions<Claimed['delivery']>,
    ownOptions: readonly string[],
  ) {
    this.settings = resolveSettings(options, ownOptions);
    this.log = new HealthLog(source.engine.logger, source.object);
    this.courier = new Courier(
      this.settings,
      {
        send: (parcel, context) => this.send(parcel, context),
        ack: (acks) => source.ack(acks, { onDead: (delivery) => this.reportDead(delivery) }),
        confirmAttempt: (receipts) => source.confirmAttempt(receipts),
        onWriteError: (error) => this.log.note(messageOf(error)),
        refund: (receipts) => source.refund(receipts),
        onRoom: () => this.shift?.alarm.wakeAll(),
      },
      source.engine.logger,
    );
  }

  protected abstract claimParcels(options: ClaimOptions<Claimed['delivery']>): Promise<Parcel<Claimed>[]>;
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
    this.shift = { alarm, poll, visiting: new Set(), pruneAt: 0 };
    this.source.engine.wakeups.subscribe(this.source.object, alarm, this.options.listen ?? true);
    alarm.poll();
    void this.track(this.loop(this.shift));
  }

  /**
   * Sweep. Stops claiming, and lets sends in flight finish until the deadline. Those that have not are
   * aborted. They, and what was never sent, are handed back with their attempts.
   */
  async stop(options?: StopOptions): Promise<void> {
    const deadlineMs = stopDeadline(options);
    const { shift } = this;
    this.shift = undefined;
    this.stops += 1;
    if (shift) {
      clearInterval(shift.poll);
      this.source.engine.wakeups.unsubscribe(shift.alarm);
      shift.alarm.nudge();
    }

    this.courier.recall();
    if (await this.finishesWithin(deadlineMs)) return;
    this.courier.interruptAll();
    if (await this.finishesWithin(STOP_GRACE_MS)) return;
    this.courier.giveUp();
  }

  /** It asks no database, so a request may call it, and it answers during an outage. */
  health(): DispatcherHealth {
    const { isFailing, lastPassAt, lastError } = this.log;
    return {
      isRunning: this.shift !== undefined,
      isFailing,
      lastPassAt,
      lastError,
      ...this.courier.queue.load,
    };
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
      this.log.passed();
    } catch (error) {
      this.log.failed(messageOf(error));
    }
    // SQLite answers without ever leaving the microtask queue, which would starve sockets and timers.
    await yieldToIo();
    shift.visiting.delete(partition);
    alarm.nudge();
  }

  private reportDead(delivery: Claimed['delivery']): void {
    const { logger } = this.source.engine;
    const { id, error } = delivery;
    logger.warn('A delivery ended as dead', { id, error });
    const callHook = async (): Promise<void> => void (await this.options.onDead?.(delivery));
    const hook = callHook()
      .catch((thrown: unknown) => logger.error('onDead threw', { id, error: messageOf(thrown) }))
      .finally(() => this.deadHooks.delete(hook));
    this.deadHooks.add(hook);
    void this.track(hook);
  }

  private async passOverPartitions(): Promise<number> {
    const { stops } = this;
    const claims = [];
    try {
      for (let partition = 0; partition < this.source.partitionCount && stops === this.stops; partition++) {
        const claim = await this.claimPartition({ partition, limit: this.settings.batchSize });
        if (claim) claims.push(claim);
      }
      this.log.passed();
    } catch (error) {
      this.log.failed(messageOf(error));
      throw error;
    } finally {
      await Promise.all(claims.map((claim) => claim.done));
      await Promise.all(this.deadHooks);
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
        return this.claimParcels({
          ...options,
          leaseMs,
          maxAttempts,
          ahead: true,
          onDead: (delivery) => this.reportDead(delivery),
          transaction,
        });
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

  private finishesWithin(ms: number): Promise<boolean> {
    const drain = async (): Promise<void> => {
      while (this.unfinished.size > 0) await Promise.allSettled(this.unfinished);
    };
    return settlesWithin(ms, drain());
  }
}
