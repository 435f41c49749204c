import { describe } from 'vitest';
import { project, route } from './project.js';

const { reports } = project();

const WARNING = 'no-unproven-scope';
const WRITE = 'require-tenant-classification params.id';
const REMOVE = 'await prisma.board.delete({ where: { id: req.params.id } });';

/** Takes about this many steps of a trace. */
const busy = (steps: number) => `Math.max(${Array.from({ length: steps }, (_, at) => at).join()});`;

describe('a signature of an unknown scheme', () => {
  const hook = (test: string, id: string) =>
    route(
      `${test} await prisma.board.delete({ where: { id: ${id} } });`,
      "import { validateAcmeWebhook } from 'acme';",
    );
  const TESTED = 'if (!(await validateAcmeWebhook(req.body, req.headers))) return;';
  reports('puts what it covers in doubt', WARNING, hook(TESTED, 'req.body.id'), {
    reason: 'validateAcmeWebhook',
  });
  reports('does not cover other input', WRITE, hook(TESTED, 'req.params.id'));
  reports(
    'does not count where it says no',
    'require-tenant-classification body.id',
    hook(TESTED.replace('!', ''), 'req.body.id'),
  );
});

describe("a route's method is known", () => {
  const update = (method: string) =>
    route(
      `const data = req.method === '${method}' ? req.body : { title: req.body.title };
       await prisma.board.updateMany({ where: { orgId: req.user.orgId }, data });`,
    );
  reports('so a branch for another method is not taken', '', update('GET'));
  reports('and the branch for its own is', 'no-mass-assignment body.orgId', update('POST'));
});

describe('an engine of permissions', () => {
  const guarded = (steps: number, id: string) =>
    route(
      `if (!(await checkGrant(req.user.id, ${id}))) return; ${REMOVE}`,
      `async function checkGrant(userId, id) { await prisma.theme.findMany(); ${busy(steps)} return id.length > 0; }`,
    );
  reports('is named as a doubt about what it is given', WARNING, guarded(1000, 'req.params.id'), {
    reason: 'checkGrant',
  });
  reports('says nothing of other input', WRITE, guarded(1000, 'req.params.other'));
  reports('is read if it is short', WRITE, guarded(10, 'req.params.id'));
});

describe('a long function', () => {
  const calling = (id: string) =>
    route(
      `await rebuild(${id});`,
      `async function rebuild(id) { await prisma.theme.findMany(); ${busy(1000)} await prisma.board.delete({ where: { id } }); }`,
    );
  reports('is traced where it is given input', WRITE, calling('req.params.id'));
  reports('is judged from its query outward where it is given none', WARNING, calling('process.env.BOARD'));
});

describe('an ability of CASL', () => {
  const asking = (subject: string) =>
    route(
      `const board = await prisma.board.findUniqueOrThrow({ where: { id: ${subject} } });
       if (req.ability.cannot('delete', board)) return; ${REMOVE}`,
    );
  reports('may have checked the row that the same input picks', WARNING, asking('req.params.id'));
  reports('has not checked a row that other input picks', WRITE, asking('req.params.other'));
});

describe('a loop over ids', () => {
  const removing = (body: string) =>
    route(
      `if (!(await mayRemove(req.body.ids, req.user.orgId))) return;
       await prisma.board.deleteMany({ where: { id: { in: req.body.ids } } });`,
      `async function mayRemove(ids, orgId) { ${body} }`,
    );
  const FOUND = 'await prisma.board.findFirst({ where: { id, orgId } })';
  reports(
    'proves each if it refuses at the first miss',
    '',
    removing(`for (const id of ids) if (typeof id !== 'string' || !(${FOUND})) return false; return true;`),
  );
  reports(
    'proves none if it agrees at the first hit',
    'require-tenant-classification body.ids[]',
    removing(`for (const id of ids) if (${FOUND}) return true; return false;`),
  );
});

describe('a sign-in that a setting can switch off', () => {
  const signingIn = (other: string) =>
    route(
      `const session = await signIn(req);
       const board = await prisma.board.findUniqueOrThrow({ where: { id: req.params.id } });
       await requireMember(session.user.id, board.orgId);
       ${REMOVE}`,
      `import { getServerSession } from 'next-auth';
       async function signIn(req) { if (process.env.NO_AUTH) return ${other}; return getServerSession(); }`,
    );
  reports('has a fixed user for the caller', '', signingIn("{ user: { id: 'local' } }"));
  reports(
    'does not have one whom the client names',
    WARNING,
    signingIn('{ user: { id: req.params.other } }'),
  );
});

describe("a gate for the operator's address", () => {
  const gated = (condition: string) =>
    route(`if (${condition} && req.user.email !== process.env.ADMIN_EMAIL) throw new Error('No'); ${REMOVE}`);
  reports('may be switched off by a setting', WARNING, gated('process.env.IS_CLOUD'));
  reports('may not be switched off by the client', WRITE, gated('req.query.strict'));
});

describe('a check that some case gets through', () => {
  const checking = (branches: number, id: string) =>
    route(
      `await check(req.user.id, ${id}, req.body); await prisma.board.deleteMany({ where: { orgId: req.params.id } });`,
      `async function check(userId, orgId, body) {
         ${Array.from({ length: branches }, (_, at) => `if (body.as${at}) return requireMember(userId, orgId);`).join('\n')}
       }`,
    );
  const TENANT = 'no-client-tenant params.id';
  reports('gives an error if it is short', TENANT, checking(2, 'req.params.id'));
  reports('gives a warning if it has very many branches', WARNING, checking(45, 'req.params.id'));
  reports('gives one all the same if it is about other input', TENANT, checking(45, 'req.params.other'));
});

describe('a tenant that unread code may have checked', () => {
  const removing = (test: string) =>
    route(
      `await assertPermission(req.user.id, req.params.other);
       const board = await prisma.board.findUniqueOrThrow({ where: { id: req.params.id } });
       if (${test}) throw new Error('No');
       ${REMOVE}`,
      "import { assertPermission } from 'acme';",
    );
  reports(
    'passes the doubt on to a row that is shown to be in it',
    WARNING,
    removing('board.orgId !== req.params.other'),
    {
      reason: 'assertPermission',
    },
  );
  reports(
    'and not to a row of a tenant that other input names',
    WRITE,
    removing('board.orgId !== req.params.third'),
  );
});

describe('a row with no tenant', () => {
  const finding = (rest: string) =>
    route(`res.json(await prisma.board.findFirst({ where: { id: req.params.id${rest} } }));`);
  reports('may be read by anyone', '', finding(', orgId: null'));
  reports('is not what a filter without the tenant finds', 'no-unchecked-read params.id', finding(''));
});
