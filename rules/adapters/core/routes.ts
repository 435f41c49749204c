import type { Adapter } from '../adapter.js';

const VERBS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE', 'HEAD', 'OPTIONS', 'ALL'];
const METHODS = VERBS.map((verb) => verb.toLowerCase());

/** Where the options of a route, or the row of a route table, hold functions. */
const ROUTE_MEMBERS = [
  'handler',
  'handlers',
  'handle',
  'middleware',
  'middlewares',
  'preHandler',
  'onRequest',
  'preValidation',
];

/** Routes in the shapes that every HTTP framework shares, whether or not the framework is known. */
export const routes: Adapter = {
  name: 'routes',
  entries: [
    { kind: 'request', calls: METHODS, route: true, handlers: ROUTE_MEMBERS },
    { kind: 'request', calls: ['del'], route: true, label: 'DELETE' },
    { kind: 'request', calls: ['use'], route: true },
    { kind: 'request', calls: ['route', 'addRoute', 'registerRoute'], route: true, label: 'ALL' },
    { kind: 'request', calls: ['on', 'add', 'register', 'handle'], topics: VERBS, route: true },
    { kind: 'request', members: ROUTE_MEMBERS, route: true },
    { kind: 'request', members: ['/*', ...VERBS.map((verb) => `${verb} /*`)] },
    { kind: 'request', members: [...VERBS, ...METHODS], named: ['/*'] },
    {
      kind: 'request',
      exports: VERBS,
      files: ['**/*.{ts,js,mts,mjs,cts,cjs}', '**/route.*'],
      roots: ['app', 'routes', 'pages'],
    },
    { kind: 'request', exports: ['*'], pragma: 'use server', label: 'action', parameters: ['input'] },
  ],
  routers: {
    receivers: ['*app', 'application', '*router', '*routes', '*server', 'fastify', 'hono', 'express', 'koa'],
    unlike: [
      '*cache',
      '*client',
      '*map',
      '*store',
      'storage',
      'redis',
      'axios',
      'got',
      'ky',
      'request',
      'superagent',
      '_',
    ],
    parameters: ['req', 'request', 'c', 'ctx', 'context'],
  },
  mounts: ['use', 'route'],
};
