import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { Finding } from '../../rules/model/report.js';
import { defaultConfig } from '../../rules/config/defaults.js';
import { Baseline } from '../../rules/baseline/baseline.js';
import { BASELINE_FILE, formatBaseline, parseBaseline, parseBothSides } from '../../rules/baseline/file.js';
import { recordsOf } from '../../rules/baseline/record.js';
import { acceptAll, prune } from '../../rules/baseline/update.js';
import { ENCODINGS } from '../support/encodings.js';
import { tree, write } from '../support/tree.js';
import { commit, git, repository } from './support/git.js';
import { entry, finding, recordOf } from './support/reports.js';

const textOf = (...findings: Finding[]) => formatBaseline(recordsOf(findings));
const accepting = (...findings: Finding[]) =>
  Baseline.read(tree({ 'src/outbox.ts': '', [BASELINE_FILE]: textOf(...findings) }));

describe('judging findings', () => {
  it('accepts a finding that moved within its file', () => {
    const moved = finding({ line: 400, endLine: 400, column: 3, path: [], message: 'Reworded.' });
    expect(accepting(finding()).judge([moved])).toMatchObject({ open: [], accepted: [moved], unmatched: [] });
  });

  it.each<Partial<Finding>>([
    { rule: 'no-dropped-tenant' },
    { function: 'Outbox.claim' },
    { table: 'file' },
    { operation: 'delete' },
    { shape: 'b2' },
    { file: 'src/copy.ts' },
  ])('does not accept one that differs by %o, and finds the record unmatched', (difference) => {
    const other = finding(difference);
    expect(accepting(finding()).judge([other])).toMatchObject({
      open: [other],
      unmatched: [recordOf(finding())],
    });
  });

  it('follows a file that was renamed, to one new place only', () => {
    const findings = [finding({ file: 'src/a.ts' }), finding({ file: 'src/b.ts' })];
    expect(accepting(finding({ file: 'src/gone.ts' })).judge(findings)).toMatchObject({
      accepted: [findings[0]],
      open: [findings[1]],
    });
  });

  it('needs a record for each of several identical calls', () => {
    const calls = [10, 20, 30].map((line) => finding({ line }));
    expect(accepting(...calls).judge(calls).open).toEqual([]);
    expect(accepting(...calls.slice(1)).judge(calls).open).toEqual([calls[2]]);
    expect(accepting(...calls).judge(calls.slice(1)).unmatched).toHaveLength(1);
  });

  it.each([
    ['a new route', entry('POST /flush')],
    ['a second route with the same label', entry('POST /redeliver', { file: 'src/admin.ts' })],
  ])('opens an accepted bypass again for %s', (_, added) => {
    const wider = finding({ entries: [entry('POST /redeliver'), added] });
    const { open, newEntries, unmatched } = accepting(finding()).judge([wider]);
    expect([open, newEntries.get(wider), unmatched]).toEqual([[wider], [added], []]);
  });

  it('keeps a bypass accepted when its route moves or goes', () => {
    const baseline = accepting(finding({ entries: [entry('POST /redeliver'), entry('POST /flush')] }));
    expect(baseline.judge([finding({ entries: [entry('POST /flush', { file: 'src/b.ts' })] })]).open).toEqual(
      [],
    );
  });

  it('serves a sub-folder from the file above it', () => {
    const root = tree({
      'api/src/outbox.ts': '',
      [BASELINE_FILE]: textOf(finding({ file: 'api/src/outbox.ts' }), finding()),
    });
    expect(Baseline.read(join(root, 'api')).records).toEqual([recordOf(finding())]);
  });
});

describe('updating', () => {
  const fixed = finding({ function: 'fixed' });
  const fresh = finding({ function: 'fresh' });
  const unchecked = finding({ rule: 'no-unscoped-read', entries: undefined });

  it("accepts today's findings, and keeps the records of a rule that is off", () => {
    expect(
      acceptAll(accepting(finding(), fixed, unchecked).judge([finding(), fresh]), defaultConfig()),
    ).toEqual({
      records: [finding(), fresh, unchecked].map(recordOf),
      accepted: [fresh],
      dropped: [recordOf(fixed)],
    });
  });

  it('prunes what is gone, and accepts no new finding or route', () => {
    const before = accepting(
      finding({ entries: [entry('GET /kept'), entry('GET /gone')] }),
      fixed,
      unchecked,
    );
    const now = [finding({ entries: [entry('GET /kept'), entry('GET /new')] }), fresh];
    expect(prune(before.judge(now), defaultConfig()).records).toEqual([
      { ...recordOf(finding()), entries: ['GET /kept'] },
      recordOf(unchecked),
    ]);
  });
});

