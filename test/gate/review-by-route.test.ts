import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { FORMATS } from '../../rules/gate/formats/index.js';
import { tree, write } from '../support/tree.js';
import { edit, outcomeOf, run } from './support/command.js';

const HEAD =
  "import { app, prisma } from './app.js';\nimport { moor, requireBoat, scrap } from './boats.js';\n";
const CHECK = 'await requireBoat(req.params.id, req.user.tenantId);';
const scrapping = (path: string, check = '') =>
  `${HEAD}app.post('${path}/:id', async (req) => { ${check} await scrap(req.params.id); });`;

const table = (name: string, more = '') => `model ${name} {\n  id String @id\n  tenantId String\n${more}}\n`;
const pointingAt = (name: string, target: string) =>
  `  ${name}Id String\n  ${name} ${target} @relation(fields: [${name}Id], references: [id])\n`;

const FILES = {
  'package.json': { dependencies: { express: '^5', '@prisma/client': '^6' } },
  'schema.prisma':
    table('Boat') +
    table('Berth') +
    table('Mooring', pointingAt('boat', 'Boat') + pointingAt('berth', 'Berth')),
  'app.ts': `import express from 'express';
import { PrismaClient } from '@prisma/client';
export const app = express();
export const prisma = new PrismaClient();`,
  'boats.ts': `import { prisma } from './app.js';
export const requireBoat = (id: string, tenantId: string) => prisma.boat.findFirstOrThrow({ where: { id, tenantId } });
export async function scrap(id: string) {
  await prisma.mooring.deleteMany({ where: { boatId: id } });
  await prisma.boat.delete({ where: { id } });
}
export const moor = (tenantId: string, berthId: string, boatId: string) =>
  prisma.mooring.create({ data: { tenantId, berthId, boatId } });`,
  'old.ts': scrapping('/old'),
};

async function adopted(files = {}) {
  const root = tree({ ...FILES, ...files });
  expect((await run(root, [])).code).toBe(1);
  await run(root, ['baseline']);
  return root;
}

it('fails on a new unchecked route into an accepted site, and names it in every format', async () => {
  const root = await adopted();
  write(root, { 'new.ts': scrapping('/new') });
  for (const format of FORMATS) {
    const { code, stdout } = await run(root, ['--format', format]);
    expect([format, code, stdout.includes('but not from POST /new/:id')]).toEqual([format, 1, true]);
  }
  const { routes } = await outcomeOf(root, 'routes');
  expect(
    routes.map(({ label, tenant, writes, findings }) => [label, tenant, writes, findings[0].status]),
  ).toEqual([
    ['POST /new/:id', 'unchecked input', ['Boat', 'Mooring'], 'error'],
    ['POST /old/:id', 'unchecked input', ['Boat', 'Mooring'], 'accepted'],
  ]);
});

it('passes a new route that checks, and fails once its check is removed', async () => {
  const root = await adopted();
  write(root, { 'new.ts': scrapping('/new', CHECK) });
  expect(await outcomeOf(root)).toMatchObject({ findings: [], stale: [], accepted: [{ file: 'old.ts' }] });
  edit(root, 'new.ts', CHECK, '');
  expect((await outcomeOf(root)).findings[0]).toMatchObject({ newEntries: [{ label: 'POST /new/:id' }] });
});

it('passes when one finding at a caller becomes one at each of its queries', async () => {
  const root = await adopted({ 'checked.ts': scrapping('/checked', CHECK) });
  rmSync(join(root, 'checked.ts'));
  expect(await outcomeOf(root)).toMatchObject({
    findings: [],
    accepted: [{ file: 'boats.ts' }, { file: 'boats.ts' }],
  });
});

it('fails on a second unchecked reference in an accepted call', async () => {
  const mooring = `${HEAD}app.post('/moor/:id/:berth', async (req) => { ${CHECK} await moor(req.user.tenantId, req.params.berth, req.params.id); });`;
  const root = await adopted({ 'old.ts': mooring });
  edit(root, 'old.ts', CHECK, '');
  expect((await outcomeOf(root)).findings).toMatchObject([
    { rule: 'no-unchecked-reference', field: 'boatId' },
  ]);
});
