import { isEntry } from '../calls/graph/reach.js';
import { atSite, withScope, type SiteCheck } from './problem.js';
import { actorOf, doubtOf } from './support/wording.js';

export const noUnprovenBypass: SiteCheck = (services, subject) => {
  const cases = withScope(subject, 'bypass');
  const { reach, route, case: worst } = services.sites.reachOf(subject.site, cases);
  if (reach !== 'possible' || !route) return undefined;
  return {
    ...atSite(subject, cases, route),
    rule: 'no-unproven-bypass',
    fault: `${actorOf(subject)} bypasses the tenant audit (${worst!.reason}), and a request may reach it: ${doubtOf(route)}.`,
    advice: isEntry(route.origin)
      ? 'Give the receiver of that call a type, so that it can be followed.'
      : 'If no request starts that function, mark it "tenant-audit: entry background -- reason".',
  };
};
