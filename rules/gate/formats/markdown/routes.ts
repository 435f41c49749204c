import { callOf, placeOf } from '../../../model/wording.js';
import type { Outcome } from '../../outcome.js';
import { type Route, type RouteFinding, routesOf, sourceOf, TENANT_SOURCES } from '../../routes.js';
import { listRouteChanges } from '../change-list.js';
import type { Context } from '../index.js';
import { coverageOf, routeTotalsOf, verdictOf } from '../summary.js';
import { changeBlocks, gapSection, warningBlocks } from './blocks.js';
import { code, documentOf, prose, section } from './syntax.js';

export function routesMarkdown(outcome: Outcome, { name }: Context): string {
  const { changes, warnings, gaps } = outcome;
  const routes = routesOf(outcome);
  return documentOf([
    `## Routes of ${prose(name)}`,
    `**${routeTotalsOf(routes)}.** ${verdictOf(outcome)}. ${coverageOf(outcome)}.`,
    ...warningBlocks(warnings),
    ...(changes ? changeBlocks(changes, listRouteChanges(changes)) : []),
    section(
      'Routes, the worst first',
      ['Route', 'Tenant', 'Checks', 'Writes', 'Reads', 'Findings'],
      routes.map(routeRow),
    ),
    section(
      'Where a tenant comes from',
      ['Tenant', 'Meaning'],
      Object.entries(TENANT_SOURCES).filter(([source]) => routes.some((route) => sourceOf(route) === source)),
    ),
    gapSection(gaps),
  ]);
}

function routeRow(route: Route): string[] {
  const source = sourceOf(route);
  return [
    `${code(route.label)}<br>${code(placeOf(route))}`,
    source === 'unchecked input' ? `**${source}**` : source,
    route.checks.map((check) => `${code(check.text)} at ${code(placeOf(check))}`).join('<br>'),
    route.writes.map(code).join(', '),
    route.reads.map(code).join(', '),
    route.findings.map(findingLine).join('<br>'),
  ];
}

function findingLine(finding: RouteFinding): string {
  const { status, rule, operation } = finding;
  const call = operation ? `${prose(callOf(finding))} ` : '';
  return `${status === 'error' ? '**error**' : status} ${code(rule)}: ${call}at ${code(placeOf(finding))}`;
}
