import { isStorableText, MAX_SETTING } from '../checks.js';
import { groupBy } from '../collections.js';
import type { Slice, Transaction, Where } from '../driver/query.js';
import type { Engine } from '../engine/engine.js';
import type { Capacity } from './claim.js';
import { dispatcherSweepOptions } from './sweep-options.js';

/** Forgetting where a tenant's turn ended only restarts it at its first endpoint. */
const MAX_REMEMBERED_TENANTS = 10_000;

/** Endpoint keys are 32-bit hashes. */
const ENDPOINT_KEYS = 2 ** 32;

/**
 * Finding a tenant's rows costs about as much as leasing one, so a rough batch is shared among no more tenants
 * than this, unless they leave it short. The next batch goes on with the next tenants.
 */
const TENANTS_PER_ROUGH_BATCH = 250;

const UNLIMITED: Capacity = {
  roomForTenant: () => Infinity,
  roomForLane: () => Infinity,
  fullEndpoints: () => [],
};

export interface Candidate {
  id: string;
  tenant_key: string;
  endpoint_key: number;
}

interface Order {
  limit: number;
  /** Half of `limit` will do. That spares the rounds of reading that only top a batch up. */
  isRough: boolean;
  capacity: Capacity | undefined;
  transaction: Transaction;
}

/** One time round the tenants, from where the last claim stopped. */
interface Lap {
  after: string | undefined;
  /** Whether the end of the index is still to be passed, after which the lap goes on from its start. */
  mustWrap: boolean;
  isOver: boolean;
  met: Set<string>;
}

/**
 * Chooses the next rows of one partition. Tenants take turns and share a batch equally; within a tenant the
 * endpoints take turns, each oldest first. Every step follows the index on (partition, tenant, endpoint, id),
 * so a backlog that is passed over costs nothing, however long it is.
 */
export class FairPicker {
  private lastTenant: string | undefined;
  private readonly lastEndpoints = new Map<string, number>();

  constructor(
    private readonly engine: Engine,
    private readonly object: string,
    private readonly ready: Where,
  ) {}

  /** Up to `limit` rows, which stay locked until the transaction ends. */
  async pick({ limit, isRough, capacity = UNLIMITED, transaction }: Order): Promise<Candidate[]> {
    const after = this.lastTenant;
    const lap: Lap = { after, mustWrap: after !== undefined, isOver: false, met: new Set() };
    const picked = new Map<string, Candidate[]>();
    const unserved: string[] = [];
    /** Those that used all of their share. They get what the others left, once everyone has had a turn. */
    const hungry: string[] = [];

    // Each round that leaves the batch short looks further, so thousands of stuck tenants take few statements.
    for (let left = limit, reach = 1; left > (isRough ? limit / 2 : 0); reach *= 4) {
      const mostTurns = reach * (isRough ? Math.min(left, TENANTS_PER_ROUGH_BATCH) : left);
      const waiting = await this.nextTurns(lap, mostTurns - unserved.length, transaction);
      for (const key of waiting)
        if (isStorableText(key) && capacity.roomForTenant(key) > 0) unserved.push(key);
      const turns = unserved.splice(0, mostTurns);
      if (lap.isOver) for (const key of hungry.splice(0, left - turns.length)) turns.push(key);
      if (turns.length === 0 && lap.isOver) break;

      const shares = new Map<string, number>();
      for (const [index, key] of turns.entries()) {
        const part = isRough ? Math.floor(left / turns.length) : Math.ceil((left - index) / turns.length);
        const share = (picked.get(key)?.length ?? 0) + Math.max(part, 1);
        shares.set(key, Math.min(share, capacity.roomForTenant(key)));
      }
      const rows = await this.readShares(shares, capacity, transaction);
      for (const [key, share] of shares) {
        if (left === 0) break;
        const had = picked.get(key)?.length;
        if (had === undefined) this.lastTenant = key;
        const admitted = this.admit(key, rows.get(key) ?? [], Math.min(share, (had ?? 0) + left), capacity);
        left -= admitted.length - (had ?? 0);
        picked.set(key, admitted);
        if (admitted.length === share && share < capacity.roomForTenant(key)) hungry.push(key);
      }
      if (turns.some((key) => !picked.has(key))) lap.isOver = false;
    }
    // If all had a turn there is no place to keep, and starting from the top saves the next claim a read.
    if (lap.isOver && unserved.length === 0) this.lastTenant = undefined;
    this.rememberEndpoints(picked);
    return [...picked.values()].flat().filter((row) => isStorableText(row.id));
  }

