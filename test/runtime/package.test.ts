import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import ts from 'typescript';
import { describe, expect, it } from 'vitest';
import { scratchFolder } from './support/databases.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));

const compiled = readdirSync(join(ROOT, 'runtime'), { recursive: true, encoding: 'utf8' })
  .filter((file) => file.endsWith('.ts'))
  .map((file) => ({
    path: join('dist/runtime', file.replace(/ts$/, 'js')),
    text: ts.transpile(readFileSync(join(ROOT, 'runtime', file), 'utf8'), {
      target: ts.ScriptTarget.ES2023,
      module: ts.ModuleKind.ESNext,
      verbatimModuleSyntax: true,
    }),
  }));

/** Runs Node in a copy of the package that has the runtime, the examples and no dependency but these. */
async function runWith(installed: string[], ...args: string[]): Promise<string> {
  const folder = scratchFolder();
  const place = (path: string) => {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    return join(folder, path);
  };
  for (const path of ['package.json', 'examples']) cpSync(join(ROOT, path), place(path), { recursive: true });
  for (const { path, text } of compiled) writeFileSync(place(path), text);
  for (const name of installed) symlinkSync(join(ROOT, 'node_modules', name), place(`node_modules/${name}`));
  const { stdout, stderr } = await promisify(execFile)(process.execPath, args, {
    cwd: folder,
    timeout: 100_000,
  });
  return (stdout + stderr).trim();
}

const evaluate = (installed: string[], expression: string) =>
  runWith(
    installed,
    '--input-type=module',
    '--eval',
    `import { createWebhookApp, openRuntime } from 'eslint-plugin-tenant-audit/runtime';
     await ${expression}.then(() => console.log('ok'), (error) => console.log(error.code, error.message));`,
  );

describe('the packaged runtime', () => {
  const sqlite = `openRuntime({ database: 'outbox.db' })`;
  const app = `createWebhookApp({ messaging: {}, resolveSession() {}, withoutOrganization: 'refuse' })`;

  it.each([
    [[], sqlite, 'knex better-sqlite3'],
    [['knex'], sqlite, 'better-sqlite3'],
    [['better-sqlite3'], sqlite, 'knex'],
    [['knex'], `openRuntime({ database: 'postgres://127.0.0.1:0/never' })`, 'pg'],
    [[], app, 'hono'],
  ])('with only %j, imports, and %s asks for %s', async (installed, expression, missing) => {
    expect(await evaluate(installed, expression)).toMatch(
      new RegExp(`^MISSING_PEER .*: npm install ${missing}$`),
    );
  });

  it('needs neither pg nor hono for SQLite, and starts no timer that would keep a process alive', async () => {
    expect(await evaluate(['knex', 'better-sqlite3'], sqlite)).toBe('ok');
    expect(await evaluate(['hono'], app)).toBe('ok');
  });

  it('runs the demo', async () => {
    const output = await runWith(
      ['knex', 'better-sqlite3', 'hono', '@hono/node-server', 'standardwebhooks'],
      'examples/demo.mjs',
    );
    await expect(`${output}\n`).toMatchFileSnapshot('snapshots/demo-output.txt');
  });
});

describe('the types of the runtime', () => {
  it('do not compile a call that omits tenantId', () => {
    const calls = [
      'httpOutbox.enqueue({ url, payload: 1 }, OPTIONS)',
      'httpOutbox.enqueueMany([], OPTIONS)',
      'httpOutbox.get(id, OPTIONS)',
      'httpOutbox.list(OPTIONS)',
      'httpOutbox.stats(OPTIONS)',
      'httpOutbox.redeliverAll({}, OPTIONS)',
      'messaging.redeliverAllHttp({}, OPTIONS)',
      'httpOutbox.cancel(id, OPTIONS)',
      'httpOutbox.redeliver(id, OPTIONS)',
      'messaging.redeliverHttp(id, OPTIONS)',
      'notificationOutbox.enqueue({ notificationId: id, recipientId: id, channel: id, payload: 1 }, OPTIONS)',
      'storage.createFile({}, OPTIONS)',
      'storage.updateFile(id, {}, OPTIONS)',
      'storage.deleteFile(id, OPTIONS)',
      'storage.createSession({}, OPTIONS)',
      'storage.updateSession(id, {}, OPTIONS)',
      'storage.deleteSession(id, OPTIONS)',
    ];
    const using = (options: string) => calls.map((call) => `rt.${call.replace('OPTIONS', options)};`);
    const omitted = [...using(''), ...using('{}')];
    const lines = [
      `import type { Runtime } from ${JSON.stringify(join(ROOT, 'runtime/index.js'))};`,
      'declare const rt: Runtime, id: string, url: string;',
      ...using('{ tenantId: id }'),
      ...using('{ tenantId: undefined }'),
      ...omitted,
    ];
    const file = join(scratchFolder(), 'caller.mts');
    writeFileSync(file, lines.join('\n'));

    const program = ts.createProgram([file], {
      strict: true,
      module: ts.ModuleKind.NodeNext,
      lib: ['lib.es2023.d.ts'],
    });
    const source = program.getSourceFile(file)!;
    const errors = [...program.getSyntacticDiagnostics(source), ...program.getSemanticDiagnostics(source)];
    expect(errors.map(({ start }) => lines[source.getLineAndCharacterOfPosition(start!).line])).toEqual(
      omitted,
    );
    for (const error of errors.slice(calls.length)) {
      expect(ts.flattenDiagnosticMessageText(error.messageText, ' ')).toContain("'tenantId' is missing");
    }
  });
});
