import type { Explanation, Reach } from '../../../model/report.js';
import { groupBy } from '../../../support/collections.js';
import { callOf, count, number, placeOf } from '../../../model/wording.js';
import { Page } from './page.js';
import type { Palette } from './palette.js';

/** Of each kind of entry. The rest are named without their paths. */
const PATHS_SHOWN = 5;

const VERDICTS: Record<Reach, string> = {
  request: 'A request reaches it.',
  possible: 'A request may reach it: through a guessed call, or through code that is not analysed.',
  background: 'No request reaches it: only background entries do.',
  none: 'No entry reaches it.',
};

export function explanationText(explanations: Explanation[], palette: Palette): string {
  const page = new Page(palette);
  for (const explanation of explanations) addExplanation(page, explanation);
  return page.toString();
}

function addExplanation(page: Page, explanation: Explanation): void {
  const { bold, dim, cyan } = page.palette;
  const { site, reach, paths, stops } = explanation;
  page.blank().line(0, [placeOf(explanation), bold], [explanation.function, bold]);
  if (site) page.line(1, `${callOf(site)} has scope "${site.scope}"${site.reason && `: ${site.reason}`}`);
  page.line(1, VERDICTS[reach]);

  for (const [kind, ways] of groupBy(paths, ({ entry }) => entry.kind)) {
    page.blank().line(1, [`From ${count(ways.length, `${kind} entry`, `${kind} entries`)}`, bold]);
    for (const { path, guessed } of ways.slice(0, PATHS_SHOWN)) {
      page.path(2, path);
      if (guessed) page.line(2, ['This path holds a guess.', dim]);
      page.blank();
    }
    const rest = ways.slice(PATHS_SHOWN);
    if (rest.length === 0) continue;
    page.line(2, [`and ${number(rest.length)} more, whose paths --format json has:`, dim]).table(
      2,
      rest.map(({ entry, guessed }) => [
        [entry.label, cyan],
        [placeOf(entry) + (guessed ? '  (by a guess)' : ''), dim],
      ]),
    );
  }

  const ending = stops.length > 0 ? 'at' : 'only at those entries.';
  page.blank().line(1, [`The search for callers stopped ${ending}`, bold]);
  page.table(
    2,
    stops.map((stop) => [stop.function, [placeOf(stop), dim], stop.reason]),
  );
}
