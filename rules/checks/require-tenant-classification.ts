import type { SiteServices } from '../provenance/services.js';
import { entriesReaching } from './support/describe-sites.js';
import type { Case, DataSite } from '../queries/data-site.js';
import { unique } from '../support/collections.js';
import { isSilenced } from './no-implicit-bypass.js';
import { atSite, withScope, type SiteCheck } from './problem.js';
import { passTenantInScope } from './support/option-edits.js';
import { actorOf, deed, detail, doubtOf, isInsert, listed, passAdvice } from './support/wording.js';

export const requireTenantClassification: SiteCheck = (services, subject) => {
  const { site } = subject;
  if (site.access !== 'write') return undefined;
  // A system write that leaves the audit on is judged like any other.
  const cases = withScope(subject, 'none', 'unknown', 'system').filter(
    (each) =>
      (each.scope === 'unknown' || !isSilenced(services, site, each)) && !isJobOnOneRow(services, site, each),
  );
  const { reach, route, case: worst } = services.sites.reachOf(site, cases);
  if (!worst) return undefined;
  const problem = { ...atSite(subject, cases, route), rule: 'require-tenant-classification' as const };
  const act = `${actorOf(subject)} ${deed(subject)}`;
  if (worst.scope === 'unknown') {
    return {
      ...problem,
      fault: `${act}, and whether it carries a tenant could not be read: ${worst.reason}.`,
      advice:
        site.form === 'engine'
          ? 'Spell out its options at the call, or declare their type.'
          : 'Spell out its table and its tenant at the call.',
    };
  }
  const lack = `${act} without a tenant${detail(worst)}`;
  const suggest = (): ReturnType<typeof passTenantInScope> => passTenantInScope(services, subject);
  if (reach === 'request' || reach === 'possible') {
    const how = reach === 'request' ? 'reaches it' : `may reach it: ${doubtOf(route!)}`;
    return { ...problem, fault: `${lack}, and a request ${how}.`, advice: passAdvice(subject), suggest };
  }
  if (reach === 'none') {
    return {
      ...problem,
      fault: `${lack}, and no entry point reaches it.`,
      advice: passAdvice(subject),
      suggest,
    };
  }
  const labels = unique(entriesReaching(services, site, cases).map(({ label }) => label));
  const from = labels.length > 0 ? `: ${listed(labels)}` : '';
  return {
    ...problem,
    fault: `${lack}, and only background work reaches it${from}.`,
    advice:
      site.form !== 'engine' && isInsert(site)
        ? passAdvice(subject, 'its tenant')
        : sweepAdvice(services, site),
    suggest,
  };
};

/** The id in a job stands in for its tenant. An engine audits its options whatever the row, so it needs more. */
function isJobOnOneRow(services: SiteServices, site: DataSite, each: Case): boolean {
  return (
    site.form !== 'engine' &&
    each.byId === true &&
    services.sites.reachOf(site, [each]).reach === 'background'
  );
}

function sweepAdvice({ config }: SiteServices, { form }: DataSite): string {
  const flag = form === 'engine' ? `${config.bypassFlags[0] ?? 'bypassTenantAudit'}: true and ` : '';
  return `If it works for one tenant, pass that tenant. If for all, declare a sweep with ${flag}"tenant-audit: sweep -- reason".`;
}
