import { join } from 'node:path';
import { expect, it } from 'vitest';
import { FORMATS } from '../../rules/gate/formats/index.js';
import { link, tree, write } from '../support/tree.js';
import { backend, edit, outcomeOf, refusal, routeIntoSweep, run, unscopedWrite } from './support/command.js';
import { commit, git, repository } from './support/git.js';

/** Only the kinds of change that occur. */
async function changed(cwd: string, ...args: string[]) {
  const { changes } = await outcomeOf(cwd, '--since', 'main', ...args);
  return Object.fromEntries(
    Object.entries(changes!).filter(([, list]) => Array.isArray(list) && list.length > 0),
  );
}

it('shows a sweep that a request now reaches though its file did not change, and leaves the tree alone', async () => {
  const root = repository(backend({ 'src/alias.ts': link('outbox.ts') }));
  edit(root, 'src/outbox.ts', 'export', '\n\nexport');
  expect((await run(root, ['--since', 'main'])).stdout).toContain('The census did not change.');
  git(root, 'restore', '.');

  write(root, { 'src/flush.ts': routeIntoSweep('/flush') });
  expect(await changed(root)).toMatchObject({
    exposedSweeps: [
      { site: { function: 'ack', reach: 'request' }, before: { reach: 'background' }, fileChanged: false },
    ],
  });
  for (const format of FORMATS.filter((name) => !['json', 'sarif'].includes(name))) {
    expect(await run(root, ['--since', 'main', '--format', format])).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('though its file did not change'),
    });
  }
  expect(git(root, 'status', '--porcelain')).toBe('?? src/flush.ts\n');
});

it('shows what a green change did to stay green', async () => {
  const root = repository(backend());
  write(root, { 'src/flush.ts': routeIntoSweep('/flush'), 'src/purge.ts': unscopedWrite('purge') });
  edit(
    root,
    'src/outbox.ts',
    'export async function ack',
    '// tenant-audit: allow no-request-bypass -- operators only\nexport async function ack',
  );
  await run(root, ['baseline']);
  expect((await run(root, ['--since', 'main'])).code).toBe(0);
  expect(await changed(root)).toMatchObject({
    newWaivers: [{ reason: 'operators only' }],
    newBaselineRecords: [{ function: 'purge' }],
    newSites: [{ function: 'purge' }],
  });

  commit(root);
  write(root, { 'src/open.ts': routeIntoSweep('/open') });
  expect(await changed(root)).toEqual({
    newRoutes: [expect.objectContaining({ label: 'POST /open' })],
    newWaivedRoutes: [
      {
        finding: expect.objectContaining({ function: 'ack' }),
        entries: [expect.objectContaining({ label: 'POST /open' })],
      },
    ],
  });
});

it('shows what a change of config hides', async () => {
  const root = repository(backend({ 'tenant-audit.config.json': {} }));
  write(root, { 'tenant-audit.config.json': { ignore: ['src/routes.ts'] } });
  expect(await changed(root)).toMatchObject({
    changedSettings: ['ignore'],
    lostEntries: [{ label: 'POST /deliveries/:id/redeliver' }],
  });
});

it('does not blame a branch for what landed on main after it left', async () => {
  const root = repository(backend());
  git(root, 'branch', 'topic');
  write(root, { 'src/flush.ts': routeIntoSweep('/flush') });
  commit(root);
  git(root, 'switch', '--quiet', 'topic');
  write(root, { 'src/purge.ts': unscopedWrite('purge') });
  expect(Object.keys(await changed(root))).toEqual(['newSites']);
});

it('works on a folder of a repository, also one that is new', async () => {
  const top = repository(join(backend({}, 'my api'), '..'));
  expect(await changed(top, 'my api')).toEqual({});
  git(top, 'mv', 'my api', 'moved');
  expect(await changed(top, 'moved')).toMatchObject({ newSites: { length: 2 } });
});

it('names a commit that git does not know, and a folder that is no repository', async () => {
  expect(await refusal(repository(backend()), '--since', 'origin/main')).toMatch(
    /no commit "origin\/main".*fetch-depth/,
  );
  expect(await refusal(tree({ 'a.ts': '' }), '--since', 'main')).toContain('finds no repository');
});
