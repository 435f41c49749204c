import { describe } from 'vitest';
import { project, route } from './project.js';

const { proves, reports } = project();

const WRITE = 'require-tenant-classification params.id';
const READ = 'no-unchecked-read params.id';
const TENANT = 'no-client-tenant params.id';
const SHOWN = "shows that it is the caller's";
const REMOVE = 'await prisma.board.delete({ where: { id: req.params.id } });';
const LIST = 'res.json(await prisma.board.findMany({ where: { orgId: req.params.id } }));';
const LOAD = 'const board = await prisma.board.findUniqueOrThrow({ where: { id: req.params.id } });';

describe('membership', () => {
  proves(
    'by a helper that throws',
    'filtered by orgId',
    route(`await requireMember(req.user.id, req.params.id); ${LIST}`),
    ['await requireMember', 'requireMember', TENANT],
    ['req.user.id, req.params.id', 'req.user.id, req.params.other', TENANT],
    ['req.user.id', 'req.params.other', TENANT],
  );
  proves(
    "of the loaded row's tenant",
    SHOWN,
    route(`${LOAD} await requireMember(req.user.id, board.orgId); ${REMOVE}`),
    ['board.orgId', 'req.user.orgId', WRITE],
  );
  proves(
    'by a helper that answers yes or no',
    SHOWN,
    route(
      `${LOAD} if (!(await belongs(req.user.id, board.orgId))) return res.sendStatus(403); ${REMOVE}`,
      'const belongs = async (userId, orgId) => (await prisma.member.count({ where: { userId, orgId } })) > 0;',
    ),
    ['!(await belongs', '(await belongs', WRITE],
    ['await belongs', 'belongs', WRITE],
    ['return res', 'res', WRITE],
  );
  proves(
    'by a helper that returns the tenant',
    'filtered by orgId',
    route(
      'const org = await orgOf(req); res.json(await prisma.board.findMany({ where: { orgId: org.id } }));',
      `const orgOf = (req) =>
         prisma.org.findFirstOrThrow({ where: { slug: req.params.id, members: { some: { userId: req.user.id } } } });`,
    ),
    [', members: { some: { userId: req.user.id } }', '', TENANT],
  );
  proves(
    'in a middleware',
    'filtered by orgId',
    route(
      LIST,
      `const member = (key) => async (req, res, next) => {
         const found = await prisma.member.findFirst({ where: { orgId: req.params[key], userId: req.user.id } });
         if (!found) return res.sendStatus(403);
         next();
       };`,
      "member('id')",
    ),
    ["member('id')", "member('other')", TENANT],
    ['return res', 'res', TENANT],
    ['prisma.member', 'prisma.joinRequest', TENANT],
  );
  proves(
    "in the hook of a path's parameter",
    'filtered by orgId',
    route(
      LIST,
      "app.param('id', async (req, res, next, id) => { await requireMember(req.user.id, id); next(); });",
    ),
    ["param('id'", "param('other'", TENANT],
    ['app.param', 'express.Router().param', TENANT],
  );
  proves(
    'in a Nest guard',
    'filtered by orgId',
    `import { Controller, Get, Injectable, Param, UseGuards } from '@nestjs/common';
     @Injectable() class InOrg {
       async canActivate(context) {
         const request = context.switchToHttp().getRequest();
         return !!(await prisma.member.findFirst({ where: { orgId: request.params.id, userId: request.user.id } }));
       }
     }
     @Controller('boards') export class Boards {
       @UseGuards(InOrg) @Get(':id/:other') list(@Param('id') id: string) {
         return prisma.board.findMany({ where: { orgId: id } });
       }
     }`,
    ['request.params.id', 'request.params.other', TENANT],
    ['@UseGuards(InOrg)', '', TENANT],
    ['!!(', '!(', TENANT],
  );
  proves(
    'in a tRPC procedure',
    'filtered by orgId',
    `import { initTRPC } from '@trpc/server';
     import { z } from 'zod';
     const t = initTRPC.create();
     const inOrg = t.procedure.input(z.object({ orgId: z.string() })).use(async ({ ctx, input, next }) => {
       await requireMember(ctx.session.user.id, input.orgId);
       return next();
     });
     export const router = t.router({
       list: inOrg.input(z.object({ from: z.string() })).query(({ input }) =>
         prisma.board.findMany({ where: { orgId: input.orgId } })),
     });`,
    ['orgId: input.orgId', 'orgId: input.from', 'no-client-tenant input.from'],
    [
      'list: inOrg',
      'list: t.procedure.input(z.object({ orgId: z.string() }))',
      'no-client-tenant input.orgId',
    ],
  );
  const levels = Array.from({ length: 12 }, (_, n) => `const level${n} = (a, b) => level${n + 1}(a, b);`);
  proves(
    'a dozen helpers deep',
    'filtered by orgId',
    route(
      `await level0(req.user.id, req.params.id); ${LIST}`,
      `${levels.join('\n')} const level12 = requireMember;`,
    ),
    ['level7(a, b)', 'level7(a, a)', TENANT],
  );
  proves(
    'of an optional tenant, wherever there is one',
    'filtered by orgId',
    route(`const asked = req.params.id;
      if (asked) await requireMember(req.user.id, asked);
      res.json(await prisma.board.findMany({ where: { orgId: asked || req.user.orgId } }));`),
    ['if (asked)', 'if (req.query.careful)', TENANT],
  );
});

