import { expect, it } from 'vitest';
import { Audit } from '../../rules/census/audit.js';
import { loadConfig } from '../../rules/config/load-config.js';
import type { Entry, Place } from '../../rules/model/report.js';
import { placeOf } from '../../rules/model/wording.js';
import { loadProject } from '../../rules/project/load-project.js';
import { auditOf } from '../support/audit.js';
import { tree } from '../support/tree.js';
import { execute } from './generated/execute.js';
import { generate } from './generated/generate.js';
import { LINKS } from './generated/links.js';

// CENSUS_SEEDS=1000 looks much further.
const seeds = Array.from({ length: Number(process.env.CENSUS_SEEDS ?? 24) }, (_, at) => at + 1);

it.each(seeds)('the census of program %i agrees with what ran', async (seed) => {
  const { files, ways, unproven } = generate(seed);
  const ran = await execute(files);
  const { sites, gaps } = auditOf(files);
  const describe = (table: string, verdict: string) =>
    `${table} by ${ways.get(table)?.join(', ')}: ${verdict}`;

  const recorded = [...ways.keys()].map((table) => {
    const sides = ran.get(table);
    // A flag that callers pass is charged to the uncalled export only where they are not told apart from it.
    const isExcused =
      unproven.get(table)?.takesOptions &&
      sites.some((site) => site.table === table && site.reach === 'background');
    const otherwise = unproven.has(table) && !isExcused ? 'possible' : 'background';
    return describe(table, !sides ? 'never bypassed' : sides.has('request') ? 'request' : otherwise);
  });
  // A flag that passes through a library's emitter or wrapper counts there as well.
  const writes = sites.filter(({ operation }) => operation !== 'emit' && operation !== 'guarded');
  const proved = writes.map(({ file, table, scope, reach }) =>
    describe(table ?? file, scope !== 'bypass' || reach === 'none' ? 'never bypassed' : reach),
  );
  expect(proved.sort()).toEqual(recorded.sort());
  expect(gaps).toEqual([]);
});

it('a finding lists the requests that have a way to its site', () => {
  const labelsOf = (entries: Entry[]) => [...new Set(entries.map(({ label }) => label))].sort();
  const pairs = seeds.slice(0, 8).flatMap((seed) => {
    const root = tree(generate(seed).files);
    const config = loadConfig(root);
    const audit = Audit.of(loadProject(root, config, { cache: false }), config);
    const { sites, findings } = audit.report();
    // Where callers differ, a finding is about only some of the ways.
    const isMixed = (place: Place) => sites.some((site) => site.cases && placeOf(site) === placeOf(place));
    return findings
      .filter(({ rule, site }) => rule === 'no-request-bypass' && !isMixed(site!))
      .map(({ site, entries }) => {
        const origins = audit.waysTo(site!).map(({ entry }) => entry);
        return [entries!, origins.filter(({ kind }) => kind === 'request')].map(labelsOf);
      });
  });
  expect(pairs.length).toBeGreaterThan(10);
  for (const [listed, reaching] of pairs) expect(listed).toEqual(reaching);
});

it('the programs use every kind of edge on a request path', async () => {
  const used = new Set<string>();
  for (const { files, ways } of seeds.slice(0, 24).map(generate)) {
    for (const [table, sides] of await execute(files))
      for (const way of sides.has('request') ? ways.get(table)! : []) used.add(way.split(' ')[1]!);
  }
  expect([...used].sort()).toEqual(Object.keys(LINKS).sort());
});
