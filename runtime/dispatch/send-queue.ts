import type { Capacity, Lane } from '../outbox/claim.js';
import { Gauge } from './gauge.js';
import type { DispatcherSettings } from './settings.js';

/** The part of all slots that is kept for endpoints which hold few of the others. */
const RESERVED_PART = 1 / 8;

/** How an endpoint's last send ended: in time, with whatever outcome, or not. */
export type Conduct = 'answers' | 'hangs';

/** An endpoint as all tenants share it. */
interface EndpointState {
  key: number;
  gauge: Gauge;
  conduct: Conduct | undefined;
}

interface LaneState<Job> {
  gauge: Gauge;
  /** Its own, and those of all that it is part of. */
  gauges: Gauge[];
  waiting: Job[];
  owner: TenantState<Job>;
  endpoint: EndpointState;
}

interface TenantState<Job> {
  gauge: Gauge;
  lanes: Map<number, LaneState<Job>>;
  /** The lanes that could start a job, in turn order. */
  turns: Set<LaneState<Job>>;
}

/**
 * Holds claimed jobs and starts them within the caps. Tenants take turns, and so do each tenant's
 * endpoints, so neither a flood nor a slow endpoint keeps the others waiting.
 *
 * Caps for each tenant do not stop many tenants from filling every slot with sends that hang. So the last
 * slots are a reserve, for endpoints that have few sends in flight, whoever's they are.
 */
export class SendQueue<Job extends Lane> implements Capacity {
  private readonly total: Gauge;
  private readonly reserve: number;
  private readonly tenants = new Map<string, TenantState<Job>>();
  private readonly endpoints = new Map<number, EndpointState>();
  /** The tenants that could start a job, in turn order. */
  private readonly turns = new Set<TenantState<Job>>();
  /** The endpoints that have jobs waiting, and may use the reserve for them. */
  private readonly welcome = new Set<EndpointState>();
  /** Those that may not, and are too slow for more jobs to be worth holding. */
  private readonly jammed = new Set<EndpointState>();
  private agedAt = performance.now();

  /** `perform` must not reject. `onRoom` is called when something that had no room has some again. */
  constructor(
    private readonly settings: DispatcherSettings,
    private readonly perform: (job: Job) => Promise<Conduct | undefined>,
    private readonly onRoom: () => void,
  ) {
    const { concurrency, concurrencyPerEndpoint } = settings;
    this.total = this.newGauge(concurrency);
    this.reserve = Math.max(
      0,
      Math.min(Math.floor(concurrency * RESERVED_PART), concurrency - concurrencyPerEndpoint),
    );
  }

  get room(): number {
    this.age();
    return this.totalRoom;
  }

  get load(): { sending: number; waiting: number } {
    return { sending: this.total.active, waiting: this.total.held - this.total.active };
  }

  roomForTenant(tenantKey: string): number {
    return (this.tenants.get(tenantKey)?.gauge ?? this.newGauge(this.settings.concurrencyPerTenant)).room;
  }

  roomForLane({ tenantKey, endpointKey }: Lane): number {
    const lane = this.tenants.get(tenantKey)?.lanes.get(endpointKey);
    return (lane?.gauge ?? this.newGauge(this.settings.concurrencyPerEndpoint)).refill;
  }

  fullEndpoints(tenantKey: string): number[] {
    const full = this.isCrowded && this.jammed.size > 0 ? [...this.jammed].map(({ key }) => key) : [];
    for (const lane of this.tenants.get(tenantKey)?.lanes.values() ?? []) {
      if (lane.gauge.refill === 0) full.push(lane.endpoint.key);
    }
    return full;
  }

  hold(jobs: readonly Job[]): void {
    this.age();
    for (const job of jobs) {
      const lane = this.laneOf(job);
      lane.waiting.push(job);
      for (const gauge of lane.gauges) gauge.held += 1;
      this.lineUp(lane);
    }
    this.startJobs();
  }

  /** Removes and returns the jobs that match and have not started. */
  withdraw(matches: (job: Job) => boolean): Job[] {
    const withdrawn: Job[][] = [];
    for (const owner of this.tenants.values()) {
      for (const lane of owner.lanes.values()) {
        const leaving = lane.waiting.filter(matches);
        if (leaving.length === 0) continue;
        lane.waiting = lane.waiting.filter((job) => !matches(job));
        for (const gauge of lane.gauges) gauge.held -= leaving.length;
        this.lineUp(lane);
        withdrawn.push(leaving);
      }
    }
    return withdrawn.flat();
  }

  /** Whether only the reserve is free. */
  private get isCrowded(): boolean {
    return this.total.active >= this.settings.concurrency - this.reserve;
  }

  /** While sends are brisk, the idle reserve is no reason for a stream of small claims. */
  private get totalRoom(): number {
    return this.total.isBrisk && this.isCrowded ? this.total.refill : this.total.room;
  }

