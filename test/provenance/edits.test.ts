import { expect, it } from 'vitest';
import { loadConfig } from '../../rules/config/load-config.js';
import { loadProject } from '../../rules/project/load-project.js';
import { mutate, seeded } from '../census/edits/mutate.js';
import { Session, verdictOf } from '../census/edits/session.js';
import { tree } from '../support/tree.js';
import { KANBAN, summaryOf } from './project.js';

const EDITS = Number(process.env.CENSUS_EDITS ?? 20);

const SOURCES: Record<string, string> = {
  'src/db.ts': KANBAN['src/db.ts'] as string,
  'src/scope.ts': 'export function scope(req, res, next) { req.orgId = req.user.orgId; next(); }',
  'src/schemas.ts': "import { z } from 'zod'; export const Patch = z.object({ name: z.string() });",
  'src/access.ts': `import { prisma, requireMember } from './db';
    export async function mayEdit(user, id) {
      const board = await prisma.board.findUniqueOrThrow({ where: { id } });
      await requireMember(user.id, board.orgId);
    }`,
  'src/routes.ts': `import express from 'express';
    import { mayEdit } from './access';
    import { prisma } from './db';
    import { Patch } from './schemas';
    import { scope } from './scope';
    const app = express();
    app.use(scope);
    app.put('/labels', (req) => prisma.label.updateMany({ where: { orgId: req.orgId }, data: Patch.parse(req.body) }));
    app.delete('/boards/:id', async (req) => {
      await mayEdit(req.user, req.params.id);
      await prisma.board.delete({ where: { id: req.params.id } });
    });`,
};

function open() {
  const root = tree({ ...KANBAN, ...SOURCES });
  const config = loadConfig(root, {});
  const session = new Session(loadProject(root, config, { cache: false }), config);
  expect(session.live().report().findings).toEqual([]);
  return session;
}

function expectSameAsCold(session: Session, edit: string) {
  expect(verdictOf(session.live(), 'src/routes.ts'), edit).toBe(verdictOf(session.cold(), 'src/routes.ts'));
}

it('a kept census loses and regains a proof that is in another file', () => {
  const session = open();
  const findings = () => session.live().report().findings.map(summaryOf).join();
  for (const [file, from, to, expected] of [
    ['src/scope.ts', 'req.user', 'req.query', 'no-client-tenant query.orgId'],
    ['src/schemas.ts', 'z.object', 'z.looseObject', 'no-mass-assignment body.orgId'],
    ['src/access.ts', 'board.orgId', 'user.orgId', 'require-tenant-classification params.id'],
    ['src/db.ts', '!member', 'member === undefined', 'require-tenant-classification params.id'],
  ]) {
    session.write(file, SOURCES[file].replace(from, to));
    expect(findings()).toBe(expected);
    expectSameAsCold(session, to);
    session.write(file, SOURCES[file]);
    expect(findings()).toBe('');
  }
  expect(session.censuses).toBe(1);
});

it('a kept census says what a new one says of proofs, after each random edit', () => {
  const [session, pick, seen] = [open(), seeded(1), new Set<string>()];
  for (let edits = 0; edits < EDITS; edits++) {
    const file = pick(Object.keys(SOURCES))!;
    const text = mutate(file, SOURCES[file], pick);
    if (!session.write(file, text)) continue;
    expectSameAsCold(session, text);
    seen.add(session.live().report().findings.map(summaryOf).join());
    session.write(file, SOURCES[file]);
  }
  expect(seen.size).toBeGreaterThan(2);
});
