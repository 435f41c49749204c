import { defineConfig } from 'vitest/config';
import base from './vitest.config.js';

// The analyser's own tests, for the inner loop: no server, browser, child process or type checker, and no generator.
export default defineConfig({
  test: {
    ...base.test,
    include: ['test/{adapters,census,checks,config}/**/*.test.ts', 'test/support/codec.test.ts'],
    exclude: [
      'test/adapters/runtime.test.ts',
      'test/census/{awkward,edits,generated,limits,untracked}.test.ts',
      'test/census/libraries/generated.test.ts',
      'test/checks/{ablation,recorded-run,require-tenant-param}.test.ts',
    ],
    // Loading the compiler takes longer than most of these files do, so they share it.
    isolate: false,
  },
});