describe('a row', () => {
  proves(
    'whose tenant is compared before a write',
    SHOWN,
    route(`${LOAD} if (board.orgId !== req.user.orgId) throw new Error(); ${REMOVE}`),
    ['!==', '===', WRITE],
    ['req.user.orgId', 'req.body.orgId', WRITE],
  );
  proves(
    'that is loaded, then checked',
    'checked before use',
    route(`${LOAD} if (board.orgId !== req.user.orgId) return res.sendStatus(404); res.json(board);`),
    ['res.sendStatus(404)', 'res.status(404).json(board)', READ],
  );
  proves(
    'under a checked parent',
    SHOWN,
    route(`await prisma.board.findFirstOrThrow({ where: { id: req.params.other, orgId: req.user.orgId } });
      await prisma.card.deleteMany({ where: { id: req.params.id, boardId: req.params.other } });`),
    [', boardId: req.params.other', '', WRITE],
  );
  proves(
    'whose parent is compared with a checked one',
    SHOWN,
    route(`const board = await prisma.board.findFirstOrThrow({ where: { id: req.params.other, orgId: req.user.orgId } });
      const card = await prisma.card.findUniqueOrThrow({ where: { id: req.params.id } });
      if (card.boardId !== board.id) throw new Error();
      await prisma.card.delete({ where: { id: card.id } });`),
    ['card.boardId !== board.id', '!card.boardId', WRITE],
  );
  proves(
    'by a relation filter',
    'the caller is in Member',
    route(`await prisma.card.deleteMany({
      where: { id: req.params.id, board: { org: { members: { some: { userId: req.user.id } } } } } });`),
    ['some', 'every', WRITE],
    ['userId: req.user.id', "role: 'owner'", WRITE],
  );
  proves(
    'by a test of its included members',
    SHOWN,
    route(`const board = await prisma.board.findUniqueOrThrow({
        where: { id: req.params.id }, include: { org: { include: { members: true } } } });
      if (!board.org.members.some((member) => member.userId === req.user.id)) throw new Error();
      ${REMOVE}`),
    ['===', '!==', WRITE],
    ['!board.org', 'board.org', WRITE],
  );
  proves(
    "that is the caller's own",
    'its authorId is the caller',
    route('await prisma.card.deleteMany({ where: { id: req.params.id, authorId: req.user.id } });'),
    ['req.user.id', 'req.params.other', WRITE],
  );
  proves(
    'with a fresh id',
    'its id is a new id',
    route(
      `const id = randomUUID();
       await prisma.label.upsert({ where: { id }, create: { id, orgId: req.user.orgId }, update: { name: 'x' } });`,
      "import { randomUUID } from 'node:crypto';",
    ),
    ['= randomUUID()', '= req.params.id', WRITE],
  );
});

