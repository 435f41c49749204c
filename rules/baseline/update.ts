import type { Finding } from '../model/report.js';
import type { Config } from '../config/config.js';
import { isRuleName } from '../model/rules.js';
import type { Judgement } from './baseline.js';
import { type BaselineRecord, recordsOf } from './record.js';

interface Update {
  records: BaselineRecord[];
  /** The findings that did count, and no longer do. */
  accepted: Finding[];
  dropped: BaselineRecord[];
}

/** A record that no finding matched is stale, unless its rule is off and nobody looked. */
export function isStale({ rule }: BaselineRecord, config: Config): boolean {
  return !isRuleName(rule) || config.rules[rule] !== 'off';
}

export function acceptAll({ open, parts, unmatched }: Judgement, config: Config): Update {
  return { ...rewrite([...parts.accepted, ...parts.open], unmatched, config), accepted: open };
}

/** Only ever accepts less: drops stale records, and routes for which a finding no longer holds. */
export function prune({ parts, newEntries, unmatched }: Judgement, config: Config): Update {
  const narrowed = [...newEntries].map(([finding, added]) => ({
    ...finding,
    entries: finding.entries?.filter((entry) => !added.includes(entry)),
  }));
  return { ...rewrite([...parts.accepted, ...narrowed], unmatched, config), accepted: [] };
}

function rewrite(findings: Finding[], unmatched: BaselineRecord[], config: Config): Omit<Update, 'accepted'> {
  return {
    records: [...recordsOf(findings), ...unmatched.filter((record) => !isStale(record, config))],
    dropped: unmatched.filter((record) => isStale(record, config)),
  };
}
