import type { DataLibrary } from './library.js';

/** ZenStack 2. Its calls are Prisma's, and only a client that `enhance` has made applies the policies. */
export const zenstack: DataLibrary = {
  name: 'zenstack',
  packages: ['@zenstackhq/runtime', 'zenstack'],
  policies: {
    wraps: 'prisma',
    makers: ['enhance', 'withPolicy', 'withPresets'],
    features: { at: [2, 'kinds'], needs: 'policy' },
  },
  schema: 'zmodel',
};
