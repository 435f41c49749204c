import type { Socket } from 'node:net';
import type { Client } from 'pg';
import { Silence } from './dialect.js';

interface Watch {
  holders: number;
  onTimeout: () => void;
}

const watches = new WeakMap<Client, Watch>();

/**
 * Severs the connection if it owes an answer and no byte moves for `silenceMs`. A timeout on the server could
 * not do that: behind a proxy that has lost its server, nothing is there to send the error.
 * Watches nest, as a statement does in its transaction, and the outermost sets the time.
 */
export function watchForSilence(connection: Client, silenceMs: number): () => void {
  const socket = connection.connection.stream as Socket;
  const watch = watches.get(connection) ?? {
    holders: 0,
    onTimeout(): void {
      // A transaction whose work is busy with something else is quiet too, but awaits no answer.
      const { readyForQuery } = connection as Client & { readyForQuery?: boolean };
      if (!readyForQuery) sever(connection);
    },
  };
  watches.set(connection, watch);
  if (watch.holders++ === 0) socket.setTimeout(silenceMs).on('timeout', watch.onTimeout);
  return () => {
    if (--watch.holders === 0) socket.setTimeout(0).off('timeout', watch.onTimeout);
  };
}

export async function answersWithin(connection: Client, ms: number): Promise<boolean> {
  const stopWatching = watchForSilence(connection, ms);
  try {
    await connection.query('select 1');
    return true;
  } catch {
    sever(connection);
    return false;
  } finally {
    stopWatching();
  }
}

/** Closes a connection without the farewell, for which `end` would wait, and fails its statements. */
function sever(connection: Client): void {
  // By this mark Knex's pool knows not to lend it out again.
  Object.assign(connection, { __knex__disposed: 'The connection was given up.' });
  connection.on('error', () => {});
  connection.connection.stream.destroy(new Silence('The database did not answer in time.'));
}
