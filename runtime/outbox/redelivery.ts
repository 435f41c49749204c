import { checkChoice, checkInteger, checkKey, checkOptionalTime, checkOptionNames } from '../checks.js';
import { databaseNow } from '../driver/expressions.js';
import type { Where } from '../driver/query.js';
import { messageOf, RuntimeError } from '../errors.js';
import { UNCLAIMED } from './ack-patch.js';
import { FINISHED_STATUSES } from './delivery.js';
import type { HttpDelivery } from './http-outbox.js';
import { parseWebhookUrl } from './webhook-input.js';

type Verdict = string | boolean | null | undefined | void;

/** Vetoes a redelivery by returning a reason or `false`, or by throwing. It runs outside any transaction. */
export type RedeliverGuard = (delivery: HttpDelivery) => Verdict | Promise<Verdict>;

/** Which finished deliveries to send again. Cancelled ones never are. */
export interface RedeliverFilter {
  /** Default: `dead`. */
  status?: (typeof FINISHED_STATUSES)[number] | undefined;
  /** Exactly as it was enqueued. */
  url?: string | undefined;
  refId?: string | undefined;
  source?: string | undefined;
  /** Finished at or after this time. */
  since?: Date | number | undefined;
  /** Finished before this time. */
  until?: Date | number | undefined;
  /** The most deliveries to queue again, oldest first. Default: all. */
  limit?: number | undefined;
}

export interface RedeliverAllResult {
  redelivered: number;
  /** Those that matched, and that the guard vetoed or that changed meanwhile. */
  skipped: number;
}

export const AS_NEW = {
  ...UNCLAIMED,
  status: 'pending',
  cancelled: false,
  attempts: 0,
  next_attempt_at: null,
  due_at: databaseNow(),
  finished_at: null,
  response_code: null,
  response_body: null,
  error: null,
};

export function readFilter(filter: RedeliverFilter): { where: Where; limit: number } {
  checkOptionNames('The filter', filter, ['status', 'url', 'refId', 'source', 'since', 'until', 'limit']);
  const { status = 'dead', url, refId, source, limit } = filter;
  const terms: Where[] = [{ status: checkChoice('status', status, FINISHED_STATUSES), cancelled: false }];
  if (url !== undefined && parseWebhookUrl(url)) terms.push({ url });
  if (refId !== undefined) terms.push({ ref_id: checkKey('refId', refId) });
  if (source !== undefined) terms.push({ source: checkKey('source', source) });
  const since = checkOptionalTime('since', filter.since);
  if (since !== null) terms.push({ finished_at: { $gte: since } });
  const until = checkOptionalTime('until', filter.until);
  if (until !== null) terms.push({ finished_at: { $lt: until } });
  return { where: { $and: terms }, limit: limit === undefined ? Infinity : checkInteger('limit', limit) };
}

/** Why the delivery may not be sent again, if there is a reason. */
export async function objectionTo(
  delivery: HttpDelivery,
  guard: RedeliverGuard | undefined,
): Promise<RuntimeError | undefined> {
  if (!FINISHED_STATUSES.some((status) => status === delivery.status)) {
    return notEligible(`it is still ${delivery.status}`);
  }
  let verdict: Verdict;
  try {
    verdict = await guard?.(delivery);
  } catch (cause) {
    return notEligible(`its guard threw: ${messageOf(cause)}`, { cause });
  }
  if (verdict === false) return notEligible('its guard refused');
  return verdict && verdict !== true ? notEligible(verdict) : undefined;
}

export function notEligible(reason: string, options?: ErrorOptions): RuntimeError {
  return new RuntimeError('DELIVERY_NOT_ELIGIBLE', `The delivery cannot be sent again: ${reason}`, options);
}
