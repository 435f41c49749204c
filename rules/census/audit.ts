import { mayHaveFindings } from '../checks/candidates.js';
import type { QuestionOptions } from '../program/questions.js';
import { placeOf } from '../model/wording.js';
import { Census } from './census.js';
import {
  describeSite,
  describeSweep,
  requestsReaching,
  rowsOf,
  sortedEntries,
} from '../checks/support/describe-sites.js';
import { comparePlaces } from '../model/places.js';
import { explain, type Target, waysTo } from './explain.js';
import { allGaps } from '../calls/gaps.js';
import { isEntry } from '../calls/graph/reach.js';
import { entryOf } from '../calls/paths.js';
import type { Directive } from '../program/directives.js';
import { type Proposal, proposalsFor } from './proposals.js';
import { listEntries } from './list-entries.js';
import { digest } from '../support/digest.js';
import { functionName, placeOf as placeOfNode, unitOf } from '../program/nodes.js';
import { shapeOf } from '../program/shape.js';
import type {
  Diagnostic,
  Entry,
  Explanation,
  Finding,
  Place,
  Report,
  Site,
  Waiver,
  Way,
} from '../model/report.js';
import type { DataSite } from '../queries/data-site.js';
import type { Config } from '../config/config.js';
import type { SourceUnit } from '../facts/unit.js';
import type { Installed } from '../project/installed.js';
import type { Project } from '../project/project.js';
import { append, once, unique, uniqueBy } from '../support/collections.js';
import { compareText } from '../support/paths.js';
import { filesWithMarks, handlerMarksIn } from '../checks/handler-marks.js';
import { Inspection, type FileVerdict } from '../checks/inspection.js';
import type { Problem } from '../checks/problem.js';
import { chokepointGaps } from '../checks/require-scope-chokepoint.js';

export interface AlsoRead {
  /** The files of the project whose text was read. */
  readAsText: ReadonlySet<string>;
  installed: Installed;
}

/** The rules applied to one version of a project. The editor and the gate both ask this. */
export class Audit {
  readonly #census: Census;
  readonly #inspection: Inspection;
  readonly #allSites = once((): DataSite[] => this.#census.sites.all());
  readonly #allVerdicts = once((): FileVerdict[] => this.#judge(this.#allSites()));

  static of(project: Project, config: Config, options?: QuestionOptions): Audit {
    return new Audit(new Census(project, config, options), config.rules);
  }

  constructor(
    census: Census,
    private readonly rules: Config['rules'],
  ) {
    this.#census = census;
    this.#inspection = new Inspection(census, rules);
  }

  /** The adapters that the project's dependencies or imports switched on. */
  get adapters(): string[] {
    const { adapters } = this.#census;
    return [
      ...adapters.active
        .filter(({ packages, origins, entries }) => packages && (entries ?? !origins))
        .map(({ name }) => name),
      ...unique(adapters.libraries.map(({ name }) => name)),
    ];
  }

  /** What has gone into the answers so far, beside the project's summaries. */
  get alsoRead(): AlsoRead {
    const { readAsText, installed } = this.#census.program;
    return { readAsText, installed };
  }

  /** Of a census that has been updated, ask this before anything else, or it may lack some gaps. */
  report(): Report {
    return this.#census.gapNotes.collect(() => this.#report());
  }

