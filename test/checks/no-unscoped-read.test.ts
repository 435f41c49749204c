import { expect, it } from 'vitest';
import { expectMarked, inspect } from './harness.js';

const SOURCE = `import { optionsFor } from 'sdk';
  app.get('/a', () => engine.find('task', {})); //! no-unscoped-read
  app.get('/b', () => engine.find('task', { context: { isSystem: true } })); //! no-unscoped-read
  app.get('/c', (req) => engine.find('task', optionsFor(req))); //! no-unscoped-read
  app.get('/d', () => prisma.task.findMany({ where: { id: globalThis.latest } })); //! no-unscoped-read
  app.get('/e', (req) => engine.find('task', { tenantId: req.user.tenantId }));
  setInterval(() => engine.find('task', {}));`;

it('reports reads on a request path that have no tenant, or none that can be read', () => {
  const { findings } = expectMarked(SOURCE).report;
  expect(findings[2].message).toContain('could not be read: reading stopped at optionsFor()');
  expect(findings[3].message).toMatch(
    / reads "Task" without a tenant, and a request reaches it\. Filter it by the caller's tenant\.$/,
  );
});

it('is off under recommended', () => {
  expect(inspect(SOURCE, { preset: 'recommended' }).report.findings).toEqual([]);
});
