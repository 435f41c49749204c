import type { Entry, Reach, Scope, Site } from '../../../model/report.js';
import { groupBy } from '../../../support/collections.js';
import type { Outcome } from '../../outcome.js';
import type { Changes } from '../../since/changes.js';
import { callOf, count, placeOf, problemOf, someOf } from '../../../model/wording.js';
import { listChanges, whereIs } from '../change-list.js';
import { type Charge, CrossReference as Discharges } from '../../cross-reference.js';
import { describeRecord, PRUNE_ADVICE, REACHES, SCOPES } from '../summary.js';
import type { Excerpts } from './excerpts.js';

export type Tone = 'bad' | 'doubt' | 'system' | 'sweep' | 'guarded' | 'good' | 'plain';

/** One row of a list, and the pane that it opens. */
export interface Item {
  title: string;
  detail?: string;
  place: string;
  badges: [text: string, tone: Tone][];
  /** The values that the list can be filtered by. */
  facets: Record<string, string>;
  notices?: { tone: Tone; heading: string; text: string; advice?: string }[];
  facts?: [label: string, text: string][];
  /** Positions among the excerpts, from the entry to the item itself. */
  steps?: number[];
  /** The filters that list its sites. */
  sites?: Record<string, string>;
}

export const SCOPE_TONES: Record<Scope, Tone> = {
  none: 'bad',
  unknown: 'doubt',
  system: 'system',
  bypass: 'sweep',
  guarded: 'guarded',
  tenant: 'good',
  exempt: 'plain',
};

const STATUS_TONES: Record<Charge['status'], Tone> = {
  error: 'bad',
  warning: 'doubt',
  accepted: 'plain',
  waived: 'plain',
};
const STATUSES = Object.keys(STATUS_TONES);

const REACH_MEANINGS: Record<Reach, string> = {
  request: 'A request reaches it.',
  possible: 'A request may reach it, through a guessed call or code that is not analysed.',
  background: 'Only background entries reach it.',
  none: 'Nothing calls it.',
};

const ENTRIES_SHOWN = 12;

/** Turns each list of an outcome into the rows of one tab. */
export class Items {
  readonly #discharges: Discharges;

  constructor(
    private readonly outcome: Outcome,
    private readonly excerpts: Excerpts,
  ) {
    this.#discharges = new Discharges(outcome);
  }

