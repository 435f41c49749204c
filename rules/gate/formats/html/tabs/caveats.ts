import { entriesOf } from '../../../../baseline/record.js';
import { GAP_KINDS } from '../../../../model/gaps.js';
import { count, placeOf } from '../../../../model/wording.js';
import { groupBy, unique } from '../../../../support/collections.js';
import { describeRecord, PRUNE_ADVICE } from '../../summary.js';
import type { Item } from '../item.js';
import { entryLine, findingLine, type Sources, tableLine } from './sources.js';

/** One item for each kind. */
export function gapItems({ outcome, excerpts }: Sources): Item[] {
  return [...groupBy(outcome.gaps, ({ kind }) => kind)].map(([kind, gaps]) => {
    const { hides, remedy } = GAP_KINDS[gaps[0]!.kind];
    return {
      id: `gaps-${kind}`,
      title: kind,
      detail: hides.replaceAll('`', '"'),
      place: count(unique(gaps.map(({ file }) => file)).length, 'file'),
      badges: [[count(gaps.length, 'gap'), 'doubt']],
      facets: {},
      facts: [
        ['May hide', hides.replaceAll('`', '"')],
        ['What to do', remedy.replaceAll('`', '"')],
      ],
      sections: [
        [
          'Places',
          gaps.map((gap) => ({
            label: gap.reason,
            place: placeOf(gap),
            steps: excerpts.along([], 'Not read or followed', gap),
          })),
        ],
      ],
    };
  });
}

export function waiverItems(sources: Sources): Item[] {
  const { outcome, ids, excerpts } = sources;
  return outcome.waivers.map((waiver) => ({
    id: ids.of(waiver),
    title: waiver.reason,
    detail: waiver.rule,
    place: placeOf(waiver),
    badges: [[count(waiver.findings.length, 'finding'), 'plain']],
    facets: { rule: waiver.rule },
    steps: excerpts.along([], `allow ${waiver.rule}`, waiver),
    sections: [
      ['Findings', waiver.findings.map((finding) => findingLine(sources, { finding, status: 'waived' }))],
      ['Routes', entriesOf(waiver.findings).map((entry) => entryLine(sources, entry))],
      [
        'Tables',
        unique(waiver.findings.flatMap(({ table }) => table ?? [])).map((table) => tableLine(sources, table)),
      ],
    ],
  }));
}

export function staleItems({ outcome, ids }: Sources): Item[] {
  return outcome.stale.map((record) => ({
    id: ids.fresh('stale', [record]),
    title: describeRecord(record),
    place: record.file,
    badges: [['stale', 'plain']],
    facets: { rule: record.rule },
    facts: [['Next step', `The baseline has records whose findings are gone. ${PRUNE_ADVICE}`]],
  }));
}
