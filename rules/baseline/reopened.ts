import { isDeepStrictEqual } from 'node:util';
import type { Entry, Finding } from '../model/report.js';
import type { Audit } from '../census/audit.js';
import { placeOf, problemOf, someOf } from '../model/wording.js';

/** Says why a finding that was accepted counts again, and shows the new way in, not the one that is known. */
export function reopened(finding: Finding, entries: Entry[], audit: Audit): Finding {
  const routes = entries.map((entry) => `${entry.label} (${placeOf(entry)})`);
  const news = `The baseline accepts it, but not from ${someOf(routes, 3)}.`;
  const way = audit
    .explain({ file: finding.file, line: finding.line })
    .flatMap(({ paths }) => paths)
    .find(({ entry }) => entries.some((added) => isDeepStrictEqual(added, entry)));
  return {
    ...finding,
    message: `${problemOf(finding)} ${news} ${finding.advice}`.trimEnd(),
    path: way?.path ?? finding.path,
  };
}
