import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { Audit } from '../../rules/census/audit.js';
import { FORMATS } from '../../rules/gate/formats/index.js';
import { ENCODINGS } from '../support/encodings.js';
import { tree, write } from '../support/tree.js';
import { backend, edit, outcomeOf, refusal, routeIntoSweep, run } from './support/command.js';
import { repository } from './support/git.js';

const FLUSH = { 'src/flush.ts': routeIntoSweep('/flush') };

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

describe.each(FORMATS)('--format %s', (format) => {
  it('goes from green to red when a route leads into a sweep', async () => {
    const root = backend();
    expect(await run(root, ['--format', format])).toMatchObject({ code: 0, stderr: '' });
    write(root, FLUSH);
    const { code, stdout } = await run(root, ['check', '--format', format]);
    expect(code).toBe(1);
    expect(stdout).toContain('POST /flush');
    expect(stdout).toContain('src/outbox.ts');
    expect((await run(root, ['census', '--format', format])).code).toBe(0);
  });
});

it('gives one document for check and census', async () => {
  const root = backend(FLUSH);
  const outcome = await outcomeOf(root, 'check');
  expect(outcome).toEqual(await outcomeOf(root, 'census'));
  expect(outcome).toMatchObject({
    version: 1,
    files: 5,
    findings: [{ rule: 'no-request-bypass', file: 'src/outbox.ts', line: 5, function: 'ack' }],
    sites: [
      { scope: 'bypass', reach: 'request' },
      { scope: 'tenant', reach: 'request' },
    ],
  });
});

it('passes on warnings, which the strict preset makes errors', async () => {
  const root = backend();
  edit(root, 'src/outbox.ts', '// tenant-audit: sweep --', '//');
  expect(await run(root, [])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('0 errors, 1 warning'),
  });
  expect((await run(root, ['--preset', 'strict'])).code).toBe(1);
});

it('writes to a file without colour, and says so on stderr', async () => {
  const root = backend(FLUSH);
  const result = await run(root, ['--output', 'out/audit.txt'], { env: { FORCE_COLOR: '1' } });
  expect(result).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringMatching(/^1 error.*audit\.txt\n$/),
  });
  expect(readFileSync(join(root, 'out/audit.txt'), 'utf8')).toBe((await run(root, [])).stdout);
});

it('uses colour at a terminal, and honours NO_COLOR', async () => {
  const root = backend(FLUSH);
  const watched = await run(root, ['--no-cache'], { isTTY: true });
  expect(watched.stdout).toContain('\x1b[31merror');
  expect((await run(root, [], { isTTY: true, env: { NO_COLOR: '1' } })).stdout).not.toContain('\x1b');
});

describe('files as people save them', () => {
  it.each(Object.entries(ENCODINGS))('gives the same result for %s with CRLF', async (_, encode) => {
    const clean = backend({ ...FLUSH, 'tenant-audit.config.json': { preset: 'strict' } });
    const saved = backend({}, 'dépôt [v2] (copy)');
    for (const file of ['package.json', ...readdirSync(join(clean, 'src')).map((name) => `src/${name}`)]) {
      write(saved, { [file]: encode(readFileSync(join(clean, file), 'utf8').replaceAll('\n', '\r\n')) });
    }
    write(saved, { 'tenant-audit.config.json': encode('{ // agreed\r\n"preset": "strict", }') });
    expect(await outcomeOf(saved)).toEqual(await outcomeOf(clean));
  });

  it('analyses the whole project from a sub-folder', async () => {
    const root = backend(FLUSH);
    const below = await run(join(root, 'src'), []);
    expect(below).toEqual({
      ...(await run(root, [])),
      stderr: `Analysing ${root}, the root of this project.\n`,
    });
  });

  it("gives GitHub paths from the repository's root", async () => {
    const top = repository(join(backend(FLUSH, 'services/api'), '../..'));
    expect((await run(top, ['services/api', '--format', 'github'])).stdout).toContain(
      '::error file=services/api/src/outbox.ts,line=5',
    );
    expect((await run(top, ['services/api', '--format', 'sarif'])).stdout).toContain(
      '"uri": "services/api/src/outbox.ts"',
    );
  });
});

