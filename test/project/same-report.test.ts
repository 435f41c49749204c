import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
// The build, because a worker thread cannot load TypeScript.
import { LiveCensus } from '../../dist/rules/census/live-census.js';
import { Audit } from '../../dist/rules/census/audit.js';
import { defaultConfig } from '../../dist/rules/config/defaults.js';
import { LiveProject } from '../../dist/rules/project/live-project.js';
import { loadProject } from '../../dist/rules/project/load-project.js';
import { generateProject, LEAK_EVERY } from '../bench/analyser/generate.mjs';
import { tree, write } from '../support/tree.js';

const config = defaultConfig();
const reportOf = (root: string, options = {}) =>
  Audit.of(loadProject(root, config, { cache: false, threads: 1, ...options }), config).report();

function generated() {
  const root = tree();
  return { root, features: generateProject(root, 5000) };
}

describe('the report is that of a cold run', () => {
  it('on a project where there is something to find', () => {
    const { root, features } = generated();
    const { findings, gaps } = reportOf(root);
    expect(findings.map(({ rule }) => rule)).toEqual(
      Array(Math.ceil(features / LEAK_EVERY)).fill('no-request-bypass'),
    );
    expect(gaps).toEqual([]);
  });

  it('when other threads summarise', () => {
    const { root } = generated();
    let ownFiles = 0;
    // Holds this thread back until the workers have delivered, which shows as a jump in the count.
    const onProgress = (done: number) => {
      if (done === ownFiles++) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1000);
    };
    const report = reportOf(root, { threads: 3, onProgress });
    expect(ownFiles).toBeLessThan(report.files);
    expect(report).toEqual(reportOf(root));
  });

  it('from the cache, before and after a change', () => {
    const { root } = generated();
    const cold = reportOf(root, { cache: true });
    expect(reportOf(root, { cache: true })).toEqual(cold);
    appendFileSync(join(root, 'packages/p0/src/f1/routes.ts'), "router.put('/f1', () => service().flush());");
    const changed = reportOf(root, { cache: true });
    expect(changed.findings).toHaveLength(cold.findings.length + 1);
    expect(changed).toEqual(reportOf(root));
  });

  it('when each audit builds on the last, through edits', () => {
    const { root } = generated();
    const live = new LiveProject(root, { cache: false, maxStaleMs: 0 });
    const edit = (file: string, from: string | RegExp, to: string) => () =>
      write(root, { [file]: live.current().project.text(file).replace(from, to) });
    const edits = [
      edit('packages/p0/src/f1/routes.ts', 'res.status', 'service().flush();\nres.status'),
      edit('packages/core/src/index.ts', /^/, '\n\n'),
      edit('packages/p0/src/f0/service.ts', "'feature-0'", "'renamed'"),
      edit('packages/p0/src/f2/store.ts', '{ where: { id }, tenantId }', '{ where: { id } }'),
      () =>
        write(root, {
          'packages/p0/src/extra.ts':
            "import { Store3 } from './f3/store.js';\n// tenant-audit: entry request -- test\nexport const run = (store: Store3) => store.claim();",
        }),
      edit('packages/core/src/index.ts', 'bypassTenantAudit: true', 'bypassTenantAudit: false'),
      () => write(root, { 'packages/core/package.json': { name: '@app/moved' } }),
    ];
    const census = new LiveCensus();
    const current = () => new Audit(census.of(live.current().project, config), config.rules);
    let before = current().report();
    for (const change of edits) {
      change();
      const audit = current();
      // An editor asks about one file first, and the order of questions must not matter.
      audit.diagnostics('packages/p0/src/f1/routes.ts');
      const report = audit.report();
      expect(report).not.toEqual(before);
      expect(report).toEqual(reportOf(root));
      before = report;
    }
  });
});
