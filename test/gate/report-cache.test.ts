import { readdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, it, vi } from 'vitest';
import { loadConfig } from '../../rules/config/load-config.js';
import { ReportCache } from '../../rules/gate/report-cache.js';
import { loadProject } from '../../rules/project/load-project.js';
import { type Files, tree, write } from '../support/tree.js';
import { report } from './support/reports.js';

afterEach(() => vi.unstubAllEnvs());

const paths = (target: string) => ({ compilerOptions: { paths: { '@db': [target] } } });

function cached() {
  const root = tree({
    'package.json': {},
    'tsconfig.json': paths('./src/a.ts'),
    'schema.prisma': 'model A {}',
    'src/main.ts': "import '@db'; import '../test/helper.js'; import './later.js';",
    'src/a.ts': 'export const a = 1;',
    'src/b.ts': 'export const b = (;',
    'test/helper.ts': '',
    'test/unused.ts': '',
  });
  const cache = () => new ReportCache(root, loadConfig(root));
  cache().write(loadProject(root, loadConfig(root), { cache: false }), report(), {
    readAsText: new Set(),
    installed: new Map(),
  });
  expect(cache().read()?.report).toEqual(report());
  return { root, read: () => cache().read() };
}

it('still serves after changes that the analyser cannot see, and knows which files do not parse', () => {
  const { root, read } = cached();
  write(root, { 'src/a.ts': 'export const a = 1;', 'README.md': 'Hello', 'test/unused.ts': 'changed();' });
  expect(read()).toMatchObject({ report: report(), outline: { unreadable: [{ file: 'src/b.ts' }] } });
});

it.each<[string, Files]>([
  ['a new file', { 'src/c.ts': '' }],
  ['a test helper that is imported', { 'test/helper.ts': 'changed();' }],
  ['a schema', { 'schema.prisma': 'model B {}' }],
  ['a new schema', { 'up.sql': '' }],
  ['where an alias leads', { 'tsconfig.json': paths('./src/b.ts') }],
  ['a dependency', { 'package.json': { dependencies: { knex: '3' } } }],
  ['what git ignores', { '.gitignore': 'b.ts' }],
  ['an ignored file that an import now finds', { '.gitignore': 'later.ts', 'src/later.ts': '' }],
  ['the config', { 'tenant-audit.config.json': { tenantKeys: ['teamId'] } }],
])('misses after a change to %s', (_, files) => {
  const { root, read } = cached();
  write(root, files);
  expect(read()).toBeUndefined();
});

it('misses after an edit that keeps the size and the modification time', () => {
  const { root, read } = cached();
  const { atime, mtime } = statSync(join(root, 'src/a.ts'));
  write(root, { 'src/a.ts': 'export const a = 2;' });
  utimesSync(join(root, 'src/a.ts'), atime, mtime);
  expect(read()).toBeUndefined();
});

it('misses after a file is deleted', () => {
  const { root, read } = cached();
  rmSync(join(root, 'src/b.ts'));
  expect(read()).toBeUndefined();
});

it('misses when its own file is corrupt', () => {
  const folder = join(tree(), 'tenant-audit');
  vi.stubEnv('TENANT_AUDIT_CACHE_DIR', join(folder, '..'));
  const { read } = cached();
  for (const name of readdirSync(folder)) writeFileSync(join(folder, name), 'rubbish');
  expect(read()).toBeUndefined();
});
