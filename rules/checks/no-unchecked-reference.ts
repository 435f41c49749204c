import { unique } from '../support/collections.js';
import { type Faulty, withFaultThat } from './faults.js';
import type { Problem, SiteCheck, Subject } from './problem.js';
import { actorOf, deed } from './support/wording.js';

export const noUncheckedReference: SiteCheck = (services, subject) => {
  const faults = subject.cases
    .flatMap((each) => each.faults ?? [])
    .filter(({ kind }) => kind === 'reference');
  const [first, ...folded] = unique(faults.map(({ column }) => column)).flatMap((field) => {
    const found = withFaultThat(
      services,
      subject,
      ({ kind, column }) => kind === 'reference' && column === field,
    );
    return found ? problemOf(subject, found) : [];
  });
  return first && folded.length > 0 ? { ...first, folded } : first;
};

function problemOf(subject: Subject, found: Faulty): Problem {
  const { column, table = 'row', input } = found.fault;
  return {
    ...found.location,
    rule: 'no-unchecked-reference',
    field: column,
    fault: `A caller can point at another tenant's "${table}": ${actorOf(subject)} ${deed(subject)} with a ${column} that comes from ${input!.text}, and nothing checks it.`,
    advice: `Load the "${table}" with the caller's tenant first, or compare its tenant.`,
  };
}
