import type { DispatcherSettings } from './settings.js';

const GROWTH = 3;

/**
 * The wait after a failed attempt: between half and all of an exponential step, so that deliveries which
 * failed together do not return together, and no less than the receiver asked for.
 */
export function retryDelay(
  attempts: number,
  askedForMs: number | undefined,
  { retryBaseMs, retryMaxMs }: Pick<DispatcherSettings, 'retryBaseMs' | 'retryMaxMs'>,
): number {
  const step = Math.min(retryBaseMs * GROWTH ** (attempts - 1), retryMaxMs);
  const jittered = step * (0.5 + Math.random() / 2);
  return Math.ceil(Math.min(Math.max(jittered, askedForMs || 0), retryMaxMs));
}

/** A `Retry-After` header, which is either seconds or a date, as milliseconds from now. */
export function parseRetryAfter(header: string | undefined): number | undefined {
  if (header === undefined) return undefined;
  const text = String(header).trim();
  // The asctime form, `Sun Nov  6 08:49:37 1994`, names no zone and means UTC.
  const date = /:\d\d \d{4}$/.test(text) ? `${text} GMT` : text;
  const delay = /^\d+(\.\d+)?$/.test(text) ? Number(text) * 1000 : Date.parse(date) - Date.now();
  return delay > 0 ? delay : undefined;
}
