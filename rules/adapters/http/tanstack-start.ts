import type { Adapter } from '../adapter.js';

const START = ['@tanstack/*start'];
const VERBS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE', 'HEAD', 'OPTIONS', 'ANY'];

export const tanstackStart: Adapter = {
  name: 'tanstack-start',
  packages: START,
  entries: [
    { kind: 'request', calls: ['handler'], from: START, namedBy: [], label: 'server function' },
    { kind: 'request', calls: ['server'], from: START, namedBy: [], label: 'middleware' },
    { kind: 'request', calls: ['methods'], from: START, handlers: VERBS, label: 'route' },
    {
      kind: 'request',
      calls: ['createHandlers'],
      handlers: VERBS.flatMap((verb) => [verb, `${verb}.handler`]),
      label: 'route',
    },
    { kind: 'request', members: VERBS, named: ['handlers'], label: 'route' },
    // The first page of a visit is loaded on the server.
    { kind: 'request', members: ['loader', 'beforeLoad'], beside: ['component'], label: 'page' },
  ],
};
