import { randomUUID } from 'node:crypto';
import { checkInteger, checkOptionNames, isPlainObject } from '../checks.js';
import { chunks } from '../collections.js';
import { afterCommit } from '../driver/after-commit.js';
import { databaseNow, increment } from '../driver/expressions.js';
import { objectNamed, visibleFields } from '../driver/objects.js';
import type { Transaction, Where } from '../driver/query.js';
import type { Engine } from '../engine/engine.js';
import { ACK_BATCH, ackBatches, ackPatch, UNCLAIMED } from './ack-patch.js';
import {
  DEFAULT_LEASE_MS,
  DEFAULT_MAX_ATTEMPTS,
  LEASE_EXPIRED,
  SWEEP_BATCH,
  type Ack,
  type AckOptions,
  type ClaimOptions,
  type Receipt,
} from './claim.js';
import type { DeliveryRow } from './delivery.js';
import { byId, FairPicker, type Candidate } from './fair-picker.js';
import { dispatcherAckOptions, dispatcherSweepOptions } from './sweep-options.js';

const UNREADABLE = 'The stored payload or headers are not JSON, so the delivery was not sent.';

const CLAIM_OPTIONS = [
  'limit',
  'partition',
  'leaseMs',
  'maxAttempts',
  'upkeep',
  'ahead',
  'capacity',
  'onDead',
  'transaction',
];

/** Each column of a claimed row costs time, so a lease reads back none that it sets or that no claim shows. */
const NOT_READ_BACK = new Set([
  ...[
    'status',
    'claim_token',
    'lease_expires_at',
    'next_attempt_at',
    'claimed_ahead',
    'finished_at',
    'cancelled',
  ],
  ...['tenant_key', 'partition_key', 'revision', 'due_at', 'created_by', 'updated_by'],
]);

type Moved = Pick<DeliveryRow, 'partition_key'>;

/** A kind of row that is claimed on its own: all webhooks, single notifications, or digests. */
export interface Queue {
  where: Where;
  /** Turns the picked rows into the ids to claim, which it must leave locked. */
  expand?: (picked: Candidate[], transaction: Transaction) => Promise<string[]>;
}

/**
 * Moves the rows of one delivery table along, across all tenants. Only dispatchers may get here.
 *
 * A pending row is either waiting, with a `next_attempt_at`, or ready, without. Claims look at ready rows
 * only, so rows that are not due cost them nothing.
 */
export class QueueSweeper<Stored extends DeliveryRow, View> {
  private readonly pickers = new Map<Queue, FairPicker[]>();
  /** The queues whose last upkeep left work undone. */
  private readonly behind = new Set<Queue>();
  private nextPartition = 0;

  constructor(
    private readonly engine: Engine,
    private readonly object: string,
    private readonly partitionCount: number,
    private readonly toView: (row: Stored) => View,
  ) {}

  async claim(queue: Queue, options: ClaimOptions<View>): Promise<Stored[]> {
    checkOptionNames('claim', options, CLAIM_OPTIONS);
    const limit = checkInteger('limit', options.limit);
    const leaseMs = checkInteger('leaseMs', options.leaseMs ?? DEFAULT_LEASE_MS);
    const maxAttempts = checkInteger('maxAttempts', options.maxAttempts ?? DEFAULT_MAX_ATTEMPTS);
    const partitions = this.partitionsToVisit(options.partition);

    const { ahead = false, capacity, onDead } = options;

    const claimIn = async (transaction: Transaction): Promise<Stored[]> => {
      if (this.behind.delete(queue) || options.upkeep !== false) {
        const batches = [
          await this.reap(leaseMs, maxAttempts, { onDead }, transaction),
          await this.promote(transaction),
          await this.adopt(queue, partitions[0] ?? 0, transaction),
        ];
        if (batches.some((rows) => rows.length === SWEEP_BATCH)) this.behind.add(queue);
        // The rows may be in partitions that the dispatchers have already found empty.
        const touched = new Set(batches.flat().map((row) => row.partition_key));
        if (touched.size > 0) this.engine.wakeups.announce(this.object, touched, transaction);
      }
      let claimed: Stored[] = [];
      let room = limit;
      for (const partition of partitions) {
        if (room === 0) break;
        // A worker that claims ahead, within a capacity, is back at once. A batch that is half full serves it.
        const isRough = ahead && capacity !== undefined;
        const picked = await this.pickerFor(queue, partition).pick({
          limit: room,
          isRough,
          capacity,
          transaction,
        });
        if (picked.length === 0) continue;
        room -= picked.length;
        const ids = (await queue.expand?.(picked, transaction)) ?? picked.map((row) => row.id);
        const leased = await this.lease(ids, leaseMs, ahead, transaction);
        claimed = claimed.concat(await this.withoutUnreadable(leased, partition, { onDead }, transaction));
      }
      return claimed.sort(byId);
    };
    return options.transaction ? claimIn(options.transaction) : this.engine.transaction(claimIn);
  }

