import { describe, expect, it } from 'vitest';
import { Baseline } from '../../rules/baseline/baseline.js';
import { type BaselineRecord, recordsOf } from '../../rules/baseline/record.js';
import { prune } from '../../rules/baseline/update.js';
import { defaultConfig } from '../../rules/config/defaults.js';
import type { Finding } from '../../rules/model/report.js';
import { tree } from '../support/tree.js';
import { entry, finding } from './support/reports.js';

const SITE = { file: 'src/outbox.ts', line: 41 };
const pathVia = (caller: string) => [
  { file: 'src/routes.ts', line: 1, function: `POST /${caller}` },
  { file: `src/${caller}.ts`, line: 5, function: caller },
  { ...SITE, function: 'Outbox.ack' },
];

const atSite = (callers: string[], more: Partial<Finding> = {}) =>
  finding({
    rule: 'require-tenant-classification',
    site: SITE,
    path: pathVia(callers[0]!),
    entries: callers.map((caller) => entry(`POST /${caller}`)),
    ...more,
  });

const atCaller = (caller: string, more: Partial<Finding> = {}) =>
  atSite([caller], {
    ...pathVia(caller)[1],
    shape: `call in ${caller}`,
    dataCall: { function: 'Outbox.ack', shape: 'a1' },
    ...more,
  });

const holding = (records: BaselineRecord[]) =>
  new Baseline(tree({ 'src/outbox.ts': '', 'src/a.ts': '', 'src/b.ts': '' }), records);

describe('a record names a site and its routes', () => {
  const accepting = (...findings: Finding[]) => holding(recordsOf(findings));

  it('is the same wherever the findings stand', () => {
    expect(recordsOf([atCaller('b'), atCaller('a')])).toEqual(recordsOf([atSite(['a', 'b'])]));
  });

  it('holds when a route that checks moves the findings to the callers, and back', () => {
    const [together, apart] = [[atSite(['a', 'b'])], [atCaller('a'), atCaller('b')]];
    expect(accepting(...together).judge(apart)).toMatchObject({ open: [], unmatched: [] });
    expect(accepting(...apart).judge(together)).toMatchObject({ open: [], unmatched: [] });
  });

  it.each([
    ['at the site', [atSite(['a', 'b'])]],
    ['at its caller', [atCaller('a'), atCaller('b')]],
  ])('fails on a new route whose finding stands %s', (_, findings) => {
    const { open, newEntries } = accepting(atSite(['a'])).judge(findings);
    expect(open).toEqual([findings.at(-1)]);
    expect(newEntries.get(open[0]!)).toEqual([entry('POST /b')]);
  });

  it.each([
    ['require-tenant-classification', 'no-dropped-tenant', true],
    ['require-tenant-classification', 'no-unproven-scope', true],
    ['no-unproven-scope', 'require-tenant-classification', false],
    ['no-unscoped-read', 'no-unchecked-read', false],
    ['require-tenant-classification', 'no-client-tenant', false],
    ['require-tenant-classification', 'no-mass-assignment', false],
  ])('under %s, answers for %s: %s', (before, after, holds) => {
    const { accepted } = accepting(atSite(['a'], { rule: before })).judge([atSite(['a'], { rule: after })]);
    expect(accepted.length === 1).toBe(holds);
  });

  it('does not lend the routes of a doubt to a leak at the same site', () => {
    const baseline = accepting(atCaller('a'), atCaller('b', { rule: 'no-unproven-scope' }));
    const leak = atSite(['a', 'b']);
    expect(baseline.judge([leak]).newEntries.get(leak)).toEqual([entry('POST /b')]);
  });
});

describe('a version 1 record', () => {
  const recorded = ({ file, rule, table, operation, shape, ...found }: Finding) =>
    holding([{ file, rule, function: found.function, table, operation, shape }]);

  it.each(['no-client-tenant', 'no-unchecked-read', 'no-unproven-scope', 'no-dropped-tenant'])(
    'answers for its site under %s, also at the callers',
    (rule) => {
      const baseline = recorded(atSite(['a']));
      for (const findings of [[atSite(['a'], { rule })], [atCaller('a', { rule }), atCaller('b', { rule })]])
        expect(baseline.judge(findings)).toMatchObject({ open: [], unmatched: [] });
    },
  );

  it.each(['no-mass-assignment', 'no-request-bypass'])('does not answer for %s', (rule) => {
    expect(recorded(atSite(['a'])).judge([atSite(['a'], { rule })]).open).toHaveLength(1);
  });

  it('at a caller, answers for that caller and no other', () => {
    const findings = [atCaller('a', { rule: 'no-client-tenant' }), atCaller('b')];
    expect(recorded(atCaller('a')).judge(findings).open).toEqual([findings[1]]);
  });

  it('at a caller, follows the finding down to its site and the queries beside it', () => {
    const beside = atSite(['a'], { table: 'log', line: 50, site: { ...SITE, line: 50 } });
    const elsewhere = atSite(['b'], { shape: 'c3', line: 60, site: { ...SITE, line: 60 } });
    expect(recorded(atCaller('a')).judge([atSite(['a']), beside, elsewhere])).toMatchObject({
      open: [elsewhere],
      unmatched: [],
    });
  });

  it("asks for the other paths when the finding's own does not pass that caller", () => {
    const [baseline, findings] = [recorded(atCaller('b')), [atSite(['a', 'b'])]];
    expect(baseline.judge(findings)).toMatchObject({ open: findings, undecided: findings });
    expect(baseline.judge(findings, () => [pathVia('a'), pathVia('b')]).open).toEqual([]);
  });

  it('does not answer for a call that was edited', () => {
    expect(recorded(atSite(['a'])).judge([atSite(['a'], { shape: 'b2' })]).open).toHaveLength(1);
  });

  it("becomes a record of today's rule and routes", () => {
    const now = [atCaller('a', { rule: 'no-dropped-tenant' })];
    expect(prune(recorded(atSite(['a'])).judge(now), defaultConfig()).records).toEqual(recordsOf(now));
  });
});
