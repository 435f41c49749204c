import { describe } from 'vitest';
import { KANBAN, manifest, project, route } from './project.js';

const { proves, reports } = project({
  ...KANBAN,
  'package.json': manifest(
    'express',
    '@prisma/client',
    'next',
    'next-safe-action',
    '@trpc/server',
    '@overnightjs/core',
  ),
  'keys.prisma': `
    model ApiKey {
      id         String @id
      orgId      String
      label      String
      lookupHash String @unique
      iconHash   String
    }
    model Session {
      id          String  @id
      userId      String
      activeOrgId String?
      org         Org?    @relation(fields: [activeOrgId], references: [id])
    }
    model OrgMember {
      orgId   String
      userUid String
      role    String
    }
    model PlatformAdmin {
      userId String @id
    }
    model PlatformUser {
      userId String @id
    }
    model Seat {
      id     String @id
      userId String
      inOrgId String
      org    Org    @relation(fields: [inOrgId], references: [id])
    }`,
});

const WARNING = 'no-unproven-scope';
const WRITE = 'require-tenant-classification params.id';
const CLIENT_TENANT = 'no-client-tenant params.id';
const CLEAR = 'await prisma.board.deleteMany({ where: { orgId: req.params.id } });';
const FIND_MEMBER = 'prisma.member.findFirst({ where: { orgId, userId } })';

describe('a cache', () => {
  const REDIS = "import { redis } from 'acme-redis';";
  proves(
    'gives on a hit what it found on a miss',
    'filtered by orgId',
    route(
      `if (!(await roleOf(req.user.id, req.params.id))) return; ${CLEAR}`,
      `${REDIS}
       async function remembered(key, load) {
         const hit = await redis.get(key);
         if (hit !== null) return JSON.parse(hit);
         const value = await load();
         await redis.set(key, JSON.stringify(value));
         return value;
       }
       const roleOf = (userId, orgId) => remembered(userId + orgId, () => ${FIND_MEMBER});`,
    ),
    ['{ orgId, userId } })', '{ orgId } })', CLIENT_TENANT],
  );
  proves(
    'may keep only that a check has passed',
    'filtered by orgId',
    route(
      `await admit(req.user.id, req.params.id); ${CLEAR}`,
      `${REDIS}
       async function admit(userId, orgId) {
         if ((await redis.get(userId + orgId)) === 'yes') return;
         await requireMember(userId, orgId);
         await redis.set(userId + orgId, 'yes');
       }`,
    ),
    ['await requireMember(userId, orgId);', '', CLIENT_TENANT],
  );
  const handingTo = (store: string) =>
    route(
      `await ${store}.put('last', await prisma.board.findUnique({ where: { id: req.params.id } }));`,
      `import { ${store} } from 'acme-store';`,
    );
  reports('shows nobody what it is given', '', handingTo('memo'));
  reports('is not every store with such a name', 'no-unchecked-read params.id', handingTo('memos'));
  reports(
    'does not hide what follows a value that must be there',
    CLIENT_TENANT,
    route(
      `if (!(await redeem(req.body.code))) return; ${CLEAR}`,
      `${REDIS}
       async function redeem(code) {
         const stored = await redis.get(code);
         if (!stored) return false;
         await redis.set(code, '');
         return true;
       }`,
    ),
  );
});

describe('a way round a check for development', () => {
  proves(
    'is not taken',
    'filtered by orgId',
    route(
      `if (process.env.NODE_ENV !== 'development') await requireMember(req.user.id, req.params.id); ${CLEAR}`,
    ),
    ['!==', '===', CLIENT_TENANT],
  );
});

describe('a catch that only a failing database gets to', () => {
  const guarded = (refusal: string) =>
    route(
      `try {
         const org = await prisma.org.findUnique({ where: { id: req.params.id }, include: { members: true } });
         const isIn = org?.members?.some((member) => member.userId === req.user.id);
         if (!isIn) ${refusal};
       } catch (error) { report(error, res); }
       ${CLEAR}`,
      `function report(error, res) {
         if (error instanceof RangeError) return res.status(400).end(error.message);
         else return res.status(500).json({});
       }`,
    );
  reports('leaves a doubt', WARNING, guarded('return res.status(403).end()'));
  reports('is a way in where the check throws into it', CLIENT_TENANT, guarded('throw new Error()'));
});

