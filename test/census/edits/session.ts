import { LiveCensus } from '../../../rules/census/live-census.js';
import { Audit } from '../../../rules/census/audit.js';
import type { Config } from '../../../rules/config/config.js';
import { summarise } from '../../../rules/facts/summarise.js';
import type { Project } from '../../../rules/project/project.js';

/** A project that is edited in memory, with one census that follows it. */
export class Session {
  readonly #live = new LiveCensus();
  #census: unknown;
  /** How many it has taken. */
  censuses = 0;

  constructor(
    public project: Project,
    private readonly config: Config,
  ) {}

  /** False if the text does not parse. */
  write(file: string, text: string): boolean {
    const facts = summarise(file, text);
    if (facts.problem) return false;
    const last = this.project;
    this.project = {
      ...last,
      files: new Map(last.files).set(file, facts),
      text: (other) => (other === file ? text : last.text(other)),
    };
    return true;
  }

  live(): Audit {
    const census = this.#live.of(this.project, this.config);
    if (census !== this.#census) this.censuses++;
    this.#census = census;
    return new Audit(census, this.config.rules);
  }

  cold(): Audit {
    return Audit.of(this.project, this.config);
  }
}

/** All that an audit says. */
export function verdictOf(audit: Audit, file: string): string {
  return JSON.stringify([audit.report(), audit.diagnostics(file)], null, 1);
}
