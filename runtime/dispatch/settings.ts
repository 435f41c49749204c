import {
  checkChoice,
  checkInteger,
  checkOptionalFunction,
  checkOptionNames,
  MAX_SETTING,
} from '../checks.js';
import { RuntimeError } from '../errors.js';
import { DEFAULT_LEASE_MS, DEFAULT_MAX_ATTEMPTS } from '../outbox/claim.js';
import type { Delivery } from '../outbox/delivery.js';

export interface DispatcherSettings {
  /** How often to look for work that no wake-up announced, such as retries. Default: 1 second. */
  pollIntervalMs: number;
  /** The most rows in one claim. Default: 1,000. */
  batchSize: number;
  /** How long claimed rows are this dispatcher's, and so how long a crash delays them. Default: 60 seconds. */
  leaseMs: number;
  /** How long one send may take. Must be less than `leaseMs`. Default: 15 seconds. */
  timeoutMs: number;
  /** After this many attempts a delivery is `dead`. Default: 12. */
  maxAttempts: number;
  /** The longest wait before the second attempt. It triples with each one. Default: 5 seconds. */
  retryBaseMs: number;
  /** The longest wait between two attempts, whatever a receiver asks for. Default: 12 hours. */
  retryMaxMs: number;
  /** The most sends in flight from this dispatcher. Default: 128. */
  concurrency: number;
  /** The most of those for one tenant. Default: 32. */
  concurrencyPerTenant: number;
  /** The most of those for one endpoint, or channel, of one tenant. Default: 8. */
  concurrencyPerEndpoint: number;
  /** A started dispatcher deletes deliveries that finished longer ago than this. Default: it keeps them. */
  retentionMs: number | undefined;
}

export type DispatcherOptions<Dead = Delivery> = {
  [Name in keyof DispatcherSettings]?: number | undefined;
} & {
  /** Is called once for each delivery that this dispatcher has recorded as `dead`. What it throws is logged. */
  onDead?: ((delivery: Dead) => unknown) | undefined;
  /** With `false` no connection listens for other nodes' rows, as behind a pooler. Polling finds them. */
  listen?: boolean | undefined;
};

const CLAIM_ALLOWANCE_MS = 1000;

const DEFAULTS = {
  pollIntervalMs: 1000,
  batchSize: 1000,
  leaseMs: DEFAULT_LEASE_MS,
  timeoutMs: 15_000,
  maxAttempts: DEFAULT_MAX_ATTEMPTS,
  retryBaseMs: 5000,
  retryMaxMs: 12 * 3_600_000,
  concurrency: 128,
  concurrencyPerTenant: 32,
  concurrencyPerEndpoint: 8,
};

/** `others` are the options that a kind of dispatcher reads itself. */
export function resolveSettings(
  options: DispatcherOptions<never>,
  others: readonly string[],
): DispatcherSettings {
  checkOptionNames('A dispatcher', options, [
    ...Object.keys(DEFAULTS),
    'retentionMs',
    'onDead',
    'listen',
    ...others,
  ]);
  checkOptionalFunction('onDead', options.onDead);
  checkChoice('listen', options.listen ?? true, [true, false]);
  const settings: DispatcherSettings = { ...DEFAULTS, retentionMs: options.retentionMs };
  for (const name of Object.keys(DEFAULTS) as (keyof typeof DEFAULTS)[]) {
    settings[name] = checkInteger(name, options[name] ?? DEFAULTS[name]);
  }
  if (settings.retentionMs !== undefined)
    checkInteger('retentionMs', settings.retentionMs, 0, Number.MAX_SAFE_INTEGER);
  if (settings.leaseMs > settings.timeoutMs) {
    // A send starts only while `timeoutMs` of the lease is left, and the claim itself takes some of it.
    const workable = settings.timeoutMs + Math.min(settings.timeoutMs, CLAIM_ALLOWANCE_MS);
    return { ...settings, leaseMs: Math.min(Math.max(settings.leaseMs, workable), MAX_SETTING) };
  }
  throw new RuntimeError(
    'INVALID_OPTION',
    `leaseMs (${settings.leaseMs}) must exceed timeoutMs (${settings.timeoutMs}), or no send could finish within its lease.`,
  );
}
