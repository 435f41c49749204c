import { expect, it } from 'vitest';
import { LiveCensus } from '../../rules/census/live-census.js';
import { Audit } from '../../rules/census/audit.js';
import { LiveProject } from '../../rules/project/live-project.js';
import { CLEAN, routes } from '../eslint/helpers.js';
import { tree } from '../support/tree.js';

// In a file of its own, because tracking stays on for the rest of a process.
it('a census that expected no edit is replaced at the first, and its successor is kept', () => {
  const live = new LiveProject(tree(CLEAN), { cache: false });
  const kept = new LiveCensus(false);
  const steps = ['', 'claim();', ''].map((body) => {
    const { project, config } = live.current({ file: 'src/routes.ts', text: routes(body) });
    const census = kept.of(project, config);
    return { census, findings: new Audit(census, config.rules).report().findings.length };
  });
  expect(steps.map(({ findings }) => findings)).toEqual([0, 1, 0]);
  expect(steps.map(({ census }) => census === steps[1]!.census)).toEqual([false, true, true]);
});
