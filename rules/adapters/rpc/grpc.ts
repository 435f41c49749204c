import type { Adapter } from '../adapter.js';

export const grpc: Adapter = {
  name: 'grpc',
  packages: ['@grpc/grpc-js', '@connectrpc/connect'],
  entries: [
    {
      kind: 'request',
      calls: ['addService'],
      from: ['@grpc/grpc-js'],
      handlers: ['*'],
      label: 'rpc',
      parameters: ['input', 'request'],
    },
    {
      kind: 'request',
      calls: ['service', 'rpc'],
      from: ['@connectrpc/*'],
      handlers: ['*'],
      label: 'rpc',
      parameters: ['input', 'request'],
    },
  ],
};
