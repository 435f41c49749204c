import type { Adapter } from '../adapter.js';

/** Its endpoints are exports named after a verb, which need no adapter. */
export const astro: Adapter = {
  name: 'astro',
  packages: ['astro'],
  entries: [
    {
      kind: 'request',
      exports: ['default'],
      files: ['**/pages/**/*.astro'],
      roots: ['pages'],
      label: 'page',
    },
    {
      kind: 'request',
      exports: ['onRequest'],
      files: ['**/middleware.*', '**/middleware/index.*'],
      label: 'middleware',
    },
    {
      kind: 'request',
      calls: ['defineAction'],
      from: ['astro:actions'],
      handlers: ['handler'],
      namedBy: [],
      label: 'action',
      parameters: ['input', 'request'],
    },
    { kind: 'background', exports: ['getStaticPaths'], files: ['**/pages/**'], roots: ['pages'] },
  ],
};
