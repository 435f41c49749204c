import { afterEach, expect, it, vi } from 'vitest';
import { Audit } from '../../rules/census/audit.js';
import plugin from '../../rules/index.js';
import { run } from '../gate/support/command.js';
import { tree, write } from '../support/tree.js';
import { CLEAN, CONFIG, LEAK, LEAKY, linterFor, routes } from './helpers.js';

afterEach(() => vi.restoreAllMocks());

const UNSCOPED = {
  'src/store.ts': `import { app, engine } from './app.js';

export const remove = (id: string, tenantId: string) => engine.delete('delivery', { where: { id } });
app.get('/all', () => engine.find('delivery', {}));
`,
};

/** Runs the command, then ESLint. Gives ESLint's reports, and the files that it had to analyse for them. */
async function lintAfterCommand(files, { preset = plugin.configs.recommended, change = {} } = {}) {
  const root = tree(files);
  await run(root, ['census', '.']);
  write(root, change);
  const messagesOf = async (settings) => {
    const { eslint } = linterFor(root, [preset, { settings: { 'tenant-audit': settings } }]);
    return (await eslint.lintFiles('.')).map(({ messages }) => messages);
  };
  const diagnostics = vi.spyOn(Audit.prototype, 'diagnostics');
  const messages = await messagesOf({});
  const analysed = diagnostics.mock.calls.map(([file]) => file);
  expect(messages).toEqual(await messagesOf({ cache: false }));
  return { root, messages: messages.flat(), analysed };
}

it('shows what the command found, with its suggestions, and takes no census', async () => {
  const { messages, analysed } = await lintAfterCommand({ ...CLEAN, ...UNSCOPED });
  expect(analysed).toEqual([]);
  expect(messages).toContainEqual(expect.objectContaining({ line: 3, suggestions: [expect.anything()] }));
});

it('takes a census for a file with a handler to mark', async () => {
  const { messages, analysed } = await lintAfterCommand(LEAKY);
  expect(analysed).toEqual(['src/routes.ts']);
  expect(messages).toHaveLength(LEAK.length);
});

it.each([
  ['another file has changed', { change: { 'src/routes.ts': routes('claim();') } }],
  ['the config has changed', { change: { [CONFIG]: { tenantKeys: ['teamId'] } } }],
  ['other rules are on', { preset: plugin.configs.strict }],
])('takes a census once %s', async (_, options) => {
  expect((await lintAfterCommand({ ...CLEAN, ...UNSCOPED }, options)).analysed).toContain('src/outbox.ts');
});

it('takes a census for a text that is not saved', async () => {
  const { root } = await lintAfterCommand(CLEAN);
  const linter = linterFor(root);
  expect(await linter.text('src/routes.ts', routes('claim();'))).toHaveLength(1);
  expect(await linter.text('src/routes.ts', routes(''))).toEqual([]);
});
