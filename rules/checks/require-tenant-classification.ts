import type { SiteServices } from '../provenance/services.js';
import { entriesReaching } from './support/describe-sites.js';
import { evidenceOf, isLibraryCall, withFault } from './faults.js';
import { unique } from '../support/collections.js';
import { isSilenced } from './no-implicit-bypass.js';
import { atSite, withScope, type SiteCheck } from './problem.js';
import { passTenantInScope } from './support/option-edits.js';
import { actorOf, deed, detail, doubtOf, listed, passAdvice } from './support/wording.js';

export const requireTenantClassification: SiteCheck = (services, subject) => {
  const { site } = subject;
  if (site.access !== 'write') return undefined;
  if (isLibraryCall(site)) return openToCaller(services, subject);
  // A system write that leaves the audit on is judged like any other.
  const cases = withScope(subject, 'none', 'unknown', 'system').filter(
    (each) => each.scope === 'unknown' || !isSilenced(services, site, each),
  );
  const { reach, route, case: worst } = services.sites.reachOf(site, cases);
  if (!worst) return undefined;
  const problem = { ...atSite(subject, cases, route), rule: 'require-tenant-classification' as const };
  const act = `${actorOf(subject)} ${deed(subject)}`;
  if (worst.scope === 'unknown') {
    return {
      ...problem,
      fault: `${act}, and whether it carries a tenant could not be read: ${worst.reason}.`,
      advice: 'Spell out its options at the call, or declare their type.',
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
    advice: sweepAdvice(services),
    suggest,
  };
};

/** A library's write is reported only where a request is shown to get at another tenant's row. */
const openToCaller: SiteCheck = (services, subject) => {
  const found = withFault(services, subject, 'row', 'unfiltered');
  if (!found) return undefined;
  return {
    ...found.location,
    rule: 'require-tenant-classification',
    fault: `A caller can change another tenant's rows: ${actorOf(subject)} ${deed(subject)}, ${evidenceOf(found.fault)}.`,
    advice: passAdvice(subject),
    suggest: () => passTenantInScope(services, subject),
  };
};

function sweepAdvice({ config }: SiteServices): string {
  const flag = config.bypassFlags[0] ?? 'bypassTenantAudit';
  return `If it works for one tenant, pass that tenant. If for all, declare a sweep with ${flag}: true and "tenant-audit: sweep -- reason".`;
}
