import { createHmac } from 'node:crypto';
import { checkOptionalFunction } from '../checks.js';
import { codeOf, messageOf, RuntimeError } from '../errors.js';
import type { ClaimOptions } from '../outbox/claim.js';
import type { HttpClaim, HttpDelivery, HttpOutbox } from '../outbox/http-outbox.js';
import { signingKey } from '../outbox/webhook-input.js';
import type { Attempt, SendResult } from './attempt.js';
import { parseRetryAfter } from './backoff.js';
import type { Parcel } from './courier.js';
import { Dispatcher, type StopOptions } from './dispatcher.js';
import {
  HttpTransport,
  type PostContext,
  type WebhookResponse,
  type WebhookTransport,
} from './http-transport.js';
import type { DispatcherOptions } from './settings.js';

const GONE = 410;

type Secrets = string | readonly string[] | undefined;

/**
 * Gives the secrets to sign with, at the time of each attempt. While one is being rotated, return both the
 * old and the new. `undefined` leaves it to the secret that was enqueued, if any.
 * If it throws or returns an empty list, nothing is sent and the attempt is retried.
 */
export type SecretResolver = (delivery: HttpDelivery) => Secrets | Promise<Secrets>;

export interface HttpDispatcherOptions extends DispatcherOptions<HttpDelivery> {
  /** Private addresses or CIDR ranges that deliveries may go to. */
  allowAddresses?: readonly string[] | undefined;
  resolveSecrets?: SecretResolver | undefined;
  /** Replaces the built-in HTTP client, for an egress proxy, say, and with it the check of addresses. */
  transport?: WebhookTransport | undefined;
}

/** Posts the deliveries of an {@link HttpOutbox} as Standard Webhooks. */
export class HttpDispatcher extends Dispatcher<HttpClaim> {
  private readonly transport: WebhookTransport;
  private readonly resolveSecrets: SecretResolver | undefined;

  constructor(
    private readonly outbox: HttpOutbox,
    options: HttpDispatcherOptions = {},
  ) {
    super(outbox, 'http', options, ['allowAddresses', 'resolveSecrets', 'transport']);
    checkOptionalFunction('resolveSecrets', options.resolveSecrets);
    this.transport = options.transport ?? new HttpTransport(options.allowAddresses);
    this.resolveSecrets = options.resolveSecrets;
    if (typeof this.transport.post !== 'function') {
      throw new RuntimeError('INVALID_OPTION', 'transport must be an object with a post method.');
    }
  }

  override async stop(options?: StopOptions): Promise<void> {
    await super.stop(options);
    this.transport.release?.();
  }

  protected async claimParcels(options: ClaimOptions<HttpDelivery>): Promise<Parcel<HttpClaim>[]> {
    const claims = await this.outbox.claim(options);
    return claims.map((claim) => [claim]);
  }

  protected async send([claim]: Parcel<HttpClaim>, attempt: Attempt): Promise<SendResult> {
    const { delivery } = claim;
    const keys = await this.signingKeys(claim);
    const body = JSON.stringify(delivery.payload);
    const timestamp = String(Math.floor(Date.now() / 1000));
    const headers: Record<string, string> = {
      'content-type': 'application/json',
      'user-agent': 'tenant-audit-outbox',
      ...claim.headers,
      'webhook-id': delivery.id,
      'webhook-timestamp': timestamp,
    };
    if (keys.length > 0) headers['webhook-signature'] = sign(keys, `${delivery.id}.${timestamp}.${body}`);

    try {
      return judge(await this.transport.post({ delivery, headers, body }, new Post(attempt)));
    } catch (error) {
      return {
        outcome: codeOf(error) === 'ADDRESS_NOT_ALLOWED' ? 'failed' : 'retry',
        error: messageOf(error),
      };
    }
  }

  private async signingKeys({ delivery, secret }: HttpClaim): Promise<Buffer[]> {
    try {
      const secrets = (await this.resolveSecrets?.(delivery)) ?? secret;
      if (secrets === null) return [];
      const keys = [secrets].flat().map(signingKey);
      // A lookup that finds nothing must not turn signing off.
      if (keys.length === 0) throw new RuntimeError('INVALID_VALUE', 'resolveSecrets returned no secret.');
      return keys;
    } catch (error) {
      // The error is shown to the tenant and logged, and a secret store's own words may hold a secret.
      const reason =
        error instanceof RuntimeError
          ? error.message
          : `resolveSecrets threw (${codeOf(error) ?? 'no code'}).`;
      throw new RuntimeError('INVALID_VALUE', `The delivery could not be signed: ${reason}`);
    }
  }
}

class Post implements PostContext {
  constructor(private readonly attempt: Attempt) {}

  get signal(): AbortSignal {
    return this.attempt.signal;
  }

  answered(response: WebhookResponse): void {
    this.attempt.verdict = judge(response);
  }
}

function sign(keys: readonly Buffer[], content: string): string {
  return keys.map((key) => `v1,${createHmac('sha256', key).update(content).digest('base64')}`).join(' ');
}

function judge({ status, body, retryAfter }: WebhookResponse): SendResult {
  // A transport is the host's code, and what it returns goes into a batch with others' acks.
  if (!Number.isSafeInteger(status)) throw new TypeError('The transport returned no status.');
  const response = { responseCode: status, responseBody: typeof body === 'string' ? body : undefined };
  if (status >= 200 && status < 300) return { outcome: 'success', ...response };
  return {
    outcome: status === GONE ? 'failed' : 'retry',
    error: `The receiver answered ${status}.`,
    retryAfterMs: parseRetryAfter(retryAfter),
    ...response,
  };
}
