import type { SiteServices } from '../../provenance/services.js';
import type { Term } from '../../calls/flow/frame.js';
import { unitOf } from '../../program/nodes.js';
import type { Bag, Reading } from '../../values/read/reading.js';
import type { Case, DataSite } from '../../queries/data-site.js';
import { unique } from '../../support/collections.js';

export function bagsOf(readings: Reading[]): Bag[] {
  return readings.filter((reading) => reading.kind === 'bag');
}

/** Each thing that an engine call's options may be, for these callers. */
export function optionsOf({ reader }: SiteServices, { options }: DataSite, cases: Case[]): Bag[] {
  if (!options) return [];
  const frames = unique(cases.map(({ frame }) => frame));
  return frames.flatMap((frame) => bagsOf(reader.read({ expr: options, frame })));
}

export function termsOf(bag: Bag, name: string): Term[] {
  return bag.fields.get(name)?.terms ?? [];
}

export function filtersOf({ reader }: SiteServices, options: Bag): Bag[] {
  return bagsOf(termsOf(options, 'where').flatMap((term) => reader.read(term)));
}

/** The data call whose result a value is, or is a part of. */
export function sourceOf(services: SiteServices, reading: Reading): DataSite | undefined {
  const { node } = reading;
  if (reading.kind !== 'opaque' || node.kind !== 'call') return undefined;
  // A builder's result may come from a later link of its chain, or from an earlier one.
  return services.sites
    .in(unitOf(node))
    .find(({ call, form }) => call === node || (form !== 'engine' && call.start === node.start));
}

/** Tables that could not be named may be the same. */
export function mayShareTable(one: DataSite, other: DataSite): boolean {
  const [mine, theirs] = [one, other].map(({ table, tables }) => (table === null ? tables : [table]));
  return !mine || !theirs || mine.some((name) => theirs.includes(name));
}
