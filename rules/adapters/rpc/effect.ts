import type { Adapter } from '../adapter.js';

const EFFECT = ['effect', '@effect/*'];

/** An effect is a value that runs for whoever uses it, and `yield* Tag` asks for the service that a layer provides. */
export const effect: Adapter = {
  name: 'effect',
  packages: ['effect'],
  entries: [
    { kind: 'request', calls: ['handle', 'handleRaw'], from: EFFECT, label: 'endpoint' },
    { kind: 'request', calls: ['toLayer'], handlers: ['*'], namedBy: [], label: 'rpc' },
  ],
  deferred: [{ from: EFFECT }],
  results: ['gen', 'sync', 'suspend', 'succeed', 'of'],
  locators: [
    {
      provide: ['effect', 'scoped', 'sync', 'succeed', 'provideService'],
      lookup: [],
      receivers: ['Layer', 'Effect'],
      factories: true,
      yields: true,
    },
  ],
};
