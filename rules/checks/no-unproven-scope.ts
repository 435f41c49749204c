import type { Case } from '../queries/data-site.js';
import { unique } from '../support/collections.js';
import { isLibraryCall } from './faults.js';
import { atSite, type SiteCheck } from './problem.js';
import { entriesReaching } from './support/describe-sites.js';
import { passTenantInScope } from './support/option-edits.js';
import { actorOf, deed, detail, doubtOf, isInsert, listed, passAdvice } from './support/wording.js';

/** A library's write that is not shown to be the caller's, nor to be open to any caller. */
export const noUnprovenScope: SiteCheck = (services, subject) => {
  const { site } = subject;
  if (site.access !== 'write' || !isLibraryCall(site)) return undefined;
  // The id in a job stands in for its tenant.
  const isJobOnOneRow = (each: Case): boolean =>
    each.byId === true && services.sites.reachOf(site, [each]).reach === 'background';
  const cases = subject.cases.filter(
    (each) =>
      !each.faults &&
      (each.scope === 'none' ||
        each.scope === 'unknown' ||
        each.isWeak === true ||
        each.doubt !== undefined) &&
      !isJobOnOneRow(each),
  );
  const { reach, route, case: worst } = services.sites.reachOf(site, cases);
  if (!worst) return undefined;
  const act = `${actorOf(subject)} ${deed(subject)}`;
  const problem = {
    ...atSite(subject, cases, route),
    rule: 'no-unproven-scope' as const,
    helper: worst.helper,
    suggest: () => passTenantInScope(services, subject),
  };
  if (worst.isWeak) {
    const fault = `${act} after a check of raw input, which matches any row if the value is absent or an operator.`;
    return { ...problem, fault, advice: 'Validate it as a string or a number before the check.' };
  }
  const declaring =
    worst.helper && `If ${worst.helper} checks it, list that under "guards" or "authorities".`;
  if (worst.doubt && worst.scope !== 'none' && worst.scope !== 'unknown')
    return {
      ...problem,
      suggest: undefined,
      fault: `${act}, but ${worst.doubt}.`,
      advice: declaring ?? "Check that it is the caller's, or mark what grants access as an authority.",
    };
  if (worst.scope === 'unknown') {
    const fault = `${act}, and whether it carries a tenant could not be read: ${worst.reason}.`;
    return { ...problem, fault, advice: 'Spell out its table and its tenant at the call.' };
  }
  const lack = `${act} without a tenant${detail(worst)}`;
  if (reach === 'background') {
    const labels = unique(entriesReaching(services, site, cases).map(({ label }) => label));
    return {
      ...problem,
      fault: `${lack}, and only background work reaches it${labels.length > 0 ? `: ${listed(labels)}` : ''}.`,
      advice: isInsert(site)
        ? passAdvice(subject, 'its tenant')
        : 'If it works for one tenant, pass that tenant. If for all, declare a sweep with "tenant-audit: sweep -- reason".',
    };
  }
  const how = {
    request: "nothing shows that the row is the caller's",
    none: 'no entry point reaches it',
    possible: `a request may reach it: ${route && doubtOf(route)}`,
  };
  const advice = declaring ?? passAdvice(subject);
  return { ...problem, fault: `${lack}, and ${how[reach]}.`, advice };
};
