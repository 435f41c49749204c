import { describe, expect, it } from 'vitest';
import type { Report } from '../../rules/census/index.js';
import { linterFor } from '../eslint/helpers.js';
import { auditOf } from '../support/audit.js';
import { tree } from '../support/tree.js';
import { KANBAN, project, route } from './project.js';

const STORE = `import { prisma } from './db';
export const remove = (id) => prisma.board.delete({ where: { id } });
export const boardsOf = (orgId) => prisma.board.findMany({ where: { orgId } });
export const load = (id) => prisma.label.findUnique({ where: { id } });
export const pin = (orgId, boardId) => prisma.pin.create({ data: { orgId, boardId } });
export const relabel = (orgId, data) => prisma.label.updateMany({ where: { orgId }, data });
export const forget = (id) => prisma.pin.delete({ where: { id } });`;

const routes = (...lines: string[]) => `import express from 'express';
import { prisma, requireMember } from './db';
import * as store from './store';
const app = express();
${lines.join('\n')}`;

describe('the JSON report', () => {
  let audited: Report | undefined;
  const report = () =>
    (audited ??= auditOf({
      ...KANBAN,
      'src/store.ts': STORE,
      'src/routes.ts': routes(
        "app.delete('/own/:id', async (req) => store.remove((await prisma.board.findFirstOrThrow({ where: { id: req.params.id, orgId: req.user.orgId } })).id));",
        "app.delete('/any/:id', (req) => store.remove(req.params.id));",
        "app.get('/labels/:id', (req) => store.load(req.params.id));",
        "app.get('/tags/:id', (req) => store.load(req.params.id));",
        "app.get('/mine', (req) => store.boardsOf(req.user.orgId));",
        "app.get('/orgs/:id', async (req) => { await requireMember(req.user.id, req.params.id); return store.boardsOf(req.params.id); });",
        "app.get('/staff/:id', (req) => req.user.isStaff && store.remove(req.params.id));",
      ),
    }));
  const finding = (rule: string) => report().findings.find((each) => each.rule === rule)!;
  const entry = (label: string) => report().entries.find((each) => each.label === label)!;

  it('gives the site and the input of a finding that stands at a caller', () => {
    expect(finding('require-tenant-classification')).toMatchObject({
      file: 'src/routes.ts',
      line: 6,
      site: { file: 'src/store.ts', line: 2 },
      input: { file: 'src/routes.ts', line: 6, text: 'params.id' },
      entries: [{ label: 'DELETE /any/:id' }],
    });
  });

  it('gives one finding, with every entry, where all callers have the fault', () => {
    const { file, line, entries, cause } = finding('no-unchecked-read');
    expect([file, line]).toEqual(['src/store.ts', 4]);
    expect(entries!.map(({ label }) => label)).toEqual(['GET /labels/:id', 'GET /tags/:id']);
    expect(cause).toBeTruthy();
    expect(cause).not.toBe(finding('require-tenant-classification').cause);
  });

  it('gives a site the scope that it has for each entry', () => {
    const scopeFor = (label: string) =>
      entry(label).sites!.find(({ file }) => file === 'src/store.ts')!.scope;
    expect(['DELETE /own/:id', 'DELETE /any/:id'].map(scopeFor)).toEqual(['guarded', 'none']);
  });

  it.each([
    ['GET /mine', 'session', []],
    ['GET /orgs/:id', 'checked input', ['src/db.ts looks up Member']],
    ['GET /staff/:id', 'authority', []],
    ['DELETE /any/:id', 'unchecked input', []],
  ])('says that the tenant of %s is from: %s', (label, tenant, checks) => {
    expect(entry(label).tenant).toBe(tenant);
    expect(entry(label).checks!.map(({ file, text }) => `${file} ${text}`)).toEqual(checks);
  });

  it('gives one cause to the findings that one edit would fix', () => {
    const { findings } = auditOf({
      ...KANBAN,
      'src/store.ts': STORE,
      'src/routes.ts': routes(
        "app.use((req, res, next) => { req.orgId = req.headers['x-org']; next(); });",
        "app.get('/boards', (req) => store.boardsOf(req.orgId));",
        "app.put('/labels', (req) => store.relabel(req.orgId, { name: 'x' }));",
      ),
    });
    const [first, second] = findings.filter(({ rule }) => rule === 'no-client-tenant');
    expect([first.line, second.line]).toEqual([3, 6]);
    expect(first.cause).toBe(second.cause);
  });
});

