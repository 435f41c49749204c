import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { summarise } from '../eslint/helpers.js';
import { write } from '../support/tree.js';
import {
  attempt,
  install,
  itWorksIn,
  newFolder,
  pinned,
  run,
  server,
  snippetOf,
  startProject,
} from './consumer.js';

const app = newFolder();
let tarball: string;
let files: string[];

beforeAll(() => {
  tarball = join(app, run('.', 'npm', 'pack', '--silent', '--pack-destination', app).trim());
  files = run(app, 'tar', '-tzf', tarball)
    .replaceAll(/^package\//gm, '')
    .split('\n');
  startProject(app, tarball);
});

afterAll(() => rmSync(app, { recursive: true, force: true }));

it('holds the build, the docs and the schema, and no source or test', () => {
  expect(files).toEqual(
    expect.arrayContaining(['LICENSE', 'schema.json', 'docs/rules/no-request-bypass.md']),
  );
  expect(files.filter((file) => /^(test|fixtures|scripts)\/|(?<!\.d)\.ts$/.test(file))).toEqual([]);
});

it('passes publint and arethetypeswrong', () => {
  run('.', 'npx', '--no-install', 'publint', 'run', tarball, '--strict');
  run('.', 'npx', '--no-install', 'attw', tarball, '--profile', 'esm-only');
});

it('installs no database package, and nothing that compiles', () => {
  const { packages } = JSON.parse(readFileSync(join(app, 'package-lock.json'), 'utf8'));
  const names = Object.keys(packages);
  expect(names).toContain('node_modules/ts-morph');
  expect(names.filter((name) => /\/(knex|pg|better-sqlite3|hono)$/.test(name))).toEqual([]);
  expect(names.filter((name) => packages[name].hasInstallScript)).toEqual([]);
});

it('has types that an ESLint config and a user of the census compile against', () => {
  install(app, pinned('@types/node'));
  write(app, {
    'typed/use.ts': `import tenantAudit from 'eslint-plugin-tenant-audit';
      import type { Report } from 'eslint-plugin-tenant-audit/census';
      import { defineConfig } from 'eslint/config';
      export default defineConfig(tenantAudit.configs.strict, { plugins: { 'tenant-audit': tenantAudit } });
      export const lines = (report: Report): number[] => report.sites.map((site) => site.line);
      // @ts-expect-error There is no such config.
      tenantAudit.configs.lenient;`,
    'typed/tsconfig.json': {
      compilerOptions: { module: 'nodenext', strict: true, noEmit: true, types: ['node'] },
    },
  });
  run(app, 'npx', '--no-install', 'tsc', '--project', 'typed');
});

itWorksIn(app);

describe('the other linters, set up as docs/editor.md says', () => {
  let project: string;
  beforeAll(() => {
    project = newFolder();
    write(project, {
      'package.json': { name: 'app', private: true },
      '.eslintrc.json': snippetOf('docs/editor.md', 'json'),
      'oxlint.config.mjs': snippetOf('docs/editor.md', 'mjs'),
      'src/leaky.ts': server('await rt.httpDispatcher.tick();'),
      'src/sound.ts': server(''),
    });
    const parser = ['typescript', '@typescript-eslint/parser'].map(pinned);
    install(project, '--save-dev', tarball, 'eslint@8.57', 'oxlint@1', ...parser);
    return () => rmSync(project, { recursive: true, force: true });
  });
  const reportOf = (...args: string[]) =>
    JSON.parse(attempt(project, 'npx', '--no-install', ...args, '--format', 'json', 'src').stdout);

  it('ESLint 8 with .eslintrc', () => {
    expect(summarise(project, reportOf('eslint'))).toEqual(['src/leaky.ts:8 no-request-bypass']);
  });

  it('oxlint', () => {
    const { diagnostics } = reportOf('oxlint', '--config', 'oxlint.config.mjs');
    expect(diagnostics.filter(({ code }) => code.startsWith('tenant-audit'))).toMatchObject([
      { code: 'tenant-audit(no-request-bypass)', filename: 'src/leaky.ts', labels: [{ span: { line: 8 } }] },
    ]);
  });
});
