import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Entry, Finding, Step } from '../model/report.js';
import { placeOf } from '../model/wording.js';
import { append, groupBy } from '../support/collections.js';
import { findUpward, relativePosix } from '../support/paths.js';
import { answeredAtCallers, undecidedAmong } from './caller-records.js';
import { BASELINE_FILE, parseBaseline, readBaselineText } from './file.js';
import { Pairing } from './pairing.js';
import {
  type BaselineRecord,
  bySubject,
  callIdentity,
  entriesBeyond,
  entriesOf,
  entryKey,
  type Subject,
  subjectOf,
  unfolded,
} from './record.js';
import { answersFor } from './succession.js';

export interface Judgement {
  /** The findings that still count, in the order given. One that is accepted gives way to a folded one that is not. */
  open: Finding[];
  accepted: Finding[];
  /** The same two lists, with each folded finding on its own. */
  parts: { open: Finding[]; accepted: Finding[] };
  /** Open findings whose site is accepted, with the routes for which it is not. */
  newEntries: ReadonlyMap<Finding, Entry[]>;
  /** The records that no finding matched. They are stale if the findings were those of the whole project. */
  unmatched: BaselineRecord[];
  /** Open findings that a version 1 record at a caller may answer for. Judge again with their paths to tell. */
  undecided: Finding[];
}

/** The findings that one record may answer for together. */
type Group = Subject & { findings: Finding[] };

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
   * A record answers for one site, so give all the findings of a file together.
   * `pathsTo` gives the path from each entry to a finding's site. Only version 1 records need it.
   */
  judge(given: readonly Finding[], pathsTo: (finding: Finding) => Step[][] = () => []): Judgement {
    const findings = given.flatMap(unfolded);
    const sites = bySubject(findings).map((group) => ({ ...subjectOf(group[0]!), findings: group }));
    const callers = byCaller(findings);

    const answers = new Map<Finding, Set<string>[]>();
    const used = new Set<BaselineRecord>();
    for (const records of groupBy(this.records, ({ rule }) => rule).values()) {
      for (const [group, record] of this.#pair(records, [...sites, ...callers])) {
        used.add(record);
        const beyond = new Set(routesBeyond(record, group).map(entryKey));
        for (const finding of answered(record, group)) append(answers, finding, beyond);
      }
    }
    const spare = this.records.filter((record) => !used.has(record));
    const unanswered = findings.filter((finding) => !answers.has(finding));
    for (const [finding, record] of answeredAtCallers(spare, unanswered, pathsTo)) {
      used.add(record);
      append(answers, finding, new Set());
    }

    const newEntries = new Map<Finding, Entry[]>();
    for (const [finding, beyond] of answers) {
      if (beyond.some((keys) => keys.size === 0)) continue;
      const entries = finding.entries?.filter((entry) => beyond.every((keys) => keys.has(entryKey(entry))));
      if (entries?.length) newEntries.set(finding, entries);
    }
    const isAccepted = (finding: Finding): boolean => answers.has(finding) && !newEntries.has(finding);
    const isOpen = (finding: Finding): boolean => !isAccepted(finding);
    const unmatched = spare.filter((record) => !used.has(record));
    return {
      open: given.flatMap((finding) => unfolded(finding).find(isOpen) ?? []),
      accepted: given.filter((finding) => unfolded(finding).every(isAccepted)),
      parts: { open: findings.filter(isOpen), accepted: findings.filter(isAccepted) },
      newEntries,
      unmatched,
      undecided: undecidedAmong(
        unanswered.filter((finding) => !answers.has(finding)),
        unmatched,
      ),
    };
  }

  /** A record whose file is gone follows its site to another file, as after a rename. */
  #pair(records: BaselineRecord[], groups: Group[]): Map<Group, BaselineRecord> {
    const withFile = (item: Subject): unknown[] => [item.file, ...callIdentity(item)];
    const applies = (record: BaselineRecord, group: Group): boolean => answered(record, group).length > 0;
    return new Pairing(records, groups)
      .by(withFile, (record, group) => applies(record, group) && routesBeyond(record, group).length === 0)
      .by(withFile, applies)
      .by(
        callIdentity,
        (record, group) => applies(record, group) && !existsSync(join(this.root, record.file)),
      ).pairs;
  }
}

/** Version 1 recorded a finding where it stood. At a caller, it stood for every query that the call led to. */
function byCaller(findings: readonly Finding[]): Group[] {
  const blamed = findings.filter(({ dataCall }) => dataCall);
  const calls = groupBy(blamed, (finding) => `${placeOf(finding)}:${finding.column}`);
  return [...calls.values()].flatMap((group) => group.map((finding) => ({ ...finding, findings: group })));
}

function answered(record: BaselineRecord, { findings }: Group): Finding[] {
  return findings.filter(({ rule }) => answersFor(record, rule));
}

function routesBeyond(record: BaselineRecord, group: Group): Entry[] {
  return record.entries ? entriesBeyond(record.entries, entriesOf(answered(record, group))) : [];
}
