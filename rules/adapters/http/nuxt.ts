import type { Adapter } from '../adapter.js';

/** Nuxt, with the Nitro and h3 servers under it. */
export const nuxt: Adapter = {
  name: 'nuxt',
  packages: ['nuxt', 'nitropack', 'nitro', 'h3'],
  entries: [
    {
      kind: 'request',
      exports: ['default'],
      files: ['**/server/{api,routes}/**'],
      roots: ['routes', 'server'],
    },
    { kind: 'request', exports: ['default'], files: ['**/server/middleware/**'], label: 'middleware' },
    { kind: 'request', exports: ['default'], files: ['**/pages/**/*.vue'], roots: ['pages'], label: 'page' },
    {
      kind: 'request',
      exports: ['default'],
      files: ['**/{app,*.server}.vue', '**/layouts/**/*.vue'],
      label: 'component',
    },
    { kind: 'background', calls: ['defineTask', 'defineNitroPlugin'], handlers: ['run'] },
  ],
  callbacks: ['useAsyncData', 'useLazyAsyncData', 'callOnce', 'onServerPrefetch'],
  routers: { from: ['h3'], parameters: ['event'] },
};
