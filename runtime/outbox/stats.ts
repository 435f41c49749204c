import { groupBy } from '../collections.js';
import { databaseNow } from '../driver/expressions.js';
import type { Aggregate, Where } from '../driver/query.js';
import { STATUSES, type DeliveryRow, type DeliveryStatus } from './delivery.js';

export interface OutboxStats {
  counts: Record<DeliveryStatus, number>;
  /** How many of the `failed` deliveries were cancelled. */
  cancelled: number;
  /** How many of the `pending` deliveries could be sent now. */
  due: number;
  /** How long the oldest of those has been due, or `null` if none is. */
  oldestDueAgeMs: number | null;
}

export interface AllTenantsStats extends OutboxStats {
  /** Each tenant that has deliveries. `undefined` stands for those that have no tenant. */
  tenants: (OutboxStats & { tenantId: string | undefined })[];
}

export type Tally = Aggregate<Pick<DeliveryRow, 'organization_id' | 'status' | 'cancelled'>>;

/** The rows that a dispatcher could send now, whether or not one has looked since they came due. */
export function dueRows(): Where {
  return {
    status: 'pending',
    $or: [{ next_attempt_at: null }, { next_attempt_at: { $lte: databaseNow() } }],
  };
}

export function toStats(byStatus: readonly Tally[], due: readonly Tally[]): OutboxStats {
  const counts = Object.fromEntries(STATUSES.map((status) => [status, 0])) as OutboxStats['counts'];
  const stats: OutboxStats = { counts, cancelled: 0, due: 0, oldestDueAgeMs: null };
  for (const { group, count } of byStatus) {
    counts[group.status] += count;
    if (group.cancelled && group.status === 'failed') stats.cancelled += count;
  }
  for (const { count, ageMs } of due) {
    stats.due += count;
    if (count > 0) stats.oldestDueAgeMs = Math.max(stats.oldestDueAgeMs ?? 0, ageMs ?? 0);
  }
  return stats;
}

export function toAllTenantsStats(byStatus: readonly Tally[], due: readonly Tally[]): AllTenantsStats {
  const ownerOf = ({ group }: Tally): string | undefined => group.organization_id ?? undefined;
  const dueByOwner = groupBy(due, ownerOf);
  const tenants = [...groupBy(byStatus, ownerOf)].map(([tenantId, tallies]) => ({
    tenantId,
    ...toStats(tallies, dueByOwner.get(tenantId) ?? []),
  }));
  return { ...toStats(byStatus, due), tenants };
}