describe('a list of ids', () => {
  const BATCH = 'require-tenant-classification body.ids[]';
  const REMOVE_ALL = 'await prisma.board.deleteMany({ where: { id: { in: ids } } });';
  proves(
    'that is counted',
    SHOWN,
    route(`const ids = [...new Set(req.body.ids)];
      const found = await prisma.board.count({ where: { id: { in: ids }, orgId: req.user.orgId } });
      if (found !== ids.length) throw new Error();
      ${REMOVE_ALL}`),
    ['found !== ids.length', 'found === 0', BATCH],
    [REMOVE_ALL, `ids.push(req.params.id); ${REMOVE_ALL}`, WRITE],
  );
  proves(
    'of which each is checked',
    SHOWN,
    route(`const { ids } = req.body;
      for (const id of ids) await prisma.board.findUniqueOrThrow({ where: { id, orgId: req.user.orgId } });
      ${REMOVE_ALL}`),
    ['of ids', 'of [ids[0]]', BATCH],
    ['of ids', 'of ids.slice(0, 10)', BATCH],
  );
  proves(
    "that is tested against a set of the caller's own",
    SHOWN,
    route(`const { ids } = req.body;
      const own = new Set((await prisma.board.findMany({ where: { orgId: req.user.orgId } })).map((board) => board.id));
      if (!ids.every((id) => own.has(id))) throw new Error();
      ${REMOVE_ALL}`),
    ['every', 'some', BATCH],
  );
  proves(
    "that is looked up in a map of the caller's own",
    SHOWN,
    route(`const boards = await prisma.board.findMany({ where: { orgId: req.user.orgId } });
      const byId = new Map(boards.map((board) => [board.id, board]));
      for (const id of req.body.ids) {
        if (!byId.get(id)) continue;
        await prisma.board.delete({ where: { id } });
      }`),
    ['continue', 'console.log(id)', BATCH],
  );
});

describe('a route that is open to anyone', () => {
  const open = (body: string) => route(body).replace("'/:id", "'/public/:id");
  reports('may read', '', open(LIST), { reason: 'filtered by orgId' });
  reports('may not change a row that the client picks', WRITE, open(REMOVE));
});

describe('another authority', () => {
  proves(
    'a staff flag',
    'the caller has isStaff',
    route(`if (!req.user.isStaff) return res.sendStatus(403); ${REMOVE}`),
    ['req.user.isStaff', 'req.body.isStaff', WRITE],
    ['req.user.isStaff', 'req.user', WRITE],
    ['!req', 'req', WRITE],
  );
  proves(
    "a staff flag on the caller's stored record",
    'the caller has isStaff',
    route(`const user = await prisma.user.findUniqueOrThrow({ where: { id: req.user.id } });
      if (!user.isStaff) throw new Error(); ${REMOVE}`),
    ['req.user.id', 'req.params.other', WRITE],
  );
  proves(
    'a signed webhook',
    'comes from the session',
    route(
      `const event = stripe.webhooks.constructEvent(req.body, req.headers['stripe-signature'], process.env.SECRET);
       await prisma.board.delete({ where: { id: event.data.boardId } });`,
      "import Stripe from 'stripe'; const stripe = new Stripe('');",
    ),
    ['event.data.boardId', 'req.params.id', WRITE],
  );
  proves(
    'a secret token',
    "its boardId is the caller's",
    route(`const board = await prisma.board.findUniqueOrThrow({ where: { shareToken: req.params.other } });
      res.json(await prisma.card.findMany({ where: { boardId: board.id } }));`),
    ['board.id', 'req.params.id', READ],
    ['shareToken', 'id', 'no-unchecked-read params.other'],
  );
  proves(
    "one of the server's secrets",
    "one of the server's secrets",
    route(`if (req.headers.authorization !== process.env.CRON_SECRET) return res.sendStatus(401); ${REMOVE}`),
    ['process.env.CRON_SECRET', 'req.query.token', WRITE],
  );
});
