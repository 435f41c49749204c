import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, it, vi } from 'vitest';
import { Audit } from '../../rules/census/audit.js';
import { seeded } from '../census/edits/mutate.js';
import { tree, write } from '../support/tree.js';
import { edit, FIXTURE, outcomeOf } from './support/command.js';

afterEach(() => vi.restoreAllMocks());

const STORE = `import { engine } from './engine.js';
const TABLE = 'delivery';

export function remove(id: string) {
  return engine.delete(TABLE, {
    where: { id },
  });
}

// tenant-audit: allow require-tenant-classification -- a cache, shared by all
export function forget(id: string) {
  return engine.delete('cache', { where: { id } });
}
`;

/** Whether the command answered without a census after a change. Its answer must be that of a cold run. */
async function isServed(root: string, change: () => void) {
  const census = (...flags: string[]) => outcomeOf(root, 'census', '.', '--preset', 'strict', ...flags);
  await census();
  change();
  const analysed = vi.spyOn(Audit.prototype, 'report').mockClear();
  const outcome = await census();
  const wasServed = analysed.mock.calls.length === 0;
  expect(outcome).toEqual(await census('--no-cache'));
  return wasServed;
}

function afterEdit(from: string, to: string, store = STORE, others = {}) {
  const root = tree({ 'engine.ts': 'export declare const engine: any;', 'store.ts': store, ...others });
  return isServed(root, () => edit(root, 'store.ts', from, to));
}

it.each([
  ['a comment above the code', 'export function remove', '/**\n * Removes one.\n */\nexport function remove'],
  ['a blank line inside a call', '    where: { id },', '\n    where: { id },'],
  ['other indentation', '  return engine.delete(TABLE', '\t\t\treturn engine.delete(TABLE'],
  ['other quotes', "'delivery'", '"delivery"'],
  ['a comment that speaks of a tenant', "'delivery';", "'delivery'; // has no tenantId"],
])('serves the last report, with its places moved, after %s', async (_, from, to) => {
  expect(await afterEdit(from, to)).toBe(true);
});

it.each([
  ['another table', "'delivery'", "'invoice'"],
  ['a new call', 'const TABLE', 'console.log(1);\nconst TABLE'],
  ['joined lines', '{\n    where: { id },\n  }', '{ where: { id }, }'],
  ['a directive with another reason', 'a cache', 'a memo'],
  ['a directive that is switched off', 'tenant-audit: allow', 'allow'],
])('takes a census after %s', async (_, from, to) => {
  expect(await afterEdit(from, to)).toBe(false);
});

it('takes a census when a directive moves to other code', async () => {
  const directive = /\/\/ tenant-audit.*\n/.exec(STORE)![0];
  const moved = STORE.replace(directive, '').replace('export function remove', `${directive}$&`);
  expect(await afterEdit(STORE, moved)).toBe(false);
});

it('takes a census when a line moves that a sentence names', async () => {
  const store = STORE.replace('where: { id },\n', 'bypassTenantAudit: true,\n');
  expect(await afterEdit('export function remove', '\nexport function remove', store)).toBe(false);
  expect(await afterEdit('export function forget', '\nexport function forget', store)).toBe(true);
});

it('takes a census when a type changes that only the checker reads', async () => {
  const store = `type Options = { [Key in 'tenantId']: string };\nexport function redeliver(options: Options) {}`;
  expect(await afterEdit("'tenantId'", "'deliveryId'", store)).toBe(false);
});

it('answers as a cold run does, wherever a comment is added', async () => {
  const pick = seeded(1);
  let served = 0;
  for (const name of ['gate-webhooks', 'leaky-redeliver', 'data-knex', 'data-prisma', 'entry-nest']) {
    const root = tree();
    cpSync(join(FIXTURE, '..', name), root, { recursive: true });
    const files = readdirSync(root, { recursive: true, encoding: 'utf8' }).filter((file) =>
      file.endsWith('.ts'),
    );
    for (let round = 0; round < 4; round++) {
      const file = pick(files.sort())!;
      const lines = readFileSync(join(root, file), 'utf8').split('\n');
      lines.splice(pick([...lines.keys()])!, 0, '/* a remark */');
      served += Number(await isServed(root, () => write(root, { [file]: lines.join('\n') })));
    }
  }
  expect(served).toBeGreaterThan(10);
});
