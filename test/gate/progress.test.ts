import { afterEach, expect, it, vi } from 'vitest';
import { main } from '../../rules/gate/main.js';
import { Progress, Status } from '../../rules/gate/progress.js';
import { backend } from './support/command.js';

afterEach(() => void vi.useRealTimers());

function shown(stream: { isTTY?: boolean; columns?: number }) {
  vi.useFakeTimers();
  const written: string[] = [];
  const status = new Status();
  const progress = new Progress(
    new Status(status.memory),
    { ...stream, write: (text) => written.push(text) },
    {},
  );
  return { written, status, progress };
}

it('logs a line every ten seconds where no one is watching, and none while idle', () => {
  const { written, status, progress } = shown({});
  status.set('Reading file 1 of 2: a-long-name.ts');
  vi.advanceTimersByTime(9_999);
  expect(written).toEqual([]);
  status.set('Reading: é\n::b.ts');
  vi.advanceTimersByTime(10_001);
  status.set('');
  vi.advanceTimersByTime(30_000);
  progress.stop();
  expect(written).toEqual(['Reading: é ::b.ts\n', 'Reading: é ::b.ts\n']);
});

it('rewrites one line at a terminal, within its width, and clears it', () => {
  const { written, status, progress } = shown({ isTTY: true, columns: 12 });
  status.set('Following calls');
  vi.advanceTimersByTime(100);
  progress.stop();
  vi.advanceTimersByTime(1000);
  expect(written).toEqual(['\r\x1b[KFollowing c', '\r\x1b[K']);
});

it.each(['check', 'census', 'baseline', 'init'])('%s names each phase and its file', async (command) => {
  const said: string[] = [];
  const root = backend();
  const quiet = { write: () => true };
  const onProgress = (text: string) => said.push(text);
  await main([command, '--no-cache'], { cwd: () => root, env: {}, stdout: quiet, stderr: quiet, onProgress });
  expect(said[0]).toBe(`Listing files: ${root}`);
  expect(said).toContainEqual(expect.stringMatching(/^Reading file 1 of \d+: src\/.+\.ts$/));
  expect(said).toContainEqual(expect.stringMatching(/^Following calls through \d+ files: src\/.+\.ts$/));
  expect(said.at(-1)).toBe('');
});