  async settle(
    acks: readonly Ack[],
    { onDead }: AckOptions<View>,
    transaction?: Transaction,
  ): Promise<number> {
    let settled = 0;
    for (const batch of ackBatches(acks)) {
      const patch = ackPatch(batch);
      const wantsRows = onDead !== undefined && batch.some(({ status }) => status === 'dead');
      const written: number | Stored[] = await this.engine.update(this.object, patch, {
        ...dispatcherAckOptions(batch),
        returning: wantsRows ? visibleFields(objectNamed(this.object)) : undefined,
        transaction,
      });
      settled += typeof written === 'number' ? written : this.tellOfDead(written, onDead, transaction);
    }
    return settled;
  }

  async refund(receipts: readonly Receipt[]): Promise<number> {
    const patch = { ...UNCLAIMED, status: 'pending', attempts: increment(-1) };
    let refunded = 0;
    for (const batch of chunks(receipts, ACK_BATCH)) {
      refunded += await this.engine.update(this.object, patch, dispatcherAckOptions(batch));
    }
    return refunded;
  }

  async confirmAttempt(receipts: readonly Receipt[]): Promise<number> {
    let confirmed = 0;
    for (const batch of chunks(receipts, ACK_BATCH)) {
      confirmed += await this.engine.update(
        this.object,
        { claimed_ahead: false },
        dispatcherAckOptions(batch),
      );
    }
    return confirmed;
  }

  /** Ends the claims whose lease has run out, as their workers would have done had they lived. */
  private async reap(
    leaseMs: number,
    maxAttempts: number,
    options: AckOptions<View>,
    transaction: Transaction,
  ): Promise<Moved[]> {
    const expired = await this.engine.find<DeliveryRow & { claim_token: string }>(this.object, {
      ...dispatcherSweepOptions({
        status: 'in_flight',
        claim_token: { $ne: null },
        lease_expires_at: { $lte: databaseNow() },
      }),
      fields: ['id', 'claim_token', 'claimed_ahead', 'attempts', 'error', 'partition_key'],
      orderBy: { lease_expires_at: 'asc' },
      limit: SWEEP_BATCH,
      skipLocked: true,
      transaction,
    });
    const acks = expired.map((row): Ack => ({
      id: row.id,
      token: row.claim_token,
      status: row.attempts >= maxAttempts && !row.claimed_ahead ? 'dead' : 'pending',
      // Twice running suggests that a row of the batch kills its worker. Scattering the batch spares the rest.
      retryInMs: row.error === LEASE_EXPIRED ? Math.ceil(Math.random() * leaseMs) : 0,
      error: LEASE_EXPIRED,
    }));
    await this.settle(acks, options, transaction);
    // Nothing shows that a send was begun for these. The rows are locked, so their ids are fence enough.
    const unsent = expired.filter((row) => row.claimed_ahead).map((row) => row.id);
    if (unsent.length > 0) {
      const patch = { attempts: increment(-1) };
      await this.engine.update(this.object, patch, {
        ...dispatcherSweepOptions({ id: { $in: unsent } }),
        transaction,
      });
    }
    return expired;
  }

