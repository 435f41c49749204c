import { expect, it } from 'vitest';
import { audit, start } from './generated/application.js';
import { PLAIN, render, styles } from './generated/render.js';
import { SHAPES } from './generated/shapes.js';
import { summaryOf } from './project.js';

// Another draw of the rewrites: PROOF_SEED=2 npx vitest run test/provenance/generated.test.ts
const STYLES = styles(SHAPES.length * 2);

/** Each shape as it is plainly written, and rewritten twice. */
const ROUTES = SHAPES.map((shape, at) =>
  [PLAIN, ...STYLES.slice(at * 2, at * 2 + 2)].map((style, version) => {
    const name = `r${at}v${version}`;
    return { name, title: shape.title, style, source: render(name, shape, style) };
  }),
);

const sourcesOf = (routes: (typeof ROUTES)[number]) =>
  Object.fromEntries(routes.map(({ name, source }) => [name, source]));

let audited: ReturnType<typeof audit> | undefined;
const report = () => (audited ??= audit(sourcesOf(ROUTES.flat())));

it("gives an error exactly where a request has read or changed another tenant's row", async () => {
  const routes = ROUTES.map((versions) => versions[1]);
  // The audit comes first, or the server would close its idle connections meanwhile.
  const { findingsIn, gaps } = report();
  const send = await start(sourcesOf(routes));
  const wrong: string[] = [];
  let leaky = 0;
  for (const { name, title, style } of routes) {
    const answers = [
      await send(name, 'theirs', { name: 'mine', org_id: 'theirs' }),
      await send(name, 'theirs', { isStaff: true }),
      await send(name, 'ours', { name: 'mine', org_id: 'theirs' }),
      await send(name, 'ours', { name: 'mine' }),
    ];
    const leaks = answers.some((answer) => answer.leaks);
    leaky += Number(leaks);
    // A route that fails for everyone would be safe for no good reason. The caller is not staff.
    if (!answers.some(({ status }) => status === 200) && !title.endsWith("session's staff flag"))
      wrong.push(`${title}: it serves nobody`);
    const findings = findingsIn(name);
    const isRight = leaks ? findings.some(({ severity }) => severity === 'error') : findings.length === 0;
    if (!isRight)
      wrong.push(
        `${title}: ${leaks ? 'leaks' : 'safe'}, [${findings.map(summaryOf)}] ${JSON.stringify(style)}`,
      );
  }
  expect(wrong).toEqual([]);
  expect(gaps).toEqual([]);
  expect(leaky).toBeGreaterThan(routes.length / 3);
  expect(leaky).toBeLessThan((routes.length * 2) / 3);
});

it('gives the same verdict after harmless rewrites', () => {
  // A helper that is handed the user has been given a tenant, which changes the rule's name and no more.
  const verdictOn = (name: string) =>
    report()
      .findingsIn(name)
      .map(summaryOf)
      .sort()
      .join(', ')
      .replace(/no-dropped-tenant|no-unchecked-read|require-tenant-classification/g, 'unscoped');
  const changed = ROUTES.flatMap(([plain, ...rewritten]) =>
    rewritten
      .filter(({ name }) => verdictOn(name) !== verdictOn(plain.name))
      .map(
        ({ name, title, style }) =>
          `${title}: [${verdictOn(plain.name)}] became [${verdictOn(name)}] ${JSON.stringify(style)}`,
      ),
  );
  expect(changed).toEqual([]);
  expect(ROUTES.some(([plain]) => verdictOn(plain.name) !== '')).toBe(true);
});
