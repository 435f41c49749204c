import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { link, tree } from '../support/tree.js';
import { filesOf, load, modules } from './helpers.js';

const CONFIG = 'tenant-audit.config.json';

describe('which files are analysed', () => {
  it('takes every TypeScript, JavaScript and component file, sorted, with no manifest or tsconfig', () => {
    const sources = ['a.cjs', 'b.cts', 'c.d.ts', 'd.js', 'e.jsx', 'f.mjs', 'g.mts', 'h.ts', 'i.tsx'];
    expect(filesOf(tree(modules(...sources.toReversed(), 'notes.md', 'view.vue')))).toEqual([
      ...sources,
      'view.vue',
    ]);
  });

  it.each([
    'src/a.test.ts',
    'src/a.spec.js',
    'src/a.e2e-spec.ts',
    'src/a.stories.tsx',
    'src/__tests__/a.ts',
    'src/__mocks__/a.ts',
    'src/__test_utils__/a.ts',
    'src/test-utils/seed.ts',
    'src/testHelpers.ts',
    'src/setupTests.ts',
    'src/store.mock.ts',
    'test/helper.ts',
    'fixtures/app/a.ts',
    'dist/a.js',
    'build/a.js',
    'coverage/a.js',
    '.next/a.js',
    'public/vendor.min.js',
    'node_modules/x/index.js',
    'vitest.config.ts',
  ])('leaves out %s', (file) => {
    expect(filesOf(tree(modules(file, 'src/main.ts')))).toEqual(['src/main.ts']);
  });

  it.each([
    'src/build/run.ts',
    'src/coverage/policy.ts',
    'app/api/webhooks/test/route.ts',
    'app/.well-known/route.ts',
    'app/.server/db.ts',
    'src/latest.ts',
    'src/latest-utils.ts',
    'src/contest/a.ts',
  ])('keeps %s, which only looks like a test or output', (file) => {
    expect(filesOf(tree(modules(file)))).toEqual([file]);
  });

  it('keeps a workspace package that is called build', () => {
    const root = tree({ 'packages/build/package.json': {}, ...modules('packages/build/index.js') });
    expect(filesOf(root)).toEqual(['packages/build/index.js']);
  });

  it('takes in a file named like a test once analysed code imports it', () => {
    const root = tree({
      'src/main.ts': "import './test/routes';",
      'src/test/routes.ts': "import './deeper';",
      ...modules('src/test/deeper.ts', 'src/test/unused.ts', 'src/test/a.test.ts'),
    });
    expect(filesOf(root)).toEqual(['src/main.ts', 'src/test/deeper.ts', 'src/test/routes.ts']);
  });

  it('reports a source folder that is left out on its name alone, until the config decides', () => {
    const files = modules('src/main.ts', 'src/exams/tests/grade.ts');
    expect(load(tree(files)).gaps).toEqual([
      {
        file: 'src/exams/tests',
        line: 1,
        kind: 'assumed-tests',
        reason: expect.stringContaining('by its name alone'),
      },
    ]);
    expect(load(tree({ ...files, [CONFIG]: { ignore: ['src/exams/tests'] } })).gaps).toEqual([]);
    const included = load(tree({ ...files, [CONFIG]: { include: ['src/exams/tests'] } }));
    expect([included.files.size, included.gaps]).toEqual([2, []]);
  });

  it("leaves out what the compiler wrote beside a source, or into a tsconfig's outDir", () => {
    const root = tree({
      'tsconfig.json': { compilerOptions: { outDir: 'lib' }, include: ['src'] },
      ...modules('src/a.ts', 'src/a.js', 'src/a.d.ts', 'src/plain.js', 'lib/a.js'),
    });
    expect(filesOf(root)).toEqual(['src/a.ts', 'src/plain.js']);
  });

  it('collects schemas and the dependencies of every package', () => {
    const project = load(
      tree({
        'package.json': { devDependencies: { knex: '3' } },
        'api/package.json': { dependencies: { hono: '4' } },
        'api/schema.prisma': 'model A {}',
        'db/001.sql': 'create table a ();',
        'test/seed.sql': 'create table b ();',
      }),
    );
    expect([...project.schemas.keys()]).toEqual(['api/schema.prisma', 'db/001.sql']);
    expect(Object.fromEntries(project.dependencies)).toEqual({ hono: ['4'], knex: ['3'] });
  });
});

