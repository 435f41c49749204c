import type { Logger } from '../logger.js';

/** What one dispatcher knows of itself. Times are milliseconds since the epoch, by this process's clock. */
export interface DispatcherHealth {
  /** Between `start` and `stop`. */
  isRunning: boolean;
  /** Whether its last claim failed. */
  isFailing: boolean;
  /** When a claim last succeeded, with rows or without. One that has no room for more makes no claim. */
  lastPassAt: number | null;
  /** The last failure of a claim, or of writing outcomes. It stays after the dispatcher has recovered. */
  lastError: { message: string; at: number } | null;
  /** Sends in flight. */
  sending: number;
  /** Claimed, and waiting for a slot. */
  waiting: number;
}

/** Keeps how the dispatcher's calls to the database went. */
export class HealthLog {
  isFailing = false;
  lastPassAt: number | null = null;
  lastError: DispatcherHealth['lastError'] = null;

  constructor(
    private readonly logger: Logger,
    private readonly object: string,
  ) {}

  passed(): void {
    if (this.isFailing) this.logger.info('The dispatcher is claiming again', { object: this.object });
    this.isFailing = false;
    this.lastPassAt = Date.now();
  }

  /** The next poll tries again, and one line is enough for an outage. */
  failed(error: string): void {
    const level = this.isFailing ? 'debug' : 'error';
    this.logger[level]('The dispatcher could not claim, and will keep trying', {
      object: this.object,
      error,
    });
    this.isFailing = true;
    this.note(error);
  }

  note(message: string): void {
    this.lastError = { message, at: Date.now() };
  }
}
