import type { Audit } from '../census/audit.js';
import type { Config } from '../config/config.js';
import { loadConfig } from '../config/load-config.js';
import type { QuestionOptions } from '../program/questions.js';
import type { LoadedProject } from '../project/assemble.js';
import { CacheFile } from '../project/cache.js';
import { findProjectRoot } from '../project/find-root.js';
import { existingFolder, type LoadOptions, loadProject } from '../project/load-project.js';
import type { Source } from '../project/summaries/source.js';
import { digest } from '../support/digest.js';
import { InputError } from '../support/input-error.js';
import type { Invocation } from './arguments.js';
import { KnownDiagnostics } from '../census/known-diagnostics.js';
import { requireEveryFile, requireNoFault, requireTenantTable } from './preconditions.js';
import { type Analysed, type Outline, ReportCache } from './report-cache.js';
import type { Terminal } from './terminal.js';
import type { Place, Way } from '../model/report.js';
import { count, placeOf } from '../model/wording.js';

export function rootOf({ folder, cwd }: Invocation, terminal: Terminal): string {
  const root = folder ? existingFolder(folder) : findProjectRoot(cwd);
  terminal.progress('Listing files', root);
  if (!folder && root !== cwd) terminal.note(`Analysing ${root}, the root of this project.`);
  return root;
}

/** A project that is loaded already, with a census that outlives the analysis. */
interface Kept {
  project: LoadedProject;
  audit(options: QuestionOptions): Audit;
}

/** One folder under one config. Each stage runs only when it is asked for. */
export class Analysis {
  #project: LoadedProject | undefined;
  #audit: Audit | undefined;
  /** The cached summaries that loading the project found out of date. */
  readonly #replaced = new Map<string, Source>();

  static of(invocation: Invocation, terminal: Terminal): Analysis {
    const root = rootOf(invocation, terminal);
    return new Analysis(root, loadConfig(root, invocation.overrides), { cache: invocation.cache }, terminal);
  }

  constructor(
    readonly root: string,
    readonly config: Config,
    readonly options: LoadOptions,
    private readonly terminal: Terminal,
    private readonly kept?: Kept,
  ) {
    this.#project = kept?.project;
  }

  project(): LoadedProject {
    this.#project ??= loadProject(this.root, this.config, {
      ...this.options,
      onReplace: (file, source) => this.#replaced.set(file, source),
      onProgress: (done, total, file) => this.terminal.progress(`Reading file ${done + 1} of ${total}`, file),
    });
    if (this.#project.files.size === 0 && this.#project.unreadable.length === 0) {
      throw new InputError(
        `No source files in ${this.root}. Give the folder that holds your backend. Tests, build output ` +
          'and what git ignores are left out, unless the config lists them under "include".',
      );
    }
    return this.#project;
  }

  async audit(): Promise<Audit> {
    const project = this.project();
    const phase = `Following calls through ${count(project.files.size, 'file')}`;
    this.terminal.progress(phase);
    const { Audit } = await import('../census/audit.js');
    const options: QuestionOptions = {
      onFile: (file) => this.terminal.progress(phase, file),
      onFault: (error) => this.terminal.trace(error),
    };
    return (this.#audit ??= this.kept?.audit(options) ?? Audit.of(project, this.config, options));
  }

  /** `vet` may refuse the project before any time goes into analysing it. */
  async report(vet?: (outline: Outline) => void): Promise<Analysed> {
    const cache = this.options.cache ? new ReportCache(this.root, this.config) : undefined;
    const kept = cache?.read();
    const outline = kept?.outline ?? this.project();
    vet?.(outline);
    if (kept) return kept;
    const { root, config } = this;
    const project = this.project();
    const moved = cache?.readMoved(project, this.#replaced);
    if (moved) return moved;
    const audit = await this.audit();
    const report = audit.report();
    if (!cache) return { outline, inputs: '', report };
    new KnownDiagnostics(root, config, config.rules).write(project, audit);
    return cache.write(project, report, audit.alsoRead);
  }

  /** The value that was last computed from these premises, else a new one. */
  async remembered<Value>(name: string, premises: unknown[], compute: () => Promise<Value>): Promise<Value> {
    if (!this.options.cache) return compute();
    const file = new CacheFile<{ key: string; value: Value }>(this.root, name);
    const key = digest(JSON.stringify(premises));
    const kept = file.read();
    if (kept?.key === key) return kept.value;
    const value = await compute();
    file.write({ key, value });
    return value;
  }

  /** The path from each entry to each of these sites. They are kept under `purpose`, for the next run. */
  async waysTo(purpose: string, sites: Place[], inputs: string): Promise<(site: Place) => Way[]> {
    const ways = await this.remembered(`ways_${purpose}`, [inputs, sites.map(placeOf)], async () => {
      const audit = await this.audit();
      return new Map(sites.map((site) => [placeOf(site), audit.waysTo(site)]));
    });
    return (site) => ways.get(placeOf(site)) ?? [];
  }

  /** A report that is sound enough to pass or fail a project on. */
  async verdict(): Promise<Analysed> {
    const analysed = await this.report(({ unreadable }) => requireEveryFile(unreadable));
    requireNoFault(analysed.report);
    requireTenantTable(analysed.report, this.config);
    return analysed;
  }
}
