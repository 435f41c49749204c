import type { SiteServices } from '../provenance/services.js';
import { describePlace } from '../program/nodes.js';
import type { Opaque, Reading } from '../values/read/reading.js';
import type { Expr } from '../facts/syntax.js';
import { uniqueBy } from '../support/collections.js';
import { atSite, type SiteCheck } from './problem.js';
import { mayShareTable, sourceOf } from './support/options.js';
import { actorOf, tableOf } from './support/wording.js';

export const noReadbackPayload: SiteCheck = (services, subject) => {
  const { site } = subject;
  const { payload, operation } = site;
  const cases = subject.cases.filter(({ system, scope }) => system && scope !== 'exempt');
  if (operation !== 'update' || !payload || cases.length === 0) return undefined;
  const source = uniqueBy(cases, ({ frame }) => frame)
    .flatMap(({ frame }) => services.reader.read({ expr: payload, frame }))
    .flatMap(wholeValuesIn)
    .map((value) => sourceOf(services, value))
    .find((read) => read?.access === 'read' && mayShareTable(site, read));
  if (!source || leavesTenantOut(services, payload)) return undefined;
  return {
    ...atSite(subject, cases, services.sites.reachOf(site, cases).route),
    rule: 'no-readback-payload',
    fault: `${actorOf(subject)} updates ${tableOf(site)} with the row that was read at ${describePlace(source.call)}. Under a system context nothing is stripped, so this rewrites the row's tenant.`,
    advice: 'Send only the fields that change.',
  };
};

/** What a payload is, or spreads, without reading a member off it. */
function wholeValuesIn(reading: Reading): Opaque[] {
  const values = reading.kind === 'opaque' ? [reading] : reading.kind === 'bag' ? reading.unread : [];
  return values.filter(({ path }) => path.length === 0);
}

/** `const { organization_id, ...rest } = row`. */
function leavesTenantOut(services: SiteServices, payload: Expr): boolean {
  const found = services.definitions.of(payload);
  if (found.kind === 'rest') return found.without.some((name) => services.tenancy.isTenantKey(name));
  const spreads = found.kind === 'object' ? found.properties.filter((item) => item.kind !== 'property') : [];
  return spreads.some(({ value }) => {
    const inner = services.definitions.of(value);
    return inner.kind === 'rest' && leavesTenantOut(services, inner);
  });
}
