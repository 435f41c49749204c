import { describe, expect, it } from 'vitest';
import { listRouteChanges } from '../../rules/gate/formats/change-list.js';
import { routesOf } from '../../rules/gate/routes.js';
import { compareRoutes } from '../../rules/gate/since/route-changes.js';
import { render } from './support/reports.js';
import { LEAK, ROUTES, SHOP } from './support/shop.js';

const command = 'routes';

it('lists each route with its tenant, checks, tables and findings, the worst first', async () => {
  expect(await render('text', SHOP, { command })).toMatchInlineSnapshot(`
    "POST /close  src/routes.ts:30
      tenant    unchecked input
      writes    order
      error     require-tenant-classification: update order  src/handlers.ts:31

    POST /cancel  src/routes.ts:20
      tenant    checked input
      check     requireOrder(id)  src/access.ts:7
      writes    order

    GET /orders  src/routes.ts:10
      tenant    session
      reads     order, plan

    GET /plans  src/routes.ts:6
      tenant    no tenant table
      reads     plan

    1 route with no data call that the analysis could follow
      GET /health  src/routes.ts:2

    5 routes, by the source of their tenant: 1 unchecked input, 1 checked input, 1 session, 2 no tenant table.
    1 error, 1 warning.
    3 files, 5 request entries, 0 background entries, 2 writes, 2 reads, 2 gaps.
    "
  `);
});

it('gives the same as a table in Markdown', async () => {
  const lines = (await render('markdown', SHOP, { command })).split('\n');
  expect(lines.filter((line) => /^\| `(GET|POST)/.test(line))).toMatchInlineSnapshot(`
    [
      "| \`POST /close\`<br>\`src/routes.ts:30\` | **unchecked input** |  | \`order\` |  | **error** \`require-tenant-classification\`: update order at \`src/handlers.ts:31\` |",
      "| \`POST /cancel\`<br>\`src/routes.ts:20\` | checked input | \`requireOrder(id)\` at \`src/access.ts:7\` | \`order\` |  |  |",
      "| \`GET /orders\`<br>\`src/routes.ts:10\` | session |  |  | \`order\`, \`plan\` |  |",
      "| \`GET /plans\`<br>\`src/routes.ts:6\` | no tenant table |  |  | \`plan\` |  |",
      "| \`GET /health\`<br>\`src/routes.ts:2\` | no tenant table |  |  |  |  |",
    ]
  `);
});

it('gives the same as JSON', async () => {
  const { version, routes } = JSON.parse(await render('json', SHOP, { command }));
  expect([version, routes.length]).toEqual([1, 5]);
  expect(routes[0]).toMatchObject({
    label: 'POST /close',
    tenant: 'unchecked input',
    writes: ['order'],
    reads: [],
    findings: [{ status: 'error', rule: LEAK.rule, file: 'src/handlers.ts', site: LEAK.site }],
  });
});

it('shows an accepted finding as accepted, and as an error only on a route that is new to it', () => {
  const statuses = (shown) =>
    routesOf(shown).flatMap(({ label, findings }) => findings.map(({ status }) => `${label} ${status}`));
  expect(statuses({ ...SHOP, findings: [], accepted: [LEAK] })).toEqual(['POST /close accepted']);
  const reopened = { ...LEAK, entries: [ROUTES.close, ROUTES.cancel], newEntries: [ROUTES.cancel] };
  expect(statuses({ ...SHOP, findings: [reopened] })).toEqual(['POST /cancel error', 'POST /close accepted']);
});

describe('since an earlier commit', () => {
  const withRoutes = (routes) => ({
    ...SHOP,
    entries: Object.values({ ...ROUTES, ...routes }).filter(Boolean),
  });
  const told = (before, after) =>
    listRouteChanges({ ...compareRoutes(before, after), lostEntries: [] }).flatMap(({ title, changes }) =>
      changes.map(({ text }) => `${title}: ${text}`),
    );
  const checked = {
    ...withRoutes({ close: { ...ROUTES.close, tenant: 'checked input', checks: ROUTES.cancel.checks } }),
    findings: [],
  };

  it('tells a removed check from an added one', () => {
    expect(told(checked, SHOP)).toEqual([
      'Weakened routes: POST /close: tenant checked input → unchecked input; ' +
        'new finding: require-tenant-classification (update order); lost check: requireOrder(id)',
    ]);
    expect(told(SHOP, checked)).toEqual([expect.stringMatching(/^Changed routes: .*new check.*fixed/)]);
  });

  it('singles out a new route that has a finding', () => {
    expect(told(withRoutes({ close: undefined, list: undefined }), SHOP)).toEqual([
      'New routes with findings: POST /close: tenant unchecked input; writes order; breaks require-tenant-classification',
      'New routes: GET /orders: tenant session; reads order, plan',
    ]);
  });

  it('sees no change when a route moves, or a finding moves to its site', () => {
    const moved = withRoutes({ cancel: { ...ROUTES.cancel, file: 'src/other.ts', line: 99 } });
    expect(told(SHOP, { ...moved, findings: [{ ...LEAK, ...LEAK.site, dataCall: undefined }] })).toEqual([]);
  });
});
