import type { Finding } from '../model/report.js';
import type { Config } from '../config/config.js';
import { isRuleName } from '../model/rules.js';
import { Pairing } from './pairing.js';
import type { Baseline } from './baseline.js';
import { type BaselineRecord, recordOf } from './record.js';

export interface Update {
  records: BaselineRecord[];
  /** The findings that did count, and no longer do. */
  accepted: Finding[];
  dropped: BaselineRecord[];
}

/** A record that no finding matched is stale, unless its rule is off and nobody looked. */
export function isStale({ rule }: BaselineRecord, config: Config): boolean {
  return !isRuleName(rule) || config.rules[rule] !== 'off';
}

export function acceptAll(baseline: Baseline, findings: Finding[], config: Config): Update {
  const { open, unmatched } = baseline.judge(findings);
  return {
    records: [...findings.map(recordOf), ...unmatched.filter((record) => !isStale(record, config))],
    accepted: open,
    dropped: unmatched.filter((record) => isStale(record, config)),
  };
}

/** Only ever accepts less: drops stale records, and entries that no longer reach a bypass. */
export function prune(baseline: Baseline, findings: Finding[], config: Config): Update {
  const { records, unmatched } = baseline.judge(findings);
  const kept = [...records].map(([finding, { entries: known = [] }]): BaselineRecord => {
    const { entries, ...record } = recordOf(finding);
    if (!entries) return record;
    return { ...record, entries: [...new Pairing(known, entries).by((label) => [label]).pairs.values()] };
  });
  return {
    records: [...kept, ...unmatched.filter((record) => !isStale(record, config))],
    accepted: [],
    dropped: unmatched.filter((record) => isStale(record, config)),
  };
}
