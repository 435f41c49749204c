import { describe, expect, it } from 'vitest';
import type { Settings } from '../../rules/census/index.js';
import { auditOf } from '../support/audit.js';
import { KANBAN, manifest, project, route, summaryOf } from './project.js';

const IMPORT = "import { prisma } from './db';";
const REMOVE = 'await prisma.board.delete({ where: { id: req.params.id } });';
const WRITE = 'require-tenant-classification params.id';

function findingsOf(source: string, settings: Settings = {}, files = {}) {
  const { findings } = auditOf({ ...KANBAN, ...files, 'src/a.ts': `${source}\n${IMPORT}` }, settings);
  return findings.map(summaryOf).join(', ');
}

describe('a setting that brings a proof', () => {
  const withAndWithout = (title: string, settings: Settings, before: string, source: string, files = {}) =>
    it(title, () => {
      expect(findingsOf(source, {}, files)).toBe(before);
      expect(findingsOf(source, settings, files)).toBe('');
    });

  withAndWithout(
    'session.user, as a path',
    { session: { user: ['req.passenger'] } },
    WRITE,
    route('await prisma.card.deleteMany({ where: { id: req.params.id, authorId: req.passenger.id } });'),
  );
  withAndWithout(
    'session.tenant, as a function',
    { session: { tenant: ['fromGateway'] } },
    'no-client-tenant headers.x-org',
    route(
      'res.json(await prisma.board.findMany({ where: { orgId: fromGateway(req) } }));',
      "const fromGateway = (req) => req.headers['x-org'];",
    ),
  );
  withAndWithout(
    'staffFlags',
    { staffFlags: ['worksHere'] },
    WRITE,
    route(`if (!req.user.worksHere) return res.sendStatus(403); ${REMOVE}`),
  );
  withAndWithout(
    'tables.membership',
    { tables: { membership: ['JoinRequest'] } },
    'no-client-tenant params.id',
    route(`await prisma.joinRequest.findFirstOrThrow({ where: { orgId: req.params.id, userId: req.user.id } });
      res.json(await prisma.board.findMany({ where: { orgId: req.params.id } }));`),
  );
  withAndWithout(
    'tables.keys, whose column may come from the client',
    { tables: { keys: { Label: ['orgId', 'name'] } } },
    'no-unchecked-read',
    route('res.json(await prisma.label.findMany({ where: { name: req.params.id } }));'),
  );
});

describe("a user's adapter", () => {
  const { proves, reports } = project(KANBAN, {
    adapters: [
      {
        name: 'house',
        entries: [
          { kind: 'request', calls: ['serve'], receivers: ['bus'] },
          { kind: 'request', calls: ['answer'], receivers: ['bus'], parameters: ['input', 'request'] },
        ],
        origins: {
          input: { body: ['envelope'] },
          readers: { headers: ['stamp'] },
          holders: ['meta'],
          slots: ['sender'],
          sessions: ['whoIsThis'],
          signatures: ['unseal'],
          responses: ['deliver'],
          exits: ['bail'],
        },
      },
    ],
  });
  const on = (code: string) => `import { bail, bus, stamp, unseal, whoIsThis } from 'house'; ${code}`;
  const serve = (body: string) => on(`bus.serve('a', async (call) => { ${body} });`);
  const cards = (boardId: string) => `await prisma.card.deleteMany({ where: { boardId: ${boardId} } });`;
  const forged = (from: string): [string, string, string] => [
    from,
    'call.envelope',
    'require-tenant-classification body.boardId',
  ];

  proves(
    'names slots and holders',
    "its boardId is the caller's",
    serve(cards('call.meta.sender.boardId')),
    forged('call.meta.sender'),
  );
  proves(
    'names sessions',
    "its boardId is the caller's",
    serve(cards('whoIsThis().boardId')),
    forged('whoIsThis()'),
  );
  proves(
    'names signatures',
    'unseal verifies',
    serve(`unseal(call.envelope); ${cards('call.envelope.boardId')}`),
    ['unseal(call.envelope);', '', 'require-tenant-classification body.boardId'],
  );
  proves(
    'names exits',
    'isStaff',
    serve(`if (!call.sender.isStaff) bail(); ${cards('call.envelope.boardId')}`),
    ['bail();', 'stamp();', 'require-tenant-classification body.boardId'],
  );
  reports('names readers', 'require-tenant-classification headers.board', serve(cards("stamp('board')")));
  reports('names responses', 'no-unchecked-read', serve('call.deliver(await prisma.board.findMany());'));
  proves(
    "says what a handler's parameters are",
    "its boardId is the caller's",
    on(`bus.answer('a', async (first, second) => { ${cards('second.sender.boardId')} });`),
    ['second.sender', 'first.sender', 'require-tenant-classification input.sender.boardId'],
  );
});

