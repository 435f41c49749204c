import type { Census } from '../census/census.js';
import { casesWith } from '../census/describe-sites.js';
import { pathOf } from '../census/paths.js';
import { constantValue } from '../census/program/definitions.js';
import type { Directive } from '../census/program/directives.js';
import { contains, functionName, spanOf, unitOf, unwrap } from '../census/program/nodes.js';
import type { Span } from '../census/report.js';
import type { Case, DataSite } from '../census/sites/data-site.js';
import { shapeOf } from '../census/sites/shape.js';
import type { Call, Expr, Node } from '../facts/syntax.js';
import type { SourceUnit } from '../facts/unit.js';
import { uniqueBy } from '../support/collections.js';
import { nameSpan, type Problem } from './problem.js';
import { actor } from './support/wording.js';

const rule = 'require-sweep-warrant';

/** A place where a bypass is made, with a call that consumes it. */
interface Use {
  flag: Node;
  site: DataSite;
  case: Case;
}

/** The bypasses that are made in a file without a warrant, and its directives that say nothing. */
export function warrantProblemsIn(census: Census, unit: SourceUnit): Problem[] {
  const faulty = census.directives.in(unit).flatMap((directive) => {
    const [fault, advice] = faultOf(census, directive) ?? [];
    return fault && advice ? [atDirective(directive, fault, advice)] : [];
  });
  return [...unwarranted(census, unit), ...faulty];
}

export function unusedWaiver(directive: Directive): Problem {
  const fault = `This directive waives nothing: ${directive.rule} has no finding in the code that it stands on.`;
  return atDirective(directive, fault, 'Remove it, or it will hide the next one.');
}

function unwarranted(census: Census, unit: SourceUnit): Problem[] {
  const isWarranted = (node: Node): boolean => census.directives.covering(node, 'sweep').length > 0;
  const uses = usesIn(census, unit).filter(({ flag, site }) => !isWarranted(flag) && !isWarranted(site.call));
  const sweeps = uses.filter(({ flag, site }) => {
    const cases = casesWith(site, 'bypass').filter(({ flags }) => flags?.includes(flag));
    return census.reachOf(site, cases).reach !== 'request';
  });
  return uniqueBy(sweeps, ({ flag }) => flag).map(({ flag, site, case: own }) => ({
    rule,
    unit,
    span: spanOf(flag),
    tight: flag.kind === 'call' ? nameSpan(flag)! : spanOf(flag),
    function: functionName(flag.owner),
    path: pathOf(census.reachOf(site, [own]).route, site.call),
    shape: shapeOf(flag),
    fault: `${actor(flag.owner)} bypasses the tenant audit, and gives no reason.`,
    advice: `Say why no caller's tenant exists, with "tenant-audit: sweep -- reason" on this statement or its function.`,
  }));
}

function usesIn(census: Census, unit: SourceUnit): Use[] {
  const { config, directives } = census;
  // Other files are searched only for a flag that may need them, since that takes the whole project's value flow.
  const mayLendFlag =
    config.bypassWrappers.length > 0 ||
    config.bypassFlags.some((name) => unit.calls.has(name)) ||
    writtenFlags(census, unit).some((flag) => directives.over(unit, flag, 'sweep').length === 0);
  const sites = [...census.sitesIn(unit), ...(mayLendFlag ? census.bypassSites() : [])];
  return sites.flatMap((site) =>
    casesWith(site, 'bypass').flatMap((own) =>
      (own.flags ?? []).filter((flag) => unitOf(flag) === unit).map((flag) => ({ flag, site, case: own })),
    ),
  );
}

function faultOf(census: Census, directive: Directive): [fault: string, advice: string] | undefined {
  const { kind, problem, covers, unit } = directive;
  if (problem) {
    const form =
      kind === 'allow' ? 'allow RULE' : kind === 'entry' ? 'entry request|background' : (kind ?? 'KIND');
    return [
      `This directive has no effect: ${problem.trim()}`,
      `Write it as "tenant-audit: ${form} -- reason".`,
    ];
  }
  if (kind === 'allow') return undefined;
  const isCovered = (span: Span): boolean => covers !== undefined && contains(covers, span);
  if (kind !== 'sweep') {
    const isUsed =
      unit.functions.some((fn) => fn !== unit.main && isCovered(fn)) ||
      [...unit.calls.values()].flat().some(isCovered);
    return isUsed
      ? undefined
      : [`This "${kind}" directive stands on no function or call.`, 'Move it there, or remove it.'];
  }
  const isUsed =
    writtenFlags(census, unit).some(isCovered) ||
    census.sitesIn(unit).some((site) => isCovered(site.call) && census.scopeOf(site) === 'bypass') ||
    usesIn(census, unit).some(({ flag }) => isCovered(spanOf(flag)));
  return isUsed
    ? undefined
    : [
        'This warrant covers no bypass.',
        'Move it to where the flag is set, or remove it: it would cover the next one unseen.',
      ];
}

/** The flags that a file may set, whether or not a call consumes them. A schema's `z.boolean()` sets none. */
function writtenFlags({ config, definitions, tenancy }: Census, unit: SourceUnit): Span[] {
  const isFlag = (key: Expr | undefined): boolean =>
    !!key && tenancy.isBypassFlag(definitions.textOf(key) ?? '');
  const maySet = (value: Expr): boolean => {
    const found = definitions.of(value);
    return found.kind === 'literal' ? Boolean(found.value) : found.kind !== 'call' || !startsAtPackage(found);
  };
  return [
    ...config.bypassFlags.flatMap((name) => [
      ...(unit.properties.get(name) ?? []),
      ...(unit.writes.get(name) ?? []),
    ]),
    ...(unit.properties.get('') ?? []).filter(({ key }) => isFlag(key)),
    ...(unit.writes.get('') ?? []).filter(({ target }) => target.kind === 'index' && isFlag(target.key)),
  ].filter(({ value }) => value && maySet(value));
}

function startsAtPackage(call: Call): boolean {
  let link = unwrap(call);
  while (link.kind === 'call' || link.kind === 'member')
    link = unwrap(link.kind === 'call' ? link.callee : link.object);
  const value = link.kind === 'ref' ? constantValue(link.variable) : undefined;
  const source = value?.kind === 'member' ? value.object : value;
  return source?.kind === 'module' && !source.specifier?.startsWith('.');
}

function atDirective({ unit, start, end, words, covers }: Directive, fault: string, advice: string): Problem {
  const span = { start, end };
  const inside = unit.functions.findLast((fn) => contains(fn, span)) ?? unit.main;
  const under = unit.functions.find(
    (fn) => fn.name && fn.owner === inside && covers && fn !== inside && contains(covers, fn),
  );
  return {
    rule,
    unit,
    span,
    tight: span,
    function: functionName(under ?? inside),
    path: [],
    shape: shapeOf(`directive ${words.join(' ')}`),
    fault,
    advice,
  };
}
