import type { Census } from '../census/census.js';
import { describePlace } from '../census/program/nodes.js';
import type { Opaque, Reading } from '../census/read/reading.js';
import type { Expr } from '../facts/syntax.js';
import { uniqueBy } from '../support/collections.js';
import { atSite, type SiteCheck } from './problem.js';
import { mayShareTable, sourceOf } from './support/options.js';
import { actorOf, tableOf } from './support/wording.js';

export const noReadbackPayload: SiteCheck = (census, subject) => {
  const { site } = subject;
  const { payload, form, operation } = site;
  const cases = subject.cases.filter(({ system, scope }) => system && scope !== 'exempt');
  if (form !== 'engine' || operation !== 'update' || !payload || cases.length === 0) return undefined;
  const source = uniqueBy(cases, ({ frame }) => frame)
    .flatMap(({ frame }) => census.reader.read({ expr: payload, frame }))
    .flatMap(wholeValuesIn)
    .map((value) => sourceOf(census, value))
    .find((read) => read?.access === 'read' && mayShareTable(site, read));
  if (!source || leavesTenantOut(census, payload)) return undefined;
  return {
    ...atSite(subject, cases, census.reachOf(site, cases).route),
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
function leavesTenantOut(census: Census, payload: Expr): boolean {
  const found = census.definitions.of(payload);
  if (found.kind === 'rest') return found.without.some((name) => census.tenancy.isTenantKey(name));
  const spreads = found.kind === 'object' ? found.properties.filter((item) => item.kind !== 'property') : [];
  return spreads.some(({ value }) => {
    const inner = census.definitions.of(value);
    return inner.kind === 'rest' && leavesTenantOut(census, inner);
  });
}
