import type { Adapter } from '../adapter.js';

/** Servers that implement a typed contract: ts-rest, oRPC, next-safe-action and zsa. */
export const contracts: Adapter = {
  name: 'contracts',
  packages: ['@ts-rest/*', '@orpc/server', 'next-safe-action', 'zsa'],
  entries: [
    {
      kind: 'request',
      calls: ['router', 'route'],
      from: ['@ts-rest/express', '@ts-rest/fastify', '@ts-rest/serverless', '@ts-rest/next'],
      handlers: ['*'],
      label: 'rpc',
    },
    { kind: 'request', calls: ['handler'], from: ['@orpc/server'], namedBy: ['router'], label: 'rpc' },
    {
      kind: 'request',
      calls: ['action', 'stateAction'],
      from: ['next-safe-action'],
      handlers: ['on*'],
      namedBy: [],
      label: 'action',
    },
    { kind: 'request', calls: ['handler'], from: ['zsa'], namedBy: [], label: 'action' },
    {
      kind: 'request',
      calls: ['use', 'middleware'],
      from: ['@orpc/server', 'next-safe-action'],
      label: 'middleware',
    },
  ],
};
