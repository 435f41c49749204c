import type { OpenFinding } from '../../../baseline/reopened.js';
import type { Finding, Step } from '../../../model/report.js';
import { callOf, count, number, placeOf, problemOf } from '../../../model/wording.js';
import {
  type Cause,
  CAUSES_SHOWN,
  causesOf,
  commonestFirst,
  otherRoutesOf,
  ROUTES_SHOWN,
} from '../causes.js';
import { stepNearest } from '../steps.js';
import type { Cell, Page } from './page.js';

/** Errors come last, where a terminal or a CI log is read first. */
export function addFindings(page: Page, findings: OpenFinding[], all: boolean): void {
  const [warnings, errors] = [causesOf(findings, 'warning'), causesOf(findings, 'error')];
  if (all) {
    for (const finding of [...warnings, ...errors].flat()) addCause(page, [finding], Infinity);
    return;
  }
  addWarningCounts(page, commonestFirst(warnings));
  for (const cause of errors) addCause(page, cause, ROUTES_SHOWN);
}

function addWarningCounts(page: Page, causes: Cause[]): void {
  const { dim, yellow } = page.palette;
  page.section(
    'Warnings by cause. --all gives each in full.',
    causes
      .slice(0, CAUSES_SHOWN)
      .map((cause): Cell[] => [
        [number(cause.length).padStart(4), yellow],
        [cause[0].rule, dim],
        `${placeOf(cause[0])}  ${problemOf(cause[0])}`,
      ]),
  );
  const rest = causes.slice(CAUSES_SHOWN);
  if (rest.length > 0)
    page.line(
      1,
      [number(rest.flat().length).padStart(4), yellow],
      [`of ${count(rest.length, 'other cause')}`, dim],
    );
}

function addCause(page: Page, cause: Cause, routesShown: number): void {
  const { bold, cyan, dim, red, yellow } = page.palette;
  const [finding, ...others] = cause;
  const { severity, rule, advice } = finding;
  page
    .blank()
    .line(0, [startOf(finding), bold], [severity, severity === 'error' ? red : yellow], [rule, dim])
    .line(1, problemOf(finding));
  addEvidence(page, 2, finding);
  if (advice) page.line(1, advice);

  if (others.length > 0) page.line(1, `The same edit fixes ${count(others.length, 'more finding')}:`);
  page.table(
    2,
    others.map((other) => [
      startOf(other),
      [other.rule, dim],
      other.operation ? callOf(other) : other.function,
    ]),
  );
  const routes = otherRoutesOf(cause);
  if (routes.length > 0) page.line(1, `Also on ${count(routes.length, 'route')}:`);
  page.table(
    2,
    routes.slice(0, routesShown).map((entry): Cell[] => [
      [entry.label, cyan],
      [placeOf(entry), dim],
    ]),
  );
  if (routes.length > routesShown)
    page.line(2, [`and ${number(routes.length - routesShown)} more, which --all lists`, dim]);
}

/** The path, with the client's value beside the step where it enters, and the query beside the last. */
export function addEvidence(page: Page, depth: number, finding: Finding): void {
  const { input, site = finding, operation } = finding;
  const steps: (Step & { detail?: string })[] = finding.path.map((step) => ({ ...step }));
  const [entry, last] = [steps[0], steps.at(-1)];
  if (last && operation && placeOf(last) === placeOf(site)) last.detail = callOf(finding);
  if (entry && input) {
    const step = steps.find((each) => !each.detail && placeOf(each) === placeOf(input));
    const near = entry.file === input.file ? entry : steps[stepNearest(steps, input)];
    if (step) step.detail = input.text;
    else if (near)
      near.detail = [`${input.text} (line ${input.line})`, near.detail].filter(Boolean).join('; ');
    else steps.splice(1, 0, { ...input, function: 'input', detail: input.text });
  }
  page.path(depth, steps);
}

function startOf(finding: Finding): string {
  return `${placeOf(finding)}:${finding.column}`;
}
