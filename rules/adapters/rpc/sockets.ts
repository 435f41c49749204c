import type { Adapter } from '../adapter.js';

const SOCKETS = ['socket.io', 'ws'];

export const sockets: Adapter = {
  name: 'sockets',
  packages: SOCKETS,
  entries: [
    {
      kind: 'request',
      calls: ['on', 'once', 'onAny', 'use'],
      from: SOCKETS,
      label: 'socket',
      parameters: ['input'],
    },
  ],
};
