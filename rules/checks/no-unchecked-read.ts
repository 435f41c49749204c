import { evidenceOf, withFault } from './faults.js';
import type { SiteCheck } from './problem.js';
import { passTenantInScope } from './support/option-edits.js';
import { actorOf, deed } from './support/wording.js';

export const noUncheckedRead: SiteCheck = (services, subject) => {
  const found =
    subject.site.access === 'read' ? withFault(services, subject, 'row', 'unfiltered') : undefined;
  if (!found) return undefined;
  return {
    ...found.location,
    rule: 'no-unchecked-read',
    fault: `A caller can read another tenant's rows: ${actorOf(subject)} ${deed(subject)}, ${evidenceOf(found.fault)}.`,
    advice: "Filter it by the caller's tenant, or check the row's tenant before it is used.",
    suggest: () => passTenantInScope(services, subject),
  };
};