describe('a schema', () => {
  const action = (field: string) => `'use server';
    import { createSafeActionClient } from 'next-safe-action';
    import { z } from 'zod';
    const logged = (handler) => async (args) => handler(args);
    export const rename = createSafeActionClient()
      .inputSchema(z.object({ board: z.object({ title: z.string() }) }))
      .action(logged(async ({ ctx, ${field}: given }) => {
        await prisma.board.updateMany({ where: { orgId: ctx.user.orgId }, data: given.board });
      }));`;
  reports('holds for the input under another name', '', action('parsedInput'));
  reports(
    'and not for the input as it was sent',
    'no-mass-assignment input.board.orgId',
    action('clientInput'),
  );

  const lookUp = (id: string) =>
    route(
      `const { id } = z.object({ id: ${id} }).parse(req.params.id ? { id: req.user.boardId } : {});
       await prisma.card.deleteMany({ where: { boardId: id } });`,
      "import { z } from 'zod';",
    );
  reports('refuses an empty object if it requires a field', '', lookUp('z.string()'));
  reports('and lets it through if not', 'require-tenant-classification', lookUp('z.string().optional()'));
});

describe('a filter that names no row', () => {
  const clear = (title: string, before = '') =>
    route(`${before} await prisma.board.deleteMany({ where: { title: ${title} } });`);
  reports(
    'is an error with a text from the client',
    'require-tenant-classification',
    clear('req.body.title'),
  );
  reports(
    "is in doubt with one that is made of the caller's ids",
    WARNING,
    clear('`${req.user.orgId}/draft`'),
  );
  const LOOKUP =
    'await prisma.label.findFirstOrThrow({ where: { id: req.body.labelId, orgId: req.user.orgId } });';
  reports('is in doubt with an id that was looked up', WARNING, clear('req.body.labelId', LOOKUP));
  reports('is an error with one that was not', 'require-tenant-classification', clear('req.body.labelId'));
});

describe('a parent of unknown origin', () => {
  const remove = (parent: string) =>
    route(
      `await prisma.card.deleteMany({ where: { id: req.params.id, boardId: ${parent} } });`,
      "import { currentBoard } from 'acme';",
    );
  reports('leaves a doubt about a row that input picks', WARNING, remove('currentBoard()'));
  reports(
    'unlike one that input gives',
    'require-tenant-classification params.id',
    remove('req.body.boardId'),
  );
});

describe('a key that is kept as a digest', () => {
  proves(
    'vouches for its tenant',
    'filtered by orgId',
    route(
      `const key = await prisma.apiKey.findFirst({ where: { lookupHash: req.body.digest } });
       if (!key || key.orgId !== req.params.id) return; ${CLEAR}`,
    ),
    ['lookupHash: req.body.digest', 'id: req.body.id', CLIENT_TENANT],
    ['lookupHash', 'iconHash', CLIENT_TENANT],
  );
});

describe('rows that are filtered after they are loaded', () => {
  const list = (tenant: string) =>
    route(
      `let cards = await prisma.card.findMany({ include: { board: true } });
       cards = cards.filter((card) => card.board.orgId === ${tenant} && card.text.length > 0);
       res.json(cards.filter((card) => card.text).map((card) => ({ id: card.id, board: { ...card.board } })));`,
    );
  reports("by their parent's tenant do not leave", '', list('req.user.orgId'));
  reports("by the client's word do", 'no-unchecked-read', list('req.body.orgId'));
});

describe('a route for a scheduler', () => {
  const sweep = (test: string) => `import express from 'express';
    import { receiver } from 'acme';
    express().post('/cron/boards', async (req, res) => {
      ${test}
      await prisma.board.deleteMany({ where: { isPublic: false } });
    });`;
  reports(
    'is in doubt where a setting decides whether its header is tested',
    WARNING,
    sweep("if (process.env.HOSTED === '1' && !(await receiver.test(req.headers.signature))) return;"),
  );
  reports('is open where it looks at no header', 'require-tenant-classification', sweep(''));
});

describe('an OvernightJS controller', () => {
  proves(
    'has its middleware',
    'filtered by orgId',
    `import { Controller, Delete, Middleware } from '@overnightjs/core';
     async function isMember(req, res, next) { await requireMember(req.user.id, req.params.id); next(); }
     @Controller('orgs')
     export class Orgs {
       @Delete(':id')
       @Middleware([isMember])
       async clear(req, res) { ${CLEAR} }
     }`,
    ['@Middleware([isMember])', '', CLIENT_TENANT],
  );
});

describe('a router that is made by an unread check', () => {
  const through = (router: string) => `import express from 'express';
    import { secured } from 'acme';
    const app = express();
    ${router}.post('/:id', async (req, res) => { await prisma.board.delete({ where: { id: req.params.id } }); });`;
  reports('leaves a doubt', WARNING, through("secured(app).access('boards:delete')"), { reason: 'access' });
  reports('unlike a plain one', WRITE, through('app'));
});

describe('a login session', () => {
  const remove = (model: string) => route(`await prisma.${model}.delete({ where: { id: req.params.id } });`);
  reports("is no tenant's row for having one open", '', remove('session'), { reason: 'only remembers' });
  reports('unlike another row that points at a tenant', WRITE, remove('seat'));
});

