import type { Finding, Site, Sweep, Waiver } from '../../model/report.js';
import { groupBy } from '../../support/collections.js';
import type { Outcome } from '../outcome.js';
import { placeOf } from '../../model/wording.js';

/** A finding, and what has been done about it. */
export interface Charge {
  finding: Finding;
  status: 'error' | 'warning' | 'accepted' | 'waived';
  waiver?: Waiver;
}

/** Joins each site with the findings at it and its sweep, which a report lists apart. */
export class Discharges {
  readonly charges: Charge[];
  readonly #chargesAt: Map<string, Charge[]>;
  readonly #sweepsAt: Map<string, Sweep[]>;

  constructor({ findings, accepted, waivers, sweeps }: Outcome) {
    this.charges = [
      ...findings.map((finding): Charge => ({ finding, status: finding.severity })),
      ...accepted.map((finding): Charge => ({ finding, status: 'accepted' })),
      ...waivers.flatMap((waiver) =>
        waiver.findings.map((finding): Charge => ({ finding, status: 'waived', waiver })),
      ),
    ];
    this.#chargesAt = groupBy(this.charges, ({ finding }) => `${placeOf(finding)}:${finding.column}`);
    this.#sweepsAt = groupBy(sweeps, placeOf);
  }

  chargesAt(site: Site): Charge[] {
    return this.#chargesAt.get(`${placeOf(site)}:${site.column}`) ?? [];
  }

  sweepAt(site: Site): Sweep | undefined {
    return site.scope === 'bypass' ? this.#sweepsAt.get(placeOf(site))?.[0] : undefined;
  }
}
