import { REACH_ORDER, type Reached } from '../calls/graph/reach.js';
import type { SiteServices } from './services.js';
import { Mention, Trait } from '../facts/keys.js';
import type { SourceUnit } from '../facts/unit.js';
import type { Scope } from '../model/report.js';
import { contains, unitOf } from '../program/nodes.js';
import type { Case, DataSite } from '../queries/data-site.js';
import { SCOPE_ORDER } from '../queries/engine/engine-options.js';
import { packageSweepsIn } from '../queries/engine/package-sweeps.js';
import { append, unique, uniqueBy } from '../support/collections.js';
import { derive, deriveOnce } from '../support/tracking/derive.js';
import { caseOf } from './callers.js';

/** The project's data calls of every form, each with its scope. */
export class Sites {
  constructor(private readonly services: SiteServices) {}

  /** In the order in which they are written. */
  readonly in = derive((unit: SourceUnit): DataSite[] => {
    if (this.services.project.isImplementation(unit.file)) return [];
    const known = [
      ...this.services.engineSites.in(unit),
      ...this.services.librarySites.in(unit),
      ...packageSweepsIn(this.services, unit),
    ];
    const isAccounted = (loose: DataSite): boolean =>
      known.some(
        (site) =>
          contains(site.call, loose.call) &&
          (site.form !== 'engine' || site.cases.some(({ scope }) => scope === 'bypass')),
      );
    const loose = this.services.flags.looseIn(unit).filter((site) => !isAccounted(site));
    // A flag among the other arguments of an engine call makes the whole call a bypass.
    const merged = known.map((site) => ({
      ...site,
      ...(site.form === 'engine' &&
        loose.some(({ call }) => call === site.call) && {
          cases: loose.find(({ call }) => call === site.call)!.cases,
        }),
    }));
    return uniqueBy([...merged, ...loose], (site) => (site.form === 'engine' ? site.call : site)).sort(
      (a, b) => a.call.start - b.call.start || a.call.end - b.call.end,
    );
  });

  all(): DataSite[] {
    const { dataCalls, sweeps } = this.services.adapters;
    const names = [...dataCalls.keys(), ...sweeps.keys(), ...this.services.dataCalls.names];
    return this.#sitesOf([
      ...this.services.program.unitsWithAny(Mention.call, names),
      ...this.services.flags.units(),
    ]);
  }

  /** Every site that some caller bypasses the audit at. It looks only where a bypass can be. */
  readonly bypasses = deriveOnce((): DataSite[] => {
    const { bypassWrappers, unscopedClients } = this.services.config;
    const hasSweep = (unit: SourceUnit): boolean =>
      this.services.directives.in(unit).some(({ kind }) => kind === 'sweep');
    const sites =
      bypassWrappers.length + unscopedClients.length > 0
        ? this.all()
        : this.#sitesOf([
            ...this.services.flags.units(),
            ...this.services.program.unitsWith(Mention.trait, Trait.directives).filter(hasSweep),
            ...this.services.program.unitsWithAny(Mention.call, this.services.adapters.sweeps.keys()),
          ]);
    return sites.filter((site) => this.scopeOf(site) === 'bypass');
  });

  /** The sites of other files that are reported at a call in this one. */
  blaming(unit: SourceUnit): DataSite[] {
    return this.#byBlamedUnit().get(unit) ?? [];
  }

  readonly #byBlamedUnit = deriveOnce((): Map<SourceUnit, DataSite[]> => {
    const { program, dataCalls } = this.services;
    const byUnit = new Map<SourceUnit, DataSite[]>();
    for (const site of this.#sitesOf(program.unitsWithAny(Mention.call, dataCalls.names))) {
      for (const unit of unique(site.cases.flatMap(({ blame }) => (blame ? unitOf(blame) : []))))
        append(byUnit, unit, site);
    }
    return byUnit;
  });

  /** The requests whose tenant, in an engine call's options, is the client's word. */
  clientTenantsAt({ call }: DataSite): Case[] {
    return this.services.provenance
      .requestsTo(call)
      .filter(({ visit }) => visit.faults)
      .map(({ entry, visit }) => caseOf(entry, visit));
  }

  /** The scope of a site's least scoped case. */
  scopeOf({ cases }: DataSite): Scope {
    return SCOPE_ORDER.find((scope) => cases.some((each) => each.scope === scope))!;
  }

  /** The worst reach among some of a site's cases, with the case that has it and its best route. */
  reachOf(site: DataSite, cases: Case[] = site.cases): Reached & { case?: Case } {
    const all = cases.map((each) => {
      const { reach, route }: Reached = each.route
        ? { reach: 'request', route: each.route }
        : this.services.reach.of(site.call.owner, each.hops, each.entered);
      return { reach, route, case: each };
    });
    const rank = ({ reach, route }: Reached): number =>
      REACH_ORDER.indexOf(reach) * 2 ** 48 + (route?.cost ?? 0);
    return all.reduce<Reached>((best, next) => (best.route && rank(best) <= rank(next) ? best : next), {
      reach: 'none',
    });
  }

  #sitesOf(units: SourceUnit[]): DataSite[] {
    return unique(units)
      .sort((a, b) => (a.file < b.file ? -1 : 1))
      .flatMap((unit) =>
        this.services.questions.ask(
          unit.main,
          'looking for the data calls of this file',
          () => this.in(unit),
          () => [],
        ),
      );
  }
}