  private startJobs(): void {
    while (this.total.canStart) {
      const lane = this.takeTurn();
      const job = lane?.waiting.shift();
      if (!lane || !job) return;

      for (const gauge of lane.gauges) gauge.active += 1;
      this.lineUp(lane);
      void this.perform(job).then((conduct) => this.finish(lane, conduct));
    }
  }

  private finish(lane: LaneState<Job>, conduct: Conduct | undefined): void {
    const fullBefore = this.fullLevels(lane);
    for (const gauge of lane.gauges) gauge.finish();
    lane.endpoint.conduct = conduct ?? lane.endpoint.conduct;
    this.lineUp(lane);
    this.startJobs();
    if ((fullBefore & ~this.fullLevels(lane)) !== 0) this.onRoom();
  }

  /** A bit for each of the four levels that has no room. */
  private fullLevels({ gauge, owner, endpoint }: LaneState<Job>): number {
    return (
      (this.totalRoom === 0 ? 1 : 0) |
      (owner.gauge.room === 0 ? 2 : 0) |
      (gauge.refill === 0 ? 4 : 0) |
      (this.jammed.has(endpoint) ? 8 : 0)
    );
  }

  /** Takes the first lane that may start a job, and its tenant, out of their lines. */
  private takeTurn(): LaneState<Job> | undefined {
    const { isCrowded } = this;
    if (isCrowded && this.welcome.size === 0) return undefined;
    for (const owner of this.turns) {
      for (const lane of owner.turns) {
        if (isCrowded && !this.welcome.has(lane.endpoint)) continue;
        this.turns.delete(owner);
        owner.turns.delete(lane);
        return lane;
      }
    }
    return undefined;
  }

  /** Gives a lane and its tenant a place in line if they could start a job, and takes it away if not. */
  private lineUp(lane: LaneState<Job>): void {
    const { owner } = lane;
    setMembership(owner.turns, lane, lane.waiting.length > 0 && lane.gauge.canStart);
    setMembership(this.turns, owner, owner.turns.size > 0 && owner.gauge.canStart);
    this.classify(lane.endpoint);
  }

  private classify(endpoint: EndpointState): void {
    const { gauge, conduct } = endpoint;
    // One send finds out how a new endpoint behaves.
    const mostSends =
      conduct === 'answers' ? this.settings.concurrencyPerEndpoint : Number(conduct === undefined);
    const mayUseReserve = gauge.active < mostSends;
    setMembership(this.welcome, endpoint, mayUseReserve && gauge.held > gauge.active);
    setMembership(this.jammed, endpoint, !mayUseReserve && gauge.refill === 0 && !gauge.isBrisk);
  }

  private laneOf({ tenantKey, endpointKey }: Lane): LaneState<Job> {
    const { concurrency, concurrencyPerTenant, concurrencyPerEndpoint } = this.settings;
    let owner = this.tenants.get(tenantKey);
    if (!owner) {
      owner = { gauge: this.newGauge(concurrencyPerTenant), lanes: new Map(), turns: new Set() };
      this.tenants.set(tenantKey, owner);
    }
    let endpoint = this.endpoints.get(endpointKey);
    if (!endpoint) {
      endpoint = { key: endpointKey, gauge: this.newGauge(concurrency), conduct: undefined };
      this.endpoints.set(endpointKey, endpoint);
    }
    let lane = owner.lanes.get(endpointKey);
    if (!lane) {
      const gauge = this.newGauge(concurrencyPerEndpoint);
      lane = {
        gauge,
        gauges: [gauge, owner.gauge, endpoint.gauge, this.total],
        waiting: [],
        owner,
        endpoint,
      };
      owner.lanes.set(endpointKey, lane);
    }
    return lane;
  }

  /** Lets old paces fade, and forgets the tenants and endpoints that have gone quiet. */
  private age(): void {
    const seconds = Math.floor((performance.now() - this.agedAt) / 1000);
    if (seconds === 0) return;
    this.agedAt = performance.now();
    this.total.age(seconds);
    for (const [key, endpoint] of this.endpoints) {
      endpoint.gauge.age(seconds);
      this.classify(endpoint);
      if (endpoint.gauge.isIdle) this.endpoints.delete(key);
    }
    for (const [tenantKey, owner] of this.tenants) {
      owner.gauge.age(seconds);
      for (const [endpointKey, lane] of owner.lanes) {
        lane.gauge.age(seconds);
        if (lane.gauge.isIdle) owner.lanes.delete(endpointKey);
      }
      if (owner.gauge.isIdle) this.tenants.delete(tenantKey);
    }
  }

  private newGauge(concurrency: number): Gauge {
    return new Gauge(concurrency, this.settings.batchSize);
  }
}

/** A member that stays keeps its place. */
function setMembership<Item>(set: Set<Item>, item: Item, isMember: boolean): void {
  if (isMember) set.add(item);
  else set.delete(item);
}
