import { words } from '../support/collections.js';
import type { BaselineRecord } from './record.js';

/** Three names for "the client picks the row". Which one a site gets can turn on its other callers. */
const UNCHECKED = words('no-dropped-tenant require-tenant-classification no-unchecked-read');
/** These say less: only that there is no proof. */
const UNPROVEN = words('no-unproven-scope no-unscoped-read');
/** When version 1 was written, these rules reported every call that lacked a tenant. */
const SPLIT = words('no-dropped-tenant require-tenant-classification no-unscoped-read');

/** Whether accepting a site under the record's rule also accepts it under this one. */
export function answersFor(record: BaselineRecord, rule: string): boolean {
  if (record.rule === rule) return true;
  if (isOfSplitRule(record)) return UNCHECKED.has(rule) || UNPROVEN.has(rule) || rule === 'no-client-tenant';
  // A leak that shrinks to a doubt stays accepted. A doubt that grows into a leak does not.
  if (UNPROVEN.has(rule)) return UNCHECKED.has(record.rule) || record.rule === 'no-client-tenant';
  return UNCHECKED.has(rule) && UNCHECKED.has(record.rule);
}

/** A version 1 record of a rule whose findings have since been shared out among several. */
export function isOfSplitRule({ rule, entries }: BaselineRecord): boolean {
  return !entries && SPLIT.has(rule);
}
