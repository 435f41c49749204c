import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { findProjectRoot } from '../../rules/project/find-root.js';
import { ENCODINGS } from '../support/encodings.js';
import { tree } from '../support/tree.js';
import { load, modules, resolverOf } from './helpers.js';

const SOURCE = "import '@/b';\nexport const café = 'crème';\n";

describe.each(Object.entries(ENCODINGS))('%s', (_, encode) => {
  it('gives the facts and the text of a clean source file', () => {
    const project = load(tree({ 'clean.ts': SOURCE, 'saved.ts': encode(SOURCE) }));
    expect(project.files.get('saved.ts')).toEqual(project.files.get('clean.ts'));
    expect(project.text('saved.ts')).toBe(SOURCE);
  });

  it('is read in a tsconfig, with comments and trailing commas', () => {
    const tsconfig = '{\r\n// aliases\r\n"compilerOptions": { "paths": { "@/*": ["./é/*"], }, },\r\n}';
    const root = tree({ 'tsconfig.json': encode(tsconfig), 'a.ts': SOURCE, ...modules('é/b.ts') });
    expect(resolverOf(root, 'a.ts')('@/b')).toBe('é/b.ts');
  });
});

it('loads from folders with spaces, brackets and accents', () => {
  const folder = 'Mes projets [2] (été) {a,b}';
  const root = tree({
    [`${folder}/package.json`]: { workspaces: ['packages/*'], dependencies: { db: '1' } },
    [`${folder}/packages/[db]/package.json`]: { name: 'db' },
    ...modules(`${folder}/packages/[db]/index.ts`, `${folder}/app/[id]/route.ts`),
  });
  expect(resolverOf(join(root, folder), 'app/[id]/route.ts')('db')).toBe('packages/[db]/index.ts');
});

describe('what cannot be analysed is named', () => {
  it.each([
    ['a syntax error', 'const a = 1;\nconst = ;', 2, /does not parse/],
    ['a file over the size limit', `// ${'x'.repeat(11 * 2 ** 20)}`, 1, /11\.0 MB, over .* limit of 10 MB/],
    ['deep nesting', `x = ${'['.repeat(50_000)}${']'.repeat(50_000)}`, 1, /nested more than \d+ levels/],
    ['a binary file', Buffer.from([0x47, 0x40, 0x11, 0x10, 0, 0x42, 0xf0, 0x25, 0, 1]), 1, /does not parse/],
  ])('%s', (_, content, line, reason) => {
    const project = load(tree({ 'bad.ts': content, ...modules('good.ts') }));
    expect(project.unreadable).toEqual([
      { file: 'bad.ts', line, kind: 'unreadable-file', reason: expect.stringMatching(reason) },
    ]);
    expect(project.files.has('good.ts')).toBe(true);
  });

  it('a minified bundle is a gap, and embedded data is not', () => {
    const project = load(
      tree({ 'bundle.js': 'var a=1;b(a);'.repeat(3000), 'data.js': `x = '${'A'.repeat(40_000)}';` }),
    );
    expect(project.gaps).toEqual([
      { file: 'bundle.js', line: 1, kind: 'bundle', reason: 'left out as a minified bundle' },
    ]);
    expect([[...project.files.keys()], project.unreadable]).toEqual([['data.js'], []]);
  });

  it('a folder that is not there, or is a file', () => {
    const root = tree(modules('a.ts'));
    expect(() => load(join(root, 'gone'))).toThrow(/Cannot analyse .*gone: no such file or folder/);
    expect(() => load(join(root, 'a.ts'))).toThrow(/it is a file/);
  });
});

describe('the project around a sub-folder', () => {
  const WORKSPACE = { 'package.json': { workspaces: ['packages/*'] }, 'packages/a/package.json': {} };

  it.each([
    ['its package', { 'package.json': {} }, 'src/deep', ''],
    ['its workspace', WORKSPACE, 'packages/a/src', ''],
    [
      'the nearest config',
      { ...WORKSPACE, 'packages/tenant-audit.config.json': {} },
      'packages/a',
      'packages',
    ],
    ['a package that is no member', { ...WORKSPACE, 'tools/package.json': {} }, 'tools/src', 'tools'],
    [
      'a fixture project',
      { 'tenant-audit.config.json': {}, 'test/app/package.json': {} },
      'test/app',
      'test/app',
    ],
    ['a tsconfig', { 'tsconfig.json': {} }, 'src', ''],
    ['its repository', { '.git/HEAD': '' }, 'src', ''],
  ])('is %s', (_, files, start, expected) => {
    const root = tree({ ...files, ...modules(`${start}/a.ts`) });
    expect(findProjectRoot(join(root, start))).toBe(join(root, expected));
  });
});
