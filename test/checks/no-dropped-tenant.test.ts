import { describe, expect, it } from 'vitest';
import { expectMarked, inspect, suggested } from './harness.js';

const check = (source: string, settings = {}) =>
  expectMarked(source.replace(/\/\/!$/gm, '//! no-dropped-tenant'), settings);

describe('a data call that goes without', () => {
  it('is reported however the tenant was given, reads included', () => {
    check(`interface Options { tenantId: string | undefined }
      export const a = (id: string, tenantId: string) => engine.findOne('task', { where: { id } }); //!
      export const b = (options: Options) => engine.delete('task', { multi: true }); //!
      export const c = ({ id, orgId }) => engine.update('task', { orgId }, { where: { id } }); //!
      export const d = (tenantId: string) => ({ all: () => engine.find('task', {}) }); //!
      export const e = (tenantId: string) => engine.find('task', { tenantId: undefined }); //!
      export const f = (tenantId: string) => engine.count('task', { context: { isSystem: true } }); //!
      export const g = (id: string, tenantId: string) => prisma.invoice.findUnique({ where: { id } }); //!
      app.get('/:id', (req) => g(req.params.id, req.user.tenantId));
      export const h = (id: string, tenantId: string) => prisma.invoice.findFirst({ where: { id, tenantId } });
      export const i = (options: Options) => engine.find('task', { ...options });`);
  });

  it('is not held against a function that only has a row, a request or an unread optional member', () => {
    check(`interface Delivery { id: string; organization_id: string }
      interface Trace { tenantId?: string }
      interface FindParams { id: string; tenantId: string }
      export const a = (row: Delivery) => engine.find('log', { where: { of: row.organization_id } });
      export const b = (row) => engine.find('log', { where: { of: row.id, by: row.organization_id } });
      export const c = (req: { tenantId: string; url: string }) => engine.find('log', { where: { url: req.url } });
      export const d = (trace: Trace) => engine.find('log', {});
      export const e = (params: FindParams) => engine.find('log', { where: { id: params.id } }); //!`);
  });

  it("spares a table that is no tenant's, a guarded call, and an engine read that filters by the tenant", () => {
    check(
      `export async function a(id: string, tenantId: string) {
        await engine.find('plan', {});
        await engine.find('task', { filter: ownedBy(tenantId) });
        await engine.find('task', { where: { organization_id: tenantId } });
        await engine.delete('task', { where: { organization_id: tenantId }, multi: true }); //!
        const invoice = await prisma.invoice.findFirstOrThrow({ where: { id, tenantId } });
        await prisma.invoice.delete({ where: { id: invoice.id } });
      }`,
      { tables: { global: ['plan'] } },
    );
  });

  it('says what was given, and passes it', () => {
    const text = (more: string) => `export function load(id: string, options: { orgId: string }) {
      return engine.findOne('task', { where: { id }${more} });
    }`;
    expect(inspect(text('')).shown()).toEqual([
      {
        at: 'site',
        underlines: 'findOne',
        message:
          'load is given options.orgId, but reads "task" without it. Pass options.orgId in its options.',
        suggestions: [['Pass options.orgId as the tenant', text(', tenantId: options.orgId')]],
      },
    ]);
  });

  it.each([
    ["'task'", "'task', { tenantId }"],
    ["'task', {}", "'task', { tenantId }"],
    ["'task', { tenantId: undefined } as any", "'task', { tenantId } as any"],
    ["'task', { ...page }", "'task', { ...page, tenantId }"],
    ["'task', {\r\n  limit: 1, // one\r\n}", "'task', {\r\n  limit: 1,\r\n  tenantId, // one\r\n}"],
    ["'task', {\n  ...page, // one\n}", "'task', { tenantId,\n  ...page, // one\n}"],
  ])('edits find(%j) into code that passes', (before, after) => {
    const text = (args: string) =>
      `const page = { limit: 1 };\nexport const all = (tenantId: string) => engine.find(${args});`;
    expect(suggested(text(before))).toBe(text(after));
    expect(inspect(text(after)).report.findings).toEqual([]);
  });

  it('leaves options alone that other calls may share', () => {
    expect(
      suggested(`const page = {}; export const f = (tenantId: string) => engine.find('task', page);`),
    ).toBeUndefined();
  });
});

