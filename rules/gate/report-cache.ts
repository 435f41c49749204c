import { join } from 'node:path';
import type { Report } from '../model/report.js';
import type { AlsoRead } from '../census/audit.js';
import type { Config } from '../config/config.js';
import { movesBetween, type Moves } from '../facts/moves.js';
import { assemble, type LoadedProject } from '../project/assemble.js';
import { CacheFile } from '../project/cache.js';
import { isStillInstalled } from '../project/installed.js';
import { Layout } from '../project/layout.js';
import { isUnchanged, stampOf } from '../project/stamp.js';
import { readSource, type Source, textOnDisk } from '../project/summaries/source.js';
import { inputsOf } from '../census/inputs.js';
import { movedReport } from './moved-report.js';

/** What the command needs of a project once it has the report. */
export type Outline = Pick<LoadedProject, 'unreadable' | 'text'> & {
  sources: ReadonlyMap<string, Pick<Source, 'hash'>>;
};

export interface Analysed {
  outline: Outline;
  /** A digest of all that the report was made from, for the keys of the cache. Empty when that is off. */
  inputs: string;
  report: Report;
}

interface Kept {
  /** Without their summaries, which are nearly all of their size. */
  sources: Map<string, Source>;
  inputs: string;
  report: Report;
  alsoRead: AlsoRead;
}

/** Stands in for a file that the kept report never saw. Its hash matches nothing. */
const UNSEEN: Source = { stamp: undefined, hash: '', refusal: { reason: 'unseen', fatal: true } };

/**
 * The last report of a folder. It is served only if loading the project again, by the same code, gives
 * the analyser the same inputs. That load parses nothing and leaves the cache of summaries unread.
 */
export class ReportCache {
  readonly #file: CacheFile<Kept>;
  readonly #kept: Kept | undefined;

  constructor(
    private readonly root: string,
    private readonly config: Config,
  ) {
    // Whoever alternates between the presets, as a CI job may, keeps a report for each.
    this.#file = new CacheFile(root, `report_${config.preset}`);
    const kept = this.#file.read();
    this.#kept = kept && isStillInstalled(kept.alsoRead.installed) ? kept : undefined;
  }

  read(): Analysed | undefined {
    const { root, config } = this;
    const kept = this.#kept;
    if (!kept) return undefined;
    let touched = false;
    for (const [file, source] of kept.sources) {
      if (isUnchanged(source.stamp, stampOf(join(root, file)))) continue;
      const { stamp, hash } = readSource(root, file);
      if (hash !== source.hash) return undefined;
      touched ||= stamp !== source.stamp;
      source.stamp = stamp;
    }
    const layout = new Layout(root, config, { cache: true });
    const outline = assemble(root, config, layout, {
      read: (files) => files.map((file) => kept.sources.get(file) ?? UNSEEN),
      text: (file) => textOnDisk(root, file),
    });
    layout.save();
    if (inputsOf(outline, config) !== kept.inputs) return undefined;
    if (touched) this.#file.write(kept);
    return { outline, inputs: kept.inputs, report: kept.report };
  }

  /** The last report, if edits since then have only moved code. `earlier` holds the summaries that they replaced. */
  readMoved(project: LoadedProject, earlier: ReadonlyMap<string, Source>): Analysed | undefined {
    const kept = this.#kept;
    if (kept?.sources.size !== project.sources.size) return undefined;
    const moved = new Map<string, Moves>();
    const unmoved = new Map(project.sources);
    for (const [file, { hash, facts }] of project.sources) {
      const keptHash = kept.sources.get(file)?.hash;
      if (hash === keptHash) continue;
      const before = earlier.get(file);
      if (!facts || !before?.facts || before.hash !== keptHash || kept.alsoRead.readAsText.has(file))
        return undefined;
      const moves = movesBetween(before.facts, facts);
      if (!moves) return undefined;
      moved.set(file, moves);
      unmoved.set(file, before);
    }
    const isRestSame = inputsOf({ ...project, sources: unmoved }, this.config) === kept.inputs;
    const report = isRestSame ? movedReport(kept.report, moved) : undefined;
    return report && this.write(project, report, kept.alsoRead);
  }

  write(project: LoadedProject, report: Report, alsoRead: AlsoRead): Analysed {
    const sources = [...project.sources].map(([file, source]): [string, Source] => [
      file,
      { ...source, facts: source.facts && { ...source.facts, keys: '', body: new Uint8Array() } },
    ]);
    const inputs = inputsOf(project, this.config);
    this.#file.write({ sources: new Map(sources), inputs, report, alsoRead });
    return { outline: project, inputs, report };
  }
}
