import type { OpenFinding } from '../../../baseline/reopened.js';
import { number, placeOf, problemOf, someOf } from '../../../model/wording.js';
import { type Cause, causesOf, commonestFirst, otherRoutesOf, ROUTES_SHOWN } from '../causes.js';
import { pathOf } from './blocks.js';
import { code, prose, section } from './syntax.js';

const HEAD = ['Finding', 'Site', 'Path from the entry', 'What is wrong'];

export function findingBlocks(findings: OpenFinding[], all: boolean): string[] {
  const [errors, warnings] = [causesOf(findings, 'error'), causesOf(findings, 'warning')];
  if (all)
    return [
      section(
        'Findings',
        HEAD,
        [...errors, ...warnings].flat().map((one) => causeRow([one], Infinity)),
      ),
    ];
  return [
    section(
      'Findings',
      HEAD,
      errors.map((cause) => causeRow(cause, ROUTES_SHOWN)),
    ),
    section(
      'Warnings by cause',
      ['Count', 'Rule', 'First at', 'What is wrong'],
      commonestFirst(warnings).map(([first, ...others]) => [
        number(others.length + 1),
        code(first.rule),
        code(placeOf(first)),
        prose(problemOf(first)),
      ]),
    ),
  ];
}

function causeRow(cause: Cause, routesShown: number): string[] {
  const [finding, ...others] = cause;
  const { severity, rule, input, path, message } = finding;
  const routes = otherRoutesOf(cause).map(({ label }) => code(label));
  const cell = (...lines: (string | false | undefined)[]): string => lines.filter(Boolean).join('<br>');
  return [
    `**${severity}** ${code(rule)}`,
    cell(
      code(placeOf(finding)),
      code(finding.function),
      others.length > 0 && `The same edit fixes ${others.map((other) => code(placeOf(other))).join(', ')}`,
    ),
    cell(
      pathOf(path),
      input && `Input: ${code(input.text)} at ${code(placeOf(input))}`,
      routes.length > 0 && `Also on ${someOf(routes, routesShown)}`,
    ),
    prose(message),
  ];
}
