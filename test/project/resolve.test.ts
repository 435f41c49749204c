import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { link, tree } from '../support/tree.js';
import { load, modules, resolverOf } from './helpers.js';

describe('relative imports', () => {
  it.each([
    ['./a', 'src/a.ts'],
    ['./a.js', 'src/a.ts'],
    ['./a.ts', 'src/a.ts'],
    ['./a/', 'src/a/index.ts'],
    ['./esm.mjs', 'src/esm.mts'],
    ['./common.cjs', 'src/common.cts'],
    ['./view.js', 'src/view.tsx'],
    ['./plain', 'src/plain.js'],
    ['./user.service', 'src/user.service.ts'],
    ['./types', 'src/types.d.ts'],
    ['.', 'src/index.ts'],
    ['./data.json', 'skipped'],
    ['./data', 'skipped'],
    ['./style.css', 'skipped'],
    ['./logo.svg?url', 'skipped'],
    ['./gone', 'missing'],
  ])('%s is %s', (specifier, expected) => {
    const names = ['a.ts', 'a/index.ts', 'esm.mts', 'common.cts', 'view.tsx', 'plain.js', 'user.service.ts'];
    const root = tree({
      ...modules(...[...names, 'types.d.ts', 'index.ts'].map((name) => `src/${name}`)),
      'src/data.json': {},
    });
    expect(resolverOf(root, 'src/index.ts')(specifier)).toBe(expected);
  });

  it('finds CommonJS and dynamic imports', () => {
    const { files } = load(tree({ 'a.cjs': "const b = require('./b'); import('./c.mjs');" }));
    expect(files.get('a.cjs').specifiers).toEqual(['./b', './c.mjs']);
  });

  it('follows a linked folder and a linked file', () => {
    const root = tree({
      ...modules('shared/a.ts', 'shared/b.ts', 'app/main.ts'),
      'app/shared': link('../shared'),
      'app/c.ts': link('../shared/b.ts'),
    });
    expect(['./shared/a', './c'].map(resolverOf(root, 'app/main.ts'))).toEqual([
      'shared/a.ts',
      'shared/b.ts',
    ]);
  });

  it('reports source that lies outside the analysed folder', () => {
    const root = tree({ 'api/main.ts': "\nimport '../shared/db';", ...modules('shared/db.ts') });
    expect(load(join(root, 'api')).gaps).toEqual([
      {
        file: 'main.ts',
        line: 2,
        kind: 'unresolved-import',
        reason: 'imports "../shared/db", which lies outside the analysed folder',
      },
    ]);
  });
});

describe('packages', () => {
  it.each([
    ['express', 'package express'],
    ['@prisma/client/runtime', 'package @prisma/client'],
    ['node:fs/promises', 'package fs'],
    ['http', 'package http'],
    ['npm:hono@4/cors', 'package hono'],
    ['orm', 'package knex'],
  ])('%s is %s', (specifier, expected) => {
    const root = tree({ 'package.json': { dependencies: { orm: 'npm:knex@3' } }, ...modules('a.ts') });
    expect(resolverOf(root, 'a.ts')(specifier)).toBe(expected);
  });

  it('does not take an example for the dependency that it is named after', () => {
    const root = tree({
      'package.json': { dependencies: { express: '^5' } },
      'examples/express/package.json': { name: 'express' },
      ...modules('a.ts', 'examples/express/index.js'),
    });
    expect(resolverOf(root, 'a.ts')('express')).toBe('package express');
  });
});

