import { isDeepStrictEqual } from 'node:util';
import type { BaselineRecord } from '../../baseline/record.js';
import { Audit } from '../../census/audit.js';
import type { Census } from '../../census/census.js';
import { LiveCensus } from '../../census/live-census.js';
import { isStillInstalled } from '../../project/installed.js';
import { LiveProject, type Snapshot } from '../../project/live-project.js';
import { InputError } from '../../support/input-error.js';
import { Analysis } from '../analysis.js';
import type { Invocation } from '../arguments.js';
import { baselineOf, survey } from '../commands/check.js';
import { describeFault } from '../failure.js';
import type { Reporter } from '../formats/index.js';
import type { Terminal } from '../terminal.js';

/** `check` on a project and a census that are kept from one run to the next. */
export class LiveCheck {
  readonly #project: LiveProject;
  #live = new LiveCensus();
  #census: Census | undefined;
  /** What the last run was made from, or why it could not be read. */
  #seen: { snapshot: Snapshot; records: readonly BaselineRecord[] } | string | undefined;

  constructor(
    private readonly root: string,
    private readonly invocation: Invocation,
    private readonly terminal: Terminal,
    private readonly reporter: Reporter,
  ) {
    this.#project = new LiveProject(root, {
      ...invocation.overrides,
      cache: invocation.cache,
      maxStaleMs: 0,
      showsBroken: true,
      onProgress: (done, total, file) => terminal.progress(`Reading file ${done + 1} of ${total}`, file),
    });
  }

  folders(): string[] {
    return this.#project.folders();
  }

  /** Reports, unless nothing that a report is made from has changed. What would end `check` is only said. */
  async run(): Promise<void> {
    try {
      const snapshot = this.#changed();
      if (snapshot) await survey('check', this.invocation, this.terminal, this.#stagesOf(snapshot));
    } catch (error) {
      // A census that failed half way may hold half an answer.
      if (!(error instanceof InputError)) this.#live = new LiveCensus();
      this.terminal.fail(messageOf(error));
      this.terminal.trace(error);
    } finally {
      this.terminal.progress('');
    }
  }

  #changed(): Snapshot | undefined {
    const seen = this.#seen;
    try {
      const snapshot = this.#project.current();
      const { records } = baselineOf(this.root, this.invocation);
      const isSame =
        typeof seen === 'object' &&
        seen.snapshot === snapshot &&
        isDeepStrictEqual(seen.records, records) &&
        (!this.#census || isStillInstalled(this.#census.program.installed));
      if (isSame) return undefined;
      this.#seen = { snapshot, records };
      this.#census = undefined;
      return snapshot;
    } catch (error) {
      this.#seen = messageOf(error);
      if (this.#seen === seen) return undefined;
      throw error;
    }
  }

  #stagesOf({ project, config }: Snapshot): { analysis: Analysis; reporter: Reporter } {
    const analysis = new Analysis(this.root, config, { cache: false }, this.terminal, {
      project,
      audit: (options) => new Audit((this.#census = this.#live.of(project, config, options)), config.rules),
    });
    return { analysis, reporter: this.reporter };
  }
}

function messageOf(error: unknown): string {
  return error instanceof InputError ? error.message : describeFault(error);
}
