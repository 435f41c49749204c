import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { type Invocation, parseArguments } from '../../rules/gate/arguments.js';
import type { Reporter } from '../../rules/gate/formats/index.js';
import { json } from '../../rules/gate/formats/json.js';
import { textThenUpdates } from '../../rules/gate/formats/text/updates.js';
import { Terminal } from '../../rules/gate/terminal.js';
import { LiveCheck } from '../../rules/gate/watch/live-check.js';
import { mutate, seeded } from '../census/edits/mutate.js';
import { tree, write } from '../support/tree.js';
import { backend, edit, FIXTURE, refusal, routeIntoSweep, run, unscopedWrite } from './support/command.js';

const BIN = join(import.meta.dirname, '../../dist/rules/gate/bin.js');
const CONFIG = 'tenant-audit.config.json';
// CENSUS_EDITS=500 looks much further.
const EDITS = Number(process.env.CENSUS_EDITS ?? 30);

/** Each call of the result is one look at the disk, and gives what that printed. */
function watching(root: string, reporter: Reporter = textThenUpdates()) {
  let written = { stdout: '', stderr: '' };
  const stream = (name: keyof typeof written) => ({ write: (text: string) => (written[name] += text) });
  const terminal = new Terminal({
    cwd: () => root,
    env: {},
    stdout: stream('stdout'),
    stderr: stream('stderr'),
  });
  const check = new LiveCheck(root, parseArguments(['--watch'], root) as Invocation, terminal, reporter);
  return async () => {
    written = { stdout: '', stderr: '' };
    await check.run();
    return written;
  };
}

it('says what a cold run says, gaps and refusals too, through random changes', async () => {
  const root = tree();
  const restore = () => cpSync(join(FIXTURE, '../gate-billing'), root, { recursive: true });
  restore();
  const pick = seeded(1);
  const textOf = (file: string) => readFileSync(join(root, file), 'utf8');
  const append = (text: string) => (file: string) => write(root, { [file]: textOf(file) + text });
  const rewrite = (file: string) => write(root, { [file]: mutate(file, textOf(file), pick) });
  const changes: ((file: string, step: number) => void)[] = [
    ...Array(6).fill(rewrite),
    restore,
    restore,
    append(`\n// tenant-audit: entry request -- by hand\nfunction added(code) { eval(code); }\n`),
    (file, step) => write(root, { [`src/copy${step}.ts`]: textOf(file) }),
    (file, step) => renameSync(join(root, file), join(root, `src/moved${step}.ts`)),
    (file) => rmSync(join(root, file)),
    () => write(root, { 'schema.sql': textOf('schema.sql').replace(/\w+_id\b/, 'owner') }),
    () => write(root, { [CONFIG]: { preset: pick(['strict', 'recommended', 'misspelt']) } }),
  ];

  const look = watching(root, json);
  let shown = await look();
  const reports = new Set<string>();
  for (let step = 0; step < EDITS; step++) {
    const files = readdirSync(join(root, 'src')).filter((name) => name.endsWith('.ts'));
    if (files.length > 0) pick(changes)!(`src/${pick(files.sort())}`, step);
    else restore();
    const printed = await look();
    if (printed.stdout || printed.stderr) shown = printed;
    const { stdout, stderr } = await run(root, ['--format', 'json', '--no-cache']);
    expect(shown, `step ${step}`).toEqual({ stdout, stderr });
    reports.add(stdout);
    // Most steps should end in a report.
    if (stdout) continue;
    for (const name of ['src', CONFIG]) rmSync(join(root, name), { recursive: true, force: true });
    restore();
  }
  expect(reports.size).toBeGreaterThan(EDITS / 3);
});

