import { atSite, withScope, type SiteCheck } from './problem.js';
import { actorOf } from './support/wording.js';

export const noRequestBypass: SiteCheck = (services, subject) => {
  const cases = withScope(subject, 'bypass');
  const { reach, route, case: worst } = services.sites.reachOf(subject.site, cases);
  if (reach !== 'request') return undefined;
  return {
    ...atSite(subject, cases, route),
    rule: 'no-request-bypass',
    fault: `${actorOf(subject)} bypasses the tenant audit (${worst!.reason}), and a request reaches it.`,
    advice:
      subject.site.form === 'package'
        ? 'Leave it to a dispatcher or another background job.'
        : "Pass the caller's tenant here, or call it only from a background job.",
  };
};
