import { describe, expect, it } from 'vitest';
import { expectMarked, inspect } from './harness.js';

const mark = (source: string) => source.replace(/\/\/!$/gm, '//! require-tenant-classification');
const check = (source: string, settings = {}) => expectMarked(mark(source), settings);

it('uses reach to say which classification is right', () => {
  const { report } = check(`import { later } from 'sdk';
    const a = () => engine.delete('task', { multi: true }); //!
    const b = () => engine.delete('task', { multi: true }); //!
    const c = () => engine.delete('task', { multi: true }); //!
    const d = () => engine.delete('task', { multi: true }); //!
    app.post('/a', () => a());
    later(b);
    setInterval(() => [a(), c()], 10);
    app.post('/ok', (req) => engine.delete('task', { multi: true, tenantId: req.user.tenantId }));`);
  expect(report.findings.map(({ message }) => message)).toEqual([
    `a writes "task" without a tenant, and a request reaches it. Pass the caller's tenant in its options.`,
    `b writes "task" without a tenant, and a request may reach it: handed to later(), which is not analysed. Pass the caller's tenant in its options.`,
    expect.stringMatching(
      /^c writes "task" without a tenant, and only background work reaches it: setInterval.* declare a sweep with bypassTenantAudit: true and "tenant-audit: sweep -- reason"\.$/,
    ),
    `d writes "task" without a tenant, and no entry point reaches it. Pass the caller's tenant in its options.`,
  ]);
  expect(report.findings[0].path[0]).toEqual({ file: 'a.ts', line: 6, function: 'POST /a' });
});

it('says where reading stopped', () => {
  const { report } = check(`import { optionsFor } from 'sdk';
    app.post('/a', (req) => engine.update('task', {}, optionsFor(req))); //!`);
  expect(report.findings[0].message).toMatch(
    /could not be read: reading stopped at optionsFor\(\) \(a\.ts:2\)\./,
  );
});

it('judges a system write only where the audit stays on', () => {
  check(
    `const context = { isSystem: true };
    setInterval(() => engine.insert('task', {}, { context }));
    setInterval(() => engine.insert('task', {}, { context, bypassTenantAudit: false })); //!
    setInterval(() => engine.insert('file', {}, { context })); //!`,
    { tables: { inventory: ['file'] } },
  );
});

it('offers the tenant that is in scope', () => {
  const text = (more: string) => `app.post('/a', (req) => {
    const { tenantId } = req.user;
    if (req.body) { const orgId = 'out of scope'; }
    return engine.insert('task', req.body${more});
  });`;
  expect(inspect(text('')).shown()).toMatchObject([
    { underlines: 'insert', suggestions: [['Pass tenantId as the tenant', text(', { tenantId }')]] },
  ]);
});

describe('in a data library', () => {
  it('never tells a job that writes one row by its id to declare a sweep', () => {
    const { report } =
      check(`const finish = (id: string) => prisma.invoice.update({ where: { id }, data: {} });
      const expire = () => prisma.invoice.deleteMany({ where: { status: 'old' } }); //! no-unproven-scope
      setInterval(() => [finish(next()), expire()]);`);
    expect(report.findings[0].advice).toMatch(/declare a sweep with "tenant-audit: sweep -- reason"\.$/);
  });

  const STORE = `export async function close(id: string) {
    await prisma.invoice.findUnique({ where: { id } });
    await prisma.invoice.update({ where: { id }, data: { status: 'closed' } });
  }`;
  const ROUTES = `import { close } from './service.js';
    app.post('/proved', async (req) => {
      const invoice = await prisma.invoice.findFirstOrThrow({ where: { id: req.params.id, tenantId: req.user.tenantId } });
      await close(invoice.id);
    });
    app.post('/unproved', (req) => close(req.params.id)); //!`;
  const FILES = {
    'store.ts': STORE,
    'service.ts': `import * as store from './store.js';\nexport const close = (id: string) => store.close(id);`,
    'a.ts': mark(ROUTES),
  };

  it('reports once, at the caller that has no proof', () => {
    const { shown, report } = expectMarked(FILES);
    expect(shown()[0].underlines).toBe('close');
    expect(shown()[0].message).toMatch(/has close write "Invoice" \(store\.ts:3\), params\.id picks the row/);
    expect(report.findings[0].path.map(({ file }) => file).at(-1)).toBe('store.ts');
  });

  it('lets a waiver at the query clear its callers', () => {
    const waiver = '// tenant-audit: allow require-tenant-classification -- ids are unguessable\n';
    const { report } = inspect({ ...FILES, 'store.ts': waiver + STORE }, { preset: 'recommended' });
    expect(report.findings).toEqual([]);
    expect(report.waivers).toMatchObject([{ file: 'store.ts', findings: [{ file: 'a.ts', line: 6 }] }]);
  });
});
