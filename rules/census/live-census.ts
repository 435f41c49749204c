import type { Config } from '../config/config.js';
import type { QuestionOptions } from '../program/questions.js';
import { isStillInstalled } from '../project/installed.js';
import type { Project } from '../project/project.js';
import { startTracking } from '../support/tracking/dependency.js';
import { Census } from './census.js';

/** A switch of branches changes so much that checking every answer costs more than finding it again. */
const MAX_EDITED_FILES = 24;
/** What was worked out about code that has since been edited away is dropped only with its census. These bound it. */
const MAX_UPDATES = 2000;
const MIN_SPARE_NODES = 50_000;
/** On top of those, one node for this many bytes of summaries: about a tenth of the project. */
const BYTES_PER_SPARE_NODE = 100;

/** A census that follows a project through its edits, and starts afresh where it cannot. */
export class LiveCensus {
  #census: Census | undefined;
  #updates = 0;

  /** With `expectsEdits` even the first census records what its answers depend on, and the first edit is as quick as any. */
  constructor(expectsEdits = true) {
    if (expectsEdits) startTracking();
  }

  /** What an earlier call gave is of no further use. */
  of(project: Project, config: Config, options?: QuestionOptions): Census {
    const last = this.#census;
    const isUsable = last?.config === config && isStillInstalled(last.program.installed);
    if (isUsable && (last.project === project || this.#update(last, project))) return last;
    if (last) startTracking();
    this.#updates = 0;
    return (this.#census = new Census(project, config, options));
  }

  #update(census: Census, project: Project): boolean {
    const { files, resolve, schemas, dependencies } = census.project;
    if (resolve !== project.resolve || schemas !== project.schemas || dependencies !== project.dependencies)
      return false;
    const edited = [...project.files.keys()].filter((file) => project.files.get(file) !== files.get(file));
    const bytes = [...files.values()].reduce((sum, { body }) => sum + body.length, 0);
    const isWorn =
      ++this.#updates > MAX_UPDATES || census.program.added > MIN_SPARE_NODES + bytes / BYTES_PER_SPARE_NODE;
    return !isWorn && edited.length <= MAX_EDITED_FILES && census.update(project, edited);
  }
}