  findings(): Item[] {
    const charges = this.#discharges.charges.toSorted(
      (a, b) => STATUSES.indexOf(a.status) - STATUSES.indexOf(b.status),
    );
    return charges.map((charge) => {
      const { finding, status } = charge;
      return {
        title: finding.function,
        detail: finding.rule,
        place: placeOf(finding),
        badges: [[status, STATUS_TONES[status]]],
        facets: { status, rule: finding.rule, ...(finding.table && { table: finding.table }) },
        notices: [noticeOf(charge)],
        facts: entryFacts(finding.entries ?? []),
        steps: this.excerpts.along(finding.path, finding.function, finding),
      };
    });
  }

  /** What needs attention comes first. */
  sites(): Item[] {
    const rank = (site: Site): number[] => [
      Math.min(
        ...this.#discharges.chargesAt(site).map(({ status }) => STATUSES.indexOf(status)),
        STATUSES.length,
      ),
      Number(site.scope === 'exempt'),
      Number(site.access === 'read'),
      SCOPES.indexOf(site.scope),
      REACHES.indexOf(site.reach),
    ];
    return this.outcome.sites
      .map((site) => ({ site, order: Number(rank(site).join('')) }))
      .sort((a, b) => a.order - b.order)
      .map(({ site }) => this.#site(site));
  }

  sweeps(): Item[] {
    const bypasses = this.outcome.sites.filter((site) => this.#discharges.sweepAt(site));
    return bypasses
      .sort((a, b) => REACHES.indexOf(a.reach) - REACHES.indexOf(b.reach))
      .map((site) => {
        const warrant = this.#discharges.sweepAt(site)?.warrant ? 'stated' : 'missing';
        const item = this.#site(site);
        return { ...item, facets: { reach: site.reach, warrant, table: item.facets.table! } };
      });
  }

  waivers(): Item[] {
    return this.outcome.waivers.map((waiver) => ({
      title: waiver.reason,
      detail: waiver.rule,
      place: placeOf(waiver),
      badges: [[count(waiver.findings.length, 'finding'), 'plain']],
      facets: { rule: waiver.rule },
      facts: waiver.findings.flatMap((finding): [string, string][] => [
        ['Waives', `${problemOf(finding)} (${placeOf(finding)})`],
        ...entryFacts(finding.entries ?? []),
      ]),
      steps: this.excerpts.along([], `allow ${waiver.rule}`, waiver),
    }));
  }

  /** Exempt tables come first: a wrong one there hides every call on it. */
  tables(): Item[] {
    const sitesOf = groupBy(this.outcome.sites, ({ table }) => table ?? '');
    const tables = this.outcome.tables.toSorted((a, b) => Number(a.tenant) - Number(b.tenant));
    return tables.map(({ name, tenant, evidence }) => ({
      title: name,
      detail: evidence,
      place: count(sitesOf.get(name)?.length ?? 0, 'site'),
      badges: [tenant ? ['tenant', 'good'] : ['exempt', 'plain']],
      facets: { kind: tenant ? 'tenant' : 'exempt' },
      sites: sitesOf.has(name) ? { table: name } : undefined,
    }));
  }

  entries(): Item[] {
    return this.outcome.entries.map((entry) => ({
      title: entry.label,
      place: placeOf(entry),
      badges: [[entry.kind, entry.kind === 'request' ? 'guarded' : 'plain']],
      facets: { kind: entry.kind },
      steps: this.excerpts.along([], entry.label, entry),
    }));
  }

  gaps(): Item[] {
    return this.outcome.gaps.map((gap) => ({
      title: gap.reason,
      place: placeOf(gap),
      badges: [['gap', 'doubt']],
      facets: {},
      steps: this.excerpts.along([], 'Not read or followed', gap),
    }));
  }

  stale(): Item[] {
    return this.outcome.stale.map((record) => ({
      title: describeRecord(record),
      place: record.file,
      badges: [['stale', 'plain']],
      facets: { rule: record.rule },
      facts: [['Next step', `The baseline has records whose findings are gone. ${PRUNE_ADVICE}`]],
    }));
  }

  changes(changes: Changes): Item[] {
    return listChanges(changes).flatMap(({ title, weakens, changes: list }) =>
      list.map((change): Item => {
        const { file, line, text, path = [] } = change;
        return {
          title: text,
          detail: title,
          place: whereIs(change),
          badges: weakens ? [['review', 'doubt']] : [],
          facets: { change: title },
          steps:
            line === undefined
              ? []
              : this.excerpts.along(path, path.at(-1)?.function ?? title, { file, line }),
        };
      }),
    );
  }

  #site(site: Site): Item {
    const { access, scope, reach, table, reason, cases = [] } = site;
    const charges = this.#discharges.chargesAt(site);
    const sweep = this.#discharges.sweepAt(site);
    const status = STATUSES.find((wanted) => charges.some((charge) => charge.status === wanted)) as
      Charge['status'] | undefined;
    const facts: [string, string][] = [
      [`Scope: ${scope}`, reason],
      [`Reach: ${reach}`, REACH_MEANINGS[reach]],
    ];
    if (cases.length > 0)
      facts.push(['By caller', cases.map((each) => `${each.scope} from ${each.reach}`).join(', ')]);
    if (sweep)
      facts.push([
        'Warrant',
        sweep.warrant ? `${sweep.warrant.reason} (${placeOf(sweep.warrant)})` : 'None.',
      ]);
    return {
      title: site.function,
      detail: callOf(site),
      place: placeOf(site),
      badges: [
        ...(status ? [[status, STATUS_TONES[status]] satisfies Item['badges'][number]] : []),
        [scope === 'none' ? 'unscoped' : scope, SCOPE_TONES[scope]],
        [reach === 'none' ? 'uncalled' : reach, 'plain'],
      ],
      facets: { access, scope, reach, finding: status ?? 'none', table: table ?? '(unknown)' },
      notices: charges.map(noticeOf),
      facts: [...facts, ...entryFacts(sweep?.entries ?? [])],
      steps: this.excerpts.along(site.path, site.function, site),
    };
  }
}

function noticeOf({ finding, status, waiver }: Charge): NonNullable<Item['notices']>[number] {
  const standing = {
    error: '',
    warning: '',
    accepted: ', accepted by the baseline',
    waived: `, waived: ${waiver?.reason}`,
  }[status];
  return {
    tone: STATUS_TONES[status],
    heading: finding.rule + standing,
    text: problemOf(finding),
    advice: finding.advice,
  };
}

function entryFacts(entries: Entry[]): [string, string][] {
  const labels = entries.map((entry) => entry.label);
  return labels.length > 0 ? [['Reached from', someOf(labels, ENTRIES_SHOWN)]] : [];
}
