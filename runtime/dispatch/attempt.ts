import { messageOf } from '../errors.js';
import type { Ack, Claim } from '../outbox/claim.js';
import type { Delivery } from '../outbox/delivery.js';
import { retryDelay } from './backoff.js';
import type { DispatcherSettings } from './settings.js';

/** How a send went. `failed` is for good; `retry` lasts until the attempts run out. */
export interface SendResult {
  outcome: 'success' | 'retry' | 'failed';
  error?: string | undefined;
  /** With `retry`: wait at least this long. */
  retryAfterMs?: number | undefined;
  responseCode?: number | undefined;
  responseBody?: string | undefined;
}

export interface SendContext {
  /** Aborts when the send has run out of time or the dispatcher stops. Its result no longer counts then. */
  readonly signal: AbortSignal;
}

/** One send, which ends on time whether or not the code that sends cooperates. */
export class Attempt implements SendContext {
  readonly result: Promise<SendResult>;
  // Its signal is made on first use, and costs more than all else here.
  private readonly controller = new AbortController();
  /** What an interruption yields, once the outcome is certain and only its details are awaited. */
  verdict: SendResult | undefined;
  /** Why the send was cut off before its outcome was known, if it was. */
  cutOffBy: 'timeout' | 'stop' | undefined;
  private isFinished = false;
  private finish!: (result: SendResult) => void;

  constructor(send: (attempt: Attempt) => Promise<SendResult>, timeoutMs: number) {
    const timer = setTimeout(() => this.interrupt('timeout', `No answer within ${timeoutMs} ms.`), timeoutMs);
    this.result = new Promise((resolve) => {
      this.finish = (result) => {
        this.isFinished = true;
        clearTimeout(timer);
        resolve(result);
      };
    });
    send(this).then(this.finish, (error: unknown) =>
      this.finish({ outcome: 'retry', error: messageOf(error) }),
    );
  }

  get signal(): AbortSignal {
    return this.controller.signal;
  }

  interrupt(cause: 'timeout' | 'stop', reason: string): void {
    if (!this.isFinished && !this.verdict) this.cutOffBy = cause;
    this.finish(this.verdict ?? { outcome: 'retry', error: reason });
    this.controller.abort(new Error(reason));
  }
}

/** The acks for rows that were sent as one. They share a delay, so that a digest stays together. */
export function toAcks(
  claims: readonly Claim<Delivery>[],
  result: SendResult,
  settings: DispatcherSettings,
): Ack[] {
  const { outcome, error, responseCode, responseBody } = result;
  const retryInMs =
    outcome === 'retry'
      ? retryDelay(Math.max(...claims.map((claim) => claim.delivery.attempts)), result.retryAfterMs, settings)
      : undefined;
  return claims.map(({ id, token, delivery }) => {
    const afterRetryable = delivery.attempts < settings.maxAttempts ? 'pending' : 'dead';
    const status = outcome === 'retry' ? afterRetryable : outcome;
    return { id, token, status, retryInMs, error, responseCode, responseBody };
  });
}
