import { execFileSync, spawnSync } from 'node:child_process';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ESLint, Linter } from 'eslint';
import { ESLint as ESLint9 } from 'eslint-9';
import { describe, expect, it, vi } from 'vitest';
import plugin from '../../rules/index.js';
import { link, tree, write } from '../support/tree.js';
import { APP, CLEAN, CONFIG, LEAK, LEAKY, linterFor, OUTBOX, routes, summarise } from './helpers.js';

const { recommended, strict } = plugin.configs;
const settings = (values: object) => ({ settings: { 'tenant-audit': values } });
const under = (folder: string, files: object) =>
  Object.fromEntries(Object.entries(files).map(([file, content]) => [`${folder}/${file}`, content]));

describe.each([
  ['ESLint 10', ESLint, '10.'],
  ['ESLint 9', ESLint9, '9.'],
])('%s', (_, Class, major) => {
  it('reports a bypass at its site and in the handler, and only once a route reaches it', async () => {
    expect(Class.version.startsWith(major)).toBe(true);
    expect(await linterFor(tree(CLEAN), [recommended], Class).files()).toEqual([]);
    expect(await linterFor(tree(LEAKY), [recommended], Class).files()).toEqual(LEAK);
  });

  it('says the same with type-aware parsing', async () => {
    const root = tree({ ...LEAKY, 'tsconfig.json': {} });
    const typed = { languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: root } } };
    expect(await linterFor(root, [recommended, typed], Class).files()).toEqual(LEAK);
  });

  it("reads CommonJS with ESLint's own parser", async () => {
    const root = tree({
      'package.json': APP['package.json'],
      'jobs.cjs': "exports.run = (engine) => engine.delete('job', { multi: true, bypassTenantAudit: true });",
      'server.cjs':
        "const app = require('express')();\napp.post('/run', (req) => require('./jobs.cjs').run(req.engine));",
    });
    expect(await linterFor(root, [recommended], Class).files()).toEqual([
      'jobs.cjs:1 no-request-bypass',
      'server.cjs:2 no-request-bypass',
    ]);
  });
});

it('gives the same reports under --concurrency', () => {
  const url = (specifier: string) => JSON.stringify(pathToFileURL(resolve(specifier)));
  const root = tree({
    ...LEAKY,
    'eslint.config.mjs': `import plugin from ${url('dist/rules/index.js')};
      import parser from ${url('node_modules/@typescript-eslint/parser/dist/index.js')};
      export default [{ languageOptions: { parser } }, plugin.configs.recommended];`,
  });
  const args = [resolve('node_modules/eslint/bin/eslint.js'), '--concurrency', '2', '--format', 'json'];
  const { status, stdout } = spawnSync(process.execPath, args, { cwd: root, encoding: 'utf8' });
  expect([status, summarise(root, JSON.parse(stdout))]).toEqual([1, LEAK]);
});

