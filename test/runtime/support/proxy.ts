import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { onTestFinished } from 'vitest';

/** A loopback proxy to a test's PostgreSQL, which can lose its server and tell nobody, as in a failover. */
export async function startProxy(database: string) {
  const target = new URL(database);
  const links: { client: Socket; server: Socket; isSilent: boolean }[] = [];
  let swallowsNew = false;
  const proxy = createServer({ allowHalfOpen: true }, (client) => {
    const link = { client, server: connect(Number(target.port), target.hostname), isSilent: swallowsNew };
    links.push(link);
    for (const [from, to] of [
      [client, link.server],
      [link.server, client],
    ]) {
      from.on('data', (data) => link.isSilent || to.write(data));
      from.on('end', () => link.isSilent || to.end());
      from.on('error', () => {});
    }
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    proxy.close();
    for (const { client, server } of links) [client, server].forEach((socket) => socket.destroy());
  });

  const url = new URL(database);
  url.port = String((proxy.address() as AddressInfo).port);
  return {
    url: url.href,
    /** The connections that exist stay open, and carry nothing more. */
    silence({ alsoNew = false } = {}) {
      swallowsNew = alsoNew;
      for (const link of links) {
        link.isSilent = true;
        link.server.destroy();
      }
    },
    /** How many connections their clients have not hung up. */
    countOpen: () => links.filter(({ client }) => !client.readableEnded && !client.destroyed).length,
  };
}