describe("an engine's options", () => {
  const call = (tenantId: string, before = '') =>
    route(
      `${before} await engine.update('invoice', { paid: true }, { where: { id: req.params.other }, tenantId: ${tenantId} });`,
      "import { engine } from 'some-engine';",
    );
  const { proves, reports } = project();
  proves('hold the tenant of the session', '', call('req.user.tenantId'), [
    'req.user',
    'req.body',
    'no-client-tenant body.tenantId',
  ]);
  proves(
    'hold a checked tenant',
    '',
    call('req.params.id', 'await requireMember(req.user.id, req.params.id);'),
    ['await requireMember', 'requireMember', 'no-client-tenant params.id'],
  );
  reports(
    "hold the client's tenant in their context",
    'no-client-tenant query.org',
    call('req.query.org').replace('tenantId: req.query.org', 'context: { tenantId: req.query.org }'),
  );
});

describe('tables', () => {
  const withSchema = (schema: string, source: string) =>
    auditOf({
      'package.json': manifest('express', '@prisma/client'),
      'src/db.ts': KANBAN['src/db.ts'],
      'schema.prisma': schema,
      'src/a.ts': `${source}\n${IMPORT}`,
    });
  const model = (name: string, ...columns: string[]) =>
    `model ${name} {\n id String @id\n ${columns.join('\n ')}\n}\n`;
  const link = (name: string, ...more: string[]) => model(name, 'orgId String', 'userId String', ...more);

  it('tells a membership from other rows of a user in a tenant', () => {
    const tables = {
      OrgMember: 'nickname String',
      Crew: 'role String',
      Affiliation: 'createdAt DateTime',
      Invitation: 'role String',
      Favourite: 'createdAt DateTime',
      Timesheet: 'hours Int',
    };
    const routes = Object.keys(tables).map(
      (name) => `app.get('/${name}/:id', async (req) => {
        await prisma.${name[0].toLowerCase()}${name.slice(1)}.findFirstOrThrow({ where: { orgId: req.params.id, userId: req.user.id } });
        return prisma.board.findMany({ where: { orgId: req.params.id } });
      });`,
    );
    const { findings } = withSchema(
      model('User') +
        model('Board', 'orgId String') +
        Object.entries(tables)
          .map(([name, more]) => link(name, more))
          .join(''),
      `import express from 'express'; const app = express(); ${routes.join('\n')}`,
    );
    expect(findings.map(({ rule, entries }) => `${rule} ${entries![0].label}`)).toEqual(
      ['Invitation', 'Favourite', 'Timesheet'].map((name) => `no-client-tenant GET /${name}/:id`),
    );
  });

  it('takes users for no one tenant’s only where they join tenants through memberships', () => {
    const source = route('res.json(await prisma.user.findUnique({ where: { id: req.params.id } }));');
    const scopeWith = (schema: string) =>
      withSchema(schema, source).sites.find(({ file }) => file === 'src/a.ts')!.scope;
    expect(scopeWith(model('User', 'orgId String?') + link('Member', 'role String'))).toBe('exempt');
    expect(scopeWith(model('User', 'orgId String') + link('Member', 'role String'))).toBe('none');
    expect(scopeWith(model('User', 'orgId String?'))).toBe('none');
  });
});

describe('what was written for the rules that these replace', () => {
  const READ = 'res.json(await prisma.board.findUnique({ where: { id: req.params.id } }));';
  const UNPROVEN = 'await prisma.board.delete({ where: { id: globalThis.lastBoard } });';
  const allow = (rule: string, code: string) => `\n// tenant-audit: allow ${rule} -- reviewed\n${code}\n`;

  describe('an allow directive', () => {
    const { reports } = project();
    const answers = (old: string, now: string, code: string) => {
      reports(`is needed for ${now}`, now, route(code));
      reports(`of ${old} answers for ${now}`, '', route(allow(old, code)));
    };
    answers('no-unscoped-read', 'no-unchecked-read params.id', READ);
    answers('require-tenant-classification', 'no-unproven-scope', UNPROVEN);
    answers('no-dropped-tenant', WRITE, REMOVE);
    const PROVED = 'await prisma.card.deleteMany({ where: { id: req.params.id, authorId: req.user.id } });';
    reports(
      'fails nothing once its finding is gone',
      '',
      route(allow('require-tenant-classification', PROVED)),
    );
    reports(
      'of a new rule is reported when it waives nothing',
      'require-sweep-warrant',
      route(allow('no-unchecked-read', PROVED)),
    );
    reports(
      'does not answer for what its call stores',
      'no-mass-assignment body.orgId',
      route(
        allow(
          'require-tenant-classification',
          'await prisma.label.update({ where: { id: req.params.id }, data: req.body });',
        ),
      ),
    );
  });

  it.each([
    ['require-tenant-classification', 'no-unproven-scope', UNPROVEN],
    ['no-unscoped-read', 'no-unchecked-read', READ],
  ])('a config with %s off has %s off, unless it says otherwise', (old, now, code) => {
    expect(findingsOf(route(code), { rules: { [old]: 'off' } })).toBe('');
    expect(findingsOf(route(code), { rules: { [old]: 'off', [now]: 'warn' } })).toContain(now);
  });
});
