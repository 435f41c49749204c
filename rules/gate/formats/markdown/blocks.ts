import type { Gap, Step } from '../../../model/report.js';
import { placeOf } from '../../../model/wording.js';
import type { Changes } from '../../since/changes.js';
import { type ChangeGroup, changesTitle, NO_CHANGES, whereIs } from '../change-list.js';
import { compareText } from '../../../support/paths.js';
import { code, prose, section, table } from './syntax.js';

export function warningBlocks(warnings: string[]): string[] {
  return warnings.map((warning) => `> [!WARNING]\n> ${prose(warning)}`);
}

export function pathOf(path: Step[]): string {
  return path.map((step) => code(step.function)).join(' → ');
}

export function changeBlocks(changes: Changes, groups: ChangeGroup[]): string[] {
  const rows = groups.flatMap(({ title, weakens, changes: list }) =>
    list.map((change) => [
      weakens ? `**${title}**` : title,
      code(whereIs(change)),
      prose(change.text) + (change.path ? `<br>${pathOf(change.path)}` : ''),
    ]),
  );
  return [
    `### ${prose(changesTitle(changes))}`,
    rows.length > 0 ? table(['Change', 'Place', 'What'], rows) : NO_CHANGES,
  ];
}

export function gapSection(gaps: Gap[]): string {
  return section(
    'Gaps',
    ['Kind', 'Place', 'What the analysis could not read or follow'],
    gaps
      .toSorted((a, b) => compareText(a.kind, b.kind))
      .map((gap) => [code(gap.kind), code(placeOf(gap)), prose(gap.reason)]),
  );
}
