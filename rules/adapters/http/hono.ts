import type { Adapter } from '../adapter.js';

const HONO = ['hono', '@hono/zod-openapi'];

export const hono: Adapter = {
  name: 'hono',
  packages: ['hono', '@hono/*'],
  entries: [
    { kind: 'request', calls: ['on'], from: HONO, route: true },
    { kind: 'request', calls: ['openapi'], route: true, handlers: ['middleware'], label: 'ALL' },
    { kind: 'request', calls: ['onError', 'notFound', 'createHandlers'], from: HONO },
    { kind: 'request', calls: ['bearerAuth', 'basicAuth'], from: HONO, handlers: ['verify*', 'on*'] },
  ],
  callbacks: ['stream', 'streamText', 'streamSSE', 'onAbort'],
  locators: [{ provide: ['set'], lookup: ['get'], receivers: ['c', 'ctx', 'context'], properties: ['var'] }],
  routers: { from: HONO, prefixes: ['basePath'], exact: HONO },
};
