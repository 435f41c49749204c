import { expect, it } from 'vitest';
import type { Report, Waiver } from '../../rules/model/report.js';
import { compare, type Snapshot } from '../../rules/gate/since/changes.js';
import { entry, finding, recordOf, report, site } from './support/reports.js';

const snapshot = (parts: Partial<Report>, more: Partial<Snapshot> = {}): Snapshot => ({
  report: report(parts),
  baseline: [],
  hashes: new Map([['src/outbox.ts', 'one']]),
  settings: { ignore: '[]' },
  ...more,
});

/** Only the kinds of change that occur. */
const changed = (before: Snapshot, after: Snapshot) =>
  Object.fromEntries(Object.entries(compare(before, after)).filter(([, list]) => list.length > 0));

const waiver = (more: Partial<Waiver> = {}): Waiver => ({
  file: 'src/outbox.ts',
  line: 40,
  rule: 'no-request-bypass',
  reason: 'platform settings',
  findings: [finding()],
  ...more,
});

it.each([{ line: 90 }, { file: 'src/renamed.ts' }])('sees no change in code that moved to %o', (to) => {
  const everything = (place: { file?: string; line?: number }) =>
    snapshot(
      {
        sites: [site(place)],
        entries: [entry('GET /', place)],
        gaps: [{ file: 'src/outbox.ts', line: 1, reason: `stopped at a.ts:${place.line ?? 1}`, ...place }],
        waivers: [waiver({ ...place, findings: [finding(place)] })],
      },
      { baseline: [recordOf(finding(place))], hashes: new Map([[place.file ?? 'src/outbox.ts', 'one']]) },
    );
  expect(changed(everything({}), everything(to))).toEqual({});
});

it('tells a new site from an edited one and a removed one', () => {
  const [edited, added, removed] = [
    site({ shape: 'b2', scope: 'tenant' }),
    site({ table: 'file' }),
    site({ operation: 'find' }),
  ];
  const after = snapshot({ sites: [edited, added] }, { hashes: new Map([['src/outbox.ts', 'two']]) });
  expect(changed(snapshot({ sites: [site(), removed] }), after)).toEqual({
    reclassified: [{ site: edited, before: { scope: 'bypass', reach: 'request' }, fileChanged: true }],
    newSites: [added],
    removedSites: [removed],
  });
});

it('counts a copy of a call as a new site', () => {
  expect(changed(snapshot({ sites: [site()] }), snapshot({ sites: [site(), site({ line: 50 })] }))).toEqual({
    newSites: [site({ line: 50 })],
  });
});

it.each(['request', 'possible'] as const)('singles out a sweep whose reach became %s', (reach) => {
  const [quiet, exposed] = [
    snapshot({ sites: [site({ reach: 'background' })] }),
    snapshot({ sites: [site({ reach })] }),
  ];
  expect(changed(quiet, exposed)).toEqual({
    exposedSweeps: [
      { site: site({ reach }), before: { scope: 'bypass', reach: 'background' }, fileChanged: false },
    ],
  });
  expect(Object.keys(changed(exposed, quiet))).toEqual(['reclassified']);
});

it('shows a new route into a waived site', () => {
  const wider = finding({ entries: [entry('POST /redeliver'), entry('GET /public')] });
  expect(
    changed(snapshot({ waivers: [waiver()] }), snapshot({ waivers: [waiver({ findings: [wider] })] })),
  ).toEqual({
    newWaivedRoutes: [{ finding: wider, entries: [entry('GET /public')] }],
  });
});

it('shows added waivers, records and gaps, lost entries and changed settings', () => {
  const gap = { file: 'src/a.ts', line: 3, reason: 'a computed import' };
  const wider = recordOf(finding({ entries: [entry('POST /redeliver'), entry('GET /public')] }));
  const before = snapshot({}, { baseline: [recordOf(finding())] });
  const after = snapshot(
    { waivers: [waiver()], gaps: [gap], entries: [] },
    { baseline: [wider], settings: { ignore: '["src"]' } },
  );
  expect(changed(before, after)).toEqual({
    newWaivers: [waiver()],
    newBaselineRecords: [wider],
    newGaps: [gap],
    lostEntries: [entry('POST /redeliver')],
    changedSettings: ['ignore'],
  });
});
