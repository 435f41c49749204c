import { GAP_KINDS } from '../../../model/gaps.js';
import type { Gap } from '../../../model/report.js';
import { count, number, placeOf } from '../../../model/wording.js';
import { groupBy } from '../../../support/collections.js';
import type { Page } from './page.js';

/** Gaps do not fail `check`, and must not bury what does. */
const SHOWN_OF_A_KIND = 3;

/** By kind, each with what it may hide and what to do. In brief, a kind shows one place for each of a few reasons. */
export function addGaps(page: Page, gaps: Gap[], isBrief: boolean): void {
  if (gaps.length === 0) return;
  const { dim } = page.palette;
  page.heading('Gaps: what the analysis could not read or follow');
  for (const [kind, all] of groupBy(gaps, ({ kind }) => kind)) {
    const { hides, remedy } = GAP_KINDS[all[0]!.kind];
    const groups = isBrief ? [...groupBy(all, ({ reason }) => reason).values()] : all.map((gap) => [gap]);
    const shown = isBrief ? groups.slice(0, SHOWN_OF_A_KIND) : groups;
    const left = all.length - shown.flat().length;
    page.line(1, `${kind} (${number(all.length)})`);
    page.line(2, [`May hide: ${hides} ${remedy}`, dim]);
    page.table(
      2,
      shown.map(([first, ...rest]) => [
        [placeOf(first!), dim],
        rest.length > 0 ? `${first!.reason} (and in ${count(rest.length, 'more place')})` : first!.reason,
      ]),
    );
    if (left > 0) page.line(2, [`and ${number(left)} more, which "tenant-audit census" lists`, dim]);
  }
}