describe('a report', () => {
  function rangeOf(text: string, { line, column, endColumn }) {
    const lines = text.replace('\uFEFF', '').split('\n');
    return lines[line - 1].slice(column - 1, endColumn - 1);
  }

  it('names the route, and each end names the other', async () => {
    const lint = linterFor(tree(LEAKY));
    const [site] = await lint.text('src/outbox.ts', OUTBOX);
    const [handler] = await lint.text('src/routes.ts', routes('claim();'));
    expect(site.message).toMatch(/POST \/flush.*src\/routes\.ts:\d/);
    expect(handler.message).toContain('src/outbox.ts:5');
  });

  it('marks a call once, however many bypasses it leads to', async () => {
    const root = tree({
      ...LEAKY,
      'src/outbox.ts': OUTBOX.replace(/ {2}return (.*)\n/, '  $1\n  $1\n  $1\n'),
    });
    expect(await linterFor(root).text('src/routes.ts', routes('claim();'))).toMatchObject([
      { message: expect.stringContaining('It leads to 2 more bypasses.') },
    ]);
  });

  it('shortens a long path in the middle', async () => {
    const hops = [...'abcdef'].map((name, at) => `function ${name}() { ${'bcdef'[at] ?? 'claim'}(); }`);
    const root = tree({ ...LEAKY, 'src/routes.ts': routes('a();') + hops.join('\n') });
    const [{ message }] = await linterFor(root).text('src/outbox.ts', OUTBOX);
    expect(message).toMatch(/Path: POST \/flush \(src\/routes\.ts:4\) → .+ → a → 4 more → f → claim\.$/);
  });

  it.each([
    ['plain text', (text) => text],
    ['a byte order mark and CRLF', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
    ['astral characters', (text) => text.replace('  claim();', '  /* 🦆 */ claim();')],
  ])('has a tight range in a file with %s', async (_, save) => {
    const text = save(routes('claim();'));
    const [message] = await linterFor(tree({ ...LEAKY, 'src/routes.ts': text })).text('src/routes.ts', text);
    expect(rangeOf(text, message)).toMatch(/^claim(\(\))?$/);
  });

  it("spells out the control characters of a route's label", async () => {
    const root = tree({
      ...LEAKY,
      'src/routes.ts': routes('claim();').replace('/flush', '/\\x1b[2J{{message}}'),
    });
    const [{ message }] = await linterFor(root).text('src/outbox.ts', OUTBOX);
    expect(message).toContain('/\\u001b[2J{{message}}');
  });

  it('is cleared at both ends by a waiver at the site', async () => {
    const waived = OUTBOX.replace(
      '  return',
      '  // tenant-audit: allow no-request-bypass -- for operators\n  return',
    );
    expect(await linterFor(tree({ ...LEAKY, 'src/outbox.ts': waived })).files()).toEqual([]);
  });
});

describe('which rules are on', () => {
  const DROPPED = {
    ...APP,
    'src/a.ts': `import { app, engine } from './app.js';
const close = (id: string, tenantId: string) => engine.update('task', { by: tenantId }, { where: { id } });
app.post('/close', (req) => close(req.body.id, req.user.tenantId));
app.get('/all', () => engine.find('task', {}));`,
  };

  it('a site goes to the next rule when ESLint has the first one off', async () => {
    const root = tree(DROPPED);
    const off = { rules: { 'tenant-audit/no-dropped-tenant': 'off' } };
    expect(await linterFor(root).files()).toEqual(['src/a.ts:2 no-dropped-tenant']);
    expect(await linterFor(root, [recommended, off]).files()).toEqual([
      'src/a.ts:2 require-tenant-classification',
    ]);
  });

  it('`strict` needs no config file, and the config file can switch a rule off', async () => {
    const root = tree({ ...DROPPED, [CONFIG]: { rules: { 'no-dropped-tenant': 'off' } } });
    expect(await linterFor(root, [strict]).files()).toEqual([
      'src/a.ts:2 require-tenant-classification',
      'src/a.ts:4 no-unscoped-read',
    ]);
  });
});

describe('the project of a file', () => {
  it('is its own, among several in one process', async () => {
    const root = tree({ ...under('a', LEAKY), ...under('b', CLEAN) });
    expect(await linterFor(root).files()).toEqual(LEAK.map((report) => `a/${report}`));
  });

  const SPLIT = {
    ...under('jobs', { ...APP, 'src/outbox.ts': OUTBOX }),
    ...under('api', { ...APP, 'src/routes.ts': routes('claim();', '../../jobs/src/outbox.js') }),
  };

  it('is the whole workspace, when ESLint runs in one package', async () => {
    const root = tree({ ...SPLIT, 'package.json': { workspaces: ['*'] } });
    expect(await linterFor(join(root, 'jobs')).files()).toEqual([LEAK[0]]);
  });

  it('is the package that ESLint runs in, when that holds other packages', async () => {
    expect(await linterFor(tree({ ...SPLIT, 'package.json': {} })).files('jobs')).toEqual([
      `jobs/${LEAK[0]}`,
    ]);
  });

  it('is the folder that ESLint runs in, when there is no manifest', async () => {
    const root = tree({
      'jobs/app.ts': APP['src/app.ts'],
      'jobs/outbox.ts': OUTBOX,
      'api/app.ts': APP['src/app.ts'],
      'api/routes.ts': routes('claim();', '../jobs/outbox.js'),
    });
    expect(await linterFor(root).files('jobs')).toEqual(['jobs/outbox.ts:5 no-request-bypass']);
  });

  it('is the one that the settings name', async () => {
    const cwd = join(tree(SPLIT), 'jobs');
    expect(await linterFor(cwd).files()).toEqual([]);
    expect(await linterFor(cwd, [recommended, settings({ root: '..' })]).files()).toEqual([LEAK[0]]);
  });

  it('is found through a symbolic link', async () => {
    const root = tree({ ...LEAKY, alias: link('src') });
    expect(await linterFor(root).text('alias/outbox.ts', OUTBOX)).toMatchObject([{ messageId: 'site' }]);
  });

  it('takes in text with no file name', () => {
    const text =
      "require('express')().post('/', (req) => req.engine.delete('a', { bypassTenantAudit: true }));";
    const messages = new Linter({ cwd: tree(APP) }).verify(text, [recommended]);
    expect(messages).toMatchObject([{ ruleId: 'tenant-audit/no-request-bypass', messageId: 'site' }]);
  });

  it('leaves out tests and ignored files, as the command does', async () => {
    const careless = "import { engine } from '../src/app.js';\nengine.delete('job', { multi: true });";
    const files = ['test/seed.ts', 'src/a.test.ts', 'legacy/a.ts', 'src/seed.ts'].map((file) => [
      file,
      careless,
    ]);
    const root = tree({
      ...APP,
      ...Object.fromEntries(files),
      'test/tsconfig.json': {},
      [CONFIG]: { ignore: ['legacy'] },
    });
    expect(await linterFor(root).files()).toEqual(['src/seed.ts:2 require-tenant-classification']);
  });
});

describe('a file that cannot be checked is reported, once', () => {
  const deep = `x = ${'!'.repeat(600)}y;`;

  it.each([
    ['an invalid config', { [CONFIG]: { tenantKey: [] } }, {}, 'Did you mean "tenantKeys"?'],
    ['a corrupt baseline', { 'tenant-audit.baseline.json': '<<<' }, {}, 'tenant-audit.baseline.json'],
    ['a limit', { 'src/a.ts': deep }, {}, 'levels deep'],
    ['an unknown setting', {}, { rot: '.' }, 'Did you mean "root"?'],
    ['a misplaced setting', {}, { tenantKeys: ['teamId'] }, `belongs in ${CONFIG}`],
    ['a missing config', {}, { config: 'gone.json' }, 'no such file'],
    ['a root elsewhere', { 'other/b.ts': '' }, { root: 'other' }, 'lies outside'],
  ])('%s', async (_, files, values, cause) => {
    const root = tree({ ...APP, 'src/a.ts': '', ...files });
    expect(await linterFor(root, [recommended, settings(values)]).files('src/a.ts')).toEqual([
      expect.stringContaining(cause),
    ]);
  });

  it('a kind of file that is not read', async () => {
    const lint = linterFor(tree(APP), [{ ...recommended, files: ['**/*.vue'] }]);
    expect(await lint.text('src/a.vue', '')).toMatchObject([{ messageId: 'unchecked' }]);
  });

  it('a fault in the analysis, after which the next run recovers', async () => {
    const { Audit } = await import('../../rules/census/audit.js');
    const lint = linterFor(tree(LEAKY));
    vi.spyOn(Audit.prototype, 'diagnostics').mockImplementationOnce(() => {
      throw new TypeError('broken');
    });
    expect(await lint.files('src/outbox.ts')).toEqual([expect.stringMatching(/fault in the plugin.*broken/)]);
    expect(await lint.files()).toEqual(LEAK);
  });
});

describe('the baseline', () => {
  function accepted() {
    const root = tree(LEAKY);
    execFileSync(process.execPath, [resolve('dist/rules/gate/bin.js'), 'baseline', root], { stdio: 'pipe' });
    return root;
  }

  it('hides what it accepts at both ends, unless the settings ask for everything', async () => {
    const root = accepted();
    expect(await linterFor(root).files()).toEqual([]);
    expect(await linterFor(root, [recommended, settings({ baseline: false })]).files()).toEqual(LEAK);
  });

  it('does not hide a second, identical call', async () => {
    const twice = OUTBOX.replace(/ {2}return (.*)\n/, '  $1\n  $1\n');
    expect(await linterFor(accepted()).text('src/outbox.ts', twice)).toMatchObject([{ line: 6 }]);
  });

  it('does not hide a new route into an accepted bypass', async () => {
    const root = accepted();
    write(root, { 'src/admin.ts': routes('claim();').replace('/flush', '/admin') });
    const [{ message }] = await linterFor(root).text('src/outbox.ts', OUTBOX);
    expect(message).toContain('The baseline accepts it, but not for POST /admin.');
  });
});
