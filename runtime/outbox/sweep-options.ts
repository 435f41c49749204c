import { groupBy } from '../collections.js';
import type { Where } from '../driver/query.js';
import type { Receipt } from './claim.js';

interface SweepOptions {
  where: Where;
  multi: true;
  bypassTenantAudit: true;
}

/** The options of a dispatcher's statements over the whole queue: claim, reap, promote, prune. */
// tenant-audit: sweep -- one dispatcher drains every tenant's queue, so no caller's tenant exists; the organization of a row it found would exclude nothing and only look like a scope
export function dispatcherSweepOptions(where: Where): SweepOptions {
  return { where, multi: true, bypassTenantAudit: true };
}

/**
 * The options of a write that settles claimed rows. The claim token is what confines it, and only the
 * predicate path applies that condition.
 */
// tenant-audit: sweep -- settles rows that an unscoped claim returned; their own organization would be a false scope, since a row always matches the tenant that was read off it
export function dispatcherAckOptions(receipts: readonly Receipt[]): SweepOptions {
  const claims = [...groupBy(receipts, (receipt) => receipt.token)].map(([token, held]) => ({
    id: { $in: held.map((receipt) => receipt.id) },
    claim_token: token,
  }));
  return { where: { status: 'in_flight', $or: claims }, multi: true, bypassTenantAudit: true };
}
