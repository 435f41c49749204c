import {
  checkCallerOptions,
  checkChoice,
  checkInteger,
  checkKey,
  checkOptionalKey,
  checkOptionalTime,
  checkOptionNames,
  kindOf,
} from '../checks.js';
import { databaseNow } from '../driver/expressions.js';
import type { Row, Where } from '../driver/query.js';
import { toJson } from '../driver/values.js';
import type { Engine } from '../engine/engine.js';
import { newId } from '../engine/new-id.js';
import { RuntimeError } from '../errors.js';
import type { Ack, AckOptions, Claim, PruneOptions, Receipt } from './claim.js';
import {
  STATUSES,
  type CallerOptions,
  type Delivery,
  type DeliveryInput,
  type DeliveryRow,
  type ListOptions,
  type Page,
} from './delivery.js';
import { fnv1a, hashPartition } from './partition.js';
import { QueueHistory } from './queue-history.js';
import { QueueSweeper } from './queue-sweeper.js';
import { dueRows, toStats, type AllTenantsStats, type OutboxStats, type Tally } from './stats.js';

export interface OutboxOptions {
  /** How many claims can run at once across a cluster. It can be changed at any time. Default: 4. */
  partitionCount?: number | undefined;
  /** The largest payload, as JSON. Default: 256 KiB. */
  maxPayloadBytes?: number | undefined;
}

/** What one kind of outbox makes of an input. */
export interface Draft {
  columns: Row;
  /** Hashed to choose the partition. */
  partitionBy: string | null;
  /** Deliveries of a tenant that agree on this share a cap on sends in flight. */
  endpoint: string;
}

type NewRow = Row & Pick<DeliveryRow, 'id' | 'dedup_key' | 'partition_key'>;

/**
 * What the two outboxes share. Methods that take a `tenantId` are for requests. The others sweep over all
 * tenants, and are for dispatchers alone.
 */
export abstract class Outbox<Input extends DeliveryInput, Stored extends DeliveryRow, View extends Delivery> {
  readonly partitionCount: number;
  protected readonly sweeper: QueueSweeper<Stored, View>;
  private readonly history: QueueHistory;
  private readonly maxPayloadBytes: number;

  protected constructor(
    readonly engine: Engine,
    readonly object: string,
    options: OutboxOptions,
  ) {
    checkOptionNames('An outbox', options, ['partitionCount', 'maxPayloadBytes']);
    this.partitionCount = checkInteger('partitionCount', options.partitionCount ?? 4, 1, 1024);
    this.maxPayloadBytes = checkInteger('maxPayloadBytes', options.maxPayloadBytes ?? 256 * 1024);
    this.history = new QueueHistory(engine, object);
    this.sweeper = new QueueSweeper(engine, object, this.partitionCount, (row) => this.toView(row));
  }

  /** The column that `list({ refId })` goes by. */
  protected abstract readonly referenceField: string;
  protected abstract draft(input: Input): Draft;
  protected abstract toView(row: Stored): View;

  /**
   * Stores a delivery and returns its id, or the id of the tenant's earlier one with the same `dedupKey`.
   * Given a transaction, the delivery is sent if and only if that commits.
   */
  // tenant-audit: entry request -- hosts call it from their handlers
  async enqueue(input: Input, options: CallerOptions): Promise<string> {
    const [id] = await this.enqueueMany([input], options);
    return id as string;
  }

  /** Enqueues all of the deliveries or, if one is invalid, none. Returns their ids in the same order. */
  // tenant-audit: entry request -- hosts call it from their handlers
  async enqueueMany(inputs: readonly Input[], options: CallerOptions): Promise<string[]> {
    checkCallerOptions('enqueue', options, ['transaction']);
    if (!Array.isArray(inputs)) {
      throw new RuntimeError('INVALID_VALUE', `enqueueMany takes an array, but was given ${kindOf(inputs)}.`);
    }
    const rows = Array.from(inputs, (input: Input) => this.toRow(input));
    const idsByDedupKey = await this.insertNew(rows, options);
    this.engine.wakeups.announce(
      this.object,
      new Set(rows.map((row) => row.partition_key)),
      options.transaction,
    );
    return rows.map((row) => idsByDedupKey.get(row.dedup_key) ?? row.id);
  }

