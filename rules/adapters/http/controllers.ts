import type { Adapter } from '../adapter.js';

const VERBS = ['Get', 'Post', 'Put', 'Patch', 'Delete', 'Head', 'All'];

/** Decorated controllers outside NestJS. */
export const controllers: Adapter = {
  name: 'controllers',
  packages: ['routing-controllers', 'tsoa', '@tsoa/runtime', '@tsed/*', '@overnightjs/core'],
  entries: [
    {
      kind: 'request',
      decorators: VERBS,
      from: ['tsoa', '@tsoa/runtime'],
      prefix: 'Route',
      middleware: ['Middlewares'],
    },
    {
      kind: 'request',
      decorators: VERBS,
      prefix: '*Controller',
      middleware: ['UseBefore', 'Middleware', 'ClassMiddleware'],
    },
  ],
};