describe('workspaces that are neither installed nor built', () => {
  const workspace = (declaration, manifest, files, range = '^1.0.0') =>
    resolverOf(
      tree({
        ...declaration,
        'apps/api/package.json': { name: 'api', dependencies: { '@acme/db': range } },
        'packages/db/package.json': { name: '@acme/db', ...manifest },
        ...modules('apps/api/main.ts'),
        ...Object.fromEntries(Object.entries(files).map(([file, text]) => [`packages/db/${file}`, text])),
      }),
      'apps/api/main.ts',
    );
  const NPM = { 'package.json': { workspaces: ['apps/*', 'packages/*'] } };

  it.each([
    ['npm', NPM, '^1.0.0'],
    ['yarn', { 'package.json': { workspaces: { packages: ['./packages/*/'] } } }, '1.0.0'],
    ['pnpm', { 'pnpm-workspace.yaml': "packages:\n  - 'packages/**' # all\n" }, '^1.0.0'],
    ['lerna', { 'lerna.json': { packages: ['packages/*'] } }, '^1.0.0'],
    ['workspace:', {}, 'workspace:*'],
    ['file:', {}, 'file:../../packages/db'],
  ])('links by %s', (_, declaration, range) => {
    const resolve = workspace(declaration, { main: 'dist/index.js' }, modules('src/index.ts'), range);
    expect(resolve('@acme/db')).toBe('packages/db/src/index.ts');
  });

  it('leaves a package that the workspace excludes to the registry', () => {
    const excluded = { 'package.json': { workspaces: ['packages/*', '!packages/db'] } };
    expect(workspace(excluded, {}, modules('index.ts'))('@acme/db')).toBe('package @acme/db');
  });

  it('follows conditions and patterns of `exports` from dist to source', () => {
    const exports = {
      '.': { types: './dist/main.d.ts', import: { default: './dist/esm/main.mjs' } },
      './outbox': { browser: './dist/stub.js', node: './dist/queue/outbox.js' },
      './models/*': './dist/models/*.js',
    };
    const files = modules('src/main.ts', 'src/stub.ts', 'src/queue/outbox.ts', 'src/models/user/index.ts');
    expect(
      ['', '/outbox', '/models/user/index', '/gone'].map((subpath) =>
        workspace(NPM, { exports }, files)(`@acme/db${subpath}`),
      ),
    ).toEqual([
      'packages/db/src/main.ts',
      'packages/db/src/queue/outbox.ts',
      'packages/db/src/models/user/index.ts',
      'missing',
    ]);
  });

  it("maps output to source by the package's tsconfig", () => {
    const resolve = workspace(
      NPM,
      { main: 'target/entry.js' },
      {
        'tsconfig.build.json': { compilerOptions: { rootDir: 'code', outDir: 'target' } },
        ...modules('code/entry.ts', 'code/deep/file.ts'),
      },
    );
    expect(['@acme/db', '@acme/db/target/deep/file'].map(resolve)).toEqual([
      'packages/db/code/entry.ts',
      'packages/db/code/deep/file.ts',
    ]);
  });

  it('prefers the source when the package has been built', () => {
    const files = modules('src/index.ts', 'dist/index.js', 'dist/index.d.ts');
    const resolve = workspace(NPM, { main: 'dist/index.js', types: 'dist/index.d.ts' }, files);
    expect(resolve('@acme/db')).toBe('packages/db/src/index.ts');
  });

  it('says that a workspace package which is not there is missing', () => {
    const root = tree({ 'package.json': { dependencies: { db: 'workspace:*' } }, ...modules('a.ts') });
    expect(resolverOf(root, 'a.ts')('db')).toBe('missing');
  });

  it('follows `imports`, and a package’s own name', () => {
    const root = tree({
      'package.json': {
        name: 'app',
        exports: { './db': './dist/db.js' },
        imports: { '#lib/*': { default: './dist/lib/*.js' }, '#orm': 'knex' },
      },
      ...modules('src/db.ts', 'src/lib/a.ts'),
    });
    expect(['#lib/a', '#orm', '#gone', 'app/db'].map(resolverOf(root, 'src/db.ts'))).toEqual([
      'src/lib/a.ts',
      'package knex',
      'missing',
      'src/db.ts',
    ]);
  });
});

