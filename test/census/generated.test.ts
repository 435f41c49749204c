import { expect, it } from 'vitest';
import { auditOf } from '../support/audit.js';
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

it('the programs use every kind of edge on a request path', async () => {
  const used = new Set<string>();
  for (const { files, ways } of seeds.slice(0, 24).map(generate)) {
    for (const [table, sides] of await execute(files))
      for (const way of sides.has('request') ? ways.get(table)! : []) used.add(way.split(' ')[1]!);
  }
  expect([...used].sort()).toEqual(Object.keys(LINKS).sort());
});
