import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { backend, unscopedWrite } from './support/command.js';

const BIN = join(import.meta.dirname, '../../dist/rules/gate/bin.js');
const FINDINGS = 500;

/** A busy machine may take long enough for a line of progress. */
const withoutProgress = (stderr: string) => stderr.replace(/^(?:Listing|Reading|Following) .*\n/gm, '');

/** Its output is many times what a pipe holds. */
function start(nodeFlags: string[] = []) {
  const files = Array.from({ length: FINDINGS }, (_, index) => [
    `src/purge${index}.ts`,
    unscopedWrite('purge'),
  ]);
  const child = spawn(process.execPath, [...nodeFlags, BIN, '--format', 'json'], {
    cwd: backend(Object.fromEntries(files)),
  });
  return { stdout: child.stdout, stderr: text(child.stderr), closed: once(child, 'close') };
}

it('gives all of a large output to a slow reader', async () => {
  const { stdout, closed } = start();
  await once(stdout, 'readable');
  await setTimeout(300);
  expect(JSON.parse(await text(stdout)).findings).toHaveLength(FINDINGS);
  expect(await closed).toEqual([1, null]);
});

it('is quiet when the pipe closes, and keeps its verdict', async () => {
  const { stdout, stderr, closed } = start();
  stdout.destroy();
  expect([withoutProgress(await stderr), await closed]).toEqual(['', [1, null]]);
});

it('exits with 2 and advice when the heap runs out', async () => {
  const { stdout, stderr, closed } = start(['--max-old-space-size=12']);
  expect(await text(stdout)).toBe('');
  expect(withoutProgress(await stderr)).toMatch(
    /^tenant-audit: Ran out of memory, .*--max-old-space-size=\d+.*\n$/,
  );
  expect(await closed).toEqual([2, null]);
});