describe('tsconfig', () => {
  const paths = (map, rest = {}) => ({ compilerOptions: { paths: map, ...rest } });

  it('takes the longest pattern of `paths`, and the first target that is there', () => {
    const root = tree({
      'tsconfig.json': paths({ '@/*': ['./gone/*', './src/*'], '@/db/*': ['./database/*'] }),
      ...modules('src/a.ts', 'src/db/b.ts', 'database/b.ts'),
    });
    expect(['@/a', '@/db/b', '@/gone'].map(resolverOf(root, 'src/a.ts'))).toEqual([
      'src/a.ts',
      'database/b.ts',
      'missing',
    ]);
  });

  it('resolves from `baseUrl`, where a built-in module still wins', () => {
    const root = tree({
      'jsconfig.json': { compilerOptions: { baseUrl: 'src' } },
      ...modules('src/db/a.js', 'src/http.js'),
    });
    expect(['db/a', 'http', 'knex'].map(resolverOf(root, 'src/http.js'))).toEqual([
      'src/db/a.js',
      'package http',
      'package knex',
    ]);
  });

  it('applies a list of bases in order, past one that is not installed and a cycle', () => {
    const root = tree({
      'tsconfig.json': {
        extends: ['./config/first', '@tsconfig/node20/tsconfig.json', './config/last.json'],
      },
      'config/first.json': paths({ '~/*': ['../old/*'] }),
      'config/last.json': { extends: '../tsconfig.json', ...paths({ '~/*': ['../src/*'] }) },
      ...modules('src/a.ts', 'old/a.ts'),
    });
    expect(resolverOf(root, 'src/a.ts')('~/a')).toBe('src/a.ts');
  });

  it('finds a base in a workspace package, with ${configDir}', () => {
    const root = tree({
      'package.json': { workspaces: ['*'] },
      'presets/package.json': { name: '@acme/tsconfig' },
      'presets/base.json': paths({ '~/*': ['${configDir}/src/*'] }),
      'api/tsconfig.json': { extends: '@acme/tsconfig/base.json' },
      ...modules('api/src/a.ts'),
    });
    expect(resolverOf(root, 'api/src/a.ts')('~/a')).toBe('api/src/a.ts');
  });

  it('gives each referenced project its own aliases', () => {
    const root = tree({
      'tsconfig.json': {
        files: [],
        references: [{ path: './config/web.json' }, { path: './config/api.json' }],
      },
      'config/web.json': { include: ['../web'], ...paths({ '@/*': ['../web/*'] }) },
      'config/api.json': { include: ['../api/**/*.ts'], ...paths({ '@/*': ['../api/*'] }) },
      ...modules('web/db.ts', 'api/db.ts'),
    });
    expect(resolverOf(root, 'api/db.ts')('@/db')).toBe('api/db.ts');
    expect(resolverOf(root, 'web/db.ts')('@/db')).toBe('web/db.ts');
  });

  it('follows an import of a referenced project’s output, though it has no manifest', () => {
    const root = tree({
      'api/tsconfig.json': { references: [{ path: '../core' }], ...paths({ core: ['../core/out/index'] }) },
      'core/tsconfig.json': { compilerOptions: { composite: true, rootDir: 'src', outDir: 'out' } },
      ...modules('api/main.ts', 'core/src/index.ts'),
    });
    expect(['core', '../core/out/index.js'].map(resolverOf(root, 'api/main.ts'))).toEqual([
      'core/src/index.ts',
      'core/src/index.ts',
    ]);
  });

  it('merges `rootDirs`', () => {
    const root = tree({
      'tsconfig.json': { compilerOptions: { rootDirs: ['src', 'extra'] } },
      ...modules('src/a.ts', 'extra/b.ts'),
    });
    expect(resolverOf(root, 'src/a.ts')('./b')).toBe('extra/b.ts');
  });

  it('reports a tsconfig or a manifest that does not parse', () => {
    const root = tree({
      'tsconfig.json': '{\n"compilerOptions": {',
      'package.json': '{ name }',
      'a.ts': "import '@/b';",
    });
    expect(load(root).gaps).toMatchObject([
      { file: 'package.json', reason: expect.stringContaining('not valid JSON') },
      { file: 'tsconfig.json', line: 2 },
    ]);
  });
});

