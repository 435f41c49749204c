import type { Finding, Report } from '../model/report.js';
import type { BaselineRecord } from '../baseline/record.js';
import type { OpenFinding } from '../baseline/reopened.js';
import type { Changes } from './since/changes.js';

/** A report as the baseline leaves it: `findings` holds only those that still count. */
export interface Outcome extends Report {
  findings: OpenFinding[];
  accepted: Finding[];
  /** Baseline records whose finding is gone. */
  stale: BaselineRecord[];
  /** Why a clean result would mean less than it seems to. */
  warnings: string[];
  changes?: Changes;
}

/** The packages whose queries or routes were not read. */
export function unreadIn({ gaps }: Pick<Report, 'gaps'>): string[] {
  return gaps.flatMap(({ library }) => library ?? []).sort();
}

export function errorsIn({ findings }: Pick<Report, 'findings'>): number {
  return findings.filter(({ severity }) => severity === 'error').length;
}