describe('after the first report', () => {
  it('prints a finding when it comes and when it goes, and not when it moves', async () => {
    const root = backend({ 'src/old.ts': unscopedWrite('old') });
    const look = watching(root);
    expect((await look()).stdout).toBe((await run(root, [])).stdout);
    expect(await look()).toEqual({ stdout: '', stderr: '' });

    write(root, { 'src/flush.ts': routeIntoSweep('/flush') });
    const { stdout } = await look();
    expect(stdout).toMatch(/New\n\nsrc\/outbox\.ts:\d+:\d+ {2}error {2}no-request-bypass[^]*POST \/flush/);
    expect(stdout).not.toContain('src/old.ts');

    write(root, { 'src/again.ts': routeIntoSweep('/again') });
    expect((await look()).stdout).toMatch(/^\n\[.*\]\n\nNew\n[^]*POST \/again/);

    edit(root, 'src/old.ts', 'export', '\n\nexport');
    expect((await look()).stdout).toMatch(/No finding or gap changed\.\n\n2 errors/);

    rmSync(join(root, 'src/old.ts'));
    expect((await look()).stdout).toMatch(
      /Gone\n {2}src\/old\.ts:6 {2}require-tenant-classification.*\n\n1 error/,
    );
  });

  it('keeps a gap through an edit elsewhere, and drops it with its cause', async () => {
    const lost = `import { app } from './routes.js';\napp.post('/lost', globalThis.handlers.lost);\n`;
    const root = backend({ 'src/lost.ts': lost, 'src/other.ts': 'export const size = 1;' });
    const look = watching(root);
    expect((await look()).stdout).toContain('missing-handler (1)');
    edit(root, 'src/other.ts', '1', 'Math.max(1, 2)');
    expect((await look()).stdout).toMatch(/No finding or gap changed[^]* 1 gap\./);
    edit(root, 'src/lost.ts', 'globalThis.handlers.lost', '() => 1');
    expect((await look()).stdout).toMatch(/Gone\n {2}src\/lost\.ts:2 {2}missing-handler[^]* 0 gaps\./);
  });

  it.each([
    ['src/routes.ts', 'app.post(', /src\/routes\.ts:1: .*No verdict holds/],
    [CONFIG, '{ "preset": 1 }', /"preset"/],
    ['tenant-audit.baseline.json', '{', /baseline\.json/],
  ])('says once that %s is broken, and goes on when it is mended', async (file, text, message) => {
    const root = backend({ [CONFIG]: {} });
    await run(root, ['baseline']);
    const look = watching(root);
    await look();
    const sound = readFileSync(join(root, file));
    write(root, { [file]: text });
    expect(await look()).toEqual({ stdout: '', stderr: expect.stringMatching(message) });
    expect(await look()).toEqual({ stdout: '', stderr: '' });
    write(root, { [file]: sound });
    expect((await look()).stdout).toContain('No findings.');
  });

  it('follows the baseline', async () => {
    const root = backend({ 'src/old.ts': unscopedWrite('old') });
    const look = watching(root);
    expect((await look()).stdout).toContain('1 error');
    await run(root, ['baseline']);
    expect((await look()).stdout).toContain('No new findings; 1 accepted by the baseline');
  });
});

it('does not go with --since', async () => {
  expect(await refusal(backend(), '--watch', '--since', 'main')).toContain('Give one of them');
});

it('follows a new folder as a process, and ends at Ctrl-C', async () => {
  const root = backend();
  const child = spawn(process.execPath, [BIN, 'check', '--watch'], { cwd: root });
  onTestFinished(() => void child.kill());
  let printed = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (printed += chunk));
  const until = (text: string) => vi.waitFor(() => expect(printed).toContain(text), { timeout: 50_000 });

  await until('Watching for changes');
  write(root, { 'src/jobs/purge.ts': unscopedWrite('purge').replace('./', '../') });
  await until('src/jobs/purge.ts:4:');
  edit(root, 'src/jobs/purge.ts', '{ where: { id } }', '{ where: { id }, tenantId: id }');
  await until('Gone');
  child.kill('SIGINT');
  expect(await once(child, 'close')).toEqual([null, 'SIGINT']);
}, 120_000);
