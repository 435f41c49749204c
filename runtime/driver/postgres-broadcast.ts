import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from 'pg';
import { settlesWithin } from '../deadline.js';
import { messageOf } from '../errors.js';
import type { Logger } from '../logger.js';
import type { Connections } from './connections.js';
import type { Broadcast } from './dialect.js';
import { watchForSilence } from './postgres-silence.js';

const CHANNEL = 'tenant_audit_wakeup';
const RECONNECT_PAUSE_MS = 1000;

interface KnexClient {
  config: { connectionPool?: unknown };
  acquireRawConnection(): Promise<Client>;
}

/** Wake-up calls over `LISTEN` and `NOTIFY`. */
export class PostgresBroadcast implements Broadcast {
  constructor(
    private readonly connections: Connections,
    private readonly logger: Logger,
  ) {}

  async publish(message: string): Promise<void> {
    await this.connections.select({ sql: 'select pg_notify(?, ?)', bindings: [CHANNEL, message] });
  }

  async listen(onMessage: (message: string | undefined) => void, signal: AbortSignal): Promise<void> {
    const client = this.connections.knex.client as KnexClient;
    // Given a ready-made pool, Knex does not know where the server is. Polling has to do.
    if (client.config.connectionPool) return;

    while (!signal.aborted) {
      let connection: Client | undefined;
      try {
        // A connection outside the pool, so that a pool of one is still free to work.
        connection = await client.acquireRawConnection();
        connection.on('notification', ({ payload }) => onMessage(payload));
        await this.keepListening(connection, () => onMessage(undefined), signal);
      } catch (error) {
        if (!signal.aborted) this.logger.debug('Not listening for wake-ups', { error: messageOf(error) });
      }
      // A silent server would never answer the farewell.
      void connection?.end();
      connection?.connection.stream.destroy();
      await sleep(RECONNECT_PAUSE_MS, undefined, { signal }).catch(() => {});
    }
  }

  /** Ends when the connection does, or `signal` aborts. A silent one looks idle, so it is asked again and again. */
  private async keepListening(
    connection: Client,
    onListening: () => void,
    signal: AbortSignal,
  ): Promise<void> {
    const { timeoutMs } = this.connections;
    const ended = once(connection, 'end', { signal });
    const ask = (): Promise<unknown> => Promise.race([ended, connection.query(`listen ${CHANNEL}`)]);
    watchForSilence(connection, timeoutMs);
    await ask();
    onListening();
    while (!(await settlesWithin(timeoutMs, ended))) await ask();
    await ended;
  }
}
