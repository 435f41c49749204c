import { expect, it } from 'vitest';
import { parseArguments } from '../../rules/gate/arguments.js';
import { tree } from '../support/tree.js';
import { refusal, run } from './support/command.js';

it('reads a command, a folder and options in any order', () => {
  const args = [
    '--tenant-key',
    'teamId',
    'census',
    '--preset=strict',
    'api',
    '--tenant-key=a,b',
    '--no-cache',
  ];
  expect(parseArguments(args, '/repo')).toMatchObject({
    command: 'census',
    folder: '/repo/api',
    overrides: { preset: 'strict', tenantKeys: ['teamId', 'a', 'b'] },
    cache: false,
  });
  expect(parseArguments(['./api'], '/repo')).toMatchObject({
    command: 'check',
    folder: '/repo/api',
    cache: true,
  });
});

it.each([
  [['--output', 'a.html'], 'html'],
  [['--output', 'a.sarif.json'], 'sarif'],
  [['--output', 'a.log'], 'text'],
  [['--output', 'a.html', '--format', 'json'], 'json'],
])('takes the format of %j to be %s', (args, format) => {
  expect(parseArguments(args, '/repo')).toMatchObject({ format });
});

it.each([
  [['--formt', 'json'], 'Unknown option --formt. Did you mean "--format"?'],
  [['--format', 'xml'], 'Unknown format "xml". Choose one of: text, json, sarif, github, markdown, html.'],
  [['--preset', 'lax'], 'Unknown preset "lax"'],
  [['--output'], '--output needs a value'],
  [['--since', '--no-cache'], '--since needs a value'],
  [['--tenant-key', ','], '--tenant-key needs a name'],
  [['--no-cache=false'], '--no-cache takes no value'],
  [['check', '--prune'], '"check" does not take --prune. Use it with: baseline.'],
  [['--baseline', 'a.json', '--no-baseline'], 'contradict'],
  [['cencus'], 'The nearest command is "census"'],
  [['check', 'a', 'b'], 'Unexpected argument "b"'],
  [['routes', '--format', 'sarif'], 'Choose one of: text, json, markdown, html.'],
  [['why'], '"why" needs a target'],
  [['why', 'ack', '--format', 'sarif'], 'Choose text or json'],
])('refuses %j', async (args, message) => {
  expect(await refusal(tree(), ...args)).toContain(message);
});

it('prints its help and its version', async () => {
  expect(await run('/', ['why', '-h'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('why TARGET'),
  });
  expect(await run('/', ['--version'])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^\d+\.\d+\.\d+/),
  });
});
