import type { SiteServices } from '../provenance/services.js';
import { casesWith } from './support/describe-sites.js';
import { pathOf } from '../calls/paths.js';
import { constantValue } from '../program/definitions.js';
import type { Directive } from '../program/directives.js';
import { contains, functionName, spanOf, unitOf, unwrap } from '../program/nodes.js';
import type { Span } from '../model/report.js';
import type { Case, DataSite } from '../queries/data-site.js';
import { shapeOf } from '../program/shape.js';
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
export function warrantProblemsIn(services: SiteServices, unit: SourceUnit): Problem[] {
  const faulty = services.directives.in(unit).flatMap((directive) => {
    const [fault, advice] = faultOf(services, directive) ?? [];
    return fault && advice ? [atDirective(directive, fault, advice)] : [];
  });
  return [...unwarranted(services, unit), ...faulty];
}

export function unusedWaiver(directive: Directive): Problem {
  const fault = `This directive waives nothing: ${directive.rule} has no finding in the code that it stands on.`;
  return atDirective(directive, fault, 'Remove it, or it will hide the next one.');
}

function unwarranted(services: SiteServices, unit: SourceUnit): Problem[] {
  const isWarranted = (node: Node): boolean => services.directives.covering(node, 'sweep').length > 0;
  const uses = usesIn(services, unit).filter(
    ({ flag, site }) => !isWarranted(flag) && !isWarranted(site.call),
  );
  const sweeps = uses.filter(({ flag, site }) => {
    const cases = casesWith(site, 'bypass').filter(({ flags }) => flags?.includes(flag));
    return services.sites.reachOf(site, cases).reach !== 'request';
  });
  return uniqueBy(sweeps, ({ flag }) => flag).map(({ flag, site, case: own }) => ({
    rule,
    unit,
    span: spanOf(flag),
    tight: flag.kind === 'call' ? nameSpan(flag)! : spanOf(flag),
    function: functionName(flag.owner),
    path: pathOf(services.sites.reachOf(site, [own]).route, site.call),
    shape: shapeOf(flag),
    fault: `${actor(flag.owner)} bypasses the tenant audit, and gives no reason.`,
    advice: `Say why no caller's tenant exists, with "tenant-audit: sweep -- reason" on this statement or its function.`,
  }));
}

function usesIn(services: SiteServices, unit: SourceUnit): Use[] {
  const { config, directives } = services;
  // Other files are searched only for a flag that may need them, since that takes the whole project's value flow.
  const mayLendFlag =
    config.bypassWrappers.length > 0 ||
    config.bypassFlags.some((name) => unit.calls.has(name)) ||
    writtenFlags(services, unit).some((flag) => directives.over(unit, flag, 'sweep').length === 0);
  const sites = [...services.sites.in(unit), ...(mayLendFlag ? services.sites.bypasses() : [])];
  return sites.flatMap((site) =>
    casesWith(site, 'bypass').flatMap((own) =>
      (own.flags ?? []).filter((flag) => unitOf(flag) === unit).map((flag) => ({ flag, site, case: own })),
    ),
  );
}

function faultOf(services: SiteServices, directive: Directive): [fault: string, advice: string] | undefined {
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
    writtenFlags(services, unit).some(isCovered) ||
    services.sites
      .in(unit)
      .some((site) => isCovered(site.call) && services.sites.scopeOf(site) === 'bypass') ||
    usesIn(services, unit).some(({ flag }) => isCovered(spanOf(flag)));
  return isUsed
    ? undefined
    : [
        'This warrant covers no bypass.',
        'Move it to where the flag is set, or remove it: it would cover the next one unseen.',
      ];
}

/** The flags that a file may set, whether or not a call consumes them. A schema's `z.boolean()` sets none. */
function writtenFlags({ config, definitions, tenancy }: SiteServices, unit: SourceUnit): Span[] {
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
