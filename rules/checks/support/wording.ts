import { isEntry, type Route } from '../../calls/graph/reach.js';
import { describePlace, functionName, isModule } from '../../program/nodes.js';
import type { Case, DataSite } from '../../queries/data-site.js';
import type { Fn } from '../../facts/syntax.js';
import type { Subject } from '../problem.js';

const MAX_LISTED = 3;

/** A function's name as the subject of a sentence. */
export function actor(fn: Fn): string {
  const name = functionName(fn);
  return isModule(fn) ? 'Top-level code' : name === fn.unit.main.name ? 'A callback' : name;
}

export function tableOf({ table, tables }: DataSite): string {
  const names = table === null ? (tables ?? []) : [table];
  return listed(names.filter(Boolean).map((name) => `"${name}"`)) || 'a table';
}

/** `reads "invoice"`, or for a blamed caller `has Store.load read "invoice" (src/store.ts:4)`. */
export function deed({ site, blamed }: Subject): string {
  if (!blamed) return `${site.access}s ${tableOf(site)}`;
  return `has ${functionName(site.call.owner)} ${site.access} ${tableOf(site)} (${describePlace(site.call)})`;
}

export function actorOf({ site, blamed }: Subject): string {
  return actor((blamed ?? site.call).owner);
}

/** The census's reason, where it says more than that a tenant is missing. */
export function detail({ reason }: Case): string {
  return reason === '' || /\bno tenant$/.test(reason) ? '' : ` (${reason})`;
}

/** Why a route to a `possible` site is no proof. */
export function doubtOf({ origin, hops }: Route): string {
  if (!isEntry(origin)) return origin.reason;
  return hops.find(({ kind }) => kind === 'guess')?.note ?? 'a call on the way is a guess';
}

export function listed(names: string[]): string {
  const rest = names.length - MAX_LISTED;
  const shown = rest > 1 ? [...names.slice(0, MAX_LISTED), `${rest} more`] : names;
  return shown.length > 1 ? `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}` : shown.join('');
}

/** How a call of this form is given a tenant. */
export function passAdvice({ site, blamed }: Subject, tenant = "the caller's tenant"): string {
  if (blamed) return `Check that the row belongs to ${tenant} before this call, or scope that query.`;
  if (site.form === 'engine') return `Pass ${tenant} in its options.`;
  return isInsert(site) ? `Give the new row ${tenant}.` : `Filter it by ${tenant}.`;
}

export function isInsert({ operation }: DataSite): boolean {
  return /^(?:insert|create)/i.test(operation);
}
