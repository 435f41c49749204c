import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { tree, write } from '../support/tree.js';
import { outcomeOf, run } from './support/command.js';

const CONFIG = 'tenant-audit.config.json';

const FILES = {
  'package.json': { dependencies: { express: '^5', '@prisma/client': '^6' } },
  'schema.prisma': `model User {
  id String @id
}
model Member {
  id       String @id
  userId   String
  tenantId String
  role     String
}
model Crew {
  userId   String
  tenantId String
  nickname String
  @@unique([userId, tenantId])
}
model Boat {
  id       String @id
  tenantId String
  name     String
}`,
  'app.ts': `import express from 'express';
import { PrismaClient } from '@prisma/client';
import { policy } from 'harbour-policy';
const app = express();
const prisma = new PrismaClient();

app.get('/boats', async (req, res) => res.json(await prisma.boat.findMany({ where: { tenantId: req.user.tenantId } })));
app.get('/fleet', async (req, res) => res.json(await prisma.boat.findMany({ where: { tenantId: req.skipper.tenantId } })));
app.get('/echo', (req, res) => res.json(req.body.tenantId));
app.delete('/boats/:id', async (req) => {
  await policy.enforce(req.user, req.params.id);
  await prisma.boat.delete({ where: { id: req.params.id } });
});
app.delete('/wrecks/:id', async (req) => {
  if (!req.user.isOperator) throw new Error('Forbidden');
  await prisma.boat.delete({ where: { id: req.params.id } });
});
app.delete('/fleets/:id', async (req) => {
  await prisma.crew.findFirstOrThrow({ where: { userId: req.user.id, tenantId: req.params.id } });
  await prisma.boat.deleteMany({ where: { tenantId: req.params.id } });
});
`,
};

const sourcesIn = async (root: string) =>
  Object.fromEntries((await outcomeOf(root, 'routes')).routes.map(({ label, tenant }) => [label, tenant]));

it('says what it relies on, and proposes the rest with places and counts', async () => {
  const { stdout } = await run(tree(FILES), ['init']);
  expect(stdout.slice(stdout.indexOf('  Session'), stdout.indexOf('\nWrote'))).toMatchInlineSnapshot(`
    "  Session tenant  req.user.tenantId (1 use)
      Membership      Member (0 data calls)

    Proposed. Each vouches for code, so read that first, then uncomment it in the config.
      session.tenant     req.skipper.tenantId  1 use, app.ts:8
      tables.membership  Crew                  1 data call, schema.prisma:10
      staffFlags         isOperator            1 test, app.ts:15
      guards             policy.enforce        1 warning, app.ts:11
    "
  `);
});

it('writes proposals as comments, which vouch for nothing until they are uncommented', async () => {
  const root = tree(FILES);
  await run(root, ['init']);
  expect((await outcomeOf(root)).findings.map(({ line }) => line)).toEqual([12, 16, 20]);
  expect((await sourcesIn(root))['GET /fleet']).toBe('unknown');

  const written = readFileSync(join(root, CONFIG), 'utf8');
  write(root, { [CONFIG]: written.replaceAll('// "', '"') });
  expect((await outcomeOf(root)).findings).toEqual([]);
  expect(await sourcesIn(root)).toMatchObject({ 'GET /fleet': 'session', 'DELETE /wrecks/:id': 'authority' });
  expect((await run(root, ['init'])).stdout).not.toContain('Proposed');
});
