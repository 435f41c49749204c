import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { groupBy } from '../../support/collections.js';
import { writeAtomically } from '../../support/write-atomically.js';
import { Analysis } from '../analysis.js';
import type { Invocation } from '../arguments.js';
import { Baseline } from '../../baseline/baseline.js';
import {
  BASELINE_FILE,
  BASELINE_VERSION,
  formatBaseline,
  parseBothSides,
  readBaselineText,
  versionOf,
} from '../../baseline/file.js';
import { acceptAll, prune } from '../../baseline/update.js';
import { Page } from '../formats/text/page.js';
import { judge } from '../judge.js';
import { warningsAbout } from '../preconditions.js';
import type { Terminal } from '../terminal.js';
import { count, number } from '../../model/wording.js';

export async function baseline(invocation: Invocation, terminal: Terminal): Promise<number> {
  const analysis = Analysis.of(invocation, terminal);
  const { root, config } = analysis;
  const source = invocation.baseline || invocation.output || join(root, BASELINE_FILE);
  const target = invocation.output ?? source;
  // A file that cannot be read is refused and not replaced: it may be newer, or not a baseline at all.
  const text = invocation.prune || existsSync(source) ? readBaselineText(source) : undefined;
  const before = text === undefined ? [] : parseBothSides(text, source);
  const analysed = await analysis.verdict();

  const update = invocation.prune ? prune : acceptAll;
  const { records, accepted, dropped } = update(
    await judge(new Baseline(root, before), analysis, analysed),
    config,
  );
  writeAtomically(target, formatBaseline(records));

  const page = new Page(terminal.palette());
  if (text !== undefined && versionOf(text) < BASELINE_VERSION) {
    page.line(
      0,
      `Upgraded the baseline from version ${versionOf(text)} to ${BASELINE_VERSION}. ` +
        'Each record now names its routes, so a new route into an accepted site fails.',
    );
  }
  if (!invocation.prune)
    page.line(0, `Accepted ${count(accepted.length, before.length > 0 ? 'more finding' : 'finding')}.`);
  const byRule = [...groupBy(accepted, ({ rule }) => rule)].sort(([, a], [, b]) => b.length - a.length);
  page.table(
    1,
    byRule.map(([rule, findings]) => [number(findings.length).padStart(5), rule]),
  );
  if (invocation.prune || dropped.length > 0)
    page.line(0, `Dropped ${count(dropped.length, 'stale record')}.`);
  page.line(
    0,
    `${relative(invocation.cwd, target)} holds ${count(records.length, 'record')}. ` +
      'Commit it, and "tenant-audit check" fails only on new findings.',
  );
  terminal.print(page.toString());
  for (const warning of warningsAbout(analysed.report, config)) terminal.warn(warning);
  return 0;
}
