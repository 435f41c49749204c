import { lookup } from 'node:dns';
import http, { type ClientRequest } from 'node:http';
import https from 'node:https';
import { isIP, type LookupFunction } from 'node:net';
import { RuntimeError } from '../errors.js';
import { MAX_STORED_TEXT } from '../outbox/ack-patch.js';
import type { HttpDelivery } from '../outbox/http-outbox.js';
import { addressPolicy } from './address-policy.js';
import type { SendContext } from './attempt.js';

/** Under the five seconds after which many servers close an idle connection, perhaps as it is reused. */
const IDLE_SOCKET_MS = 4000;

/** Enough for the characters that are stored, at up to three bytes each. */
const MAX_RESPONSE_BYTES = 3 * MAX_STORED_TEXT;

/** How long a body may take once the status has come, which has decided the outcome already. */
const BODY_PATIENCE_MS = 1000;

export interface WebhookRequest {
  delivery: HttpDelivery;
  /** Complete, with the signature. */
  headers: Record<string, string>;
  /** The exact text that was signed. */
  body: string;
}

export interface WebhookResponse {
  status: number;
  body?: string | undefined;
  /** The `Retry-After` header. */
  retryAfter?: string | undefined;
}

export interface PostContext extends SendContext {
  /** Reports the status before the body is read. It then stands, even if the send runs out of time. */
  answered?(response: WebhookResponse): void;
}

/** Posts a signed request to `delivery.url`. A rejection is retried. */
export interface WebhookTransport {
  post(request: WebhookRequest, context: PostContext): Promise<WebhookResponse>;
  /** Called when the dispatcher has stopped, which may start again. */
  release?(): void;
}

/**
 * The default transport. It keeps connections alive, follows no redirect, and connects only to addresses
 * that the policy admits. It judges the very address that it connects to, so DNS rebinding gains nothing.
 */
export class HttpTransport implements WebhookTransport {
  private readonly isAllowed: (address: string) => boolean;
  private readonly httpAgent: http.Agent;
  private readonly httpsAgent: https.Agent;

  constructor(allowAddresses: readonly string[] = []) {
    this.isAllowed = addressPolicy(allowAddresses);
    const options = { keepAlive: true, timeout: IDLE_SOCKET_MS, lookup: guardedLookup(this.isAllowed) };
    this.httpAgent = new http.Agent(options);
    this.httpsAgent = new https.Agent(options);
  }

  post({ delivery, headers, body }: WebhookRequest, context: PostContext): Promise<WebhookResponse> {
    return new Promise((resolve) => {
      const { signal } = context;
      signal.throwIfAborted();
      const url = new URL(delivery.url);
      // Node does not look up what is an address already.
      const host = url.hostname.replace(/^\[|\]$/g, '');
      if (isIP(host) && !this.isAllowed(host)) throw notAllowed(host);

      const request =
        url.protocol === 'https:'
          ? https.request(url, { method: 'POST', headers, agent: this.httpsAgent })
          : http.request(url, { method: 'POST', headers, agent: this.httpAgent });
      signal.addEventListener('abort', () => request.destroy());
      resolve(readResponse(request, context));
      // Given a string, Node would encode the headers as UTF-8 along with it.
      request.end(Buffer.from(body));
    });
  }

  release(): void {
    this.httpAgent.destroy();
    this.httpsAgent.destroy();
  }
}

/** The status decides. A body that is too long, malformed, slow or cut off is kept as far as it goes. */
function readResponse(request: ClientRequest, context: PostContext): Promise<WebhookResponse> {
  return new Promise((resolve, reject) => {
    let head: WebhookResponse | undefined;
    request.on('error', (error: Error & { rawPacket?: Buffer }) => {
      if (head) return;
      // Node's parser refuses a whole answer for one sloppy header, such as a second Content-Length.
      const status = /^HTTP\/1\.[01] ([2-5]\d\d)\b/.exec(
        error.rawPacket?.toString('latin1', 0, 16) ?? '',
      )?.[1];
      if (status) resolve({ status: Number(status) });
      else reject(error);
    });
    request.on('response', (response) => {
      const answer = { status: response.statusCode ?? 0, retryAfter: response.headers['retry-after'] };
      head = answer;
      context.answered?.(answer);

      const parts: Buffer[] = [];
      let size = 0;
      const timer = setTimeout(() => response.destroy(), BODY_PATIENCE_MS);
      response.on('data', (part: Buffer) => {
        parts.push(part);
        size += part.length;
        if (size > MAX_RESPONSE_BYTES) response.destroy();
      });
      response.on('close', () => {
        clearTimeout(timer);
        resolve({ ...answer, body: Buffer.concat(parts).toString('utf8', 0, MAX_RESPONSE_BYTES) });
      });
    });
  });
}

function guardedLookup(isAllowed: (address: string) => boolean): LookupFunction {
  return (hostname, options, callback) => {
    lookup(hostname, { ...options, all: true }, (error, addresses) => {
      if (error) return callback(error, []);
      const allowed = addresses.filter(({ address }) => isAllowed(address));
      const [first] = allowed;
      if (!first) return callback(notAllowed(hostname), []);
      if (options.all) callback(null, allowed);
      else callback(null, first.address, first.family);
    });
  };
}

/** Tenants read this, so it does not say what an internal name resolves to. */
function notAllowed(host: string): RuntimeError {
  return new RuntimeError(
    'ADDRESS_NOT_ALLOWED',
    `${host} is a private or reserved address, and is not among allowAddresses.`,
  );
}
