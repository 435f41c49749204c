import type { ListedEntry, Site } from '../../../rules/model/report.js';
import { entry, finding, outcome, site } from './reports.js';

/** A small report in which every kind of item is linked to another. */

const query = (line: number, name: string, more: Partial<Site>) =>
  site({ file: 'src/orders.ts', line, endLine: line, function: name, shape: name, table: 'order', ...more });

const route = (label: string, line: number, reached: [Site, Site['scope']][], more: Partial<ListedEntry>) =>
  entry(label, {
    line,
    sites: reached.map(([{ file, line, column }, scope]) => ({ file, line, column, scope })),
    checks: [],
    ...more,
  });

const pathTo = ({ file, line, function: name }: Site, from: ListedEntry) => [
  { file: from.file, line: from.line, function: from.label },
  { file: 'src/handlers.ts', line: from.line + 1, function: `handle ${from.label}` },
  { file, line, function: name },
];

const close = query(10, 'Orders.close', { scope: 'none', reason: 'chosen by id alone' });
const list = query(20, 'Orders.list', { scope: 'tenant', access: 'read', operation: 'find' });
const plans = query(30, 'Plans.list', { scope: 'exempt', access: 'read', operation: 'find', table: 'plan' });
const purge = query(40, 'Orders.purge', { scope: 'none', reach: 'none', operation: 'delete', path: [] });

export const ROUTES = {
  health: route('GET /health', 2, [], { tenant: 'none' }),
  plans: route('GET /plans', 6, [[plans, 'exempt']], { tenant: 'none' }),
  list: route(
    'GET /orders',
    10,
    [
      [list, 'tenant'],
      [plans, 'exempt'],
    ],
    { tenant: 'session' },
  ),
  cancel: route('POST /cancel', 20, [[close, 'guarded']], {
    tenant: 'checked input',
    checks: [{ file: 'src/access.ts', line: 7, text: 'requireOrder(id)' }],
  }),
  close: route('POST /close', 30, [[close, 'none']], { tenant: 'unchecked input' }),
};

export const waysTo = ({ file, line }: { file: string; line: number }) =>
  Object.values(ROUTES).flatMap((from) => {
    const reached = [close, list, plans].find((each) => each.file === file && each.line === line);
    return reached && from.sites!.some((each) => each.line === line)
      ? [{ entry: from, path: pathTo(reached, from) }]
      : [];
  });

/** It stands at the caller. */
export const LEAK = finding({
  rule: 'require-tenant-classification',
  file: 'src/handlers.ts',
  line: 31,
  endLine: 31,
  function: 'handle POST /close',
  table: 'order',
  message: "A caller can close another tenant's order. Check it first.",
  advice: 'Check it first.',
  path: pathTo(close, ROUTES.close),
  site: { file: close.file, line: close.line },
  dataCall: { function: close.function, shape: close.shape },
  input: { file: 'src/handlers.ts', line: 29, text: 'req.params.id' },
  entries: [entry('POST /close', { line: 30 })],
  cause: 'close',
});

export const DOUBT = finding({
  ...purge,
  rule: 'no-unproven-scope',
  severity: 'warning',
  message: 'Nothing proves the tenant. Pass it.',
  advice: 'Pass it.',
  entries: [],
});

export const SHOP = outcome({
  entries: Object.values(ROUTES),
  sites: [
    { ...close, path: pathTo(close, ROUTES.close) },
    { ...list, path: pathTo(list, ROUTES.list) },
    { ...plans, path: pathTo(plans, ROUTES.plans) },
    purge,
  ],
  findings: [LEAK, DOUBT],
  tables: [
    { name: 'order', tenant: true, evidence: 'has tenant_id', file: 'schema.sql', line: 3 },
    { name: 'plan', tenant: false, evidence: 'has no tenant column' },
  ],
  gaps: [
    { kind: 'dynamic-code', file: 'src/plugins.ts', line: 4, reason: 'a computed import' },
    { kind: 'dynamic-code', file: 'src/hooks.ts', line: 9, reason: 'a call of eval' },
  ],
});
