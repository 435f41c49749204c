import type { Finding } from '../../model/report.js';
import type { Outcome } from '../outcome.js';
import { placeOf, problemOf, someOf } from '../../model/wording.js';
import { otherRoutesOf, ROUTES_SHOWN } from './causes.js';
import { listChanges } from './change-list.js';
import type { Context } from './index.js';
import { errorsFirst } from './summary.js';
import { addEvidence } from './text/findings.js';
import { Page } from './text/page.js';
import { paletteOf } from './text/palette.js';
import { printable, visible } from '../../support/printable.js';
import { text } from './text/text.js';

type Properties = Record<string, string | number | undefined>;

/** Workflow commands, then the text report: GitHub shows only ten annotations of a kind for each step. */
export function github(outcome: Outcome, context: Context): string {
  const { prefix } = context;
  const warnings = outcome.warnings.map((warning) =>
    command('warning', { title: 'tenant-audit' }, printable(warning)),
  );
  const findings = errorsFirst(outcome.findings).map((finding) => {
    const { severity, file, line, endLine, column, rule } = finding;
    // GitHub takes a column only on a single line.
    const col = line === endLine ? column : undefined;
    return command(
      severity,
      { file: prefix + file, line, endLine, col, title: `tenant-audit/${rule}` },
      messageOf(finding),
    );
  });
  const notices = (outcome.changes ? listChanges(outcome.changes) : [])
    .filter(({ weakens }) => weakens)
    .flatMap(({ title, changes }) =>
      changes.map(({ file, line, text: message }) =>
        line === undefined
          ? command('notice', { title }, printable(`${file}: ${message}`))
          : command('notice', { file: prefix + file, line, title }, printable(message)),
      ),
    );
  return [...warnings, ...findings, ...notices, text(outcome, context)].join('');
}

function messageOf(finding: Finding): string {
  const page = new Page(paletteOf(false)).line(0, problemOf(finding));
  if (finding.path.length === 0) page.line(1, placeOf(finding));
  addEvidence(page, 1, finding);
  const others = otherRoutesOf([finding]).map(({ label }) => label);
  if (others.length > 0) page.line(0, `Also on ${someOf(others, ROUTES_SHOWN)}.`);
  return page.line(0, finding.advice).toString().trimEnd();
}

function command(name: string, properties: Properties, message: string): string {
  const pairs = Object.entries(properties)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${key}=${visible(String(value)).replace(/[%:,]/g, encodeURIComponent)}`);
  return `::${name} ${pairs.join(',')}::${message.replace(/[%\n]/g, encodeURIComponent)}\n`;
}
