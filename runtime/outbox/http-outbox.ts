import { setImmediate as yieldToIo } from 'node:timers/promises';
import { checkCallerOptions, checkKey, checkOptionalKey, checkOptionNames } from '../checks.js';
import { objectNamed, SYS_HTTP_DELIVERY, visibleFields } from '../driver/objects.js';
import type { Where } from '../driver/query.js';
import type { Engine } from '../engine/engine.js';
import type { Claim, ClaimOptions } from './claim.js';
import {
  FINISHED_STATUSES,
  toDelivery,
  type Delivery,
  type DeliveryInput,
  type DeliveryRow,
} from './delivery.js';
import { deliveryNotFound, Outbox, toClaim, type Draft, type OutboxOptions } from './outbox.js';
import type { Queue } from './queue-sweeper.js';
import {
  AS_NEW,
  notEligible,
  objectionTo,
  readFilter,
  type RedeliverAllResult,
  type RedeliverFilter,
  type RedeliverGuard,
} from './redelivery.js';
import { checkHeaders, parseWebhookUrl, signingKey } from './webhook-input.js';

export interface HttpDeliveryInput extends DeliveryInput {
  url: string;
  /** What the delivery is about, such as an event's id. It chooses the partition. */
  refId?: string | undefined;
  /** The producer's name, by which `MessagingService` finds its guard. */
  source?: string | undefined;
  /** Signs the delivery. It is stored with the row; the dispatcher's `resolveSecrets` avoids that. */
  secret?: string | undefined;
  /** Further request headers. Like the secret, they are never shown again. */
  headers?: Readonly<Record<string, string>> | undefined;
}

export interface HttpDelivery extends Delivery {
  url: string;
  refId: string | null;
  source: string | null;
  responseCode: number | null;
  /** The first 4,096 characters of the last answer. */
  responseBody: string | null;
}

/** The one place where a delivery's secret and headers leave the outbox. */
export interface HttpClaim extends Claim<HttpDelivery> {
  secret: string | null;
  headers: Record<string, string> | null;
}

export interface RedeliverOptions {
  /** Required, so that it cannot be forgotten. `undefined` reaches every tenant's rows, and is audited. */
  tenantId: string | undefined;
  guard?: RedeliverGuard | undefined;
}

interface HttpDeliveryRow extends DeliveryRow, Pick<HttpClaim, 'secret' | 'headers'> {
  url: string;
  ref_id: string | null;
  source: string | null;
  response_code: number | null;
  response_body: string | null;
}

const INPUT_KEYS = ['url', 'payload', 'refId', 'source', 'dedupKey', 'notBefore', 'secret', 'headers'];

const WEBHOOKS: Queue = { where: {} };

/** Rows per statement of `redeliverAll`, which holds them in memory with their payloads. */
const REDELIVER_BATCH = 200;

/**
 * Webhooks that are to be sent, at least once each.
 *
 * @example
 * await engine.transaction(async (transaction) => {
 *   await transaction('orders').insert(order);
 *   await outbox.enqueue({ url, payload: { type: 'order.created' }, refId: order.id }, { tenantId, transaction });
 * });
 */
export class HttpOutbox extends Outbox<HttpDeliveryInput, HttpDeliveryRow, HttpDelivery> {
  protected readonly referenceField = 'ref_id';

  constructor(engine: Engine, options: OutboxOptions = {}) {
    super(engine, SYS_HTTP_DELIVERY, options);
  }

  /** Sweep. Reaps expired leases, then leases due deliveries of all tenants, each to one caller only. */
  async claim(options: ClaimOptions<HttpDelivery>): Promise<HttpClaim[]> {
    const rows = await this.sweeper.claim(WEBHOOKS, options);
    return rows.map((row) =>
      Object.assign(toClaim(row, this.toView(row)), { secret: row.secret, headers: row.headers }),
    );
  }

