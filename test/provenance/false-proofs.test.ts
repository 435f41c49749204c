import { describe } from 'vitest';
import { KANBAN, manifest, project, route } from './project.js';

const WRITE = 'require-tenant-classification params.id';

describe('with Prisma', () => {
  const { proves, reports } = project();
  const REMOVE = 'await prisma.board.delete({ where: { id: req.params.id } });';
  const OWN = '{ where: { id: req.params.id, orgId: req.user.orgId } }';
  const SHOWN = "shows that it is the caller's";

  proves(
    'an assertion',
    SHOWN,
    route(`assert(await prisma.board.findFirst(${OWN})); ${REMOVE}`, "import assert from 'node:assert';"),
    ['assert(', 'console.assert(', WRITE],
    ['assert(await', 'assert(', WRITE],
  );
  proves(
    'a list that is tested for its length',
    SHOWN,
    route(`const found = await prisma.board.findMany(${OWN}); if (!found.length) return; ${REMOVE}`),
    ['found.length', 'found', WRITE],
  );
  proves(
    'a missing row, which is null',
    SHOWN,
    route(`if ((await prisma.board.findFirst(${OWN})) === null) return; ${REMOVE}`),
    ['=== null', '=== undefined', WRITE],
  );
  proves(
    'a failure that is thrown again',
    SHOWN,
    route(`try { await prisma.board.findFirstOrThrow(${OWN}); } catch (error) { throw error; } ${REMOVE}`),
    ['throw error', 'console.error(error)', WRITE],
  );
  proves(
    'a check before the write',
    SHOWN,
    route(`await prisma.board.findFirstOrThrow(${OWN}); ${REMOVE}`),
    ['await prisma.board.findFirstOrThrow', `${REMOVE} await prisma.board.findFirstOrThrow`, WRITE],
    ['prisma.board.findFirstOrThrow', 'prisma.label.findFirstOrThrow', WRITE],
  );
  proves(
    'a parent column',
    SHOWN,
    route(`const card = await prisma.card.findFirstOrThrow({ where: { id: req.params.other, board: { orgId: req.user.orgId } } });
      await prisma.card.deleteMany({ where: { id: req.params.id, boardId: card.boardId } });`),
    ['boardId: card.boardId', 'authorId: card.authorId', WRITE],
    ['boardId: card.boardId', 'text: card.text', WRITE],
  );
  proves(
    'a key that is unique among all tenants',
    SHOWN,
    route(`await prisma.board.findFirstOrThrow({ where: { id: req.params.id, orgId: req.user.orgId } });
      await prisma.board.deleteMany({ where: { id: req.params.id } });`),
    [
      `id: req.params.id, orgId: req.user.orgId } });
      await prisma.board.deleteMany({ where: { id`,
      'slug: req.params.id, orgId: req.user.orgId } }); await prisma.board.deleteMany({ where: { slug',
      WRITE,
    ],
  );
  proves(
    'both ends of a link row',
    SHOWN,
    route(`const { orgId } = req.user;
      await prisma.card.findFirstOrThrow({ where: { id: req.params.id, board: { orgId } } });
      await prisma.label.findFirstOrThrow({ where: { id: req.params.other, orgId } });
      await prisma.cardLabel.create({ data: { cardId: req.params.id, labelId: req.params.other } });`),
    ['id: req.params.other, orgId', 'orgId', 'no-unchecked-reference params.other'],
    ['id: req.params.id, board', 'board', 'no-unchecked-reference params.id'],
  );

  const DROPPED = 'await prisma.board.deleteMany({ where: { id: req.params.id, orgId: req.user?.orgId } });';
  reports('a tenant that is read with ?., and no middleware', WRITE, route(DROPPED));

  describe('a warning, and no error, for a check', () => {
    const WARNING = 'no-unproven-scope';
    reports(
      'that cannot be read',
      WARNING,
      route(`await acl.authorize(req.user, req.params.id); ${REMOVE}`, "import acl from 'some-acl';"),
      { reason: 'authorize could not be read' },
    );
    reports(
      'that also passes on something stored',
      WARNING,
      route(`const board = await prisma.board.findUniqueOrThrow({ where: { id: req.params.id } });
        if (!board.isPublic && board.orgId !== req.user.orgId) return; ${REMOVE}`),
      { reason: 'also passes on something stored' },
    );
    reports(
      'by a tenant that is dropped where there is no session',
      WARNING,
      route(DROPPED, "import passport from 'passport';", "passport.authenticate('jwt')"),
      { reason: 'is read with ?.' },
    );
    reports(
      'of raw input',
      WARNING,
      route(`await prisma.board.findFirstOrThrow({ where: { id: req.body.id, orgId: req.user.orgId } });
        await prisma.card.deleteMany({ where: { boardId: req.body.id } });`),
      { reason: 'after a check of raw input' },
    );
  });
});

describe('with Knex', () => {
  const { proves } = project({
    'package.json': manifest('express', 'knex'),
    'src/db.ts': KANBAN['src/db.ts'],
    'src/knex.ts': "import knex from 'knex'; export const db = knex({ client: 'pg' });",
    'schema.sql': `
      CREATE TABLE shelves (id text PRIMARY KEY, org_id text NOT NULL);
      CREATE TABLE books (id text PRIMARY KEY, shelf_id text NOT NULL REFERENCES shelves (id));`,
  });
  const then = (check: string) =>
    route(
      `${check} await db('books').where({ shelf_id: req.params.id }).del();`,
      "import { db } from './knex';",
    );
  const OWN = "db('shelves').where({ id: req.params.id, org_id: req.user.orgId })";

  proves('a missing row, which is undefined', '', then(`if ((await ${OWN}.first()) === undefined) return;`), [
    '=== undefined',
    '=== null',
    WRITE,
  ]);
  proves(
    'the value of an aggregate',
    '',
    then(`const row = await ${OWN}.count({ n: '*' }).first(); if (row.n < 1) return;`),
    ['row.n < 1', '!row', WRITE],
  );
  proves(
    'an insert that has succeeded',
    '',
    then("await db('shelves').insert({ id: req.params.id, org_id: req.user.orgId });"),
    ['orgId });', "orgId }).onConflict('id').ignore();", WRITE],
  );
});
