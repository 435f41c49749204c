import type { HttpDeliveryInput } from '../../../runtime/index.js';
import type { TestRuntime } from './databases.js';

export const ACME = { tenantId: 'acme' };
export const GLOBEX = { tenantId: 'globex' };
export const NOBODY = { tenantId: undefined };

/** Dispatcher settings under which every webhook is accepted at once. */
export const NO_OP = { transport: { post: async () => ({ status: 204 }) } };

/** A webhook for tests that never send it. */
export function webhook(fields: Partial<HttpDeliveryInput> = {}): HttpDeliveryInput {
  return { url: 'https://receiver.invalid/hook', payload: { type: 'invoice.paid' }, ...fields };
}

export function webhooks(count: number, fields: Partial<HttpDeliveryInput> = {}): HttpDeliveryInput[] {
  return Array.from({ length: count }, (_, index) => webhook({ payload: { index }, ...fields }));
}

/** Claims all that is due and acks it with this status. */
export async function finishAll({ httpOutbox }: TestRuntime, status: 'success' | 'failed' | 'dead') {
  const claims = await httpOutbox.claim({ limit: 10_000 });
  await httpOutbox.ack(claims.map(({ id, token }) => ({ id, token, status })));
}

export function countBy<Item>(items: readonly Item[], keyOf: (item: Item) => unknown) {
  const counts: Record<string, number> = {};
  for (const item of items) counts[String(keyOf(item))] = (counts[String(keyOf(item))] ?? 0) + 1;
  return counts;
}

/** How many rows of a table there are of each `status/attempts`. */
export async function tally(rt: TestRuntime, table = 'sys_http_delivery') {
  return countBy(await rt.knex(table).select('status', 'attempts'), (row) => `${row.status}/${row.attempts}`);
}

export const code = (expected: string) => ({ code: expected });
