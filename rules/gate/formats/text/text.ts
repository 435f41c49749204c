import { errorsIn, type Outcome, unreadIn } from '../../outcome.js';
import { number } from '../../../model/wording.js';
import { listChanges } from '../change-list.js';
import type { Context } from '../index.js';
import { coverageOf, describeRecord, PRUNE_ADVICE, verdictOf } from '../summary.js';
import { addCensus } from './census.js';
import { addChanges } from './changes.js';
import { addFindings } from './findings.js';
import { addGaps } from './gaps.js';
import { type Cell, Page } from './page.js';

/** Of stale records, which do not fail `check` and must not bury what does. */
const SHOWN_BY_CHECK = 10;

export function text(outcome: Outcome, { command, palette, all }: Context): string {
  const page = new Page(palette);
  const limit = command === 'check' && !all ? SHOWN_BY_CHECK : Infinity;
  const list = (title: string, rows: Cell[][]): void => {
    page.section(title, rows.slice(0, limit));
    if (rows.length <= limit) return;
    page.line(1, [`and ${number(rows.length - limit)} more, which "tenant-audit census" lists`, palette.dim]);
  };

  if (command === 'census') addCensus(page, outcome);
  addGaps(page, outcome.gaps, command === 'check' && !all);
  list(
    `Stale baseline records, whose findings are gone. ${PRUNE_ADVICE}`,
    outcome.stale.map((record) => [[record.file, palette.dim], describeRecord(record)]),
  );
  addFindings(page, outcome.findings, all);
  if (outcome.changes) addChanges(page, outcome.changes, listChanges(outcome.changes));
  return addVerdict(page, outcome).toString();
}

export function addVerdict(page: Page, outcome: Outcome): Page {
  const { palette } = page;
  const doubtful = outcome.findings.length + outcome.warnings.length + unreadIn(outcome).length > 0;
  const colour = errorsIn(outcome) > 0 ? palette.red : doubtful ? palette.yellow : palette.green;
  return page
    .blank()
    .line(0, [`${verdictOf(outcome)}.`, (verdict) => palette.bold(colour(verdict))])
    .line(0, [`${coverageOf(outcome)}.`, palette.dim]);
}