describe('severity follows evidence', () => {
  const { reports } = project();
  const SWEEP = "await prisma.board.deleteMany({ where: { title: '' } });";
  const job = (body: string) => `setInterval(async () => { ${body} }, 1000);`;
  reports('an error for a filter that names nothing', 'require-tenant-classification', route(SWEEP), {
    reason: 'its filter names no tenant, parent or row',
  });
  reports('a warning for the same in a job', 'no-unproven-scope', job(SWEEP), {
    reason: 'only background work reaches it',
  });
  reports(
    'a warning for the same in dead code',
    'no-unproven-scope',
    `export async function unused() { ${SWEEP} }`,
    {
      reason: 'no entry point reaches it',
    },
  );
  reports(
    'a warning for an insert with no owner',
    'no-unproven-scope',
    route("await prisma.label.create({ data: { name: 'x' } });"),
    {
      reason: 'its row has no tenant',
    },
  );
  reports(
    'nothing for a job that writes the rows that it selected',
    '',
    job('for (const { id } of await prisma.board.findMany()) await prisma.board.delete({ where: { id } });'),
    { reason: 'none: its filter has no tenant' },
  );
  reports(
    'nothing for a function that has no use for its tenant',
    '',
    route(
      'res.json(await themes(req.user.orgId));',
      'const themes = (orgId: string) => prisma.theme.findMany();',
    ),
    { reason: 'exempt' },
  );
  const LOAD = 'const board = await prisma.board.findUnique({ where: { id: req.params.id } });';
  reports(
    'nothing for a read that stays on the server',
    '',
    route(`${LOAD} console.log(board); res.end();`),
    { reason: 'none' },
  );
  reports(
    'an error for one that goes to unread code',
    'no-unchecked-read params.id',
    route(`${LOAD} await mailer.post(board); res.end();`, "import mailer from 'some-mailer';"),
  );
  reports(
    'no-dropped-tenant where the function had the tenant',
    'no-dropped-tenant params.id',
    route(
      'res.json(await load(req.params.id, req.user.orgId));',
      'const load = (id: string, orgId: string) => prisma.board.findUnique({ where: { id } });',
    ),
  );
});

it('reports the new rules in ESLint, and follows an edit in another file', async () => {
  const leaky = routes(
    "app.get('/a', (req) => store.boardsOf(req.query.org));",
    "app.get('/b/:id', (req) => store.load(req.params.id));",
    "app.post('/c/:id', (req) => store.pin(req.user.orgId, req.params.id));",
    "app.post('/d', (req) => store.relabel(req.user.orgId, req.body));",
  );
  const store = STORE.replace(/^export const remove.*$/m, '');
  const lint = linterFor(tree({ ...KANBAN, 'src/store.ts': store, 'src/routes.ts': leaky }));
  expect(await lint.files('src/store.ts')).toEqual([
    'src/store.ts:3 no-client-tenant',
    'src/store.ts:4 no-unchecked-read',
    'src/store.ts:5 no-unchecked-reference',
    'src/store.ts:6 no-mass-assignment',
    'src/store.ts:7 no-unproven-scope',
  ]);

  const rulesAt = async (text: string) =>
    (await lint.text('src/routes.ts', text)).map(({ line, ruleId }) => `${line} ${ruleId}`);
  const sound = "\napp.get('/e', (req) => store.boardsOf(req.user.orgId));";
  expect(await rulesAt(leaky + sound)).toContain('5 tenant-audit/no-client-tenant');
  expect(await rulesAt(leaky.replace('req.query.org', 'req.user.orgId') + sound)).not.toContain(
    '5 tenant-audit/no-client-tenant',
  );
});
