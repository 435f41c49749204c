import { inspect } from 'node:util';
import { compileFunction } from 'node:vm';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { auditOf } from '../../support/audit.js';
import { PARAMETERS } from './cases.js';
import { drizzle } from './generated/drizzle.js';
import type { Subject } from './generated/grammar.js';
import { knex } from './generated/knex.js';
import { kysely } from './generated/kysely.js';
import { mikroOrm } from './generated/mikro-orm.js';
import { sequelize } from './generated/sequelize.js';
import { sqlText } from './generated/sql-text.js';
import { typeorm } from './generated/typeorm.js';

const seed = Number(process.env.QUERY_SEED ?? 1);
const numRuns = Number(process.env.QUERY_RUNS ?? 200);

/** The caller's tenant is `a`. Every id of the other tenant starts with `b`. */
const ROWS = `
  PRAGMA foreign_keys = OFF;
  DELETE FROM notes;
  DELETE FROM docs;
  INSERT INTO docs VALUES ('a1', 'a', 'same', 'title'), ('b1', 'b', 'same', 'title'), ('b2', 'b', 'other', 'title');
  INSERT INTO notes VALUES ('a3', 'a1', 'body'), ('b3', 'b1', 'body');`;
const THEIRS = `SELECT * FROM docs WHERE id LIKE 'b%' UNION ALL SELECT *, '' FROM notes WHERE id LIKE 'b%'`;

type Run = (tenantId: string, id: string, maybe: string | undefined, flag: boolean) => Promise<unknown>;

/** The bodies that the census calls scoped. They share a file, with one on each line. */
function scopedOf({ stack: { files, imports } }: Subject, bodies: string[]): Set<string> {
  const lines = bodies.map((body, at) => `export async function case${at}(${PARAMETERS}) { ${body} }`);
  const { sites } = auditOf({
    ...files,
    'src/cases.ts': [imports.replaceAll('\n', ' '), ...lines].join('\n'),
  });
  const isScoped = (_: string, at: number) => {
    const own = sites.filter(({ file, line }) => file === 'src/cases.ts' && line === at + 2);
    // A query with no site passes in silence too.
    return own.every(({ scope }) => scope !== 'none' && scope !== 'unknown');
  };
  return new Set(bodies.filter(isScoped));
}

/** Runs each body on the real library, for a caller who sends the other tenant's id. */
async function outcomesOf(subject: Subject, bodies: string[]) {
  const opened = await subject.open();
  const { scope, sqlite } = opened;
  const theirs = () => JSON.stringify(sqlite.prepare(THEIRS).all());
  const [ran, leaked] = [new Set<string>(), new Set<string>()];
  for (const body of bodies) {
    const make = compileFunction(
      `return async (tenantId, id, maybe, flag) => { ${body} };`,
      Object.keys(scope),
    );
    const run = (make as (...values: unknown[]) => Run)(...Object.values(scope));
    for (const [maybe, flag] of [
      ['a', true],
      ['a', false],
      [undefined, true],
      [undefined, false],
    ] as const) {
      sqlite.exec(ROWS);
      const before = theirs();
      // A query that the library or the database refuses gives nothing away.
      const result = await run('a', 'b1', maybe, flag).then(
        (value) => (ran.add(body), value),
        () => undefined,
      );
      const isShown = !/insert|upsert/.test(body) && /'b\d'/.test(inspect(result, { depth: 3 }));
      if (isShown || theirs() !== before) leaked.add(body);
    }
  }
  await opened.close();
  return { ran, leaked };
}

it.each([
  ['Knex', knex],
  ['Kysely', kysely],
  ['Drizzle', drizzle],
  ['TypeORM', typeorm()],
  ['TypeORM that ignores undefined', typeorm({ undefined: 'ignore' })],
  ['SQL in text', sqlText],
  ['Sequelize', sequelize],
  ['MikroORM', mikroOrm()],
  ['MikroORM that ignores undefined', mikroOrm({ ignoreUndefinedInQuery: true })],
])(
  "no query of %s that is called scoped touches another tenant's row",
  { timeout: 600_000 },
  async (_, subject) => {
    const bodies = [...new Set(fc.sample(subject.bodies, { seed, numRuns }))];
    const scoped = scopedOf(subject, bodies);
    const { ran, leaked } = await outcomesOf(subject, bodies);
    const missed = [...leaked].filter((body) => scoped.has(body));
    expect(missed.sort((a, b) => a.length - b.length).slice(0, 8)).toEqual([]);
    // The check means something only if the queries run, many leak, and many are called scoped.
    expect(ran.size / bodies.length).toBeGreaterThan(0.8);
    expect(leaked.size / bodies.length).toBeGreaterThan(0.25);
    expect([...scoped].filter((body) => ran.has(body)).length / bodies.length).toBeGreaterThan(0.12);
  },
);
