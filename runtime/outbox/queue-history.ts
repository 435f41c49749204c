import { checkInteger, checkOptionNames } from '../checks.js';
import { databaseNow } from '../driver/expressions.js';
import type { Engine } from '../engine/engine.js';
import { SWEEP_BATCH, type PruneOptions } from './claim.js';
import { FINISHED_STATUSES } from './delivery.js';
import { dueRows, toAllTenantsStats, type AllTenantsStats, type Tally } from './stats.js';
import { dispatcherSweepOptions } from './sweep-options.js';

/** The sweeps that look after a delivery table as a whole, and move no delivery along. */
export class QueueHistory {
  constructor(
    private readonly engine: Engine,
    private readonly object: string,
  ) {}

  async stats(): Promise<AllTenantsStats> {
    const byStatus = await this.engine.aggregate<Tally['group']>(this.object, {
      ...dispatcherSweepOptions({}),
      groupBy: ['organization_id', 'status', 'cancelled'],
    });
    const due = await this.engine.aggregate<Tally['group']>(this.object, {
      ...dispatcherSweepOptions(dueRows()),
      groupBy: ['organization_id'],
      ageOf: 'due_at',
    });
    return toAllTenantsStats(byStatus, due);
  }

  async prune(options: PruneOptions): Promise<number> {
    checkOptionNames('prune', options, ['olderThanMs', 'limit']);
    const cutoff = databaseNow(-checkInteger('olderThanMs', options.olderThanMs, 0, Number.MAX_SAFE_INTEGER));
    const most = options.limit === undefined ? Infinity : checkInteger('limit', options.limit);
    let pruned = 0;
    for (;;) {
      const limit = Math.min(SWEEP_BATCH, most - pruned);
      const count = await this.engine.delete(this.object, {
        ...dispatcherSweepOptions({ status: { $in: FINISHED_STATUSES }, finished_at: { $lte: cutoff } }),
        orderBy: { finished_at: 'asc' },
        limit,
        skipLocked: true,
      });
      pruned += count;
      if (count < limit || pruned === most) return pruned;
    }
  }
}
