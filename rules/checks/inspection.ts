import type { SiteServices } from '../provenance/services.js';
import type { Directive } from '../program/directives.js';
import { contains, spanOf, unitOf } from '../program/nodes.js';
import type { DataSite } from '../queries/data-site.js';
import type { Config } from '../config/config.js';
import { SCOPE_RULES, type RuleName } from '../model/rules.js';
import type { Call } from '../facts/syntax.js';
import type { SourceUnit } from '../facts/unit.js';
import { append, remember, unique } from '../support/collections.js';
import { subjectsOf } from './blame.js';
import { mayHaveFindings } from './candidates.js';
import { droppedTenantsIn, noDroppedTenant } from './no-dropped-tenant.js';
import { noClientTenant } from './no-client-tenant.js';
import { noMassAssignment } from './no-mass-assignment.js';
import { noUncheckedRead } from './no-unchecked-read.js';
import { noUncheckedReference } from './no-unchecked-reference.js';
import { noUnprovenScope } from './no-unproven-scope.js';
import { isLibraryCall } from './faults.js';
import { noImplicitBypass } from './no-implicit-bypass.js';
import { noInertPredicate } from './no-inert-predicate.js';
import { noReadbackPayload } from './no-readback-payload.js';
import { noRequestBypass } from './no-request-bypass.js';
import { noRowDerivedTenant } from './no-row-derived-tenant.js';
import { noUnprovenBypass } from './no-unproven-bypass.js';
import { noUnscopedRead } from './no-unscoped-read.js';
import type { Problem, SiteCheck, Subject } from './problem.js';
import { chokepointProblemsIn } from './require-scope-chokepoint.js';
import { unusedWaiver, warrantProblemsIn } from './require-sweep-warrant.js';
import { requireTenantClassification } from './require-tenant-classification.js';
import { tenantParamProblemsIn } from './require-tenant-param.js';

type SiteChecks = [RuleName, SiteCheck][];

/** One mistake gives one finding: a site gets the first of these that is on and applies. */
const RANKED: SiteChecks = [
  ['no-request-bypass', noRequestBypass],
  ['no-unproven-bypass', noUnprovenBypass],
  ['no-row-derived-tenant', noRowDerivedTenant],
  ['no-implicit-bypass', noImplicitBypass],
  ['no-client-tenant', noClientTenant],
  ['no-dropped-tenant', noDroppedTenant],
  ['require-tenant-classification', requireTenantClassification],
  ['no-unchecked-read', noUncheckedRead],
  ['no-unscoped-read', noUnscopedRead],
  ['no-unproven-scope', noUnprovenScope],
];

/** These are about what a write stores, and stand beside the first. */
const OF_PAYLOADS: SiteChecks = [
  ['no-unchecked-reference', noUncheckedReference],
  ['no-mass-assignment', noMassAssignment],
];

const INDEPENDENT: SiteChecks = [
  ['no-readback-payload', noReadbackPayload],
  ['no-inert-predicate', noInertPredicate],
];

export interface FileVerdict {
  /** Those that are reported in the file, and not waived. */
  problems: Problem[];
  /** Each `allow` directive of the file, with what it waives here or at a blamed caller. */
  waivers: Map<Directive, Problem[]>;
}

/** Runs the rules that are switched on, one file at a time. */
export class Inspection {
  readonly #problems = new Map<DataSite, Problem[]>();

  constructor(
    private readonly services: SiteServices,
    private readonly rules: Config['rules'],
  ) {}

  isOn(rule: RuleName): boolean {
    return this.rules[rule] !== 'off';
  }

  problemsAt(site: DataSite): Problem[] {
    return remember(this.#problems, site, () =>
      this.services.questions.ask(
        site.call,
        'applying the rules to this call',
        () => [
          ...subjectsOf(this.services, site).flatMap((subject) =>
            [
              this.#first(subject) ?? [],
              ...OF_PAYLOADS.map(([rule, check]) => (this.isOn(rule) && check(this.services, subject)) || []),
            ].flat(),
          ),
          ...INDEPENDENT.flatMap(
            ([rule, check]) => (this.isOn(rule) && check(this.services, { site, cases: site.cases })) || [],
          ),
        ],
        () => [],
      ),
    );
  }

