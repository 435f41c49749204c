import { Adapters } from '../adapters/adapters.js';
import type { Config } from '../config/config.js';
import { Mention, Trait } from '../facts/keys.js';
import type { Node } from '../facts/syntax.js';
import type { SourceUnit } from '../facts/unit.js';
import type { Project } from '../project/project.js';
import { unique, uniqueBy } from '../support/collections.js';
import { derive } from '../support/tracking/derive.js';
import { isSame } from '../support/tracking/sameness.js';
import { Entries } from './entries/entries.js';
import { Flow } from './flow/flow.js';
import { FlowGraph } from './flow/flow-graph.js';
import { CallGraph } from './graph/call-graph.js';
import { REACH_ORDER, Reaches, type Reached } from './graph/reach.js';
import { activeLibraries } from './libraries/active.js';
import { LibrarySites } from './libraries/library-sites.js';
import { Definitions } from './program/definitions.js';
import { Directives } from './program/directives.js';
import { contains, placeOf } from './program/nodes.js';
import { Program } from './program/program.js';
import { Tenancy } from './program/tenancy.js';
import { Reader } from './read/reader.js';
import type { Gap, Scope } from './report.js';
import type { Case, DataSite } from './sites/data-site.js';
import { SCOPE_ORDER } from './sites/engine-options.js';
import { EngineSites } from './sites/engine-sites.js';
import { Flags } from './sites/flags.js';
import { packageSweepsIn } from './sites/package-sweeps.js';
import { Catalogue } from './tables/catalogue.js';
import { Types } from './types/types.js';

/** Every question that can be asked of one version of a project. Nothing is worked out until it is asked. */
export class Census {
  readonly program: Program;
  readonly tenancy: Tenancy;
  readonly adapters: Adapters;
  readonly definitions: Definitions;
  readonly types: Types;
  readonly flow: Flow;
  readonly directives = new Directives();
  readonly reader: Reader = new Reader(this);
  readonly graph: CallGraph = new CallGraph(this);
  readonly reach: Reaches = new Reaches(this);
  readonly flags: Flags = new Flags(this);
  readonly engineSites: EngineSites = new EngineSites(this);
  readonly entries: Entries;
  readonly catalogue: Catalogue;
  readonly librarySites: LibrarySites;
  /** What the questions so far could not read or follow. */
  readonly gaps: Gap[] = [];
  readonly #flowGraph: FlowGraph;

  constructor(
    project: Project,
    readonly config: Config,
  ) {
    this.program = new Program(project);
    this.tenancy = new Tenancy(config);
    this.adapters = new Adapters(this.program, config);
    this.definitions = new Definitions(this.program);
    this.types = new Types(this.program, this.definitions);
    this.#flowGraph = new FlowGraph(this.program, this.definitions, this.types, this.adapters);
    this.flow = new Flow(this.#flowGraph);
    this.entries = new Entries(this);
    this.catalogue = new Catalogue(this);
    this.librarySites = new LibrarySites(this);
  }

  get project(): Project {
    return this.program.project;
  }

  /**
   * Moves on to a project with the same layout in which these files differ, and keeps every answer that still holds.
   * That leaves `gaps` incomplete. False if it could not, and is of no further use.
   */
  update(project: Project, edited: readonly string[]): boolean {
    const { solver } = this.#flowGraph;
    if (!solver.isTracking || !this.program.update(project, edited)) return false;
    const { adapters, librarySites, program, config } = this;
    const switchedOn = [...new Adapters(program, config).active, ...activeLibraries(this)];
    if (!isSame(switchedOn, [...adapters.active, ...librarySites.libraries])) return false;
    solver.repair();
    this.reach.forget();
    this.gaps.length = 0;
    return true;
  }

  gap(node: Node, reason: string): void {
    this.gaps.push({ ...placeOf(node), reason });
  }

  /** In the order in which they are written. */
  readonly sitesIn = derive((unit: SourceUnit): DataSite[] => {
    if (this.project.isImplementation(unit.file)) return [];
    const known = [
      ...this.engineSites.in(unit),
      ...this.librarySites.in(unit),
      ...packageSweepsIn(this, unit),
    ];
    const isAccounted = (loose: DataSite): boolean =>
      known.some(
        (site) =>
          contains(site.call, loose.call) &&
          (site.form !== 'engine' || site.cases.some(({ scope }) => scope === 'bypass')),
      );
    const loose = this.flags.looseIn(unit).filter((site) => !isAccounted(site));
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

  allSites(): DataSite[] {
    const { dataCalls, sweeps } = this.adapters;
    const names = [...dataCalls.keys(), ...sweeps.keys(), ...this.librarySites.callNames];
    return this.#sitesOf([...this.program.unitsWithAny(Mention.call, names), ...this.flags.units()]);
  }

  /** Every site that some caller bypasses the audit at. It looks only where a bypass can be. */
  bypassSites(): DataSite[] {
    const { bypassWrappers, unscopedClients } = this.config;
    const hasSweep = (unit: SourceUnit): boolean =>
      this.directives.in(unit).some(({ kind }) => kind === 'sweep');
    const sites =
      bypassWrappers.length + unscopedClients.length > 0
        ? this.allSites()
        : this.#sitesOf([
            ...this.flags.units(),
            ...this.program.unitsWith(Mention.trait, Trait.directives).filter(hasSweep),
            ...this.program.unitsWithAny(Mention.call, this.adapters.sweeps.keys()),
          ]);
    return sites.filter((site) => this.scopeOf(site) === 'bypass');
  }

  /** The scope of a site's least scoped case. */
  scopeOf({ cases }: DataSite): Scope {
    return SCOPE_ORDER.find((scope) => cases.some((each) => each.scope === scope))!;
  }

  /** The worst reach among some of a site's cases, with the case that has it and its best route. */
  reachOf(site: DataSite, cases: Case[] = site.cases): Reached & { case?: Case } {
    const all = cases.map((each) => ({
      ...this.reach.of(site.call.owner, each.hops, each.entered),
      case: each,
    }));
    const rank = ({ reach, route }: Reached): number =>
      REACH_ORDER.indexOf(reach) * 2 ** 48 + (route?.cost ?? 0);
    return all.reduce<Reached>((best, next) => (best.route && rank(best) <= rank(next) ? best : next), {
      reach: 'none',
    });
  }

  #sitesOf(units: SourceUnit[]): DataSite[] {
    return unique(units)
      .sort((a, b) => (a.file < b.file ? -1 : 1))
      .flatMap((unit) => this.sitesIn(unit));
  }
}
