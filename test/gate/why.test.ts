import { join } from 'node:path';
import { expect, it } from 'vitest';
import { backend, refusal, routeIntoSweep, run } from './support/command.js';

it('explains a negative: which entries reach a sweep, and where the search stopped', async () => {
  const { code, stdout } = await run(backend(), ['why', 'src/outbox.ts:5']);
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /No request reaches it[^]*From 1 background entry\n +setInterval +src\/dispatcher\.ts:7/,
  );
  expect(stdout).toContain('The search for callers stopped only at those entries.');
});

it.each([
  ['const', 'No request reaches it', 'nothing in the project calls it'],
  ['export const', 'A request may reach it', 'drain is exported, and what calls it was not found'],
])('gives one reason for stopping at an uncalled %s', async (declaration, verdict, reason) => {
  const unused = `import { ack } from './outbox.js';\n${declaration} drain = () => ack('1');`;
  const { stdout } = await run(backend({ 'src/drain.ts': unused }), ['why', 'ack']);
  expect(stdout).toContain(verdict);
  expect(stdout.split('stopped at\n')[1].trim()).toBe(`drain  src/drain.ts:2  ${reason}`);
});

it('gives the path from a request to a function, as text and as JSON', async () => {
  const root = backend({ 'src/flush.ts': routeIntoSweep('/flush') });
  expect((await run(root, ['why', 'ack'])).stdout).toMatch(
    /A request reaches it[^]*POST \/flush +src\/flush\.ts:4\n[^]* tick /,
  );
  const { explanations } = JSON.parse((await run(root, ['why', 'ack', '--format', 'json'])).stdout);
  expect(explanations).toMatchObject([
    { reach: 'request', paths: [{ entry: { kind: 'request' } }, { entry: { kind: 'background' } }] },
  ]);
});

it('takes a place however it is spelt', async () => {
  const root = backend();
  const { stdout } = await run(root, ['why', 'src/outbox.ts:5']);
  for (const [cwd, ...args] of [
    [root, 'outbox.ts:5:9'],
    [root, 'src\\outbox.ts:5'],
    [join(root, 'src'), './outbox.ts:5'],
    [join(root, 'src'), 'src/outbox.ts:5'],
    ['/', `${root}/src/outbox.ts:5`],
    ['/', 'src/outbox.ts:5', root],
  ]) {
    expect(await run(cwd!, ['why', ...args])).toMatchObject({ code: 0, stdout });
  }
});

it.each([
  ['nobody', 'No function is named "nobody"'],
  ['src/engine.ts:999', 'No data call or function is at src/engine.ts:999'],
  ['src/other.ts:1', 'is not among the analysed files'],
  ['outbox.ts:5', 'could be old/outbox.ts, src/outbox.ts'],
])('refuses %s', async (target, message) => {
  expect(await refusal(backend({ 'old/outbox.ts': '' }), 'why', target)).toContain(message);
});