describe('when no verdict can be given', () => {
  it('names a folder that is missing or has no source', async () => {
    expect(await refusal(tree(), 'check', 'nowhere')).toMatch(/Cannot analyse .*nowhere: no such file/);
    expect(await refusal(tree({ 'a.test.ts': '' }), 'census')).toContain('No source files in');
  });

  it.each([
    ['does not parse', 'const a = (;', /broken\.ts:1: does not parse/],
    ['is too large', `//${'x'.repeat(11 * 2 ** 20)}`, /broken\.ts:1: .*limit of 10 MB/],
    [
      'is nested too deeply',
      `const a = ${'['.repeat(50_000)}${']'.repeat(50_000)};`,
      /broken\.ts:1: .*nested more than/,
    ],
  ])('refuses to check a file that %s, which is a gap in the census', async (_, text, message) => {
    const root = backend({ 'src/broken.ts': text });
    expect(await refusal(root, 'check')).toMatch(message);
    expect((await outcomeOf(root, 'census')).gaps).toMatchObject([{ file: 'src/broken.ts' }]);
    expect(await refusal(root, 'baseline')).toMatch(message);
    write(root, { 'tenant-audit.config.json': { ignore: ['src/broken.ts'] } });
    expect((await run(root, [])).code).toBe(0);
  });

  it('refuses to check data calls without any tenant table', async () => {
    const root = backend({ 'tenant-audit.config.json': { tables: { global: ['delivery'] } } });
    expect(await refusal(root, 'check')).toContain('Found 2 data calls but no tenant table');
    expect(await run(root, ['census'])).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('no tenant table'),
    });
  });

  it('still judges a project whose only data calls are bypasses', async () => {
    const root = backend({ ...FLUSH, 'tenant-audit.config.json': { tables: { global: ['delivery'] } } });
    edit(root, 'src/outbox.ts', "await engine.update('delivery', { status: 'pending' }", 'console.log(id');
    expect((await outcomeOf(root)).findings).toMatchObject([{ rule: 'no-request-bypass' }]);
  });

  it('names a mistake in the config, and an output that cannot be written', async () => {
    expect(await refusal(backend({ 'tenant-audit.config.json': { tenantKey: [] } }))).toContain(
      'Did you mean "tenantKeys"',
    );
    expect(await refusal(backend(), '--output', 'src')).toContain('it is a folder');
  });

  it('does not let a fault of its own pass for a finding', async () => {
    vi.spyOn(Audit.prototype, 'report').mockImplementation(() => {
      throw new TypeError('oops');
    });
    expect(await refusal(backend())).toContain('The analysis failed: oops');
  });

  it('says loudly that it found no entry point', async () => {
    const root = backend({ 'src/routes.ts': '', 'src/dispatcher.ts': '' });
    expect(await run(root, [])).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(/^WARNING No entry point found/),
    });
    expect((await outcomeOf(root)).warnings).toHaveLength(1);
  });
});

describe('the cache', () => {
  it('spares an unchanged project the analysis, and is rebuilt when corrupt', async () => {
    const folder = join(tree(), 'tenant-audit');
    vi.stubEnv('TENANT_AUDIT_CACHE_DIR', join(folder, '..'));
    const analysed = vi.spyOn(Audit.prototype, 'report');
    const root = backend(FLUSH);
    const cold = await outcomeOf(root);
    expect(await outcomeOf(root)).toEqual(cold);
    expect(analysed).toHaveBeenCalledTimes(1);

    for (const name of readdirSync(folder)) writeFileSync(join(folder, name), 'rubbish');
    expect([await outcomeOf(root), await outcomeOf(root)]).toEqual([cold, cold]);
    expect(analysed).toHaveBeenCalledTimes(2);
  });

  it('is not written under --no-cache', async () => {
    const folder = tree();
    vi.stubEnv('TENANT_AUDIT_CACHE_DIR', folder);
    await run(backend(), ['--no-cache']);
    expect(readdirSync(folder)).toEqual([]);
    await run(backend(), []);
    expect(readdirSync(folder)).toEqual(['tenant-audit']);
  });
});