describe('undefined in place of the tenant', () => {
  it('is reported, unless the function has found that it has none', () => {
    const { report, shown } =
      check(`const load = (id: string, tenantId: string | undefined) => engine.findOne('task', { where: { id }, tenantId });
      export function a(service: any, tenantId: string | undefined) {
        load('1', undefined); //!
        service.send('1', { tenantId: undefined }); //!
        service.send('1', { tenantId, tenantIds: undefined });
        if (!tenantId) return load('1', undefined);
        return load('1', undefined); //!
      }
      export const c = (tenantId: string) => load('1', tenantId) ?? load('1', undefined);
      export const b = () => load('1', undefined);`);
    expect(report.findings[0].message).toBe(
      'a is given tenantId, but hands load undefined as its tenantId. Pass tenantId on.',
    );
    expect(shown()[1].underlines).toBe('tenantId: undefined');
    expect(shown()[1].suggestions[0][1]).toContain("service.send('1', { tenantId });");
  });
});

describe('an optional tenant that is left out', () => {
  it('is reported where it would have scoped a query', () => {
    const { report } =
      check(`const load = (id: string, tenantId?: string) => engine.findOne('task', { where: { id }, tenantId });
      const list = (options: { tenantId?: string; limit?: number }) => engine.find('task', { tenantId: options.tenantId });
      const trace = (text: string, tenantId?: string) => console.log(text, tenantId);
      export function a(tenantId: string) {
        load('1'); //!
        list({ limit: 1 }); //!
        const scope = { tenantId: undefined };
        list(scope); //!
        load('1', tenantId);
        list({ tenantId });
        trace('done');
      }`);
    expect(report.findings[0].message).toBe(
      'a is given tenantId, but calls load without its optional tenantId. Pass tenantId on.',
    );
  });
});

describe('a class that is made for one tenant', () => {
  it('gives it to each method', () => {
    const { shown } = check(`export class Tasks {
        constructor(private readonly tenantId: string) {}
        all() { return engine.find('task', {}); } //!
      }
      export class Logs {
        constructor(tenantId: string) { console.log(tenantId); }
        all() { return engine.find('log', {}); }
      }`);
    expect(shown()[0].message).toMatch(/^Tasks is given this\.tenantId, but reads "task" without it\./);
    expect(shown()[0].suggestions[0][1]).toContain('{ tenantId: this.tenantId }');
  });
});

describe('a tenant that is never used', () => {
  const LOAD = "function load(id) { return engine.find('task', { where: { id }, tenantId: 'main' }); }";

  it('is no mistake where nothing needs it', () => {
    check(`export function a(id: string, tenantId: string) { return load(id); } //!
      export function b(id: string, tenantId: string) { return id; }
      ${LOAD}`);
  });

  it('is not used by being discarded', () => {
    check(`export function a(tenantId: string) { void tenantId; load(); } //!
      export function b(tenantId: string) { tenantId && load(); }
      ${LOAD}`);
  });

  it('is reported at the parameter', () => {
    const { shown } = check(`interface Options { tenantId: string; force: boolean }
      export function a(id: string, tenantId: string) { return load(id); } //!
      export function redeliverNothing(_tenantId: string) {} //!
      export function b(_tenantId: string) { load(); }
      export function c({ id, tenantId }: { id: string; tenantId: string }) { return load(id); } //!
      export function redeliver(id: string, options: Options) { return options.force; } //!
      export function redeliverAll(options: Options) { return redeliver('1', options); }
      export function d(options: Options) { return load(options.force); }
      export function e(tenantId: string) { throw new Error('not supported'); }
      export function stub(tenantId: string) { void tenantId; notImplemented('stub'); }
      export function f(tenantId: string) { return load(arguments); }
      export abstract class Base { constructor(readonly tenantId: string) {} abstract g(tenantId: string): void; }
      // tenant-audit: allow no-dropped-tenant -- a double that stores nothing
      export function h(tenantId: string) { load(); }
      ${LOAD}`);
    expect(shown().map(({ underlines }) => underlines)).toEqual([
      'tenantId',
      '_tenantId',
      'tenantId',
      'options',
    ]);
    expect(shown()[3].message).toBe(
      'redeliver is given options.tenantId and never uses it. Scope its work by the tenant. If there is nothing to scope, say so with "tenant-audit: allow no-dropped-tenant -- reason".',
    );
  });

  it('is not reported again when a call in the function already is', () => {
    check(`export function a(
        tenantId: string,
      ) {
        return engine.find('task', {}); //!
      }`);
  });
});
