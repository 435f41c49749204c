import type { Entry, Place, Way } from '../../../../model/report.js';
import { placeOf } from '../../../../model/wording.js';
import type { Charge, CrossReference } from '../../../cross-reference.js';
import type { Outcome } from '../../../outcome.js';
import type { Excerpts } from '../excerpts.js';
import type { Ids } from '../ids.js';
import type { Line } from '../item.js';
import { statusBadge } from '../labels.js';

/** What the items of every tab are made from. */
export interface Sources {
  outcome: Outcome;
  links: CrossReference;
  ids: Ids;
  excerpts: Excerpts;
  waysTo(site: Place): Way[];
}

export function entryLine({ ids }: Sources, entry: Entry): Line {
  const to = ids.ofEntry(entry);
  return to ? { to } : { label: entry.label, place: placeOf(entry) };
}

export function tableLine({ ids }: Sources, name: string): Line {
  const to = ids.ofTable(name);
  return to ? { to } : { label: name };
}

export function findingLine({ ids }: Sources, { finding, status }: Charge): Line {
  return {
    to: ids.of(finding),
    label: `${finding.rule} in ${finding.function}`,
    place: placeOf(finding),
    badge: statusBadge(status),
  };
}
