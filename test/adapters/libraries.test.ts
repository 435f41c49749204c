import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DATA_LIBRARIES } from '../../rules/adapters/data/index.js';
import { LIBRARY_SCHEMA } from '../../rules/config/library-schema.js';
import { resolveConfig } from '../../rules/config/load-config.js';
import { problemWith } from '../../rules/support/schema.js';
import { auditOf } from '../support/audit.js';

const page = readFileSync(join(import.meta.dirname, '../../docs/library-adapters.md'), 'utf8');
const block = (language: string) => new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 's').exec(page)![1]!;
const files = { 'package.json': { dependencies: { mongodb: '6' } }, 'orders.ts': block('ts') };

test('the worked example gives the scopes and gaps that the page says', () => {
  const { sites, gaps } = auditOf(files, JSON.parse(block('json')));
  const stated = [...block('ts').matchAll(/\/\/ (\w+)$/gm)].map(([, scope]) => `mongodb orders ${scope}`);
  expect(sites.map(({ form, table, scope }) => `${form} ${table} ${scope}`)).toEqual(stated);
  expect(gaps.map(({ reason }) => reason)).toEqual([
    'the method rewind is not known to the mongodb adapter',
    'the method deleteMany is not known to the mongodb adapter',
  ]);
});

test('without the adapter, the same project has no site and one gap', () => {
  const { sites, gaps } = auditOf(files);
  expect([sites, gaps.map(({ kind }) => kind)]).toEqual([[], ['unread-library']]);
});

test.each(DATA_LIBRARIES.map((library) => [library.name, library]))(
  'the built-in %s could be written in a config',
  (_, library) => {
    expect(problemWith(JSON.parse(JSON.stringify(library)), LIBRARY_SCHEMA)).toBeUndefined();
  },
);

test("a library with a built-in one's name takes its place", () => {
  const project = {
    'package.json': { dependencies: { knex: '3' } },
    'a.ts': `import knex from 'knex'; const db = knex({}); db('orders').del(); store.drop('orders');`,
  };
  const mapper = { client: { names: ['store'] }, methods: { drop: { action: 'delete', outcome: 'many' } } };
  const operations = (settings: object) => auditOf(project, settings).sites.map(({ operation }) => operation);
  expect(operations({})).toEqual(['del']);
  expect(
    operations({ adapters: [{ name: 'own', libraries: [{ name: 'knex', packages: [], mapper }] }] }),
  ).toEqual(['drop']);
});

test('a mistake in a library is named by its path', () => {
  const methods = { find: { action: 'read', outcome: 'one', wher: [0] } };
  const adapters = { libraries: [{ name: 'store', packages: [], mapper: { methods } }] };
  expect(() => resolveConfig({ adapters } as never)).toThrow(
    'unknown key "adapters.libraries[0].mapper.methods.find.wher". Did you mean "where"?',
  );
});

test('the page covers every key of a library, a mapper and its methods', () => {
  const { mapper } = LIBRARY_SCHEMA.properties!;
  const method = mapper!.properties!.methods!.additionalProperties || {};
  const keys = [LIBRARY_SCHEMA, mapper!, method].flatMap(({ properties = {} }) => Object.keys(properties));
  expect(keys.filter((key) => !page.includes(`\`${key}\``))).toEqual([]);
});
