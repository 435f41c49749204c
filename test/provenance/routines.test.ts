import { describe, expect, it, vi } from 'vitest';
import { Trace } from '../../rules/provenance/trace/trace.js';
import { auditOf } from '../support/audit.js';
import { KANBAN, summaryOf } from './project.js';

const LONG = `Math.max(${Array.from({ length: 6000 }, (_, at) => at).join()});`;

/** Three routes that call one long function. `runs` counts how often its body was traced. */
function audit(body: string, use: string) {
  const noteValues = vi.spyOn(Trace.prototype, 'noteValues');
  const report = auditOf({
    ...KANBAN,
    'src/routes.ts': `import express from 'express';
      import { headers } from 'next/headers';
      import { prisma } from './db';
      const app = express();
      async function prepare() { ${LONG} ${body} }
      ${['a', 'b', 'c'].map((path) => `app.post('/${path}/:id', async (req) => { ${use} });`).join('\n')}`,
  });
  const values = noteValues.mock.calls.flatMap(([fn, , given]) => (fn.name === 'prepare' ? [given] : []));
  noteValues.mockRestore();
  return { report, runs: new Set(values).size };
}

describe('a long function that is given nothing', () => {
  it('is traced once, and its queries and what follows it count for every route', () => {
    const { report, runs } = audit(
      'await prisma.theme.findMany();',
      'await prepare(); await prisma.board.delete({ where: { id: req.params.id } });',
    );
    expect(runs).toBe(1);
    expect(report.entries.map(({ sites }) => sites?.length)).toEqual([2, 2, 2]);
    expect(report.findings.map(summaryOf)).toEqual(Array(3).fill('require-tenant-classification params.id'));
  });

  it('is traced for each route if it reads the request', () => {
    const { report, runs } = audit(
      "return (await headers()).get('x-org');",
      'await prisma.board.deleteMany({ where: { orgId: await prepare() } });',
    );
    expect(runs).toBeGreaterThanOrEqual(3);
    expect(report.findings.map(({ rule }) => rule)).toEqual(Array(3).fill('no-client-tenant'));
  });
});
