import { randomUUID } from 'node:crypto';
import { messageOf } from '../errors.js';
import type { Logger } from '../logger.js';
import { afterCommit } from './after-commit.js';
import type { Broadcast } from './dialect.js';
import type { Transaction } from './query.js';

/** Is told that a partition may have work. It must only take note: a request may be what is calling. */
export interface Sleeper {
  wake(partition: number): void;
  poll(): void;
}

/** Tells idle dispatchers, here and in other processes, that rows were committed. A hint, never a promise. */
export class Wakeups {
  private readonly sender = randomUUID();
  private readonly sleepers = new Map<Sleeper, { object: string; listens: boolean }>();
  private readonly unpublished = new Set<string>();
  private publishing: Promise<void> | undefined;
  private listening: AbortController | undefined;

  constructor(
    private readonly broadcast: Broadcast | undefined,
    private readonly logger: Logger,
  ) {}

  /** Announces work in partitions of an object, once the transaction, if there is one, has committed. */
  announce(object: string, partitions: ReadonlySet<number>, transaction?: Transaction): void {
    if (transaction) return afterCommit(transaction, () => this.announce(object, partitions));
    for (const partition of partitions) {
      this.deliver(object, partition);
      if (this.broadcast) this.unpublished.add(`${this.sender} ${object} ${partition}`);
    }
    if (this.unpublished.size > 0) this.publishing ??= this.publish();
  }

  /** A sleeper always hears of this process's rows. `listens` says whether to connect for those of others. */
  subscribe(object: string, sleeper: Sleeper, listens: boolean): void {
    this.sleepers.set(sleeper, { object, listens });
    if (this.listening || !listens) return;
    this.listening = new AbortController();
    void this.broadcast?.listen((message) => this.receive(message), this.listening.signal);
  }

  unsubscribe(sleeper: Sleeper): void {
    this.sleepers.delete(sleeper);
    if ([...this.sleepers.values()].some(({ listens }) => listens)) return;
    this.listening?.abort();
    this.listening = undefined;
  }

  /** Resolves once other processes have been told all that was announced. */
  async flush(): Promise<void> {
    await this.publishing;
  }

  // After the commit and not in it: PostgreSQL commits transactions that notify one at a time.
  private async publish(): Promise<void> {
    for (const message of this.unpublished) {
      this.unpublished.delete(message);
      await this.broadcast?.publish(message).catch((error: unknown) => {
        this.logger.debug('Could not wake other processes; they will poll', { error: messageOf(error) });
      });
    }
    this.publishing = undefined;
  }

  private receive(message: string | undefined): void {
    if (message === undefined) {
      for (const sleeper of this.sleepers.keys()) sleeper.poll();
      return;
    }
    const [sender, object = '', partition] = message.split(' ');
    if (sender !== this.sender) this.deliver(object, Number(partition));
  }

  private deliver(object: string, partition: number): void {
    for (const [sleeper, watched] of this.sleepers) {
      if (watched.object === object) sleeper.wake(partition);
    }
  }
}
