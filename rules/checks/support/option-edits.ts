import type { SiteServices } from '../../provenance/services.js';
import { unitOf, unwrap } from '../../program/nodes.js';
import type { Suggestion } from '../../model/report.js';
import type { DataSite } from '../../queries/data-site.js';
import type { Call } from '../../facts/syntax.js';
import type { Subject } from '../problem.js';
import { addTenantToQuery } from './filter-edits.js';
import { tenantInScope } from './given-tenant.js';
import { tenantsAt } from './session-tenant.js';
import { type Edit, endOfLastItem, insertion, setProperty } from './text-edits.js';

/** Sets one option of an engine call. Nothing where its options are made elsewhere, since others may share them. */
export function setOption(
  services: SiteServices,
  { call, form, options }: DataSite,
  name: string,
  value: string,
  description: string,
): Suggestion[] {
  if (form !== 'engine') return [];
  const text = services.project.text(unitOf(call).file);
  const property = name === value ? name : `${name}: ${value}`;
  const literal = options && unwrap(options);
  const edit = !literal
    ? addOptions(services, text, call, property)
    : literal.kind === 'object' && setProperty(text, literal, name, property);
  return edit ? [{ description, edits: [edit] }] : [];
}

export function passTenant(
  services: SiteServices,
  { site, blamed }: Subject,
  spelling: string,
): Suggestion[] {
  if (site.form !== 'engine')
    return blamed || /s$/i.test(spelling) ? [] : addTenantToQuery(services, site, [spelling]);
  const option = /s$/i.test(spelling) ? 'tenantIds' : 'tenantId';
  return blamed ? [] : setOption(services, site, option, spelling, `Pass ${spelling} as the tenant`);
}

export function passTenantInScope(services: SiteServices, subject: Subject): Suggestion[] {
  const { site, blamed } = subject;
  if (site.form !== 'engine')
    return blamed
      ? []
      : addTenantToQuery(
          services,
          site,
          tenantsAt(services, site.call).filter((name) => !/s$/i.test(name)),
        );
  const spelling = tenantInScope(services, site.call);
  return spelling ? passTenant(services, subject, spelling) : [];
}

function addOptions(
  { adapters }: SiteServices,
  text: string,
  call: Call,
  property: string,
): Edit | undefined {
  const isNext = adapters.dataCalls.get(call.name)?.some(({ options }) => options === call.args.length);
  const end = isNext ? endOfLastItem(text, call.end - 1) : undefined;
  return end === undefined ? undefined : insertion(end, `, { ${property} }`);
}
