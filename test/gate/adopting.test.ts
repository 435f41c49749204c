import { existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { parse } from 'yaml';
import { Audit } from '../../rules/census/audit.js';
import { BASELINE_FILE } from '../../rules/baseline/file.js';
import { tree, write } from '../support/tree.js';
import { backend, edit, outcomeOf, refusal, routeIntoSweep, run, unscopedWrite } from './support/command.js';
import { commit, git, repository } from './support/git.js';

const CONFIG = 'tenant-audit.config.json';
const read = (root: string, file: string) => readFileSync(join(root, file), 'utf8');

describe('init', () => {
  const teams = () =>
    tree({
      'package.json': { dependencies: { express: '5', '@prisma/client': '6', convex: '1' } },
      'pnpm-lock.yaml': '',
      'schema.prisma': 'model Note {\n  id Int @id\n  teamId Int\n}\n',
      'server.ts': `import { PrismaClient } from '@prisma/client';
        import express from 'express';
        const prisma = new PrismaClient();
        express().delete('/notes/:id', (request) => prisma.note.delete({ where: { id: request.params.id } }));`,
    });

  it('takes a project with an unusual key from no verdict to a real one', async () => {
    const root = teams();
    expect(await refusal(root, 'check')).toContain('Run "tenant-audit init"');
    const { code, stdout } = await run(root, ['init']);
    expect(code).toBe(0);
    expect(stdout).toMatch(/Stack +.*express.*\n +Tenant key +teamId \(1 column/i);
    expect(stdout).toMatch(/Stack +.*prisma/i);
    expect(stdout).toContain('No adapter reads convex');
    expect(JSON.parse(read(root, CONFIG))).toMatchObject({ version: 1, tenantKeys: ['teamId'] });
    expect((await outcomeOf(root)).findings).toMatchObject([{ rule: 'require-tenant-classification' }]);
  });

  it("prints CI steps for the project's package manager, and the ESLint config", async () => {
    const { stdout } = await run(teams(), ['init']);
    const steps = parse(/job:\n([^]+?)\n +4\./.exec(stdout)![1]!);
    expect(steps.at(-1)).toEqual({ run: 'pnpm exec tenant-audit check --format github' });
    expect(stdout).toContain('tenantAudit.configs.recommended');
  });

  it('points out a bypass that most routes pass', async () => {
    const routes = (amount: number) =>
      backend(
        Object.fromEntries(
          Array.from({ length: amount }, (_, n) => [`src/r${n}.ts`, routeIntoSweep(`/${n}`)]),
        ),
      );
    expect((await run(routes(12), ['init'])).stdout).toContain('Most routes reach a bypass in src/outbox.ts');
    expect((await run(routes(2), ['init'])).stdout).not.toContain('Most routes');
  });

  it('leaves a config as it is, and says what it lacks', async () => {
    const root = teams();
    write(root, { [CONFIG]: '{ /* mine */ }' });
    expect((await run(root, ['init'])).stdout).toMatch(/"tenantKeys" lacks teamId[^]*exists already/);
    expect(read(root, CONFIG)).toBe('{ /* mine */ }');
  });

  it('writes the options that it is given', async () => {
    const root = teams();
    await run(root, ['init', '--tenant-key', 'crewId', '--preset', 'strict', '--config', 'ci/audit.json']);
    expect(JSON.parse(read(root, 'ci/audit.json'))).toMatchObject({
      tenantKeys: ['crewId'],
      preset: 'strict',
    });
  });

  it('says what it could not find, and writes nothing where there is no source', async () => {
    expect((await run(tree({ 'a.ts': '' }), ['init'])).stdout).toMatch(
      /Could not detect the tenant key[^]*No entry point[^]*No data call/,
    );
    const empty = tree();
    await refusal(empty, 'init');
    expect(existsSync(join(empty, CONFIG))).toBe(false);
  });
});

describe('baseline', () => {
  async function adopted() {
    const root = backend({
      'src/flush.ts': routeIntoSweep('/flush'),
      'src/purge.ts': unscopedWrite('purge'),
    });
    expect((await run(root, [])).code).toBe(1);
    expect(await run(root, ['baseline'])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('Accepted 2 findings'),
    });
    return root;
  }

  it('makes the gate green, unless it is switched off', async () => {
    const root = await adopted();
    expect(await run(root, [])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('No new findings; 2 accepted'),
    });
    expect((await run(root, ['check', 'src'])).code).toBe(0);
    expect((await outcomeOf(root, '--no-baseline')).findings).toHaveLength(2);
  });

  it('outlives moving, reformatting and renaming the file', async () => {
    const root = await adopted();
    edit(
      root,
      'src/purge.ts',
      "('delivery', { where: { id } });",
      '(\r\n"delivery", // old\r\n{\r\nwhere: {id,},\r\n},\r\n)',
    );
    edit(root, 'src/purge.ts', 'export', '\n\nexport function other() {}\n\nexport');
    renameSync(join(root, 'src/purge.ts'), join(root, 'src/cleanup.ts'));
    expect(await outcomeOf(root)).toMatchObject({ findings: [], stale: [], accepted: { length: 2 } });
  });

  it.each(['{ id }', '{ status: id }'])(
    'fails on a second call in the same function, where %s',
    async (where) => {
      const root = await adopted();
      edit(
        root,
        'src/purge.ts',
        '} });\n',
        `} });\n  await engine.delete('delivery', { where: ${where} });\n`,
      );
      expect((await outcomeOf(root)).findings).toMatchObject([{ file: 'src/purge.ts', line: 5 }]);
    },
  );

  it('fails on a new route into an accepted bypass, and shows the path from that route', async () => {
    const root = await adopted();
    write(root, { 'src/open.ts': routeIntoSweep('/open') });
    const { findings, stale } = await outcomeOf(root);
    expect(findings).toMatchObject([
      { message: expect.stringContaining('but not from POST /open (src/open.ts:4)') },
    ]);
    expect([findings[0]!.path[0]!.function, stale]).toEqual(['POST /open', []]);

    const explained = vi.spyOn(Audit.prototype, 'waysTo');
    expect((await outcomeOf(root)).findings).toEqual(findings);
    expect(explained).not.toHaveBeenCalled();
    edit(root, 'src/dispatcher.ts', 'export', '\nexport');
    expect((await outcomeOf(root)).findings[0]!.path).not.toEqual(findings[0]!.path);
  });

  it('reports a fixed finding as stale without failing, and prunes it without accepting more', async () => {
    const root = await adopted();
    rmSync(join(root, 'src/flush.ts'));
    expect(await run(root, [])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('no-request-bypass in ack'),
    });
    write(root, { 'src/wipe.ts': unscopedWrite('wipe') });
    expect((await run(root, ['baseline', '--prune'])).stdout).toContain('Dropped 1 stale record');
    expect(await outcomeOf(root)).toMatchObject({
      stale: [],
      findings: [{ function: 'wipe' }],
      accepted: [{ function: 'purge' }],
    });
  });

  it('merges two branches that each accept a finding', async () => {
    const root = repository(await adopted());
    for (const name of ['a', 'b']) {
      git(root, 'switch', '--quiet', '--create', name, 'main');
      write(root, { [`src/${name}.ts`]: unscopedWrite(name) });
      await run(root, ['baseline']);
      commit(root);
    }
    git(root, 'merge', '--no-edit', 'a');
    expect(await outcomeOf(root)).toMatchObject({ findings: [], accepted: { length: 4 } });
  });

  it.each(['{ "version": 1, "accepted": {', '{ "version": 7 }'])(
    'neither uses nor replaces %s',
    async (text) => {
      const root = backend({ [BASELINE_FILE]: text });
      for (const command of ['check', 'baseline'])
        expect(await refusal(root, command)).toContain(BASELINE_FILE);
      expect(read(root, BASELINE_FILE)).toBe(text);
    },
  );

  it.each([[['baseline']], [['baseline', '--prune']]])('reads version 1, which %j upgrades', async (args) => {
    const root = await adopted();
    const { accepted } = JSON.parse(read(root, BASELINE_FILE));
    delete accepted['src/purge.ts'][0].entries;
    write(root, { [BASELINE_FILE]: { version: 1, accepted } });
    expect(await run(root, [])).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('version 1 records'),
    });

    expect((await run(root, args)).stdout).toContain('Upgraded the baseline from version 1 to 2.');
    expect(await run(root, [])).toMatchObject({ code: 0, stderr: '' });
    expect((await run(root, args)).stdout).not.toContain('Upgraded');
  });

  it('can be kept elsewhere', async () => {
    const root = backend({ 'src/purge.ts': unscopedWrite('purge') });
    expect(await refusal(root, '--baseline', 'ci/accepted.json')).toContain('Cannot read the baseline');
    await run(root, ['baseline', '--baseline', 'ci/accepted.json']);
    expect([(await run(root, ['--baseline', 'ci/accepted.json'])).code, (await run(root, [])).code]).toEqual([
      0, 1,
    ]);
  });
});
