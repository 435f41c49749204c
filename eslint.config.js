import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import { createTypeScriptImportResolver } from 'eslint-import-resolver-typescript';
import eslintPlugin from 'eslint-plugin-eslint-plugin';
import { importX } from 'eslint-plugin-import-x';
import globals from 'globals';
import tseslint from 'typescript-eslint';

/** The folders of rules/. Each may import only from those before it, types included. */
const LAYERS =
  'support model adapters config facts project program calls values tables queries provenance checks census baseline'.split(
    ' ',
  );
/** These come last, and neither imports the other. */
const DOORS = ['eslint', 'gate'];

const zones = [...LAYERS, ...DOORS].map((layer, position) => ({
  target: `rules/${layer}`,
  from: [...LAYERS.slice(position + 1), ...DOORS.filter((door) => door !== layer)].map(
    (later) => `rules/${later}`,
  ),
  message: 'Layers import one way: see docs/architecture.md.',
}));

export default defineConfig(
  // Fixtures are inputs to the analyser: they hold mistakes on purpose.
  globalIgnores(['dist', 'coverage', 'fixtures']),
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['{rules,runtime}/**/*.ts'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/consistent-type-imports': 'error',
    },
  },
  {
    files: ['rules/**/*.ts'],
    plugins: { 'import-x': importX },
    settings: { 'import-x/resolver-next': [createTypeScriptImportResolver()] },
    rules: { 'import-x/no-restricted-paths': ['error', { basePath: import.meta.dirname, zones }] },
  },
  { files: ['rules/eslint/*.ts'], extends: [eslintPlugin.configs['rules-recommended']] },
  { files: ['test/**/*.ts'], extends: [tseslint.configs.recommended] },
);
