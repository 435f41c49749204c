import { callIdentity, entryKey, subjectOf } from '../../../baseline/record.js';
import type { Entry, Finding, Site, Waiver } from '../../../model/report.js';
import { groupBy } from '../../../support/collections.js';
import { digest } from '../../../support/digest.js';
import type { Outcome } from '../../outcome.js';

/** The name of each item in the page's address. None holds a line number or a position in a list. */
export class Ids {
  readonly #ofItem = new Map<object, string>();
  readonly #ofEntry = new Map<string, string>();
  readonly #tables: Set<string>;
  readonly #uses = new Map<string, number>();

  constructor({ entries, sites, findings, accepted, waivers, tables }: Outcome) {
    for (const [, namesakes] of groupBy(entries, ({ label }) => label)) {
      for (const entry of namesakes) {
        // A label alone lets a route keep its link when it moves to another file.
        const identity = namesakes.length > 1 ? [entry.label, entry.file] : [entry.label];
        this.#ofEntry.set(entryKey(entry), this.fresh('entry', identity));
      }
    }
    for (const site of sites) this.#ofItem.set(site, this.fresh('site', [site.file, ...callIdentity(site)]));
    for (const finding of [...findings, ...accepted, ...waivers.flatMap((waiver) => waiver.findings)]) {
      const subject = subjectOf(finding);
      const identity = [subject.file, ...callIdentity(subject), finding.rule, finding.function];
      this.#ofItem.set(finding, this.fresh('finding', identity));
    }
    for (const waiver of waivers)
      this.#ofItem.set(waiver, this.fresh('waiver', [waiver.file, waiver.rule, waiver.reason]));
    this.#tables = new Set(tables.map(({ name }) => name));
  }

  of(item: Site | Finding | Waiver): string {
    return this.#ofItem.get(item)!;
  }

  ofEntry(entry: Omit<Entry, 'kind'>): string | undefined {
    return this.#ofEntry.get(entryKey(entry));
  }

  ofTable(name: string | null): string | undefined {
    return name !== null && this.#tables.has(name) ? `table-${name}` : undefined;
  }

  /** Items that are alike in all else are told apart by their order. */
  fresh(kind: string, identity: unknown[]): string {
    const id = `${kind}-${digest(JSON.stringify(identity)).slice(0, 8)}`;
    const earlier = this.#uses.get(id) ?? 0;
    this.#uses.set(id, earlier + 1);
    return earlier === 0 ? id : `${id}-${earlier + 1}`;
  }
}