  /** The delivery, or `null` if the tenant has none with that id. */
  // tenant-audit: entry request -- hosts call it from their handlers
  async get(id: string, options: CallerOptions): Promise<View | null> {
    checkCallerOptions('get', options, ['transaction']);
    const row = await this.engine.findOne<Stored>(this.object, {
      where: { id: checkKey('The delivery id', id) },
      tenantId: options.tenantId,
      transaction: options.transaction,
    });
    return row && this.toView(row);
  }

  /** A page of the tenant's deliveries, newest first. */
  // tenant-audit: entry request -- hosts call it from their handlers
  async list(options: ListOptions): Promise<Page<View>> {
    checkCallerOptions('list', options, ['transaction', 'status', 'cancelled', 'refId', 'limit', 'cursor']);
    const limit = checkInteger('limit', options.limit ?? 100, 1, 1000);
    const where: Where = {};
    if (options.status !== undefined) where.status = checkChoice('status', options.status, STATUSES);
    if (options.cancelled !== undefined)
      where.cancelled = checkChoice('cancelled', options.cancelled, [true, false]);
    if (options.refId !== undefined) where[this.referenceField] = checkKey('refId', options.refId);
    if (options.cursor !== undefined) where.id = { $lt: checkKey('cursor', options.cursor) };

    const rows = await this.engine.find<Stored>(this.object, {
      where,
      orderBy: { id: 'desc' },
      limit: limit + 1,
      tenantId: options.tenantId,
      transaction: options.transaction,
    });
    const items = rows.slice(0, limit).map((row) => this.toView(row));
    return { items, nextCursor: rows.length > limit ? items.at(-1)?.id : undefined };
  }

  /** How many deliveries the tenant has in each state, and how far behind its queue is. */
  // tenant-audit: entry request -- hosts call it from their handlers
  async stats(options: CallerOptions): Promise<OutboxStats> {
    checkCallerOptions('stats', options, ['transaction']);
    const scope = { tenantId: options.tenantId, transaction: options.transaction };
    return toStats(
      await this.engine.aggregate<Tally['group']>(this.object, {
        ...scope,
        groupBy: ['status', 'cancelled'],
      }),
      await this.engine.aggregate<Tally['group']>(this.object, {
        ...scope,
        where: dueRows(),
        ageOf: 'due_at',
      }),
    );
  }

  /**
   * Stops a `pending` delivery, which becomes `failed` and `cancelled`, with the error `Cancelled.`
   *
   * @throws `RESOURCE_NOT_FOUND` if the tenant has none with that id, `DELIVERY_NOT_ELIGIBLE` if it is not pending.
   */
  // tenant-audit: entry request -- hosts call it from their handlers
  async cancel(id: string, options: CallerOptions): Promise<View> {
    checkCallerOptions('cancel', options, ['transaction']);
    const patch = {
      status: 'failed',
      cancelled: true,
      error: 'Cancelled.',
      next_attempt_at: null,
      finished_at: databaseNow(),
    };
    const cancelled = await this.engine.update(this.object, patch, {
      where: { id: checkKey('The delivery id', id), status: 'pending' },
      multi: true,
      tenantId: options.tenantId,
      transaction: options.transaction,
    });
    const delivery = await this.get(id, options);
    if (!delivery) throw deliveryNotFound(id);
    if (cancelled > 0) return delivery;
    throw new RuntimeError(
      'DELIVERY_NOT_ELIGIBLE',
      `Only a pending delivery can be cancelled, and this one is ${delivery.status}.`,
    );
  }

  /**
   * Sweep. Records how attempts ended, and returns how many it recorded. An ack whose row has since been
   * reaped or claimed again changes nothing.
   */
  ack(acks: readonly Ack[], options: AckOptions<View> = {}): Promise<number> {
    return this.sweeper.settle(acks, options);
  }