describe('a fixed user that is copied from a constant', () => {
  proves(
    'is the caller',
    'filtered by orgId',
    route(
      `await requireMember((await signIn(req)).user.id, req.params.id); ${CLEAR}`,
      `import { getServerSession } from 'next-auth';
       const GUEST = { id: 'guest' };
       const signIn = async (req) => (process.env.OPEN ? { user: { ...GUEST } } : getServerSession(req));`,
    ),
    ['user.id, req.params.id', 'user.id, req.params.other', CLIENT_TENANT],
  );
});

describe('a query of every tenant', () => {
  const listing = (test: string) => route(`if (${test}) res.json(await prisma.board.findMany());`);
  reports('is meant where there is only one', '', listing('!process.env.IS_CLOUD'));
  reports('is a leak where there are many', 'no-unchecked-read', listing('process.env.IS_CLOUD'));
});

describe('an unread check of the rows that a row includes', () => {
  const checking = (id: string) =>
    route(
      `const board = await prisma.board.findUniqueOrThrow({ where: { id: ${id} }, include: { cards: true } });
       await assertAllowed(req.user, board.cards);
       await prisma.board.delete({ where: { id: req.params.id } });`,
      "import { assertAllowed } from 'acme';",
    );
  reports('may have checked that row', WARNING, checking('req.params.id'));
  reports('and no other', WRITE, checking('req.params.other'));
});

describe('an unread check of input', () => {
  const checked = (write: string) =>
    route(`await assertAllowed(req.user, req.params.id); ${write}`, "import { assertAllowed } from 'acme';");
  const pin = (boardId: string) =>
    checked(`await prisma.pin.create({ data: { orgId: req.user.orgId, boardId: ${boardId} } });`);
  const reason = 'If assertAllowed checks it';
  reports('leaves a tenant in doubt', WARNING, checked(CLEAR), { reason });
  reports(
    'and that of a new row',
    WARNING,
    checked('await prisma.label.create({ data: { orgId: req.params.id } });'),
    { reason },
  );
  reports('and a reference', WARNING, pin('req.params.id'), { reason });
  reports("but not what is the session's", '', pin('req.user.boardId'));
});

describe('a field of a JSON column', () => {
  const clear = (id: string) =>
    route(
      `await requireMember(req.user.id, req.params.id);
       await prisma.$executeRaw\`DELETE FROM "Board" WHERE meta ->> 'sourceId' = \${${id}}\`;`,
    );
  reports('may hold an id that was checked', WARNING, clear('req.params.id'));
  reports('is no filter by one that was not', 'require-tenant-classification', clear('req.params.other'));
});

describe('users who each belong to one tenant', () => {
  const single = project({
    ...KANBAN,
    'schema.prisma': `
      model User {
        id    String @id
        orgId String
      }
      model Draft {
        id     String @id
        userId String
        user   User   @relation(fields: [userId], references: [id])
      }`,
  });
  single.proves(
    'are the parents of their rows',
    "shows that it is the caller's",
    route(
      `await prisma.user.findFirstOrThrow({ where: { id: req.params.id, orgId: req.user.orgId } });
       await prisma.draft.deleteMany({ where: { userId: req.params.id } });`,
    ),
    [', orgId: req.user.orgId', '', WRITE],
  );
});

describe('a schema with a computed key', () => {
  proves(
    'gives the input under it',
    'filtered by orgId',
    route(
      `await requireMember(req.user.id, req.params.id);
       await prisma.board.deleteMany({ where: { orgId: param(req, 'id') } });`,
      `import { z } from 'zod';
       const param = (req, name) => z.object({ [name]: z.string() }).parse(req.params)[name];`,
    ),
    ["'id')", "'other')", 'no-client-tenant params.other'],
  );
});

describe('a check of a field that is there', () => {
  for (const test of ["'orgId' in req.body", "Object.hasOwn(req.body, 'orgId')", "has('orgId', req.body)"])
    proves(
      `covers it by ${test}`,
      'filtered by orgId',
      route(
        `if (${test}) await requireMember(req.user.id, req.body.orgId);
         const { orgId } = z.object({ orgId: z.string() }).parse(req.body);
         await prisma.board.deleteMany({ where: { orgId } });`,
        "import { has } from 'ramda'; import { z } from 'zod';",
      ),
      ["'orgId'", "'teamId'", 'no-client-tenant body.orgId'],
    );
});

describe("a table of the caller's tenants", () => {
  const looking = (key: string) =>
    route(
      `const seats = {};
       for (const seat of await prisma.member.findMany({ where: { userId: req.user.id } })) seats[seat.orgId] = seat;
       if (!seats[${key}]) return; ${CLEAR}`,
    );
  reports('may have checked its key', WARNING, looking('req.params.id'));
  reports('and no other input', CLIENT_TENANT, looking('req.params.other'));
});

