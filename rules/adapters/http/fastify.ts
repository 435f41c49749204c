import type { Adapter } from '../adapter.js';

const FASTIFY = ['fastify', 'fastify-plugin', '@fastify/*'];

/** Those of a route's hooks that are no middleware. */
const ROUTE_HOOKS = [
  'preParsing',
  'preSerialization',
  'onSend',
  'onResponse',
  'onError',
  'onTimeout',
  'onRequestAbort',
  'errorHandler',
  'wsHandler',
];

export const fastify: Adapter = {
  name: 'fastify',
  packages: FASTIFY,
  entries: [
    {
      kind: 'background',
      calls: ['addHook'],
      topics: ['onReady', 'onListen', 'onClose', 'preClose', 'onRoute', 'onRegister'],
      label: 'hook',
    },
    { kind: 'request', calls: ['addHook'], topics: ['on*', 'pre*'], label: 'hook' },
    {
      kind: 'request',
      calls: [
        'setErrorHandler',
        'setNotFoundHandler',
        'addContentTypeParser',
        'decorateRequest',
        'decorateReply',
      ],
    },
    { kind: 'request', members: ROUTE_HOOKS, beside: ['url|path', 'handler'], label: 'hook' },
    { kind: 'background', calls: ['register'], from: FASTIFY, label: 'plugin' },
  ],
  locators: [
    {
      provide: ['decorate', 'decorateRequest'],
      lookup: ['getDecorator'],
      receivers: ['*'],
      properties: ['fastify', 'app', 'server', 'instance', 'request', 'req'],
    },
  ],
  routers: { from: FASTIFY, prefixes: ['prefix'], hooks: ['addHook'] },
  mounts: ['register'],
  callbacks: ['ready', 'after'],
};
