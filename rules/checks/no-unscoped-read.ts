import { atSite, withScope, type SiteCheck } from './problem.js';
import { passTenantInScope } from './support/option-edits.js';
import { actorOf, deed, detail, passAdvice } from './support/wording.js';

export const noUnscopedRead: SiteCheck = (services, subject) => {
  if (subject.site.access !== 'read') return undefined;
  const cases = withScope(subject, 'none', 'system', 'unknown');
  const { reach, route, case: worst } = services.sites.reachOf(subject.site, cases);
  if (reach !== 'request' || !worst) return undefined;
  const act = `${actorOf(subject)} ${deed(subject)}`;
  return {
    ...atSite(subject, cases, route),
    rule: 'no-unscoped-read',
    fault:
      worst.scope === 'unknown'
        ? `${act} for a request, and whether it carries a tenant could not be read: ${worst.reason}.`
        : `${act} without a tenant${detail(worst)}, and a request reaches it.`,
    advice: passAdvice(subject),
    suggest: () => passTenantInScope(services, subject),
  };
};