  #report(): Report {
    const census = this.#census;
    const all = this.#allSites();
    const sites = all.map((site) => describeSite(census, site));
    const tables = [
      ...census.catalogue.list(all.flatMap(({ standings = [] }) => standings)),
      ...census.engineSites.tables.list(all),
    ];
    const sweeps = all.flatMap((site, at) =>
      sites[at]!.scope === 'bypass' ? [describeSweep(census, site, sites[at]!)] : [],
    );
    const verdicts = this.#allVerdicts();
    const entries = sortedEntries([
      ...census.entries.all().map(entryOf),
      ...this.#moduleEntries(all, sites),
      ...sweeps.flatMap((sweep) => sweep.entries.filter(({ kind }) => kind === 'background')),
    ]);
    return {
      version: 1,
      files: census.project.files.size,
      entries: listEntries(census, entries, all),
      sites: all.flatMap((site, at) => rowsOf(site, sites[at]!)),
      findings: verdicts.flatMap(({ problems }) => this.#findings(problems)),
      sweeps,
      waivers: verdicts.flatMap(({ waivers }) => [...waivers].map((waiver) => this.#waiver(...waiver))),
      tables: uniqueBy(tables, ({ name }) => name).sort((a, b) => compareText(a.name, b.name)),
      gaps: [...allGaps(census), ...chokepointGaps(census), ...census.provenance.gaps()].sort(comparePlaces),
    };
  }

  /** The report's findings in one file, and the marks in its request handlers. */
  diagnostics(file: string): Diagnostic[] {
    const census = this.#census;
    const unit = census.program.unit(file);
    if (!unit) return [];
    const own = this.#diagnosticsOf(this.#verdictOn(unit, () => census.sites.blaming(unit)));
    const marks = handlerMarksIn(census, this.#inspection, unit).map(
      ({ problem, span: { start, end }, message }): Diagnostic => ({
        finding: this.#finding(problem),
        at: 'handler',
        span: { start, end },
        message,
        suggestions: [],
      }),
    );
    const fault = census.questions.failures.find((gap) => gap.kind === 'internal-error' && gap.file === file);
    // An editor shows no gaps, and silence would look like a pass.
    if (fault) throw new Error(`${placeOf(fault)}: ${fault.reason}`);
    return [...own, ...marks.sort((a, b) => a.span.start - b.span.start)];
  }

  /** The same for every file at once. A file that is missing has none, and one with marks is left `unknown`. */
  diagnosticsByFile(): Map<string, Diagnostic[] | 'unknown'> {
    const faulty = this.#allVerdicts().filter(({ problems }) => problems.length > 0);
    return new Map<string, Diagnostic[] | 'unknown'>([
      ...faulty.map((verdict) => [verdict.problems[0]!.unit.file, this.#diagnosticsOf(verdict)] as const),
      ...filesWithMarks(this.#census, this.#inspection).map((file) => [file, 'unknown'] as const),
      ...this.#census.questions.failures.map(({ file }) => [file, 'unknown'] as const),
    ]);
  }

  explain(target: Target): Explanation[] {
    return explain(this.#census, target);
  }

  proposals({ tables }: Report): Proposal[] {
    const problems = this.#allVerdicts().flatMap((verdict) => verdict.problems);
    return proposalsFor(this.#census, this.#allSites(), tables, problems);
  }

  waysTo(site: Place): Way[] {
    return waysTo(this.#census, site);
  }

  #diagnosticsOf({ problems }: FileVerdict): Diagnostic[] {
    const all = problems.map((problem): Diagnostic => {
      const finding = this.#finding(problem);
      const { start, end } = problem.tight;
      const suggestions = problem.suggest?.() ?? [];
      return { finding, at: 'site', span: { start, end }, message: finding.message, suggestions };
    });
    return all.sort((a, b) => compareFindings(a.finding, b.finding));
  }

  /** In the order of the files. */
  #judge(sites: DataSite[]): FileVerdict[] {
    const { program, project } = this.#census;
    const blaming = new Map<SourceUnit, DataSite[]>();
    for (const site of sites) {
      for (const { unit, blamed } of this.#inspection.problemsAt(site))
        if (blamed) append(blaming, unit, site);
    }
    const nodes = sites.flatMap(({ call, cases }) => [call, ...cases.flatMap(({ flags = [] }) => flags)]);
    const known = new Set([...nodes.map(unitOf), ...blaming.keys()].map(({ file }) => file));
    return [...project.files.keys()]
      .filter((file) => known.has(file) || mayHaveFindings(this.#census, file))
      .sort(compareText)
      .map((file) => program.unit(file)!)
      .map((unit) => this.#verdictOn(unit, () => blaming.get(unit) ?? []));
  }

  #verdictOn(unit: SourceUnit, blaming: () => DataSite[]): FileVerdict {
    return this.#census.questions.ask(
      unit.main,
      'applying the rules to this file',
      () => this.#inspection.verdictOn(unit, blaming()),
      () => ({ problems: [], waivers: new Map() }),
    );
  }

  /** Top-level code is registered nowhere, so it is listed where it starts a site's path. */
  #moduleEntries(all: DataSite[], sites: Site[]): Entry[] {
    return all.flatMap((site, at) => {
      const { scope, path } = sites[at]!;
      const { route } = this.#census.sites.reachOf(
        site,
        site.cases.filter((each) => each.scope === scope),
      );
      if (!route || !isEntry(route.origin) || route.origin.node !== route.start.unit.main) return [];
      return [{ ...entryOf(route.origin), file: path[0]!.file, line: path[0]!.line }];
    });
  }

  #waiver({ unit, start, rule, reason }: Directive, problems: Problem[]): Waiver {
    return {
      file: unit.file,
      line: unit.lineAt(start),
      rule: rule!,
      reason,
      findings: this.#findings(problems),
    };
  }

  #findings(problems: Problem[]): Finding[] {
    return problems.map((problem) => ({ ...this.#finding(problem) })).sort(compareFindings);
  }

  #finding(problem: Problem): Finding {
    const { rule, unit, span, fault, advice, path, shape, site, cases } = problem;
    const input = problem.input && {
      ...(problem.input.at ? placeOfNode(problem.input.at) : path[0]!),
      text: problem.input.text,
    };
    const finding: Finding = {
      rule,
      severity: this.rules[rule] === 'error' ? 'error' : 'warning',
      file: unit.file,
      line: unit.lineAt(span.start),
      endLine: unit.lineAt(span.end - 1),
      column: unit.columnAt(span.start),
      function: problem.function,
      message: `${fault} ${advice}`,
      advice,
      path,
      table: site?.table ?? null,
      operation: site?.operation ?? null,
      shape,
      ...(site && {
        site: { file: unitOf(site.call).file, line: unitOf(site.call).lineAt(site.call.start) },
      }),
      ...(site &&
        problem.blamed && {
          dataCall: { function: functionName(site.call.owner), shape: shapeOf(site.call) },
        }),
      ...(input && { input: { file: input.file, line: input.line, text: input.text } }),
      cause: causeOf(problem),
      ...(problem.field && { field: problem.field }),
      ...(problem.folded && { folded: problem.folded.map((each) => this.#finding(each)) }),
    };
    // Finding every entry takes a search of all callers, which an editor needs only to match a baseline.
    const entries = once(() => (site && cases ? requestsReaching(this.#census, site, cases) : []));
    return Object.defineProperty(finding, 'entries', { get: entries, enumerable: true });
  }
}

/** One check where the input enters settles all that it leads to, and one declaration all that an unread helper stands before. */
function causeOf({ rule, unit, function: name, shape, input, helper }: Problem): string {
  const entered = input?.at && [
    unitOf(input.at).file,
    functionName(input.at.owner),
    shapeOf(input.at.owner),
    input.text,
  ];
  return digest(JSON.stringify(entered ?? (helper ? [helper] : [rule, unit.file, name, shape]))).slice(0, 12);
}

function compareFindings(a: Finding, b: Finding): number {
  return (
    comparePlaces(a, b) ||
    a.column - b.column ||
    compareText(a.rule, b.rule) ||
    compareText(a.message, b.message)
  );
}
