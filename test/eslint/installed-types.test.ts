import { setTimeout } from 'node:timers/promises';
import { afterEach, expect, it, vi } from 'vitest';
import { Audit } from '../../rules/census/audit.js';
import { outcomeOf } from '../gate/support/command.js';
import { tree, write } from '../support/tree.js';
import { linterFor } from './helpers.js';

afterEach(() => vi.restoreAllMocks());

const MAIN = `import type { Options } from 'options';
export function redeliver(id: string, options: Options) {
  return [id, options];
}
`;

const installed = (member: string) => ({
  'node_modules/options/package.json': { name: 'options', types: 'index.d.ts' },
  'node_modules/options/index.d.ts': `export interface Options { ${member}: string }`,
});

/** A file that was written this instant vouches for nothing, and would make any cache miss. */
async function project(files = {}) {
  const root = tree({ 'package.json': { dependencies: { options: '1' } }, 'main.ts': MAIN, ...files });
  await setTimeout(100);
  const findings = async () => (await outcomeOf(root, 'census', '.')).findings.map(({ rule }) => rule);
  return { root, findings };
}

it('the command keeps its verdict until an installed type changes', async () => {
  const { root, findings } = await project(installed('tenantId'));
  const analysed = vi.spyOn(Audit.prototype, 'report');
  expect([await findings(), await findings()]).toEqual([[], []]);
  expect(analysed).toHaveBeenCalledOnce();
  write(root, installed('tenantId?'));
  expect(await findings()).toEqual(['require-tenant-param']);
});

it('or until a missing package is installed', async () => {
  const { root, findings } = await project();
  expect(await findings()).toEqual(['require-tenant-param']);
  write(root, installed('tenantId'));
  expect(await findings()).toEqual([]);
});

it('ESLint does not show a verdict of the command that rests on an older type', async () => {
  const { root, findings } = await project(installed('tenantId'));
  expect(await findings()).toEqual([]);
  write(root, installed('tenantId?'));
  expect(await linterFor(root).files()).toEqual(['main.ts:2 require-tenant-param']);
});

it('an editor sees the new type at the next edit of any file', async () => {
  const { root } = await project({ ...installed('tenantId'), 'other.ts': '' });
  const linter = linterFor(root);
  expect(await linter.text('main.ts', MAIN)).toEqual([]);
  write(root, installed('tenantId?'));
  await linter.text('other.ts', 'export {};');
  expect(await linter.text('main.ts', MAIN)).toHaveLength(1);
});

it('a package with no types does not spoil the cache', async () => {
  const { findings } = await project({
    'node_modules/options/package.json': { name: 'options', main: 'index.js' },
    'node_modules/options/index.js': '',
  });
  const analysed = vi.spyOn(Audit.prototype, 'report');
  expect(await findings()).toEqual(await findings());
  expect(analysed).toHaveBeenCalledOnce();
});