  /** Up to `most` further tenants that have work. */
  private async nextTurns(lap: Lap, most: number, transaction: Transaction): Promise<string[]> {
    const keysAfter = async (after: string | undefined, limit: number): Promise<string[]> => {
      const rows = await this.engine.find<Candidate>(this.object, {
        ...dispatcherSweepOptions(this.ready),
        distinct: { field: 'tenant_key', after },
        limit,
        transaction,
      });
      return rows.map((row) => row.tenant_key);
    };

    const keys: string[] = [];
    while (!lap.isOver && keys.length < most) {
      const limit = Math.min(most - keys.length, MAX_SETTING);
      const page = await keysAfter(lap.after, limit);
      const unmet = page.filter((key) => !lap.met.has(key));
      for (const key of unmet) {
        lap.met.add(key);
        keys.push(key);
      }
      const isAtEnd = page.length < limit;
      lap.isOver = unmet.length < page.length || (isAtEnd && !lap.mustWrap);
      lap.after = isAtEnd ? undefined : page.findLast(isStorableText);
      if (isAtEnd) lap.mustWrap = false;
    }
    return keys;
  }

  private async readShares(
    shares: Map<string, number>,
    capacity: Capacity,
    transaction: Transaction,
  ): Promise<Map<string, Candidate[]>> {
    if (shares.size === 0) return new Map();
    const candidates = await this.engine.find<Candidate>(this.object, {
      ...dispatcherSweepOptions(this.ready),
      fields: ['id', 'tenant_key', 'endpoint_key'],
      slices: [...shares.keys()].flatMap((key) => this.openRanges(key, capacity)),
      orderBy: { endpoint_key: 'asc', id: 'asc' },
      limit: [...shares.values()].reduce((most, share) => Math.max(most, share)),
      skipLocked: true,
      transaction,
    });
    return groupBy(candidates, (row) => row.tenant_key);
  }

  /** The ranges of a tenant's endpoints between those that are full, cut where its last turn ended. */
  private openRanges(key: string, capacity: Capacity): Slice[] {
    const full = capacity.fullEndpoints(key);
    const last = this.lastEndpoints.get(key);
    const cuts = last === undefined || full.includes(last) ? [...full] : [...full, last];
    const ranges: Slice[] = [];
    let from = -1;
    for (const cut of cuts.sort((a, b) => a - b)) {
      ranges.push({ tenant_key: key, endpoint_key: { $gt: from, $lte: full.includes(cut) ? cut - 1 : cut } });
      from = cut;
    }
    ranges.push({ tenant_key: key, endpoint_key: { $gt: from, $lte: ENDPOINT_KEYS } });
    return ranges;
  }

  /** Fills a tenant's share, endpoint by endpoint, starting after the one that it served last. */
  private admit(key: string, rows: Candidate[], share: number, capacity: Capacity): Candidate[] {
    const endpointKey = rows[0]?.endpoint_key;
    if (endpointKey === undefined) return [];
    if (rows.every((row) => row.endpoint_key === endpointKey)) {
      return rows.sort(byId).slice(0, Math.min(share, capacity.roomForLane({ tenantKey: key, endpointKey })));
    }

    const last = this.lastEndpoints.get(key) ?? -1;
    const distance = (endpointKey: number): number =>
      (endpointKey - last - 1 + ENDPOINT_KEYS) % ENDPOINT_KEYS;
    return [...groupBy(rows.sort(byId), (row) => row.endpoint_key)]
      .sort(([a], [b]) => distance(a) - distance(b))
      .flatMap(([endpointKey, lane]) => lane.slice(0, capacity.roomForLane({ tenantKey: key, endpointKey })))
      .slice(0, share);
  }

  private rememberEndpoints(picked: Map<string, Candidate[]>): void {
    if (this.lastEndpoints.size >= MAX_REMEMBERED_TENANTS) this.lastEndpoints.clear();
    for (const [key, rows] of picked) {
      const served = rows.at(-1);
      if (served) this.lastEndpoints.set(key, served.endpoint_key);
    }
  }
}

export function byId(a: { id: string }, b: { id: string }): number {
  return a.id < b.id ? -1 : 1;
}
