import { describe } from 'vitest';
import { project, route } from './project.js';

const { proves } = project();

const [SHOWN, FILTERED] = ["shows that it is the caller's", 'filtered by orgId'];
const WRITE = 'require-tenant-classification params.id';
const BATCH = 'require-tenant-classification body.ids[]';
const TENANT = 'no-client-tenant params.id';
const MASS = 'no-mass-assignment body.orgId';
const FIND_OWN = 'prisma.board.findFirstOrThrow({ where: { id: req.params.id, orgId: req.user.orgId } })';
const REMOVE = 'await prisma.board.delete({ where: { id: req.params.id } });';
const LIST = 'res.json(await prisma.board.findMany({ where: { orgId: req.params.id } }));';

describe('a helper that returns its refusal', () => {
  const refusing = (refusal: string, success: string, test: string, twin: string) =>
    proves(
      `as ${refusal}, tested by ${test}`,
      SHOWN,
      route(
        `const outcome = await check(req, res); if (${test}) return; ${REMOVE}`,
        `async function check(req, res) {
           const board = await ${FIND_OWN.replace('OrThrow', '')};
           return board ? ${success} : ${refusal};
         }`,
      ),
      [`if (${test})`, `if (${twin})`, WRITE],
    );
  refusing('new Error()', 'null', 'outcome', '!outcome');
  refusing('Response.json({})', 'undefined', 'outcome', '!outcome');
  refusing('res.sendStatus(403)', 'undefined', 'outcome', '!outcome');
  refusing('Response.json({})', 'board', 'outcome instanceof Response', '!(outcome instanceof Response)');
  refusing("{ error: 'no' }", '{ board }', "'error' in outcome", "'problem' in outcome");
  refusing('{ ok: false }', '{ ok: true }', '!outcome.ok', '!outcome');
});

describe('promises', () => {
  proves('that are all awaited', SHOWN, route(`await Promise.all([${FIND_OWN}]); ${REMOVE}`), [
    'Promise.all',
    'Promise.allSettled',
    WRITE,
  ]);
  proves(
    'whose failure becomes null',
    SHOWN,
    route(`if (!(await ${FIND_OWN}.catch(() => null))) return; ${REMOVE}`),
    ['null', 'true', WRITE],
  );
  proves(
    'whose failure goes to next',
    FILTERED,
    route(
      LIST,
      'const member = (req, res, next) => { requireMember(req.user.id, req.params.id).then(() => next()).catch(next); };',
      'member',
    ),
    ['catch(next)', 'catch(() => next())', TENANT],
    ['then', 'finally', TENANT],
  );
});

describe("the caller's tenants are searched", () => {
  const searched = (title: string, code: string, ...twin: [from: string, to: string]) =>
    proves(title, FILTERED, route(`${code} ${LIST}`), [...twin, TENANT]);
  searched('by includes', 'if (!req.user.orgIds.includes(req.params.id)) return;', 'req.user', 'req.body');
  searched('by indexOf', 'if (req.user.orgIds.indexOf(req.params.id) < 0) return;', '< 0', '> -1');
  searched(
    'by findIndex',
    'if (req.user.seats.findIndex((seat) => seat.orgId === req.params.id) === -1) return;',
    '=== -1',
    '!== -1',
  );
  searched('by key', 'if (!req.user.roles[req.params.id]) return;', '[req.params.id]', '[req.params.other]');
  searched(
    'by a loop that breaks',
    `let isIn = false;
     for (const member of await prisma.member.findMany({ where: { userId: req.user.id } }))
       if (member.orgId === req.params.id) { isIn = true; break; }
     if (!isIn) return;`,
    '===',
    '!==',
  );
});

describe('each id is checked', () => {
  const CHECK = 'await prisma.board.findUniqueOrThrow({ where: { id, orgId: req.user.orgId } });';
  const each = (title: string, loop: string, ...twin: [from: string, to: string]) =>
    proves(
      title,
      SHOWN,
      route(
        `const { ids } = req.body; ${loop} await prisma.board.deleteMany({ where: { id: { in: ids } } });`,
      ),
      [...twin, BATCH],
    );
  each(
    'by a counting loop',
    `for (let i = 0; i < ids.length; i++) { const id = ids[i]; ${CHECK} }`,
    'i = 0',
    'i = 1',
  );
  each('by a loop that goes on', `for (const id of ids) { ${CHECK} continue; }`, 'continue', 'break');
  each(
    'by callbacks that are awaited',
    `await Promise.all(ids.map(async (id) => { ${CHECK} }));`,
    'ids.map',
    'ids.forEach',
  );
});

describe('input stays input', () => {
  for (const converted of ['+req.user.orgId', 'atob(req.user.orgId)'])
    proves(`in ${converted}`, FILTERED, route(LIST.replace('req.params.id', converted)), [
      'user.orgId',
      'params.id',
      TENANT,
    ]);
  proves(
    'in an AsyncLocalStorage',
    FILTERED,
    route(
      LIST.replace('req.params.id', 'storage.getStore().orgId'),
      `import { AsyncLocalStorage } from 'node:async_hooks';
       const storage = new AsyncLocalStorage();
       const scope = (req, res, next) => storage.run({ orgId: req.user.orgId }, next);`,
      'scope',
    ),
    ['user.orgId', 'params.id', TENANT],
  );
  proves(
    "in Joi's result",
    FILTERED,
    route(
      `const { value } = Joi.object({ id: Joi.string() }).validate(req.params);
       await requireMember(req.user.id, value.id);
       ${LIST.replace('req.params.id', 'value.id')}`,
      "import Joi from 'joi';",
    ),
    ['await requireMember', 'requireMember', TENANT],
  );
});

describe("a body's keys", () => {
  const stored = (title: string, code: string, ...twin: [from: string, to: string]) =>
    proves(
      title,
      FILTERED,
      route(
        `${code} await prisma.label.updateMany({ where: { orgId: req.user.orgId }, data });`,
        "import Joi from 'joi'; import { z } from 'zod'; const EDITABLE = ['name'];",
      ),
      [...twin, MASS],
    );
  const ALLOWED = 'EDITABLE.includes(key)';
  stored(
    'are tested in for…in',
    `const data = {}; for (const key in req.body) if (${ALLOWED}) data[key] = req.body[key];`,
    ALLOWED,
    'req.body[key]',
  );
  stored(
    'are tested in a loop over entries',
    `const data = {}; for (const [key, value] of Object.entries(req.body)) if (${ALLOWED}) data[key] = value;`,
    ALLOWED,
    'value',
  );
  stored(
    'are tested in a filter of entries',
    `const data = Object.fromEntries(Object.entries(req.body).filter(([key, value]) => ${ALLOWED}));`,
    ALLOWED,
    'value !== undefined',
  );
  stored(
    'lose the tenant to delete',
    'const data = { ...req.body }; delete data.orgId;',
    'data.orgId',
    'data.id',
  );
  stored(
    'have passed a strict schema',
    'const data = req.body; z.object({ name: z.string() }).strict().parse(data);',
    '.strict()',
    '',
  );
  stored(
    'have passed Joi',
    'const data = req.body; if (Joi.object({ name: Joi.string() }).validate(data).error) return;',
    ').validate',
    ').unknown().validate',
  );
});
