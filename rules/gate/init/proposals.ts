import type { Proposal } from '../../census/proposals.js';
import type { Settings } from '../../config/settings.js';
import { count, placeOf, someOf } from '../../model/wording.js';
import { groupBy } from '../../support/collections.js';
import { visible } from '../../support/printable.js';
import type { Cell } from '../formats/text/page.js';

/** Of each setting. More would not be read, and each one vouches for code. */
const SHOWN = 5;

const SETTINGS: Record<Proposal['setting'], { title: string; unit: string; condition: string }> = {
  'session.user': {
    title: 'Session user',
    unit: 'use',
    condition: 'If it holds the signed-in user, and no client can set it',
  },
  'session.tenant': {
    title: 'Session tenant',
    unit: 'use',
    condition: "If it holds the signed-in user's tenant, and no client can set it",
  },
  'tables.membership': {
    title: 'Membership',
    unit: 'data call',
    condition: 'If a row of it makes its user a member of its tenant',
  },
  staffFlags: {
    title: 'Staff flags',
    unit: 'test',
    condition: 'If it marks platform staff, who may act on every tenant',
  },
  guards: {
    title: 'Guards',
    unit: 'warning',
    condition: "If this unread function refuses a row that is not the caller's",
  },
};

/** What the analysis relies on already, for the user to check. */
export function knownRows(proposals: Proposal[]): Cell[][] {
  const known = groupBy(
    proposals.filter(({ isKnown }) => isKnown),
    ({ setting }) => setting,
  );
  return Object.entries(SETTINGS)
    .filter(([setting]) => known.has(setting))
    .map(([setting, { title, unit }]) => [
      title,
      someOf(
        known.get(setting)!.map((each) => `${each.name} (${count(each.count, unit)})`),
        3,
      ),
    ]);
}

export function shortlistOf(proposals: Proposal[]): Proposal[] {
  const open = proposals.filter(({ isKnown }) => !isKnown);
  return Object.keys(SETTINGS).flatMap((setting) =>
    open.filter((each) => each.setting === setting).slice(0, SHOWN),
  );
}

export function evidenceFor({ setting, place, count: amount }: Proposal): string {
  return [count(amount, SETTINGS[setting].unit), place && placeOf(place)].filter(Boolean).join(', ');
}

/** The config, with each proposal as a comment. A list replaces its default, so `staffFlags` repeats those in use. */
export function configText(settings: Settings, shortlist: Proposal[], staffFlags: string[]): string {
  const comments = [...groupBy(shortlist, ({ setting }) => setting.split('.')[0]!)].flatMap(
    ([key, group]) => {
      const bySetting = [...groupBy(group, ({ setting }) => setting)];
      const reasons = bySetting.flatMap(([, same]) => [
        `${SETTINGS[same[0]!.setting].condition}:`,
        ...same.map((each) => `  ${each.name}: ${evidenceFor(each)}`),
      ]);
      const lists = bySetting.map(([setting, same]) => {
        const names = [...(setting === 'staffFlags' ? staffFlags : []), ...same.map(({ name }) => name)];
        return `"${setting.split('.').at(-1)}": [${names.map((name) => JSON.stringify(name)).join(', ')}]`;
      });
      const line = group[0]!.setting.includes('.') ? `"${key}": { ${lists.join(', ')} },` : `${lists[0]},`;
      return ['', ...[...reasons, line].map((text) => `  // ${visible(text)}`)];
    },
  );
  const lines = JSON.stringify(settings, null, 2).split('\n');
  // Before the last setting, so that a line is valid with its comma once it is uncommented.
  return `${lines.toSpliced(-2, 0, ...comments, ...(comments.length > 0 ? [''] : [])).join('\n')}\n`;
}