describe('a value that the code itself names', () => {
  const pin = (test: string) =>
    route(
      `const { boardId } = req.params;
       if (${test}) await prisma.board.findFirstOrThrow({ where: { id: boardId, orgId: req.user.orgId } });
       await prisma.pin.create({ data: { orgId: req.user.orgId, boardId } });`,
    );
  reports('needs no check', '', pin("boardId !== 'none'"));
  reports('unlike all the others', 'no-unchecked-reference params.boardId', pin("boardId === 'none'"));
});

describe("a role on the platform, from a generated client's enum", () => {
  const gated = (role: string, user = 'req.user.id') =>
    route(
      `await prisma.user.findFirstOrThrow({ where: { id: ${user}, name: Role.${role} } }); ${CLEAR}`,
      "import { Role } from '@prisma/client';",
    );
  reports('lets staff pick a tenant', '', gated('ADMIN'));
  reports('but not any user', CLIENT_TENANT, gated('USER'));
  reports('nor one who names an admin', CLIENT_TENANT, gated('ADMIN', 'req.params.other'));
});

describe('a route that is registered for development', () => {
  const mounting = (test: string) => `import express from 'express';
    function debug(app: express.Express) { app.post('/:id', async (req, res) => { ${CLEAR} }); }
    if (process.env.NODE_ENV ${test}) debug(express());`;
  reports('is in doubt', WARNING, mounting("!== 'production'"), { reason: 'out of production' });
  reports('unlike one for production', CLIENT_TENANT, mounting("=== 'production'"));
});

describe('a reader that is taken off the request', () => {
  proves(
    'gives the same input',
    'filtered by orgId',
    `import { initTRPC } from '@trpc/server';
     const t = initTRPC.create();
     const member = t.procedure.use(async ({ ctx, next, getRawInput }) => {
       const sent = await getRawInput();
       await requireMember(ctx.user.id, sent.orgId);
       return next();
     });
     export const clear = member.mutation(({ input }) => prisma.board.deleteMany({ where: { orgId: input.orgId } }));`,
    ['sent.orgId', 'sent.teamId', 'no-client-tenant input.orgId'],
  );
});

describe('a batch of objects', () => {
  const placing = (field: string) =>
    route(
      `const { pins } = req.body;
       const ids = pins.map((pin) => pin.${field});
       const boards = await prisma.board.findMany({ where: { id: { in: ids }, orgId: req.user.orgId } });
       if (boards.length !== pins.length) return;
       await prisma.pin.createMany({ data: pins.map(({ boardId }) => ({ orgId: req.user.orgId, boardId })) });`,
    );
  reports('is checked by the count of one field', '', placing('boardId'));
  reports('and for that field alone', 'no-unchecked-reference body.pins[].boardId', placing('otherId'));
});

describe('a relation that is set after a body', () => {
  const label = (more: string) => route(`await prisma.card.create({ data: { ...req.body, ${more} } });`);
  reports('leaves the client no say in its key', '', label('board: { connect: { id: req.user.boardId } }'));
  reports('unlike another field', 'no-mass-assignment body.boardId', label("text: ''"));
});

describe('a membership that names its user by a uid', () => {
  proves(
    'is one',
    'filtered by orgId',
    route(
      `await prisma.orgMember.findFirstOrThrow({ where: { orgId: req.params.id, userUid: req.user.uid } }); ${CLEAR}`,
    ),
    ['req.user.uid', 'req.body.uid', CLIENT_TENANT],
  );
});

describe('a value from a store of the request', () => {
  proves(
    'is the caller if its key says so',
    'filtered by orgId',
    route(
      `await requireMember(store.get('user.id'), req.params.id); ${CLEAR}`,
      "import { store } from 'acme';",
    ),
    ["'user.id'", "'colour'", CLIENT_TENANT],
  );
});

describe('a row that is loaded before its check', () => {
  const loading = (keep: string) =>
    route(
      `const board = await prisma.board.findUniqueOrThrow({ where: { id: req.params.id } });
       await ${keep}(board.id, board);
       await requireMember(req.user.id, board.orgId);
       res.json(board);`,
      "import { mailer, redis } from 'acme';",
    );
  reports('may be put in a cache', '', loading('redis.set'));
  reports('but not be sent', 'no-unchecked-read params.id', loading('mailer.send'));
});

describe("a table of the platform's staff", () => {
  proves(
    'lets those in it pick a tenant',
    'filtered by orgId',
    route(`await prisma.platformAdmin.findUniqueOrThrow({ where: { userId: req.user.id } }); ${CLEAR}`),
    ['req.user.id', 'req.params.other', CLIENT_TENANT],
    ['platformAdmin', 'platformUser', CLIENT_TENANT],
  );
});
