import type { Adapter } from '../adapter.js';

const TRANSACTIONS = [
  'transaction',
  '$transaction',
  'transactional',
  'withTransaction',
  'runInTransaction',
  'tx',
  'begin',
  'execute',
];
const QUERY_BUILDERS = [
  'where',
  'andWhere',
  'orWhere',
  'whereExists',
  'having',
  'modify',
  '$if',
  '$call',
  'onConflict',
];
const CONTEXTS = ['run', 'runInAsyncScope', 'runExclusive', 'withLock', 'waitUntil'];
const TRACING = [
  'trace',
  'startActiveSpan',
  'startSpan',
  'startSpanManual',
  'withScope',
  'withIsolationScope',
  'activate',
  'with',
];
const CONTROL = ['retry', 'pRetry', 'backOff', 'pMap', 'limit', 'listen'];

/** Packages that answer through a callback. */
const NODE_STYLE = [
  'fs',
  'timers',
  'crypto',
  'zlib',
  'stream',
  'child_process',
  'jsonwebtoken',
  'bcrypt',
  'bcryptjs',
  'nodemailer',
];

/** Library calls that run a function for their caller. Any other that is handed one makes its reach `possible`. */
export const callbacks: Adapter = {
  name: 'callbacks',
  callbacks: [...TRANSACTIONS, ...CONTEXTS, ...QUERY_BUILDERS, ...TRACING, ...CONTROL],
  callbackPackages: [
    'lodash',
    'lodash-es',
    'lodash.*',
    'underscore',
    'ramda',
    'remeda',
    'radash',
    'es-toolkit',
    'p-*',
    'async',
    'async-*',
    'bluebird',
    'bottleneck',
    'exponential-backoff',
    'promise-retry',
    'retry',
    'cockatiel',
    'redlock',
    'ts-pattern',
    'neverthrow',
    'immer',
    'papaparse',
    'async_hooks',
    'cls-hooked',
    ...NODE_STYLE,
  ],
};
