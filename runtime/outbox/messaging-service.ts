import { checkCallerOptions, checkKey } from '../checks.js';
import type { HttpDelivery, HttpOutbox } from './http-outbox.js';
import type { RedeliverAllResult, RedeliverFilter, RedeliverGuard } from './redelivery.js';

/** Stands between request handlers and the outbox, and knows each producer's guard so that they need not. */
export class MessagingService {
  private readonly guards = new Map<string | null, RedeliverGuard>();

  constructor(private readonly outbox: HttpOutbox) {}

  /** Lets a producer veto the redelivery of what it enqueued under this `source`. Replaces its earlier guard. */
  registerRedeliverGuard(source: string, guard: RedeliverGuard): void {
    this.guards.set(checkKey('source', source), guard);
  }

  /** {@link HttpOutbox.redeliver}, under the guard of the delivery's producer. */
  async redeliverHttp(id: string, options: { tenantId: string | undefined }): Promise<HttpDelivery> {
    checkCallerOptions('redeliverHttp', options, []);
    return this.outbox.redeliver(id, {
      tenantId: options.tenantId,
      guard: (delivery) => this.guards.get(delivery.source)?.(delivery),
    });
  }

  /** {@link HttpOutbox.redeliverAll}, each delivery under the guard of its producer. */
  async redeliverAllHttp(
    filter: RedeliverFilter,
    options: { tenantId: string | undefined },
  ): Promise<RedeliverAllResult> {
    checkCallerOptions('redeliverAllHttp', options, []);
    return this.outbox.redeliverAll(filter, {
      tenantId: options.tenantId,
      guard: (delivery) => this.guards.get(delivery.source)?.(delivery),
    });
  }
}
