import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { loadConfig } from '../../rules/config/load-config.js';
import { tree, write } from '../support/tree.js';
import { outcomeOf, run } from './support/command.js';

const RELEASED = join(import.meta.dirname, '../../fixtures/released/1');
const stored = (file: string) => JSON.parse(readFileSync(join(RELEASED, file), 'utf8'));
const placeOf = ({ file, line }: { file: string; line: number }) => `${file}:${line}`;

function project() {
  const root = tree();
  cpSync(join(RELEASED, 'project'), root, { recursive: true });
  return root;
}

/** Each path that leads to a value, with its type, as in `sites[].line: number`. */
function fieldsOf(value: unknown, path = ''): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => fieldsOf(item, `${path}[]`));
  if (typeof value !== 'object') return [`${path}: ${typeof value}`];
  return Object.entries(value ?? {}).flatMap(([key, inner]) => fieldsOf(inner, `${path}.${key}`));
}

it('keeps every setting of a version 1 config', () => {
  const settings = stored('project/tenant-audit.config.json');
  delete settings.$schema;
  delete settings.version;
  settings.rules['no-unscoped-read'] = 'warn';
  expect(loadConfig(project())).toMatchObject(settings);
});

it('passes a project whose findings a version 1 baseline accepted, and fails a new one', async () => {
  const root = project();
  const { findings, accepted, stale } = await outcomeOf(root);
  expect({ findings, stale }).toEqual({ findings: [], stale: [] });
  expect(new Set(accepted.map(placeOf))).toEqual(new Set(stored('report.json').findings.map(placeOf)));
  write(root, { 'src/new.ts': readFileSync(join(root, 'src/retired/old.ts'), 'utf8').replace('../', './') });
  expect((await run(root, [])).code).toBe(1);
});

it('upgrades that baseline with nothing lost', async () => {
  const root = project();
  const before = await outcomeOf(root);
  expect((await run(root, ['baseline', '--prune'])).code).toBe(0);
  expect(await outcomeOf(root)).toMatchObject({ findings: [], accepted: before.accepted });
});

it('lets each allow directive waive what it waived', async () => {
  const outline = ({ waivers }) =>
    waivers.map((waiver) => [placeOf(waiver), waiver.rule, waiver.findings.map(placeOf)]);
  expect(outline(await outcomeOf(project()))).toEqual(outline(stored('report.json')));
});

it('gives every field of a version 1 report, and the same sites and entries', async () => {
  const before = stored('report.json');
  const now = await outcomeOf(project(), 'census', '--no-baseline');
  const fields = new Set(fieldsOf(now));
  expect(fieldsOf(before).filter((field) => !fields.has(field))).toEqual([]);
  expect(now).toMatchObject({
    version: 1,
    entries: before.entries,
    sites: before.sites.map(({ file, line, table, scope, reach }) => ({ file, line, table, scope, reach })),
  });
});
