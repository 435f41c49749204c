import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { census } from '../../rules/census/index.js';
import { tree } from '../support/tree.js';

const read = (file: string) => readFileSync(`examples/invoices/${file}`, 'utf8');
const SERVICE = read('service.mjs');

function check(service: string) {
  const root = tree({
    'package.json': { dependencies: { hono: '*', knex: '*', 'eslint-plugin-tenant-audit': '*' } },
    'tenant-audit.config.json': read('tenant-audit.config.json'),
    'service.mjs': service,
  });
  return census(root, { cache: false });
}

describe('the example service', () => {
  it('passes strict, with each call on its table scoped', () => {
    const { findings, gaps, sites } = check(SERVICE);
    expect([findings, gaps]).toEqual([[], []]);
    const own = sites.filter(({ table }) => table === 'invoices');
    expect(own.map(({ operation, scope, reach }) => `${operation} ${scope} ${reach}`)).toEqual([
      'find tenant request',
      'insert tenant request',
      'update tenant request',
    ]);
  });

  it.each([
    ['find', 'limit: 100, tenantId', 'limit: 100'],
    ['insert', '{ cents }, { tenantId }', '{ cents }, {}'],
    ['update', 'where: { id }, tenantId,', 'where: { id },'],
  ])('fails it, there alone, when its %s loses the tenant', (operation, from, to) => {
    expect(check(SERVICE.replace(from, to)).findings).toMatchObject([
      { severity: 'error', operation, table: 'invoices' },
    ]);
  });
});
