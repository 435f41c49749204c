import type { Adapter } from '../adapter.js';

export const svelteKit: Adapter = {
  name: 'svelte-kit',
  packages: ['@sveltejs/kit'],
  entries: [
    { kind: 'request', exports: ['load'], files: ['**/+{page,layout}*'], roots: ['routes'] },
    {
      kind: 'request',
      exports: ['actions'],
      files: ['**/+page.server.*'],
      methods: ['*'],
      roots: ['routes'],
      label: 'action',
    },
    {
      kind: 'request',
      exports: ['default'],
      files: ['**/+{page,layout,error}*.svelte'],
      roots: ['routes'],
      label: 'page',
    },
    { kind: 'request', exports: ['fallback'], files: ['**/+server.*'], roots: ['routes'], label: 'ALL' },
    {
      kind: 'request',
      calls: ['query', 'form', 'command'],
      from: ['@sveltejs/kit'],
      namedBy: [],
      label: 'remote',
    },
    { kind: 'request', exports: ['handle', 'handleError', 'handleFetch'], files: ['**/hooks.server.*'] },
  ],
};
