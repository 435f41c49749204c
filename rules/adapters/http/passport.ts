import type { Adapter } from '../adapter.js';

export const passport: Adapter = {
  name: 'passport',
  packages: ['passport'],
  entries: [
    {
      kind: 'request',
      calls: ['use', 'serializeUser', 'deserializeUser'],
      from: ['passport'],
      label: 'passport',
      parameters: ['other'],
    },
  ],
};