  /**
   * Queues a finished delivery again, with all its attempts and under the same `webhook-id`.
   *
   * @throws `RESOURCE_NOT_FOUND` if the tenant has no delivery with that id. `DELIVERY_NOT_ELIGIBLE` if it is
   * not finished, the guard vetoes, or it changed while the guard ran.
   */
  async redeliver(id: string, options: RedeliverOptions): Promise<HttpDelivery> {
    checkCallerOptions('redeliver', options, ['guard']);
    checkKey('The delivery id', id);

    const current = await this.engine.findOne<HttpDeliveryRow>(SYS_HTTP_DELIVERY, {
      where: { id },
      tenantId: options.tenantId,
    });
    if (!current) throw deliveryNotFound(id);
    const objection = await objectionTo(this.toView(current), options.guard);
    if (objection) throw objection;

    const [reset] = await this.engine.update<HttpDeliveryRow>(SYS_HTTP_DELIVERY, AS_NEW, {
      // The status alone would miss a row that was sent and has finished again since it was read.
      where: { id, status: { $in: FINISHED_STATUSES }, revision: current.revision },
      multi: true,
      tenantId: options.tenantId,
      context: { isSystem: true },
      // Left out, the system context would fill in `true`, and a call with no tenant would go unnoticed.
      bypassTenantAudit: false,
      returning: visibleFields(objectNamed(SYS_HTTP_DELIVERY)),
    });
    if (!reset) throw notEligible('it changed while the request was being checked');
    this.engine.wakeups.announce(SYS_HTTP_DELIVERY, new Set([reset.partition_key]));
    return this.toView(reset);
  }

  /**
   * Queues again the tenant's finished deliveries that match, by default the `dead` ones, as after a
   * receiver's outage. Each batch commits on its own, so a call that fails half-way can be repeated.
   */
  // tenant-audit: entry request -- hosts call it from their handlers
  async redeliverAll(filter: RedeliverFilter, options: RedeliverOptions): Promise<RedeliverAllResult> {
    checkCallerOptions('redeliverAll', options, ['guard']);
    const { where, limit } = readFilter(filter);
    const result = { redelivered: 0, skipped: 0 };

    // Going by id, it meets no row twice, even one that is dead again before the last batch.
    for (let after = ''; result.redelivered < limit; await yieldToIo()) {
      const batch = await this.engine.find<HttpDeliveryRow>(SYS_HTTP_DELIVERY, {
        where: { ...where, id: { $gt: after } },
        orderBy: { id: 'asc' },
        limit: Math.min(REDELIVER_BATCH, limit - result.redelivered),
        tenantId: options.tenantId,
      });
      const last = batch.at(-1);
      if (!last) break;
      after = last.id;

      const unchanged: Where[] = [];
      for (const row of batch) {
        if (!(await objectionTo(this.toView(row), options.guard)))
          unchanged.push({ id: row.id, revision: row.revision });
      }
      const reset = await this.engine.update<HttpDeliveryRow>(SYS_HTTP_DELIVERY, AS_NEW, {
        where: { id: { $in: batch.map((row) => row.id) }, $or: unchanged },
        multi: true,
        tenantId: options.tenantId,
        returning: ['partition_key'],
      });
      this.engine.wakeups.announce(SYS_HTTP_DELIVERY, new Set(reset.map((row) => row.partition_key)));
      result.redelivered += reset.length;
      result.skipped += batch.length - reset.length;
    }
    return result;
  }

  protected draft(input: HttpDeliveryInput): Draft {
    checkOptionNames('A webhook', input, INPUT_KEYS);
    const url = parseWebhookUrl(input.url);
    const refId = checkOptionalKey('refId', input.refId);
    if (input.secret !== undefined) signingKey(input.secret);
    return {
      columns: {
        url: input.url,
        ref_id: refId,
        source: checkOptionalKey('source', input.source),
        secret: input.secret,
        headers: input.headers === undefined ? null : checkHeaders(input.headers),
      },
      partitionBy: refId,
      endpoint: url.origin + url.pathname,
    };
  }

  protected toView(row: HttpDeliveryRow): HttpDelivery {
    return Object.assign(toDelivery(row), {
      url: row.url,
      refId: row.ref_id,
      source: row.source,
      responseCode: row.response_code,
      responseBody: row.response_body,
    });
  }
}