describe('the file', () => {
  it('gives back any records, and is the same whatever their order', () => {
    const text = fc.string({ unit: 'binary' });
    const record = fc.record(
      {
        file: fc.constantFrom('a.ts', 'b.ts', 'é [x]/c.ts'),
        rule: text,
        function: text,
        table: fc.option(text),
        operation: fc.option(text),
        shape: text,
      },
      { noNullPrototype: true },
    );
    fc.assert(
      fc.property(fc.array(record), (records) => {
        const stored = formatBaseline(records);
        const read = parseBaseline(stored, 'file');
        expect(read).toHaveLength(records.length);
        expect(read).toEqual(expect.arrayContaining(records));
        expect(formatBaseline(records.toReversed())).toBe(stored);
      }),
      { seed: 1 },
    );
  });

  it('holds a version, and no line number or total', () => {
    const { version, accepted, ...rest } = JSON.parse(textOf(finding()));
    expect([version, Object.keys(rest)]).toEqual([2, ['about']]);
    expect(Object.values(accepted).flat()).toEqual([
      {
        function: 'Outbox.ack',
        rule: 'no-request-bypass',
        table: 'delivery',
        operation: 'update',
        shape: 'a1',
        entries: ['POST /redeliver'],
      },
    ]);
  });

  it.each(Object.entries(ENCODINGS))('reads %s with CRLF, a comment and trailing commas', (_, encode) => {
    const accented = finding({ function: 'créer' });
    const text = `// Agreed in review\n${textOf(accented)}`.replace(/]\n/g, '],\n').replaceAll('\n', '\r\n');
    expect(Baseline.read(tree({ [BASELINE_FILE]: encode(text) })).records).toEqual([recordOf(accented)]);
  });

  it.each([
    ['cut short', textOf(finding()).slice(0, 400), /is not valid JSON.*Restore it from git/],
    ['empty', '', /the file is empty/],
    [
      'of another shape',
      '{"version":1,"accepted":{"a.ts":[{"rule":"x"}]}}',
      /not a valid baseline.*is missing/,
    ],
    ['without a version', '{"accepted":{}}', /"version" is missing/],
    ['newer', '{"version":3,"other":[]}', /version 3, which is newer.*Upgrade/],
  ])('is refused when %s', (_, text, message) => {
    expect(() => Baseline.read(tree({ [BASELINE_FILE]: text }))).toThrow(message);
  });
});

describe('merging', () => {
  function merge(base: Finding[], ours: Finding, theirs: Finding) {
    const root = repository(tree({ [BASELINE_FILE]: textOf(...base) }));
    for (const [branch, added] of Object.entries({ theirs, ours })) {
      git(root, 'switch', '--quiet', '--create', branch, 'main');
      write(root, { [BASELINE_FILE]: textOf(...base, added) });
      commit(root);
    }
    return {
      merging: () => git(root, 'merge', '--no-edit', 'theirs'),
      text: () => readFileSync(join(root, BASELINE_FILE), 'utf8'),
    };
  }

  it.each([
    ['an empty baseline', []],
    ['one with records', [finding(), finding({ file: 'src/a.ts', function: 'old' })]],
  ])('joins two branches that add neighbouring files to %s', (_, base) => {
    const [a, b] = [finding({ file: 'src/a.ts' }), finding({ file: 'src/b.ts' })];
    const { merging, text } = merge(base, a, b);
    merging();
    expect(text()).toBe(textOf(...base, a, b));
  });

  it('refuses a real conflict, and can resolve it as what either side accepts', () => {
    const [ours, theirs] = [finding({ function: 'ours' }), finding({ function: 'theirs' })];
    const { merging, text } = merge([finding()], ours, theirs);
    expect(merging).toThrow();
    expect(() => parseBaseline(text(), 'file')).toThrow(/merge conflict.*baseline --prune/);
    expect(formatBaseline(parseBothSides(text(), 'file'))).toBe(textOf(finding(), ours, theirs));
  });
});
