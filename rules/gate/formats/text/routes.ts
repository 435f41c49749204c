import { callOf, count, placeOf } from '../../../model/wording.js';
import type { Outcome } from '../../outcome.js';
import { type Route, routesOf, sourceOf } from '../../routes.js';
import { listRouteChanges } from '../change-list.js';
import type { Context } from '../index.js';
import { coverageOf, routeTotalsOf, verdictOf } from '../summary.js';
import { addChanges } from './changes.js';
import { type Cell, Page } from './page.js';

export function routesText(outcome: Outcome, { palette }: Context): string {
  const page = new Page(palette);
  const routes = routesOf(outcome);
  const isIdle = ({ reads, writes, findings }: Route): boolean =>
    reads.length + writes.length + findings.length === 0;
  for (const route of routes) if (!isIdle(route)) addRoute(page, route);
  const idle = routes.filter(isIdle);
  page.section(
    `${count(idle.length, 'route')} with no data call that the analysis could follow`,
    idle.map((route): Cell[] => [
      [route.label, palette.cyan],
      [placeOf(route), palette.dim],
    ]),
  );
  if (outcome.changes) addChanges(page, outcome.changes, listRouteChanges(outcome.changes));
  return page
    .blank()
    .line(0, [`${routeTotalsOf(routes)}.`, palette.bold])
    .line(0, `${verdictOf(outcome)}.`)
    .line(0, [`${coverageOf(outcome)}.`, palette.dim])
    .toString();
}

function addRoute(page: Page, route: Route): void {
  const { bold, cyan, dim, green, red, yellow } = page.palette;
  const source = sourceOf(route);
  const sourcePaint = {
    'unchecked input': red,
    none: yellow,
    unknown: yellow,
    authority: cyan,
    'checked input': green,
    session: green,
    'no tenant table': dim,
  }[source];
  const statusPaints = { error: red, warning: yellow, accepted: dim, waived: dim };
  const lead = (word: string, paint = dim): Cell => [word.padEnd('accepted'.length), paint];

  page.blank().line(0, [route.label, bold], [placeOf(route), dim]);
  page.line(1, lead('tenant'), [source, sourcePaint]);
  for (const check of route.checks) page.line(1, lead('check'), check.text, [placeOf(check), dim]);
  if (route.writes.length > 0) page.line(1, lead('writes'), route.writes.join(', '));
  if (route.reads.length > 0) page.line(1, lead('reads'), route.reads.join(', '));
  for (const finding of route.findings) {
    const { status, rule, operation } = finding;
    page.line(1, lead(status, statusPaints[status]), operation ? `${rule}: ${callOf(finding)}` : rule, [
      placeOf(finding),
      dim,
    ]);
  }
}
