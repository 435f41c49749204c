import { withFault } from './faults.js';
import type { SiteCheck } from './problem.js';
import { nameFields } from './support/payload-edits.js';
import { actorOf, deed } from './support/wording.js';

export const noMassAssignment: SiteCheck = (services, subject) => {
  const found = withFault(services, subject, 'payload');
  if (!found) return undefined;
  const { column, input } = found.fault;
  return {
    ...found.location,
    rule: 'no-mass-assignment',
    fault: `A caller can set ${column}: ${actorOf(subject)} ${deed(subject)} with an object from the request, which may hold ${input!.text}.`,
    advice: `Name the fields that a caller may set, or leave ${column} out of the schema that validates them.`,
    suggest: () => (subject.blamed ? [] : nameFields(services, subject.site)),
  };
};
