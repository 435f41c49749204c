import { withFault } from './faults.js';
import type { SiteCheck } from './problem.js';
import { actorOf, deed } from './support/wording.js';

export const noUncheckedReference: SiteCheck = (services, subject) => {
  const found = withFault(services, subject, 'reference');
  if (!found) return undefined;
  const { column, table = 'row', input } = found.fault;
  return {
    ...found.location,
    rule: 'no-unchecked-reference',
    fault: `A caller can point at another tenant's "${table}": ${actorOf(subject)} ${deed(subject)} with a ${column} that comes from ${input!.text}, and nothing checks it.`,
    advice: `Load the "${table}" with the caller's tenant first, or compare its tenant.`,
  };
};
