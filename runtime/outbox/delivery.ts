import type { Transaction } from '../driver/query.js';

export const FINISHED_STATUSES = ['success', 'failed', 'dead'] as const;
export const STATUSES = ['pending', 'in_flight', ...FINISHED_STATUSES] as const;

/**
 * `pending` also between retries; `failed` when refused for good or cancelled; `dead` when out of attempts.
 */
export type DeliveryStatus = (typeof STATUSES)[number];

/** What webhooks and notifications have in common. Times are milliseconds since the epoch. */
export interface Delivery {
  id: string;
  tenantId: string | undefined;
  dedupKey: string | null;
  /** `undefined` if what is stored is not JSON, as after an edit by SQL. */
  payload: unknown;
  status: DeliveryStatus;
  /** Whether it is `failed` because it was cancelled, and not because it was refused. */
  cancelled: boolean;
  /** Counted when a dispatcher claims the row, and given back if the row is not sent after all. */
  attempts: number;
  /** When a pending delivery becomes due, or `null` if it is. */
  nextAttemptAt: number | null;
  finishedAt: number | null;
  /** Why the last attempt did not succeed. */
  error: string | null;
  createdAt: number;
  updatedAt: number;
}

/** What can be said of any delivery when it is enqueued. */
export interface DeliveryInput {
  /** Anything that JSON can hold. */
  payload: unknown;
  /** While the tenant has a delivery with this key, enqueuing again returns its id and adds nothing. */
  dedupKey?: string | undefined;
  /** Not to be sent before this time, as the database's clock tells it. */
  notBefore?: Date | number | undefined;
}

/** Whose call this is. */
export interface CallerOptions {
  /** Required, so that it cannot be forgotten. `undefined` means no scope at all, and writes are audited. */
  tenantId: string | undefined;
  /** Makes the call part of the caller's transaction. */
  transaction?: Transaction | undefined;
}

export interface ListOptions extends CallerOptions {
  status?: DeliveryStatus | undefined;
  cancelled?: boolean | undefined;
  /** A webhook's `refId`, or a notification's `notificationId`. */
  refId?: string | undefined;
  /** From 1 to 1000. Default: 100. */
  limit?: number | undefined;
  /** The `nextCursor` of the page before. */
  cursor?: string | undefined;
}

export interface Page<Item> {
  items: Item[];
  /** `undefined` on the last page. */
  nextCursor: string | undefined;
}

/** The columns that both delivery tables have. */
export interface DeliveryRow {
  id: string;
  organization_id: string | null;
  tenant_key: string;
  partition_key: number;
  endpoint_key: number;
  revision: number;
  dedup_key: string | null;
  payload: unknown;
  status: DeliveryStatus;
  cancelled: boolean;
  claimed_ahead: boolean;
  attempts: number;
  claim_token: string | null;
  next_attempt_at: number | null;
  finished_at: number | null;
  error: string | null;
  created_at: number;
  updated_at: number;
}

export function toDelivery(row: DeliveryRow): Delivery {
  return {
    id: row.id,
    tenantId: row.organization_id ?? undefined,
    dedupKey: row.dedup_key,
    payload: row.payload,
    status: row.status,
    cancelled: row.cancelled && row.status === 'failed',
    attempts: row.attempts,
    nextAttemptAt: row.next_attempt_at,
    finishedAt: row.finished_at,
    error: row.error,
    createdAt: row.created_at,
    updatedAt: row.updated_at,
  };
}
