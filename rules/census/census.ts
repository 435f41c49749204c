import { Adapters } from '../program/active-adapters.js';
import type { Config } from '../config/config.js';
import type { Node } from '../facts/syntax.js';
import type { Project } from '../project/project.js';
import { Notes } from '../support/tracking/notes.js';
import { isSame } from '../support/tracking/sameness.js';
import { Entries } from '../calls/entries/entries.js';
import { Flow } from '../calls/flow/flow.js';
import { FlowGraph } from '../calls/flow/flow-graph.js';
import { CallGraph } from '../calls/graph/call-graph.js';
import { Reaches } from '../calls/graph/reach.js';
import { LibrarySites } from '../provenance/library-sites.js';
import { Definitions } from '../program/definitions.js';
import { Directives } from '../program/directives.js';
import { placeOf } from '../program/nodes.js';
import { Program } from '../program/program.js';
import { Tenancy } from '../program/tenancy.js';
import { Reader } from '../values/read/reader.js';
import type { Gap } from '../model/report.js';
import { EngineSites } from '../queries/engine/engine-sites.js';
import { Flags } from '../queries/engine/flags.js';
import { Catalogue } from '../tables/catalogue.js';
import { Types } from '../program/types/types.js';
import type { Feedback } from '../calls/feedback.js';
import type { SiteServices } from '../provenance/services.js';
import { Provenance } from '../provenance/provenance.js';
import { Sites } from '../provenance/sites.js';
import { DataCalls } from '../queries/calls/data-calls.js';
import type { GapKind } from '../model/gaps.js';
import { type QuestionOptions, Questions } from '../program/questions.js';
import { feedbackFrom } from './feedback.js';

/** Wires the layers together for one version of a project. Nothing is worked out until it is asked. */
export class Census implements SiteServices {
  readonly program: Program;
  readonly tenancy: Tenancy;
  readonly adapters: Adapters;
  readonly questions: Questions;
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
  readonly dataCalls: DataCalls;
  readonly provenance: Provenance;
  readonly librarySites: LibrarySites;
  readonly sites: Sites = new Sites(this);
  readonly feedback: Feedback = feedbackFrom(this);
  readonly gapNotes = new Notes<Gap>();
  readonly #flowGraph: FlowGraph;

  constructor(
    project: Project,
    readonly config: Config,
    options?: QuestionOptions,
  ) {
    this.questions = new Questions(options);
    this.program = new Program(project);
    this.tenancy = new Tenancy(config);
    this.adapters = new Adapters(this.program, config);
    this.definitions = new Definitions(this.program);
    this.types = new Types(this.program, this.definitions);
    this.#flowGraph = new FlowGraph(this.program, this.definitions, this.types, this.adapters);
    this.flow = new Flow(this.#flowGraph);
    this.entries = new Entries(this);
    this.catalogue = new Catalogue(this);
    this.dataCalls = new DataCalls(this);
    this.provenance = new Provenance(this);
    this.librarySites = new LibrarySites(this);
  }

  get project(): Project {
    return this.program.project;
  }

  /**
   * Moves on to a project with the same layout in which these files differ, and keeps every answer that still holds.
   * False if it could not, and is of no further use.
   */
  update(project: Project, edited: readonly string[]): boolean {
    const { solver, allowances } = this.#flowGraph;
    // What was cut short has not recorded all that it depends on.
    if (allowances.spent().length > 0 || this.questions.failures.length > 0) return false;
    allowances.renew();
    if (!solver.isTracking || !this.program.update(project, edited)) return false;
    const [was, is] = [this.adapters, new Adapters(this.program, this.config)];
    if (!isSame([...is.active, ...is.libraries], [...was.active, ...was.libraries])) return false;
    solver.repair();
    this.reach.forget();
    this.gapNotes.doubt();
    return true;
  }

  gaps(): Gap[] {
    return this.gapNotes.all();
  }

  gap(node: Node, kind: GapKind, reason: string): void {
    this.gapNotes.add({ ...placeOf(node), kind, reason });
  }
}