describe('the config’s globs', () => {
  it.each(['legacy', './legacy/', '/legacy', 'legacy/**', 'legacy\\old', '**/old/*.ts'])(
    'ignores %s',
    (glob) => {
      const root = tree({ [CONFIG]: { ignore: [glob] }, ...modules('legacy/old/a.ts', 'src/a.ts') });
      expect(filesOf(root)).toEqual(['src/a.ts']);
    },
  );

  it('reads a folder with brackets or parentheses as it is written', () => {
    const root = tree({
      [CONFIG]: { ignore: ['app/[id]', 'app/(admin)/**'] },
      ...modules('app/[id]/a.ts', 'app/(admin)/a.ts', 'app/admin/a.ts', 'app/i/a.ts'),
    });
    expect(filesOf(root)).toEqual(['app/admin/a.ts', 'app/i/a.ts']);
  });

  it('reads them from the folder of the config when a part of the project is analysed', () => {
    const root = tree({
      [CONFIG]: { ignore: ['api/old'], implementations: ['api/driver'] },
      ...modules('api/old/a.ts', 'api/driver/sql.ts', 'api/main.ts'),
    });
    const project = load(join(root, 'api'));
    expect([...project.files.keys()]).toEqual(['driver/sql.ts', 'main.ts']);
    expect([...project.files.keys()].filter(project.isImplementation)).toEqual(['driver/sql.ts']);
  });
});

describe('git’s ignore rules', () => {
  const git = (root: string, ...args: string[]) => execFileSync('git', args, { cwd: root, stdio: 'pipe' });

  it('follows nested files and negations, in a file saved with CRLF', () => {
    const root = tree({
      '.gitignore': '*.gen.ts\r\ntmp/\r\n',
      'src/.gitignore': '!keep.gen.ts\n/local.ts\n',
      ...modules('a.gen.ts', 'local.ts', 'tmp/a.ts', 'src/keep.gen.ts', 'src/b.gen.ts', 'src/local.ts'),
    });
    expect(filesOf(root)).toEqual(['local.ts', 'src/keep.gen.ts']);
  });

  it('keeps a file that git tracks in spite of a pattern', () => {
    const root = tree({ '.gitignore': 'logs\n', ...modules('src/logs/routes.ts', 'src/logs/scratch.ts') });
    git(root, 'init');
    git(root, 'add', '-f', 'src/logs/routes.ts');
    expect(filesOf(root)).toEqual(['src/logs/routes.ts']);
  });

  it('applies the rules from above, unless they hide the folder that was asked for', () => {
    const root = tree({
      '.gitignore': '*.gen.ts\nvendor\n',
      ...modules('api/a.ts', 'api/a.gen.ts', 'vendor/app/a.ts'),
    });
    git(root, 'init');
    expect(filesOf(join(root, 'api'))).toEqual(['a.ts']);
    expect(filesOf(join(root, 'vendor/app'))).toEqual(['a.ts']);
  });

  it('gives way to `include`', () => {
    const root = tree({
      '.gitignore': 'generated\n',
      [CONFIG]: { include: ['generated/routes.ts'] },
      ...modules('generated/routes.ts', 'generated/client.ts'),
    });
    expect(filesOf(root)).toEqual(['generated/routes.ts']);
  });
});

describe('symbolic links', () => {
  it('ends on cycles, and knows each file once, by its real path', () => {
    const root = tree({
      ...modules('src/a.ts'),
      'src/up': link('..'),
      'src/self': link('self'),
      alias: link('src'),
      'b.ts': link('src/a.ts'),
    });
    expect(filesOf(root)).toEqual(['src/a.ts']);
  });

  it('follows a link out of the project, and a root that is itself a link', () => {
    const root = tree({ ...modules('shared/a.ts'), 'app/shared': link('../shared'), via: link('app') });
    expect(filesOf(join(root, 'via'))).toEqual(['shared/a.ts']);
  });

  it('reports a source file that leads nowhere, but not an editor’s lock', () => {
    const { gaps } = load(tree({ 'a.ts': link('gone.ts'), '.#b.ts': link('user@host') }));
    expect(gaps).toEqual([
      { file: 'a.ts', line: 1, kind: 'unreadable-file', reason: 'a symbolic link that leads nowhere' },
    ]);
  });

  it('never opens a pipe', () => {
    const root = tree(modules('a.ts'));
    execFileSync('mkfifo', [join(root, 'pipe.ts')]);
    expect(filesOf(root)).toEqual(['a.ts']);
  });
});
