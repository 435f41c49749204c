import type { Transaction } from '../driver/query.js';
import type { Delivery } from './delivery.js';

export const DEFAULT_LEASE_MS = 60_000;
export const DEFAULT_MAX_ATTEMPTS = 12;

/** Rows per statement of upkeep, so that none keeps its locks for long. */
export const SWEEP_BATCH = 1000;

/** The `error` of a delivery whose last worker died, or lost the database. */
export const LEASE_EXPIRED = 'The lease expired before the attempt was acknowledged.';

/** One endpoint of one tenant: the unit that takes turns, and that a dispatcher caps. */
export interface Lane {
  /** The organization, or the empty string for rows that have none. */
  tenantKey: string;
  endpointKey: number;
}

/** What it takes to settle a claimed row. The token is new with each claim, which fences off a late worker. */
export interface Receipt {
  id: string;
  token: string;
}

/** A delivery that is leased to one worker. */
export interface Claim<Claimed> extends Receipt, Lane {
  delivery: Claimed;
}

/** How much more a worker is willing to hold. A claim passes over what it has no room for. */
export interface Capacity {
  roomForTenant(tenantKey: string): number;
  roomForLane(lane: Lane): number;
  /** @deprecated Not called: a claim looks as far as it has to. */
  countCrowdedTenants?(): number;
  /** The tenant's endpoints that have no room. */
  fullEndpoints(tenantKey: string): number[];
}

export interface AckOptions<Dead = Delivery> {
  /** Is given each delivery that this call makes `dead`, once that is committed. It must not throw. */
  onDead?: ((delivery: Dead) => void) | undefined;
}

export interface ClaimOptions<Dead = Delivery> extends AckOptions<Dead> {
  /** The most rows, or digests, to claim. */
  limit: number;
  /** Default: one partition after the other, until `limit` is reached. */
  partition?: number | undefined;
  /** How long the rows are this worker's. Default: 60 seconds. */
  leaseMs?: number | undefined;
  /** A row whose lease has expired after this many attempts is `dead`. Default: 12. */
  maxAttempts?: number | undefined;
  /**
   * Whether to begin by reaping expired leases and readying the rows that have come due. A worker that
   * claims many times a second need not do so every time. Default: `true`.
   */
  upkeep?: boolean | undefined;
  /**
   * The rows may wait in the worker before they are sent. If their lease expires they then get their attempt
   * back, unless `confirmAttempt` was called for them. Default: `false`.
   */
  ahead?: boolean | undefined;
  /** Default: room for everything. */
  capacity?: Capacity | undefined;
  transaction?: Transaction | undefined;
}

/** How an attempt ended. */
export interface Ack extends Receipt {
  status: 'success' | 'failed' | 'dead' | 'pending';
  /** With `pending`: how long until the next attempt. Default: at once. */
  retryInMs?: number | undefined;
  error?: string | undefined;
  responseCode?: number | undefined;
  responseBody?: string | undefined;
}

export interface PruneOptions {
  /** Deliveries that finished longer ago than this are deleted, and their dedup keys are free again. */
  olderThanMs: number;
  /** The most rows to delete. Default: all, in batches. */
  limit?: number | undefined;
}
