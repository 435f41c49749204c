import { entriesOf, entryKey, subjectOf, unfolded } from '../baseline/record.js';
import type { OpenFinding } from '../baseline/reopened.js';
import type {
  Entry,
  Finding,
  ListedEntry,
  Place,
  Report,
  Scope,
  Site,
  Sweep,
  Waiver,
} from '../model/report.js';
import { placeOf } from '../model/wording.js';
import { append, groupBy, unique } from '../support/collections.js';

/** From what needs a reviewer most to what needs one least. */
export const STATUSES = ['error', 'warning', 'accepted', 'waived'] as const;

export type Status = (typeof STATUSES)[number];

/** A finding, and what has been done about it. */
export interface Charge {
  finding: OpenFinding;
  status: Status;
  waiver?: Waiver;
}

/** An entry reaches a site, and gives it this scope. */
interface Visit {
  entry: ListedEntry;
  site: Site;
  scope: Scope;
}

/** Joins the entries, sites, findings and sweeps that a report lists apart. */
export class CrossReference {
  /** The gravest first. */
  readonly charges: Charge[];
  readonly #sitesByCall: Map<string, Site[]>;
  readonly #chargesByCall = new Map<string, Charge[]>();
  readonly #chargesByEntry = new Map<string, Charge[]>();
  readonly #visitsByEntry = new Map<Entry, Visit[]>();
  readonly #visitsBySite = new Map<Site, Visit[]>();
  readonly #entries: Map<string, ListedEntry>;
  readonly #sweeps: Map<string, Sweep[]>;

  constructor({
    entries,
    sites,
    findings,
    accepted = [],
    waivers,
    sweeps,
  }: Report & { accepted?: Finding[] }) {
    this.charges = [
      ...findings.map((finding): Charge => ({ finding, status: finding.severity })),
      ...accepted.map((finding): Charge => ({ finding, status: 'accepted' })),
      ...waivers.flatMap((waiver) =>
        waiver.findings.map((finding): Charge => ({ finding, status: 'waived', waiver })),
      ),
    ].sort(byStatus);
    this.#entries = new Map(entries.map((entry) => [entryKey(entry), entry]));
    this.#sitesByCall = groupBy(sites, (site) => callKey(site, site.shape));
    this.#sweeps = groupBy(sweeps, placeOf);

    for (const charge of this.charges) {
      for (const key of callKeysOf(charge.finding)) append(this.#chargesByCall, key, charge);
      const added = charge.finding.newEntries?.map(entryKey);
      for (const key of this.entriesOf(charge.finding).map(entryKey))
        append(
          this.#chargesByEntry,
          key,
          added?.includes(key) === false ? { ...charge, status: 'accepted' } : charge,
        );
    }
    const sitesByStart = groupBy(sites, startOf);
    for (const entry of entries) {
      for (const reached of entry.sites ?? []) {
        for (const site of sitesByStart.get(startOf(reached)) ?? []) {
          const visit = { entry, site, scope: reached.scope };
          append(this.#visitsByEntry, entry, visit);
          append(this.#visitsBySite, site, visit);
        }
      }
    }
  }

  /** With those that stand at a caller. */
  chargesAt(site: Site): Charge[] {
    return this.#chargesByCall.get(callKey(site, site.shape)) ?? [];
  }

  /** A finding that a new route opened again is still accepted on the old ones. */
  chargesOn(entry: Entry): Charge[] {
    return this.#chargesByEntry.get(entryKey(entry))?.toSorted(byStatus) ?? [];
  }

  /** A call that serves several tables is a site for each. */
  sitesOf(finding: Finding): Site[] {
    return callKeysOf(finding).flatMap((key) => this.#sitesByCall.get(key) ?? []);
  }

  /** A finding that no request is proved to reach still has the entry that starts its path. */
  entriesOf(finding: Finding): Entry[] {
    const entries = entriesOf(unfolded(finding));
    if (entries.length > 0) return entries;
    const start = this.entryStarting(finding.path);
    return start ? [start] : [];
  }

  entryStarting([first]: Finding['path']): ListedEntry | undefined {
    return first && this.#entries.get(entryKey({ ...first, label: first.function }));
  }

  visitsBy(entry: Entry): Visit[] {
    return this.#visitsByEntry.get(entry) ?? [];
  }

  visitsTo(site: Site): Visit[] {
    return this.#visitsBySite.get(site) ?? [];
  }

  sweepAt(site: Site): Sweep | undefined {
    return site.scope === 'bypass' ? this.#sweeps.get(placeOf(site))?.[0] : undefined;
  }
}

function byStatus(a: Charge, b: Charge): number {
  return STATUSES.indexOf(a.status) - STATUSES.indexOf(b.status);
}

function callKey(place: Place, shape: string): string {
  return `${placeOf(place)} ${shape}`;
}

function callKeysOf(finding: Finding): string[] {
  return unique(unfolded(finding).map((part) => callKey(part.site ?? part, subjectOf(part).shape)));
}

function startOf(call: Place & { column: number }): string {
  return `${placeOf(call)}:${call.column}`;
}