  /** Sweep. Makes the attempt of rows that were claimed `ahead` count, whatever becomes of their worker. */
  confirmAttempt(receipts: readonly Receipt[]): Promise<number> {
    return this.sweeper.confirmAttempt(receipts);
  }

  /** Sweep. The {@link Outbox.stats} of all tenants, together and each. It reads the whole table. */
  // tenant-audit: entry background -- hosts call it from a timer
  statsOfAllTenants(): Promise<AllTenantsStats> {
    return this.history.stats();
  }

  /** Sweep. Hands back claims that were never sent, with their attempts, and returns how many. */
  refund(receipts: readonly Receipt[]): Promise<number> {
    return this.sweeper.refund(receipts);
  }

  /** Sweep. Deletes old finished deliveries of every tenant, and returns how many. */
  prune(options: PruneOptions): Promise<number> {
    return this.history.prune(options);
  }

  private toRow(input: Input): NewRow {
    const { columns, partitionBy, endpoint } = this.draft(input);
    const bytes = Buffer.byteLength(toJson('payload', input.payload));
    if (bytes > this.maxPayloadBytes) {
      throw new RuntimeError(
        'PAYLOAD_TOO_LARGE',
        `The payload is ${bytes} bytes of JSON, and maxPayloadBytes is ${this.maxPayloadBytes}.`,
      );
    }
    const id = newId();
    const notBefore = checkOptionalTime('notBefore', input.notBefore);
    return {
      ...columns,
      id,
      payload: input.payload,
      dedup_key: checkOptionalKey('dedupKey', input.dedupKey),
      next_attempt_at: notBefore,
      due_at: notBefore !== null && notBefore > Date.now() ? notBefore : databaseNow(),
      partition_key: hashPartition(partitionBy ?? id, this.partitionCount),
      endpoint_key: fnv1a(endpoint),
    };
  }

  /** Inserts the rows whose dedup key is free, and returns for each key the id of the row that has it. */
  private async insertNew(rows: NewRow[], options: CallerOptions): Promise<Map<string | null, string>> {
    const scope = { tenantId: options.tenantId, transaction: options.transaction };
    const holders = new Map<string | null, string>();
    // Two batches that took the same keys in different orders would deadlock.
    let unplaced = rows.toSorted((a, b) => compareText(a.dedup_key ?? '', b.dedup_key ?? ''));

    // Goes round again only if a key's holder is pruned between the insert and the read.
    do {
      await this.engine.insert(this.object, unplaced, {
        ...scope,
        ignoreDuplicates: true,
        returning: ['id'],
      });
      const keys = unplaced.map((row) => row.dedup_key).filter((key) => key !== null);
      if (keys.length === 0) break;
      const found = await this.engine.find<DeliveryRow>(this.object, {
        ...scope,
        // With no tenant the read has no scope, so the key says whose rows are meant.
        where: { tenant_key: options.tenantId ?? '', dedup_key: { $in: keys, $ne: null } },
        fields: ['id', 'dedup_key'],
      });
      for (const row of found) holders.set(row.dedup_key, row.id);
      unplaced = unplaced.filter((row) => row.dedup_key !== null && !holders.has(row.dedup_key));
    } while (unplaced.length > 0);
    return holders;
  }
}

export function toClaim<Claimed>(row: DeliveryRow, delivery: Claimed): Claim<Claimed> {
  return {
    id: row.id,
    token: row.claim_token as string,
    tenantKey: row.organization_id ?? '',
    endpointKey: row.endpoint_key,
    delivery,
  };
}

/** The same whether the row is another tenant's or nobody's, so that it tells a stranger nothing. */
export function deliveryNotFound(id: string): RuntimeError {
  return new RuntimeError('RESOURCE_NOT_FOUND', `There is no delivery with the id ${JSON.stringify(id)}.`);
}

function compareText(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}
