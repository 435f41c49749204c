import type { Adapter } from '../adapter.js';

/** Its routes are rows of a route table, which need no adapter. */
export const hapi: Adapter = {
  name: 'hapi',
  packages: ['@hapi/hapi'],
  entries: [
    { kind: 'background', calls: ['ext'], topics: ['on*Start', 'on*Stop'], handlers: ['method'] },
    { kind: 'request', calls: ['ext'], topics: ['on*'], handlers: ['method'] },
    { kind: 'request', members: ['pre'], beside: ['handler'], label: 'pre' },
    { kind: 'request', members: ['method'], beside: ['assign'], label: 'pre' },
    { kind: 'background', members: ['register'], beside: ['name|pkg'], label: 'plugin' },
  ],
};
