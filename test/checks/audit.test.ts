import { describe, expect, it } from 'vitest';
import { expectMarked, inspect } from './harness.js';

describe('one mistake gives one finding', () => {
  const SOURCE = `function save(tenantId: string) {
      engine.insert('task', { tenantId }, { context: { isSystem: true } });
      engine.insert('task', { tenantId }, {});
    }
    app.post('/save', (req) => save(req.tenantId));`;
  const rules = (...off: string[]) =>
    inspect(SOURCE, { rules: Object.fromEntries(off.map((rule) => [rule, 'off'])) }).report.findings.map(
      ({ rule }) => rule,
    );

  it('from the first rule that is switched on', () => {
    expect(rules()).toEqual(['no-implicit-bypass', 'no-dropped-tenant']);
    expect(rules('no-implicit-bypass')).toEqual(['no-dropped-tenant', 'no-dropped-tenant']);
    expect(rules('no-dropped-tenant')).toEqual(['no-implicit-bypass', 'require-tenant-classification']);
  });

  it('beside those of the independent rules', () => {
    expectMarked(
      `engine.delete('task', { where: { id: 1, done: true } }); //! no-inert-predicate, require-tenant-classification`,
    );
  });
});

describe('an allow directive', () => {
  it('waives its own rule, in the code that it stands on, and lets no later rule in', () => {
    const { report } = expectMarked(`export function save(tenantId: string) {
        // tenant-audit: allow no-dropped-tenant -- shared by all
        engine.delete('task', { where: { id: 1, done: true } }); //! no-inert-predicate
        engine.insert('task', {}); // tenant-audit: allow no-dropped-tenant -- shared too
        engine.insert('task', {}); //! no-dropped-tenant
      }
      app.post('/x', () => engine.insert('setting', {}, {
        // tenant-audit: allow no-request-bypass -- settings belong to no tenant
        bypassTenantAudit: true,
      }));`);
    expect(report.waivers.map(({ line, findings }) => [line, findings.map((each) => each.line)])).toEqual([
      [2, [3]],
      [4, [4]],
      [8, [7]],
    ]);
  });

  it('waives nothing without a reason', () => {
    const { findings } = inspect(`// tenant-audit: allow require-tenant-classification
      engine.insert('task', {});`).report;
    expect(findings.map(({ rule }) => rule)).toEqual([
      'require-sweep-warrant',
      'require-tenant-classification',
    ]);
  });

  it('is not unused while its rule is off', () => {
    const source = `// tenant-audit: allow no-unscoped-read -- a login\nexport const a = () => engine.find('task', { tenantId: 'a' });`;
    expect(inspect(source).report.findings).toHaveLength(1);
    expect(inspect(source, { preset: 'recommended' }).report).toMatchObject({
      findings: [],
      waivers: [{ findings: [] }],
    });
  });
});

it("keeps a finding's function and shape when its code moves", () => {
  const source = `export function redeliver(id: string) { engine.delete('task', { where: { id } }); }
    export function redeliverNothing(tenantId: string) {}
    setInterval(() => engine.delete('task', { bypassTenantAudit: true }));
    // tenant-audit: sweep -- covers nothing
    export function idle() {}`;
  const identities = (text: string) =>
    inspect(text).report.findings.map((each) => [each.rule, each.function, each.shape]);
  expect(identities(source)).toHaveLength(5);
  expect(identities(`\n\n${source.replaceAll('{ ', '{\n')}`)).toEqual(identities(source));
});

it('finds a mistake in a file that has no data call', () => {
  expectMarked({
    'types.ts': 'export interface Caller { org_id: string }',
    'a.ts': 'export const redeliverOne = (organisation_id: string) => 1; //! no-dropped-tenant',
    'b.ts': `import type { Caller } from './types.js';
      export const redeliver = (caller: Caller) => 1; //! no-dropped-tenant`,
    'c.ts': 'export interface Port { redeliver(): void } //! require-tenant-param',
  });
});

it('lists top-level code as an entry where it starts a path', () => {
  const { entries, sites } = inspect(
    `const seed = () => engine.insert('task', {}, { tenantId: 'a' });\nseed();`,
  ).report;
  expect(sites[0].path[0]).toMatchObject({ file: 'a.ts', line: 2 });
  expect(entries).toEqual([{ kind: 'background', label: sites[0].path[0].function, file: 'a.ts', line: 2 }]);
});
