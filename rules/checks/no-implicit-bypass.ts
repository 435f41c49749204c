import type { SiteServices } from '../provenance/services.js';
import { matchesAny } from '../program/wildcards.js';
import type { Case, DataSite } from '../queries/data-site.js';
import { atSite, withScope, type SiteCheck } from './problem.js';
import { setOption } from './support/option-edits.js';
import { actorOf, deed } from './support/wording.js';

/** Whether the engine would fill the bypass in for this write. */
export function isSilenced(
  { adapters }: SiteServices,
  { table, tables }: DataSite,
  { implicit }: Case,
): boolean {
  if (!implicit) return false;
  const inventory = [...adapters.inventory];
  return (tables ?? [table]).some((name) => name === null || !matchesAny(inventory, name));
}

export const noImplicitBypass: SiteCheck = (services, subject) => {
  const { site } = subject;
  if (site.access !== 'write') return undefined;
  const cases = withScope(subject, 'system', 'tenant', 'none', 'unknown').filter((each) =>
    isSilenced(services, site, each),
  );
  const { reach, route, case: worst } = services.sites.reachOf(site, cases);
  if (reach !== 'request') return undefined;
  const [flag = 'bypassTenantAudit'] = services.config.bypassFlags;
  const hasTenant = worst!.scope === 'tenant';
  const when = hasTenant ? ' whenever its tenant is undefined' : '';
  return {
    ...atSite(subject, cases, route),
    rule: 'no-implicit-bypass',
    fault: `${actorOf(subject)} ${deed(subject)} for a request under a system context, which silences the tenant audit${when}.`,
    advice: `${hasTenant ? 'State' : "Pass the caller's tenant, and state"} ${flag}: false to keep the audit on.`,
    suggest: () => setOption(services, site, flag, 'false', `Add ${flag}: false`),
  };
};
