import { isLibraryCall, withFault } from './faults.js';
import type { SiteCheck } from './problem.js';
import { addTenantToQuery } from './support/filter-edits.js';
import { sessionTenantsAt } from './support/session-tenant.js';
import { actorOf, deed } from './support/wording.js';

export const noClientTenant: SiteCheck = (services, subject) => {
  const { site } = subject;
  const cases = isLibraryCall(site) ? subject.cases : services.sites.clientTenantsAt(site);
  const found = withFault(services, { ...subject, cases }, 'tenant');
  if (!found) return undefined;
  const { location, fault } = found;
  return {
    ...location,
    rule: 'no-client-tenant',
    fault: `A caller can choose the tenant: ${actorOf(subject)} ${deed(subject)} with a ${fault.column} that comes from ${fault.input!.text}, and no membership is checked.`,
    advice: "Use the session's tenant, or check first that the caller is a member of this one.",
    suggest: () =>
      subject.blamed ? [] : addTenantToQuery(services, site, sessionTenantsAt(services, site.call)),
  };
};
