import type { Adapter } from '../adapter.js';

/** A route names its controller by a lazy import and its method by a string, so every public method counts. */
export const adonis: Adapter = {
  name: 'adonis',
  packages: ['@adonisjs/core'],
  entries: [
    {
      kind: 'request',
      exports: ['default'],
      files: ['**/app/**/{c,C}ontrollers/**'],
      methods: ['*'],
      label: 'controller',
    },
    {
      kind: 'request',
      exports: ['default'],
      files: ['**/app/**/{m,M}iddleware/**'],
      methods: ['handle'],
      label: 'middleware',
    },
    { kind: 'background', members: ['run'], implements: ['BaseCommand', 'BaseSeeder'], label: 'command' },
  ],
  locators: [
    {
      provide: ['bind', 'singleton', 'bindValue'],
      lookup: ['make'],
      receivers: ['container'],
      factories: true,
    },
  ],
};
