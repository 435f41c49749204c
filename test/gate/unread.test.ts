import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { BUILT_IN_ADAPTERS } from '../../rules/adapters/built-in.js';
import { DATA_LIBRARIES } from '../../rules/adapters/data/index.js';
import { KNOWN_LIBRARIES } from '../../rules/adapters/unread.js';
import { matchesAny } from '../../rules/program/wildcards.js';
import { type Files, link, tree } from '../support/tree.js';
import { backend, outcomeOf, refusal, run } from './support/command.js';

const CONFIG = 'tenant-audit.config.json';

describe('a known library with no adapter', () => {
  const USE = {
    'src/legacy.ts': "import { Model } from 'objection';\nexport const all = () => Model.query();",
  };
  const unreadOf = async (files: Files) =>
    (await outcomeOf(backend(files), 'census')).gaps.flatMap(({ library }) => library ?? []);

  it('is none that a built-in adapter reads', () => {
    const read = [...DATA_LIBRARIES, ...BUILT_IN_ADAPTERS.filter(({ entries }) => entries)].flatMap(
      ({ packages = [] }) => packages,
    );
    const names = [...KNOWN_LIBRARIES.map(({ name }) => name), 'express'];
    expect(names.filter((name) => matchesAny(read, name))).toEqual(['express']);
  });

  it('is named in the summary line, and passes under recommended', async () => {
    const { code, stdout } = await run(backend(USE), []);
    expect([code, stdout]).toEqual([0, expect.stringContaining('No findings; not read: objection.')]);
    expect((await run(backend(), [])).stdout).toContain('No findings.');
  });

  it('is exit 2 under strict, until it is acknowledged', async () => {
    const refused = await run(backend(USE), ['--preset', 'strict']);
    expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining('"unread": ["objection"]')]);
    const known = await run(backend({ ...USE, [CONFIG]: { unread: ['objection'] } }), ['--preset', 'strict']);
    expect([known.code, known.stdout]).toEqual([0, expect.stringContaining('not read: objection')]);
  });

  it('is exit 2 when no data call was read at all', async () => {
    const { code, stderr } = await run(tree({ 'package.json': {}, ...USE }), []);
    expect([code, stderr]).toEqual([2, expect.stringContaining('no data call was read at all')]);
  });

  it.each<[string, Files, string[]]>([
    [
      'a dependency that works by convention',
      { 'package.json': { dependencies: { convex: '1' } } },
      ['convex'],
    ],
    [
      'a router',
      { 'src/a.ts': "import { ServiceBroker } from 'moleculer'; new ServiceBroker();" },
      ['moleculer'],
    ],
    ['a dependency that nothing imports', { 'package.json': { dependencies: { objection: '3' } } }, []],
    ['an import of a type', { 'src/a.ts': "import { Model } from 'objection'; export let a: Model;" }, []],
    ['a helper of a driver', { 'src/a.ts': "import { ObjectId } from 'mongodb'; new ObjectId();" }, []],
    [
      'the driver itself',
      { 'src/a.ts': "import { MongoClient } from 'mongodb'; new MongoClient().db().collection('a');" },
      ['mongodb'],
    ],
    [
      'one that the config describes',
      { ...USE, [CONFIG]: { adapters: [{ name: 'ours', packages: ['objection'] }] } },
      [],
    ],
  ])('%s', async (_, files, names) => expect(await unreadOf(files)).toEqual(names));
});

it('gives a gap for an import that leads nowhere only if a call could go through it', async () => {
  const source = [
    "import type { A } from './a.js';",
    "import { B } from './b.js';",
    "import { c } from './c.js';",
    "import './d.js';",
    'export const use = (a: A, b: B) => c(a, b);',
  ];
  const { gaps } = await outcomeOf(backend({ 'src/lost.ts': source.join('\n') }));
  expect(gaps.map(({ kind, line }) => `${kind} ${line}`)).toEqual([
    'unresolved-import 3',
    'unresolved-import 4',
  ]);
});

it('gives one gap for a module that many files miss', async () => {
  const importer = (path: string) => `import { client } from '${path}'; client.start();`;
  const files = Object.fromEntries(
    ['a', 'b', 'c'].map((name) => [`src/${name}.ts`, importer('./generated')]),
  );
  expect((await outcomeOf(backend(files))).gaps).toHaveLength(3);
  const { gaps } = await outcomeOf(backend({ ...files, 'src/deep/d.ts': importer('../generated') }));
  expect(gaps).toMatchObject([{ file: 'src/a.ts', reason: expect.stringContaining('and in other files') }]);
});

describe('a schema or folder that cannot be read', () => {
  const SCHEMA = '// Notes\nmodel Note {\n  id Int @id\n  tenantId Int\n}\n';
  const leaky = (files: Files = {}) =>
    tree({
      'package.json': { dependencies: { express: '5', '@prisma/client': '6' } },
      'schema.prisma': SCHEMA,
      'src/server.ts': `import { PrismaClient } from '@prisma/client';
        import express from 'express';
        const prisma = new PrismaClient();
        express().delete('/notes/:id', (request) => prisma.note.delete({ where: { id: request.params.id } }));`,
      ...files,
    });

  it.each(['\n', '\r\n', '\r'])('reads one whose lines end in %j', async (end) => {
    const { findings, tables } = await outcomeOf(leaky({ 'schema.prisma': SCHEMA.replaceAll('\n', end) }));
    expect([findings, tables]).toMatchObject([[{ severity: 'error' }], [{ tenant: true }]]);
  });

  it.each<[string, Files[string], RegExp]>([
    ['a dangling link', link('gone.prisma'), /schema\.prisma:1: a symbolic link that leads nowhere/],
    ['one over the size limit', SCHEMA + ' '.repeat(11 * 2 ** 20), /schema\.prisma:1: .*size limit/],
  ])('refuses %s by name', async (_, content, message) => {
    expect(await refusal(leaky({ 'schema.prisma': content }))).toMatch(message);
  });

  // Permissions stop neither root nor Windows.
  it.skipIf(!process.getuid?.()).each(['schema.prisma', 'src'])(
    'refuses %s without permission',
    async (path) => {
      const root = leaky({ 'index.ts': 'export {};' });
      chmodSync(join(root, path), 0);
      onTestFinished(() => chmodSync(join(root, path), 0o700));
      expect(await refusal(root)).toContain(`${path}:1: `);
    },
  );
});
