import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { summarise } from '../eslint/helpers.js';
import { write } from '../support/tree.js';

export const newFolder = () => realpathSync(mkdtempSync(join(tmpdir(), 'tenant-audit-package-')));

export function attempt(cwd: string, command: string, ...args: string[]) {
  return spawnSync(command, args, { cwd, encoding: 'utf8' });
}

export function run(cwd: string, command: string, ...args: string[]) {
  const { status, stdout, stderr } = attempt(cwd, command, ...args);
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}

export const install = (cwd: string, ...args: string[]) =>
  run(cwd, 'npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', ...args);

/** The version that this repository is tested with. */
export const pinned = (name: string) =>
  `${name}@${JSON.parse(readFileSync(`node_modules/${name}/package.json`, 'utf8')).version}`;

export const server = (handler: string) => `import { createServer } from 'node:http';
import { openRuntime } from 'eslint-plugin-tenant-audit/runtime';

const rt = await openRuntime({ database: 'app.db' });
setInterval(() => rt.httpDispatcher.tick(), 1000);

createServer(async (request, response) => {
  ${handler}
  response.end();
}).listen(8080);
`;

const OPEN_RUNTIME = `import { openRuntime } from 'eslint-plugin-tenant-audit/runtime';
const rt = await openRuntime({ database: ':memory:' });
const id = await rt.httpOutbox.enqueue({ url: 'https://example.com/', payload: {}, refId: 'r' }, { tenantId: 'a' });
for (const tenantId of ['a', 'b']) console.log(await rt.engine.count('sys_http_delivery', { where: { id }, tenantId }));
await rt.close();`;

/** The first block of a language in one of our pages, so that what users paste is what is tested. */
export const snippetOf = (page: string, language: string) =>
  readFileSync(page, 'utf8').split(`\`\`\`${language}\n`)[1].split('```')[0];

export function startProject(app: string, source: string) {
  write(app, {
    'package.json': { name: 'app', private: true, type: 'module' },
    'eslint.config.mjs': snippetOf('README.md', 'js'),
    'common.config.cjs': `const tenantAudit = require('eslint-plugin-tenant-audit');
      module.exports = [
        require('typescript-eslint').configs.base,
        tenantAudit.configs.recommended,
        { plugins: { 'tenant-audit': tenantAudit } },
      ];`,
    'src/server.ts': server('await rt.httpDispatcher.tick();'),
  });
  install(app, '--save-dev', source, ...['eslint', 'typescript', 'typescript-eslint'].map(pinned));
}

/** What must hold of the package however it was installed. */
export function itWorksIn(app: string) {
  const npx = (...args: string[]) => attempt(app, 'npx', '--no-install', ...args);

  it('the command catches a route that calls the runtime’s tick, and passes the timer', () => {
    const { status, stdout } = npx('tenant-audit', 'check', '--format', 'json');
    expect(status).toBe(1);
    expect(JSON.parse(stdout).findings).toMatchObject([
      { rule: 'no-request-bypass', file: 'src/server.ts', line: 8 },
    ]);

    write(app, { 'fixed/server.ts': server('') });
    expect(npx('tenant-audit', 'check', 'fixed').status).toBe(0);
  });

  it.each(['eslint.config.mjs', 'common.config.cjs'])('so does the plugin, from %s', (config) => {
    const { stdout, stderr } = npx('eslint', '--config', config, '--format', 'json', 'src');
    expect(stderr).toBe('');
    expect(summarise(app, JSON.parse(stdout))).toEqual(['src/server.ts:8 no-request-bypass']);
  });

  it.each(['text', 'sarif', 'github', 'markdown', 'html'])('the %s format has all its files', (format) => {
    const { status, stdout } = npx('tenant-audit', 'check', '--format', format);
    expect([status, stdout]).toEqual([1, expect.stringContaining('no-request-bypass')]);
  });

  it('the runtime says which peer it lacks, and runs once that is added', () => {
    const open = () => attempt(app, process.execPath, '--input-type=module', '--eval', OPEN_RUNTIME);
    expect(open().stderr).toMatch(/npm install (knex|better-sqlite3)/);
    // A link to this repository's copy, which is compiled already.
    install(app, '--ignore-scripts', pinned('knex'), realpathSync('node_modules/better-sqlite3'));
    expect(open()).toMatchObject({ stdout: '1\n0\n', stderr: '' });
  });
}
