import { cpSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { tree, write } from '../support/tree.js';
import { CLEAN, CONFIG, LEAK, LEAKY, linterFor, OUTBOX, routes } from './helpers.js';

/** Returns a function that lets a second pass, which is the longest that a change may go unseen. */
function stopwatch() {
  let skipped = 0;
  const now = performance.now.bind(performance);
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now() + skipped);
  onTestFinished(() => clock.mockRestore());
  return () => (skipped += 1000);
}

const messagesOf = async (eslint) =>
  (await eslint.lintFiles('.')).map(({ messages }) => messages.map((message) => ({ ...message })));

it('gives, after each of a sequence of edits, what a cold run gives', async () => {
  const waitASecond = stopwatch();
  const root = tree(CLEAN);
  const live = linterFor(root);
  const put = (files) => () => write(root, files);
  const paths = (target) => ({ compilerOptions: { paths: { '@/jobs': [target] } } });
  const waived = OUTBOX.replace(
    '  return',
    '  // tenant-audit: allow no-request-bypass -- for operators\n  return',
  );

  const steps: [string, () => void, string[]][] = [
    ['at first', () => undefined, []],
    ['a route calls the sweep', put({ 'src/routes.ts': routes('claim();') }), LEAK],
    [
      'only positions move',
      put({ 'src/outbox.ts': `\n\n${OUTBOX}` }),
      ['src/outbox.ts:7 no-request-bypass', LEAK[1]],
    ],
    ['the site is waived', put({ 'src/outbox.ts': waived }), []],
    [
      'the call goes, and the waiver is unused',
      put({ 'src/routes.ts': routes('') }),
      ['src/outbox.ts:5 require-sweep-warrant'],
    ],
    [
      'the route calls through an alias that leads nowhere',
      put({
        'src/outbox.ts': OUTBOX,
        'src/routes.ts': routes('claim();', '@/jobs'),
        'tsconfig.json': paths('./src/service.ts'),
      }),
      ['src/outbox.ts:5 no-unproven-bypass'],
    ],
    [
      'the file behind the alias appears',
      put({ 'src/service.ts': "export { claim } from './outbox.js';" }),
      LEAK,
    ],
    [
      'it is renamed',
      () => renameSync(join(root, 'src/service.ts'), join(root, 'src/jobs.ts')),
      ['src/outbox.ts:5 no-unproven-bypass'],
    ],
    ['the alias follows', put({ 'tsconfig.json': paths('./src/jobs.ts') }), LEAK],
    ['the config ignores the route', put({ [CONFIG]: { ignore: ['src/routes.ts'] } }), []],
    ['the config goes', () => rmSync(join(root, CONFIG)), LEAK],
    ['the route’s file goes', () => rmSync(join(root, 'src/routes.ts')), []],
  ];
  for (const [name, edit, expected] of steps) {
    edit();
    waitASecond();
    expect(await live.files(), name).toEqual(expected);

    const copy = tree();
    cpSync(root, copy, { recursive: true });
    expect(await messagesOf(live.eslint), name).toEqual(await messagesOf(linterFor(copy).eslint));
  }
});

it('overlays the linted text on the disk only while its file is linted', async () => {
  const lint = linterFor(tree(CLEAN));
  expect(await lint.text('src/routes.ts', routes('claim();'))).toMatchObject([{ messageId: 'handler' }]);
  expect(await lint.text('src/outbox.ts', OUTBOX)).toEqual([]);
  expect(await lint.text('src/never-saved.ts', routes('claim();'))).toMatchObject([{ messageId: 'handler' }]);
  expect(await lint.files()).toEqual([]);
});

it('keeps what it knows of a file that is saved half-typed', async () => {
  const waitASecond = stopwatch();
  const root = tree(LEAKY);
  const lint = linterFor(root);
  await lint.files();
  write(root, { 'src/routes.ts': `const note = \`${routes('claim();')}` });
  waitASecond();
  expect(await lint.files('src/outbox.ts')).toEqual([LEAK[0]]);
});

it('never fails while a file is typed in, one character at a time', async () => {
  const lint = linterFor(tree(LEAKY));
  const seen = new Set();
  for (let length = 0; length <= OUTBOX.length; length++) {
    for (const { messageId = 'syntax' } of await lint.text('src/outbox.ts', OUTBOX.slice(0, length)))
      seen.add(messageId);
  }
  expect([...seen].sort()).toEqual(['site', 'syntax']);
  expect(await lint.files()).toEqual(LEAK);
});

it('recovers from an invalid config with no restart', async () => {
  const root = tree({ ...LEAKY, [CONFIG]: '{ "ignore": [' });
  const lint = linterFor(root);
  expect(await lint.text('src/outbox.ts', OUTBOX)).toMatchObject([{ messageId: 'unchecked' }]);
  write(root, { [CONFIG]: {} });
  expect(await lint.files()).toEqual(LEAK);
});
