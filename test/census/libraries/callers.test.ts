import { describe, expect, it } from 'vitest';
import type { Settings } from '../../../rules/census/index.js';
import { auditOf } from '../../support/audit.js';
import type { Files } from '../../support/tree.js';
import { knex, prisma } from './stacks.js';

const HEADER = `import express from 'express'; import { prisma } from './db'; const app = express();`;

/** The code starts on line 2. */
function audit(lines: string[], settings?: Settings, files?: Files) {
  const { sites, findings } = auditOf(
    { ...prisma.files, 'src/app.ts': [HEADER, ...lines].join('\n'), ...files },
    settings,
  );
  return {
    scopes: sites.map(({ scope }) => scope),
    findings: findings.map(({ line, rule }) => `${line} ${rule}`),
  };
}

const REMOVE = `const remove = (id: string) => prisma.doc.delete({ where: { id } });`;
const CHECK = `await prisma.doc.findFirstOrThrow({ where: { id: req.params.id, tenantId: res.locals.tenantId } });`;

describe('a site with several callers', { timeout: 30_000 }, () => {
  it('is reported at the outermost caller that has no proof', () => {
    const { findings } = audit([
      REMOVE,
      `const archive = (id: string) => remove(id);`,
      `app.post('/a/:id', async (req, res) => { ${CHECK} await archive(req.params.id); });`,
      `app.post('/b/:id', (req, res) => archive(req.params.id));`,
    ]);
    expect(findings).toEqual(['5 require-tenant-classification']);
  });

  it('is guarded where one caller has a proof and the other an authority', () => {
    const lines = [
      `import { requireAdmin } from 'auth'; ${REMOVE}`,
      `app.post('/a/:id', async (req, res) => { ${CHECK} await remove(req.params.id); });`,
      `app.post('/b/:id', requireAdmin, (req, res) => remove(req.params.id));`,
    ];
    // Unread middleware is a doubt if it is named like a check, and nothing otherwise.
    expect(audit(lines).findings).toEqual(['4 no-unproven-scope']);
    const unchecked = lines.map((line) => line.replace('requireAdmin', 'rateLimit'));
    expect(audit(unchecked).findings).toEqual(['4 require-tenant-classification']);
    expect(audit(lines, { authorities: ['requireAdmin'] }).findings).toEqual([]);
  });

  it('is reported itself where no caller has one', () => {
    const { findings } = audit([REMOVE, `app.post('/a/:id', (req, res) => remove(req.params.id));`]);
    expect(findings).toEqual(['2 require-tenant-classification']);
  });

  it('is proved through a recursive function', () => {
    const { scopes } = audit([
      `async function remove(id: string, tries: number) { await prisma.doc.delete({ where: { id } }); if (tries) await remove(id, tries - 1); }`,
      `app.post('/a/:id', async (req, res) => { ${CHECK} await remove(req.params.id, 3); });`,
    ]);
    expect(scopes).toEqual(['guarded', 'tenant']);
  });

  it('is reported at the caller whose filter has no tenant', () => {
    const { findings } = audit([
      `const removeWhere = (where: object) => prisma.doc.deleteMany({ where });`,
      `app.post('/a', (req, res) => removeWhere({ tenantId: res.locals.tenantId }));`,
      `app.post('/b', (req, res) => removeWhere({ slug: req.body.slug }));`,
    ]);
    expect(findings).toEqual(['4 require-tenant-classification']);
  });

  it('is a bypass on a request path only if a request goes through the wrapper', () => {
    const lines = (caller: string) => [
      `const withoutTenant = (run: () => unknown) => run();`,
      `const purge = (tenantId?: string) => prisma.doc.deleteMany({ where: { tenantId: tenantId! } });`,
      `app.post('/own', (req, res) => purge(res.locals.tenantId));`,
      `// tenant-audit: sweep -- expires the documents of every tenant`,
      caller,
    ];
    const settings = { bypassWrappers: ['withoutTenant'] };
    expect(audit(lines(`setInterval(() => withoutTenant(() => purge()), 1000);`), settings).findings).toEqual(
      [],
    );
    expect(
      audit(lines(`app.post('/all', (req, res) => withoutTenant(() => purge()));`), settings).findings,
    ).toEqual(['3 no-request-bypass']);
  });

  it('refuses a sweep directive that a request reaches', () => {
    const { findings } = audit([
      `// tenant-audit: sweep -- only the scheduler calls it`,
      `const purge = () => prisma.doc.deleteMany();`,
      `app.post('/purge', (req, res) => purge());`,
    ]);
    expect(findings).toEqual(['3 no-request-bypass']);
  });
});

describe('middleware', { timeout: 30_000 }, () => {
  const routes = (middleware: string) => [
    `import { requireAdmin, requireDoc, requireUser } from 'auth';`,
    `app.post('/all', ${middleware}, (req, res) => prisma.doc.deleteMany());`,
    `app.post('/one/:id', ${middleware}, (req, res) => prisma.doc.delete({ where: { id: req.params.id } }));`,
    `async function admins(req, res, next) { await requireAdmin(req); next(); }`,
  ];
  const settings = { authorities: ['requireAdmin'], guards: ['requireDoc'] };

  it.each([
    ['requireAdmin', ['guarded', 'guarded']],
    ['admins', ['guarded', 'guarded']],
    ['requireDoc', ['none', 'guarded']],
    ['requireUser', ['none', 'none']],
  ])('%s gives %j', (middleware, scopes) => {
    expect(audit(routes(middleware), settings).scopes).toEqual(scopes);
  });

  it('is an authority as a procedure, and as a guard of a controller', () => {
    const files = {
      'src/trpc.ts': `
        import { initTRPC } from '@trpc/server';
        import { prisma } from './db';
        const t = initTRPC.create();
        const adminProcedure = t.procedure.use(({ next }) => next());
        export const router = t.router({
          purge: adminProcedure.input(String).mutation(() => prisma.doc.deleteMany()),
          leak: t.procedure.mutation(() => prisma.doc.deleteMany()),
        });`,
      'src/with-nest.ts': `
        import { Controller, Delete, UseGuards } from '@nestjs/common';
        import { prisma } from './db';
        // tenant-audit: authority -- staff look after every tenant
        class StaffGuard { canActivate() { return true; } }
        @Controller('docs')
        export class Docs {
          @UseGuards(StaffGuard) @Delete('all') purge() { return prisma.doc.deleteMany(); }
          @Delete() leak() { return prisma.doc.deleteMany(); }
        }`,
    };
    expect(audit([], { authorities: ['adminProcedure'] }, files).scopes).toEqual([
      'guarded',
      'none',
      'guarded',
      'none',
    ]);
  });
});

it('finds no sites in the files that implement a driver', { timeout: 30_000 }, () => {
  const files = {
    ...knex.files,
    'src/driver.ts': `${knex.imports} export const wipe = () => db('docs').del();`,
  };
  expect(auditOf(files).sites).toHaveLength(1);
  expect(auditOf(files, { implementations: ['src/driver.ts'] }).sites).toEqual([]);
});
