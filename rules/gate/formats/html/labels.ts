import type { Reach, Scope } from '../../../model/report.js';
import { problemOf } from '../../../model/wording.js';
import type { Charge, Status } from '../../cross-reference.js';
import { type Route, sourceOf } from '../../routes.js';
import type { Badge, Notice } from './item.js';

// A report says "none" of a scope, a reach and a tenant. The page has a word for each.

export const SCOPE_BADGES: Record<Scope, Badge> = {
  none: ['unscoped', 'bad'],
  unknown: ['unknown', 'doubt'],
  system: ['system', 'system'],
  bypass: ['bypass', 'sweep'],
  guarded: ['guarded', 'guarded'],
  tenant: ['tenant', 'good'],
  exempt: ['exempt', 'plain'],
};

export function reachLabel(reach: Reach): string {
  return reach === 'none' ? 'uncalled' : reach;
}

/** The worst first. */
export const SOURCE_BADGES: Record<ReturnType<typeof sourceOf>, Badge> = {
  'unchecked input': ['unchecked input', 'bad'],
  none: ['no tenant', 'system'],
  unknown: ['unknown', 'doubt'],
  authority: ['authority', 'sweep'],
  'checked input': ['checked input', 'guarded'],
  session: ['session', 'good'],
  'no tenant table': ['no tenant table', 'plain'],
};

export function sourceBadge(route: Route): Badge {
  return SOURCE_BADGES[sourceOf(route)];
}

export const NO_FINDING = 'no finding';

export function statusBadge(status: Status): Badge {
  return [status, status === 'error' ? 'bad' : status === 'warning' ? 'doubt' : 'plain'];
}

export function noticeOf({ finding, status, waiver }: Charge): Notice {
  const standing = {
    error: '',
    warning: '',
    accepted: ', accepted by the baseline',
    waived: `, waived: ${waiver?.reason}`,
  }[status];
  return {
    tone: statusBadge(status)[1],
    heading: finding.rule + standing,
    text: problemOf(finding),
    advice: finding.advice,
  };
}