  /** `others` must hold every site of another file that blames a call in this one. */
  verdictOn(unit: SourceUnit, others: DataSite[]): FileVerdict {
    const sites = unique([...this.services.sites.in(unit), ...others]);
    const atSites = sites
      .flatMap((site) => this.problemsAt(site))
      .filter((problem) => problem.unit === unit || unitOf(problem.site!.call) === unit);
    const allows = this.services.directives
      .in(unit)
      .filter(({ kind, problem }) => kind === 'allow' && !problem);
    const waivers = new Map(allows.map((directive): [Directive, Problem[]] => [directive, []]));
    const open = [...atSites, ...this.#inFile(unit, atSites)].filter((problem) => {
      const waiver = this.waiverOf(problem);
      if (waiver) waivers.get(waiver)?.push(problem);
      return !waiver && problem.unit === unit;
    });
    const unused = allows.filter(
      (directive) =>
        this.isOn(directive.rule!) && !this.#mayBeOutdated(directive) && waivers.get(directive)!.length === 0,
    );
    return {
      problems: [
        ...oncePerCaller(open),
        ...(this.isOn('require-sweep-warrant') ? unused.map(unusedWaiver) : []),
      ],
      waivers,
    };
  }

  /** The nearest `allow` on the reported code, on the site that blames it, or on a flag that is written in the call. */
  waiverOf({ rule, unit, span, tight, site, cases = [], blamed }: Problem): Directive | undefined {
    const { directives } = this.services;
    const isLibrary = !!site && isLibraryCall(site);
    const flags = cases
      .flatMap((each) => each.flags ?? [])
      .filter((flag) => unitOf(flag) === unit && contains(span, spanOf(flag)));
    return [
      ...directives.over(unit, tight, 'allow'),
      ...[...flags, ...(blamed && site ? [site.call] : [])].flatMap((node) =>
        directives.covering(node, 'allow'),
      ),
      // A finding may have moved from one caller to another since the directive was written.
      ...(isLibrary
        ? cases
            .flatMap(({ hops }) => hops)
            .flatMap(({ at }) => directives.covering(at, 'allow'))
            .filter((directive) =>
              cases.every(({ hops }) =>
                hops.some(({ at }) => directives.covering(at, 'allow').includes(directive)),
              ),
            )
        : []),
    ].find(
      (directive) =>
        directive.rule === rule ||
        (isLibrary && SCOPE_RULES.includes(directive.rule!) && rankOf(rule) >= rankOf('no-client-tenant')),
    );
  }

  /** An `allow` for what an earlier release reported of a library call fails nothing, now that the finding is gone. */
  #mayBeOutdated({ rule, unit, covers }: Directive): boolean {
    const isOnEngineCall = this.services.sites
      .in(unit)
      .some((site) => !isLibraryCall(site) && !!covers && contains(covers, site.call));
    return SCOPE_RULES.includes(rule!) && this.services.adapters.libraries.length > 0 && !isOnEngineCall;
  }

  #first(subject: Subject): Problem | undefined {
    for (const [rule, check] of RANKED) {
      const problem = this.isOn(rule) ? check(this.services, subject) : undefined;
      if (problem) return problem;
      // A read that the config has silenced under this rule is not reported under a newer one.
      if (
        rule === 'no-dropped-tenant' &&
        !this.isOn(rule) &&
        subject.site.access === 'read' &&
        !this.isOn('no-unscoped-read') &&
        check(this.services, subject)
      )
        break;
    }
    return undefined;
  }

  #inFile(unit: SourceUnit, atSites: Problem[]): Problem[] {
    const { services } = this;
    const reported = (): Call[] =>
      atSites.flatMap(({ rule, blamed, site }) => (rankOf(rule) >= 0 ? (blamed ?? site!.call) : []));
    const isChecked = (rule: RuleName): boolean =>
      this.isOn(rule) && !services.project.isImplementation(unit.file);
    return [
      ...(isChecked('require-tenant-param') ? tenantParamProblemsIn(services, unit) : []),
      // The editor asks what the gate's choice of files asks, so that neither finds more.
      ...(isChecked('no-dropped-tenant') && mayHaveFindings(services, unit.file)
        ? droppedTenantsIn(services, unit, reported)
        : []),
      ...(isChecked('require-sweep-warrant') ? warrantProblemsIn(services, unit) : []),
      ...(this.isOn('require-scope-chokepoint') ? chokepointProblemsIn(services, unit) : []),
    ];
  }
}

function rankOf(rule: RuleName): number {
  return RANKED.findIndex(([name]) => name === rule);
}

/** A caller that lacks proof for several queries of one helper has made one mistake. */
function oncePerCaller(problems: Problem[]): Problem[] {
  const placeOf = ({ site }: Problem): string =>
    site ? `${unitOf(site.call).file}:${String(site.call.start).padStart(10)}` : '';
  const ranked = problems.toSorted(
    (a, b) => rankOf(a.rule) - rankOf(b.rule) || +(placeOf(a) > placeOf(b)) - +(placeOf(a) < placeOf(b)),
  );
  const byCaller = new Map<unknown, Problem[]>();
  for (const problem of ranked)
    append(byCaller, (rankOf(problem.rule) >= 0 && problem.blamed) || problem, problem);
  return [...byCaller.values()].map(([first, ...folded]) =>
    folded.length > 0 ? { ...first!, folded } : first!,
  );
}
