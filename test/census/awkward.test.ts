import fc from 'fast-check';
import { describe, expect, it, onTestFinished } from 'vitest';
import { type LimitName, LIMITS } from '../../rules/model/limits.js';

import { stepsTaken } from '../../rules/support/steps.js';
import { auditOf } from '../support/audit.js';
import { SHAPES } from './awkward/shapes.js';

const SEED = Number(process.env.SEED ?? 1);
const SMALL = 5;
/** Ten times the code may cost a hundred times the steps, and a little more. Doubling would cost 2^45 times. */
const MOST_GROWTH = 150;

/** It sends every function to every call, so its cost is cubic until a limit stops it. */
const TANGLED = 'minified code';

const CLIENTS = `import { PrismaClient } from '@prisma/client'; import express from 'express';
  import knex from 'knex'; import pg from 'pg';
  export const app = express(); export const prisma = new PrismaClient();
  export const db = knex({}); export const pool = new pg.Pool();`;
const PRELUDE = `import express from 'express'; import { app, db, pool, prisma } from './clients.js'; declare const engine: any;\n`;

const LEAK = expect.objectContaining({ file: 'zz-leak.ts', severity: 'error' });

function audit(shape: string, n: number) {
  const numbers = fc.sample(fc.noBias(fc.nat()), { seed: SEED, numRuns: 997 });
  let drawn = 0;
  const made = SHAPES[shape]!(n, (bound) => numbers[drawn++ % numbers.length]! % bound);
  const files = typeof made === 'string' ? { 'routes.ts': made } : made;
  const before = stepsTaken();
  const report = auditOf({
    ...files,
    'routes.ts': PRELUDE + files['routes.ts'],
    'clients.ts': CLIENTS,
    'schema.prisma': 'model Note {\n id Int @id\n tenantId Int\n}',
    'zz-leak.ts': `${PRELUDE}app.delete('/:id', (req) => prisma.note.delete({ where: { id: req.params.id } }));`,
  });
  return { report, steps: stepsTaken() - before };
}

it.each(Object.keys(SHAPES).filter((shape) => shape !== TANGLED))(
  '%s: ten times the size is no blow-up',
  (shape) => {
    const [small, large] = [audit(shape, SMALL), audit(shape, SMALL * 10)];
    for (const { sites, findings, gaps } of [small.report, large.report]) {
      expect(
        gaps.filter(({ kind, reason }) => /internal|unreadable/.test(kind) || /out of steps/.test(reason)),
      ).toEqual([]);
      expect(sites.map(({ file }) => file).filter((file) => file !== 'zz-leak.ts')).not.toEqual([]);
      expect(findings).toContainEqual(LEAK);
    }
    expect(large.steps / small.steps).toBeLessThan(MOST_GROWTH);
  },
);

describe('a budget that is spent', () => {
  /** The real ones take seconds to spend. */
  function lower(name: LimitName, value: number) {
    const before = LIMITS[name];
    Object.assign(LIMITS, { [name]: value });
    onTestFinished(() => void Object.assign(LIMITS, { [name]: before }));
  }

  it('in value flow is a gap in its file, bounds the work, and leaves other files judged', () => {
    lower('flowSteps', 50_000);
    expect(audit(TANGLED, 2).report.gaps.filter(({ kind }) => kind === 'limit')).toEqual([]);
    const { report, steps } = audit(TANGLED, 50);
    expect(report.gaps).toContainEqual(
      expect.objectContaining({
        file: 'routes.ts',
        kind: 'limit',
        reason: expect.stringContaining('too many values'),
      }),
    );
    expect(report.sites[0]).toMatchObject({
      file: 'routes.ts',
      reach: expect.stringMatching(/request|possible/),
    });
    expect(report.findings).toContainEqual(LEAK);
    expect(steps).toBeLessThan(2_000_000);
  });

  it('in naming an entry leaves a placeholder, and its handler still reached', () => {
    lower('questionSteps', 20_000);
    const mounts = (at: number) =>
      `const r${at + 1} = express.Router();${`r${at + 1}.use('/a', r${at});`.repeat(8)}`;
    const { entries, sites, gaps } = auditOf({
      'app.ts': `import express from 'express'; declare const engine: any; const r0 = express.Router();
        r0.post('/run', () => engine.delete('note', {})); ${[0, 1, 2, 3, 4, 5, 6].map(mounts).join('\n')}`,
    });
    expect(entries.map(({ label }) => label)).toContain('{?}');
    expect(sites).toMatchObject([{ reach: expect.stringMatching(/request|possible/) }]);
    expect(gaps.map(({ reason }) => reason)).toContain(
      'the analysis ran out of steps while naming this entry',
    );
  });

  it('in a question leaves its call unknown, with a gap there, and other calls judged', () => {
    lower('questionSteps', 20_000);
    const { report } = audit('conditional spreads', 200);
    const [site] = report.sites;
    expect(site).toMatchObject({ file: 'routes.ts', scope: 'unknown', access: 'write' });
    expect(report.gaps).toMatchObject([
      { line: site!.line, kind: 'limit', reason: expect.stringContaining('ran out of steps') },
    ]);
    expect(report.findings).toContainEqual(LEAK);
  });
});

it('keeps the prefix and every route of a chain of 600', () => {
  const routes = Array.from({ length: 600 }, (_, at) => `.get('/r${at}', (c) => c.text('${at}'))`).join('\n');
  const { entries, gaps } = auditOf({
    'app.ts': `import { Hono } from 'hono'; new Hono().basePath('/api')${routes};`,
  });
  expect([entries.length, entries.at(-1)!.label, gaps]).toEqual([600, 'GET /api/r599', []]);
});