  /** Makes the waiting rows that have come due ready. */
  private promote(transaction: Transaction): Promise<Moved[]> {
    const patch = { next_attempt_at: null };
    return this.engine.update<Moved>(this.object, patch, {
      ...dispatcherSweepOptions({ next_attempt_at: { $lte: databaseNow() } }),
      orderBy: { next_attempt_at: 'asc' },
      limit: SWEEP_BATCH,
      skipLocked: true,
      returning: ['partition_key'],
      transaction,
    });
  }

  /** Takes over rows that were enqueued under a larger partition count, and that no partition would claim. */
  private adopt(queue: Queue, partition: number, transaction: Transaction): Promise<Moved[]> {
    const patch = { partition_key: partition };
    return this.engine.update<Moved>(this.object, patch, {
      ...dispatcherSweepOptions(ready(queue, { $gte: this.partitionCount })),
      orderBy: { partition_key: 'asc' },
      limit: SWEEP_BATCH,
      skipLocked: true,
      returning: ['partition_key'],
      transaction,
    });
  }

  private async lease(
    ids: string[],
    leaseMs: number,
    ahead: boolean,
    transaction: Transaction,
  ): Promise<Stored[]> {
    const leased = { status: 'in_flight', claim_token: randomUUID(), next_attempt_at: null };
    const patch = {
      ...leased,
      attempts: increment(),
      lease_expires_at: databaseNow(leaseMs),
      claimed_ahead: ahead,
    };
    const rows = await this.engine.update<Stored>(this.object, patch, {
      ...dispatcherSweepOptions({ id: { $in: ids }, status: 'pending' }),
      returning: [...objectNamed(this.object).fields.keys()].filter((name) => !NOT_READ_BACK.has(name)),
      transaction,
    });
    for (const row of rows) {
      row.status = 'in_flight';
      row.claim_token = leased.claim_token;
      row.next_attempt_at = row.finished_at = null;
      row.cancelled = false;
    }
    return rows;
  }

  /** A row that cannot be read ends `dead`, where an operator can mend it and have it sent again. */
  private async withoutUnreadable(
    rows: Stored[],
    partition: number,
    options: AckOptions<View>,
    transaction: Transaction,
  ): Promise<Stored[]> {
    const unreadable = rows.filter((row) => !isReadable(row));
    if (unreadable.length === 0) return rows;
    const acks = unreadable.map((row): Ack => ({
      id: row.id,
      token: row.claim_token as string,
      status: 'dead',
      error: UNREADABLE,
    }));
    await this.settle(acks, options, transaction);
    // The claim may now come back empty, although more rows are waiting.
    this.engine.wakeups.announce(this.object, new Set([partition]), transaction);
    return rows.filter(isReadable);
  }

  /** Returns the number of all the rows. */
  private tellOfDead(rows: Stored[], onDead: AckOptions<View>['onDead'], transaction?: Transaction): number {
    const tell = (): void => {
      for (const row of rows) if (row.status === 'dead') onDead?.(this.toView(row));
    };
    if (transaction) afterCommit(transaction, tell);
    else tell();
    return rows.length;
  }

  private partitionsToVisit(only: number | undefined): number[] {
    if (only !== undefined) return [checkInteger('partition', only, 0, this.partitionCount - 1)];
    const first = this.nextPartition++;
    return Array.from({ length: this.partitionCount }, (_, index) => (first + index) % this.partitionCount);
  }

  private pickerFor(queue: Queue, partition: number): FairPicker {
    const pickers = this.pickers.get(queue) ?? [];
    this.pickers.set(queue, pickers);
    return (pickers[partition] ??= new FairPicker(this.engine, this.object, ready(queue, partition)));
  }
}

function isReadable(row: DeliveryRow): boolean {
  const { headers } = row as { headers?: unknown };
  return row.payload !== undefined && (!('headers' in row) || headers === null || isPlainObject(headers));
}

/** Spells out the condition of the partial index that claims walk. */
function ready(queue: Queue, partition: Where[string]): Where {
  return { ...queue.where, status: 'pending', next_attempt_at: null, partition_key: partition };
}