describe('aliases outside a tsconfig', () => {
  const files = modules('src/main.ts', 'src/jobs/index.ts', 'src/jobs/rake.ts');

  it.each([
    ['vite.config.ts', "export default { resolve: { alias: { '@jobs': '/src/jobs' } } };"],
    [
      'vite.config.ts',
      "const alias = [{ find: '@jobs', replacement: fileURLToPath(new URL('./src/jobs', import.meta.url)) }]; export default { resolve: { alias } };",
    ],
    [
      'webpack.config.js',
      "const src = path.resolve(__dirname, 'src'); module.exports = { resolve: { alias: { '@jobs': path.join(src, 'jobs') } } };",
    ],
    [
      'next.config.mjs',
      "export default { webpack(config) { config.resolve.alias['@jobs'] = `${dir}/src/jobs`; } };",
    ],
    ['rollup.config.js', "export default { plugins: [alias({ entries: { '@jobs': './src/jobs' } })] };"],
    ['svelte.config.js', "export default { kit: { alias: { '@jobs/*': 'src/jobs/*' } } };"],
    ['package.json', { _moduleAliases: { '@jobs': 'src/jobs' } }],
    ['deno.json', { imports: { '@jobs': './src/jobs/index.ts', '@jobs/': './src/jobs/' } }],
  ])('%s: %j', (name, config) => {
    const resolve = resolverOf(tree({ ...files, [name]: config }), 'src/main.ts');
    expect(['@jobs', '@jobs/rake', '@jobs/gone', '@other/rake'].map(resolve)).toEqual([
      'src/jobs/index.ts',
      'src/jobs/rake.ts',
      'missing',
      'package @other/rake',
    ]);
  });

  it('takes an alias with a target that cannot be read for missing, and leaves a dependency alone', () => {
    const root = tree({
      ...files,
      'package.json': { dependencies: { react: '*' } },
      'vite.config.ts': "export default { resolve: { alias: { jobs: locate(), react: './src/jobs' } } };",
    });
    expect(['jobs/rake', 'react'].map(resolverOf(root, 'src/main.ts'))).toEqual(['missing', 'package react']);
  });

  it("follows Deno's packages, import map and workspace", () => {
    const root = tree({
      ...modules('src/main.ts', 'src/jobs/rake.ts', 'shed/mod.ts'),
      'deno.jsonc': '// The yard\n{ "importMap": "./map.json", "workspace": ["./shed"] }',
      'map.json': { imports: { web: 'npm:hono@4', 'jobs/': './src/jobs/' } },
      'shed/deno.json': { name: '@yard/shed', exports: './mod.ts' },
    });
    expect(
      ['web', 'web/streaming', 'jobs/rake.ts', '@yard/shed'].map(resolverOf(root, 'src/main.ts')),
    ).toEqual(['package hono', 'package hono', 'src/jobs/rake.ts', 'shed/mod.ts']);
  });

  it("knows a framework's own only in a package that depends on it", () => {
    const root = tree({
      ...modules('web/src/main.ts', 'web/src/lib/db.ts', 'api/src/main.ts', 'api/src/lib/db.ts'),
      'web/package.json': { devDependencies: { '@sveltejs/kit': '*' } },
      'api/package.json': {},
    });
    const from = (file: string) => ['$lib/db', '$env/static/private', './$types'].map(resolverOf(root, file));
    expect(from('web/src/main.ts')).toEqual([
      'web/src/lib/db.ts',
      'package @sveltejs/kit',
      'package @sveltejs/kit',
    ]);
    expect(from('api/src/main.ts')).toEqual(['missing', 'missing', 'missing']);
  });
});

it('tries moduleSuffixes in their order', () => {
  const root = tree({
    ...modules('main.ts', 'a.ts', 'a.node.ts', 'b.ts', 'c/index.ts', 'c/index.node.ts'),
    'tsconfig.json': { compilerOptions: { moduleSuffixes: ['.node', ''], paths: { '~/*': ['./*'] } } },
  });
  expect(['./a.js', '~/a', './b', './c'].map(resolverOf(root, 'main.ts'))).toEqual([
    'a.node.ts',
    'a.node.ts',
    'b.ts',
    'c/index.node.ts',
  ]);
});
