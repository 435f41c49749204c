import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Entry, Finding } from '../model/report.js';
import { findUpward, relativePosix } from '../support/paths.js';
import { Pairing } from './pairing.js';
import { BASELINE_FILE, parseBaseline, readBaselineText } from './file.js';
import { type BaselineRecord, entriesBeyond, identityOf, identityWithFile } from './record.js';

export interface Judgement {
  /** The findings that still count, in the order given. */
  open: Finding[];
  accepted: Finding[];
  /** The record that each finding was matched with. */
  records: ReadonlyMap<Finding, BaselineRecord>;
  /** Open findings that were accepted with fewer request entries than reach them now, with the new ones. */
  newEntries: ReadonlyMap<Finding, Entry[]>;
  /** The records that no finding matched. They are stale if the findings were those of the whole project. */
  unmatched: BaselineRecord[];
}

/** The findings that a project has accepted. Paths are relative to the analysed folder. */
export class Baseline {
  constructor(
    private readonly root: string,
    readonly records: readonly BaselineRecord[] = [],
  ) {}

  /** The file that serves a folder: the nearest, up to the root of the repository. */
  static find(root: string): string | undefined {
    return findUpward(root, BASELINE_FILE);
  }

  /** Empty where there is no file. Throws an `InputError` if the file is corrupt or from a newer release. */
  static read(root: string): Baseline {
    const file = Baseline.find(root);
    if (!file) return new Baseline(root);
    const prefix = dirname(file) === root ? '' : `${relativePosix(dirname(file), root)}/`;
    const records = Baseline.readFile(root, file).records.filter((record) => record.file.startsWith(prefix));
    return new Baseline(
      root,
      records.map((record) => ({ ...record, file: record.file.slice(prefix.length) })),
    );
  }

  /** A file that was named outright speaks of the analysed folder, wherever it is kept. */
  static readFile(root: string, file: string): Baseline {
    return new Baseline(root, parseBaseline(readBaselineText(file), file));
  }

  /**
   * A record answers for one finding, so give all the findings of a file together. A record whose file
   * is gone follows its finding to another file, as after a rename.
   */
  judge(findings: readonly Finding[]): Judgement {
    const fresh = (record: BaselineRecord, finding: Finding): Entry[] =>
      entriesBeyond(record.entries ?? [], finding.entries);
    const { pairs, removed } = new Pairing(this.records, findings)
      .by(identityWithFile, (record, finding) => fresh(record, finding).length === 0)
      .by(identityWithFile)
      .by(identityOf, (record) => !existsSync(join(this.root, record.file)));

    const newEntries = new Map<Finding, Entry[]>();
    for (const [finding, record] of pairs) {
      const entries = fresh(record, finding);
      if (entries.length > 0) newEntries.set(finding, entries);
    }
    const isAccepted = (finding: Finding): boolean => pairs.has(finding) && !newEntries.has(finding);
    return {
      open: findings.filter((finding) => !isAccepted(finding)),
      accepted: findings.filter(isAccepted),
      records: pairs,
      newEntries,
      unmatched: removed,
    };
  }
}
