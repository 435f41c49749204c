import { existsSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, it, onTestFinished, vi } from 'vitest';
import { link, tree, write } from '../support/tree.js';
import { load } from './helpers.js';

let root: string;
let folder: string;

beforeEach(() => {
  root = tree({ 'a.ts': "import './b';", 'b.ts': 'export const b = 1;' });
  folder = join(tree(), 'tenant-audit');
  vi.stubEnv('TENANT_AUDIT_CACHE_DIR', join(folder, '..'));
  onTestFinished(() => void vi.unstubAllEnvs());
});

const cacheFile = () =>
  join(
    folder,
    readdirSync(folder).find((name) => name.endsWith('.facts.cache')),
  );

/** Loads through the cache, checks the result against a cold load, and counts the files that were parsed. */
function parsedByLoad() {
  let parsed = 0;
  const project = load(root, { cache: true, onProgress: () => parsed++ });
  const plain = ({ files }) => [...files].map(([file, facts]) => [file, { ...facts, body: [...facts.body] }]);
  expect(plain(project)).toEqual(plain(load(root)));
  return parsed;
}

it('parses only content that it has not met', () => {
  expect([parsedByLoad(), parsedByLoad()]).toEqual([2, 0]);
  write(root, { 'a.ts': "import './b';", 'copy.ts': 'export const b = 1;' });
  expect(parsedByLoad()).toBe(0);
  write(root, { 'b.ts': 'export const b = 2;' });
  expect(parsedByLoad()).toBe(1);
});

it('sees an edit that keeps the size and the modification time', async () => {
  utimesSync(join(root, 'b.ts'), 1000, 1000);
  await vi.waitUntil(() => Date.now() - statSync(join(root, 'b.ts')).ctimeMs > 60);
  parsedByLoad();
  write(root, { 'b.ts': 'export const b = 2;' });
  utimesSync(join(root, 'b.ts'), 1000, 1000);
  await vi.waitUntil(() => Date.now() - statSync(join(root, 'b.ts')).ctimeMs > 60);
  expect(parsedByLoad()).toBe(1);
});

it.each([
  ['empty', () => ''],
  ['cut short', (bytes) => bytes.subarray(0, -10)],
  ['changed in one byte', (bytes) => bytes.map((byte, at) => (at === bytes.length - 20 ? byte ^ 1 : byte))],
  ['sealed by other code', (bytes) => bytes.fill('0', 0, 40)],
])('rebuilds a cache that is %s', (_, damage) => {
  parsedByLoad();
  writeFileSync(cacheFile(), damage(readFileSync(cacheFile())));
  expect([parsedByLoad(), parsedByLoad()]).toEqual([2, 0]);
});

it('serves no layout that the disk no longer bears out', () => {
  const outside = tree({ 'c.ts': '' });
  write(root, { 'a.ts': "import '@/b'; import 'lib';", 'linked.ts': link(join(outside, 'c.ts')) });
  const view = ({ files, schemas, dependencies, gaps, resolve }) => [
    [...files].map(([file, { specifiers }]) => [
      file,
      specifiers.map((specifier) => resolve(specifier, file)),
    ]),
    [schemas, dependencies, gaps],
  ];
  const changes = [
    () => write(root, { 'tsconfig.json': { compilerOptions: { paths: { '@/*': ['./*'] } } } }),
    () => write(root, { 'lib/package.json': { name: 'lib' }, 'lib/index.ts': '' }),
    () => write(root, { 'b.ts': "import './lib';" }),
    () => write(root, { 'lib/package.json': { name: 'other', dependencies: { knex: '3' } } }),
    () => write(root, { 'schema.sql': 'create table a ();' }),
    () => write(root, { 'schema.sql': 'create table b ();' }),
    () => write(root, { 'tsconfig.json': '{' }),
    () => write(root, { 'tenant-audit.config.json': { ignore: ['lib'] }, 'tsconfig.json': {} }),
    () => write(root, { 'tenant-audit.config.json': {} }),
    () => rmSync(join(outside, 'c.ts')),
  ];
  let before = view(load(root, { cache: true }));
  for (const change of changes) {
    change();
    const cold = view(load(root));
    expect(cold).not.toEqual(before);
    expect([view(load(root, { cache: true })), view(load(root, { cache: true }))]).toEqual([cold, cold]);
    before = cold;
  }
});

it('does without a cache that cannot be written', () => {
  writeFileSync(folder, 'a file is in the way');
  expect([parsedByLoad(), parsedByLoad()]).toEqual([2, 2]);
});

it('writes nothing when told not to', () => {
  load(root, { cache: false });
  expect(existsSync(folder)).toBe(false);
});

it('lies in node_modules where there is one, hidden from git', () => {
  vi.stubEnv('TENANT_AUDIT_CACHE_DIR', '');
  write(root, { 'node_modules/.keep': '' });
  parsedByLoad();
  expect(readFileSync(join(root, 'node_modules/.cache/tenant-audit/.gitignore'), 'utf8')).toBe('*\n');
});

it('removes the draft that a killed run left, and not one that is being written', () => {
  parsedByLoad();
  const [left, fresh] = [`${cacheFile()}.left.tmp`, `${cacheFile()}.fresh.tmp`];
  for (const draft of [left, fresh]) writeFileSync(draft, '');
  const earlier = new Date(Date.now() - 5 * 60 * 1000);
  utimesSync(left, earlier, earlier);
  write(root, { 'b.ts': 'export const b = 22;' });
  parsedByLoad();
  expect([existsSync(left), existsSync(fresh)]).toEqual([false, true]);
});
