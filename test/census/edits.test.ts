import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { loadConfig } from '../../rules/config/load-config.js';
import { loadProject } from '../../rules/project/load-project.js';
import { stepsTaken } from '../../rules/support/steps.js';
import { tree } from '../support/tree.js';
import { mutate, seeded } from './edits/mutate.js';
import { Session, verdictOf } from './edits/session.js';
import { generate } from './generated/generate.js';

// CENSUS_EDITS=500 looks much further.
const EDITS = Number(process.env.CENSUS_EDITS ?? 12);
const FIXTURES = fileURLToPath(new URL('../../fixtures/', import.meta.url));

function open(root: string) {
  const config = loadConfig(root, { preset: 'strict' });
  return new Session(loadProject(root, config, { cache: false }), config);
}

function editAtRandom(root: string, seed: number) {
  const session = open(root);
  const original = session.project;
  const pick = seeded(seed);
  const verdicts = new Set<string>();
  session.live().report();
  for (let edits = 0; edits < EDITS;) {
    const file = pick([...original.files.keys()])!;
    const before = session.project.text(file);
    const text = pick([0, 1, 2, 3]) ? mutate(file, before, pick) : original.text(file);
    if (text === before || !session.write(file, text)) continue;
    const verdict = verdictOf(session.live(), file);
    expect(verdict, `edit ${++edits}, of ${file}:\n${text}`).toBe(verdictOf(session.cold(), file));
    verdicts.add(verdict);
  }
  // Neither edits that change nothing, nor a census that keeps starting afresh, would prove much.
  expect(verdicts.size).toBeGreaterThan(1);
  expect(session.censuses).toBeLessThan(EDITS / 3);
}

describe('after each random edit, a census that was kept says what a new one says', () => {
  // `released` holds stored data, and no program.
  const programs = readdirSync(FIXTURES).filter((name) => name !== 'released');

  it.each(programs.map((name, at) => [name, at] as const))('in %s', (name, seed) =>
    editAtRandom(FIXTURES + name, seed),
  );

  it.each([1, 2, 3, 4, 5, 6])('in generated program %i', (seed) =>
    editAtRandom(tree(generate(seed).files), seed),
  );
});

describe('an edit', () => {
  const PADDING = `// ${'remark '.repeat(40)}\n\n`;
  const SWEEP = `export function sweep() { engine.update('job', {}, { bypassTenantAudit: true }); }`;

  /** The reach of the one site after each text of `main.ts`, and how many censuses that took. */
  function follow(texts: string[], others = {}) {
    const prelude = `import express from 'express'; import { sweep } from './sweep.js'; const app = express();\n`;
    const session = open(tree({ 'sweep.ts': SWEEP, 'main.ts': prelude + texts[0], ...others }));
    const reaches = texts.map((text) => {
      expect(session.write('main.ts', prelude + text)).toBe(true);
      expect(verdictOf(session.live(), 'main.ts')).toBe(verdictOf(session.cold(), 'main.ts'));
      return session.live().report().sites[0]!.reach;
    });
    return { reaches, censuses: session.censuses };
  }

  it('takes a value out of a cycle that could otherwise feed itself', () => {
    const cycle = (seed: string) => `
      class Job { start() { sweep(); } }
      const job = new Job();
      let one, other = { start() {} };
      function turn() { one = other; other = one; }
      ${seed}
      app.post('/run', () => one.start());
      setInterval(() => job.start(), 1000);`;
    expect(follow([cycle('other = job;'), cycle(''), cycle('other = job;')])).toEqual({
      reaches: ['request', 'background', 'request'],
      censuses: 1,
    });
  });

  it('moves a directive from one function to the next', () => {
    const [mark, first, second] = [
      '// tenant-audit: entry request -- by hand\n',
      'function first() { sweep(); }\n',
      'function second() {}\n',
    ];
    expect(follow([mark + first + second, first + mark + second])).toEqual({
      reaches: ['request', 'none'],
      censuses: 1,
    });
  });

  it('binds a method to another instance', () => {
    const text = (chosen: string) => `
      class Runner { constructor(job) { this.job = job; } run() { this.job(); } }
      const [safe, risky] = [new Runner(() => {}), new Runner(sweep)];
      const go = ${chosen}.run.bind(${chosen});
      setInterval(() => risky.run(), 1000);
      app.post('/run', () => { go(); });`;
    expect(follow(['safe', 'risky'].map(text))).toEqual({ reaches: ['background', 'request'], censuses: 1 });
  });

  it('removes the last read of a rest parameter', () => {
    const text = (body: string) => `function all(...steps) { ${body} } app.post('/run', () => all(sweep));`;
    expect(follow(['for (const step of steps) step();', ''].map(text))).toEqual({
      reaches: ['request', 'none'],
      censuses: 1,
    });
  });

  it('moves a flag that Reflect sets', () => {
    const text = `setInterval(() => {
      const options = {};
      // tenant-audit: sweep -- for all
      Reflect.set(options, 'bypassTenantAudit', true);
      engine.update('job', {}, options);
    }, 1000);`;
    expect(follow([text, PADDING + text])).toEqual({ reaches: ['background', 'background'], censuses: 1 });
  });

  it('moves one migration past where another was', () => {
    const migration = (columns: string) => `export async function up(knex) {
      await knex.raw('DROP TABLE IF EXISTS notes');
      await knex.schema.createTable('notes', (table) => { table.string('tenant_id'); ${columns} });
    }`;
    const session = open(
      tree({ 'package.json': { dependencies: { knex: '3' } }, 'migrations/1.ts': PADDING + migration('') }),
    );
    const tablesAfter = (text: string) => (
      session.write('migrations/1.ts', text),
      session.live().report().tables
    );
    for (const text of [PADDING + migration(''), migration(''), migration("table.string('body');")])
      expect(tablesAfter(text)).toMatchObject([{ name: 'notes', tenant: true }]);
    expect(session.censuses).toBe(1);
  });

  it('adds the first table of routes to a file', () => {
    const table = `export const routes = { 'POST /run': () => sweep() };`;
    expect(follow(['', table, ''])).toEqual({ reaches: ['none', 'request', 'none'], censuses: 1 });
  });

  it('adds the first decorator to a file', () => {
    const text = (decorator: string) =>
      `import { Post } from '@nestjs/common'; class Jobs { ${decorator} run() { sweep(); } }`;
    expect(follow(['', '@Post()'].map(text))).toEqual({ reaches: ['none', 'request'], censuses: 1 });
  });

  it('adds an earlier way for a function to be lost', () => {
    const text = (first: string) => `${first}\nconst later = [sweep];`;
    expect(follow(['', 'const earlier = [sweep];'].map(text))).toEqual({
      reaches: ['possible', 'possible'],
      censuses: 1,
    });
  });

  it('that has replaced much code, with those before it, starts afresh', () => {
    const numbers = Array.from({ length: 20_000 }, (_, at) => at).join();
    const texts = (count: number) =>
      Array.from({ length: count }, (_, at) => `const table = [${at}, ${numbers}];`);
    expect([3, 6].map((count) => follow(texts(count)).censuses)).toEqual([1, 2]);
  });

  it('that switches an adapter on starts afresh', () => {
    const job = `cron.schedule('* * * * *', sweep);`;
    const { reaches, censuses } = follow([job, `import cron from 'node-cron'; ${job}`]);
    expect([reaches[1], censuses]).toEqual(['background', 2]);
  });

  it('that gives a call another name starts afresh', () => {
    const [call, others] = [
      `app.post('/run', () => run());`,
      { 'both.ts': `export { sweep } from './sweep.js'; export function rest() {}` },
    ];
    const texts = ['rest', 'sweep'].map((name) => `import { ${name} as run } from './both.js'; ${call}`);
    expect(follow(texts, others)).toEqual({ reaches: ['none', 'request'], censuses: 2 });
  });
});

describe('the traces through a file', () => {
  const HELPER = `
    import { PrismaClient } from '@prisma/client';
    const db = new PrismaClient();
    export async function remove(id) {
      await db.note.delete({ where: { id } });
    }
    // tenant-audit: allow require-tenant-classification -- a tool for the console
    export const clear = () => db.note.deleteMany();`;
  const routes = Array.from(
    { length: 100 },
    (_, at) => `app.delete('/${at}/:id', (req) => remove(req.params.id));`,
  );

  function editing() {
    const session = open(
      tree({
        'package.json': { dependencies: { express: '5', '@prisma/client': '6' } },
        'schema.prisma': 'model Note {\n  id String @id\n  tenantId String\n}',
        'helper.ts': HELPER,
        'main.ts': `import express from 'express'; import { remove } from './helper.js';
          const app = express();\n${routes.join('\n')}`,
      }),
    );
    session.live().report();
    return (text: string) => {
      session.write('helper.ts', text);
      const before = stepsTaken();
      const report = session.live().report();
      const steps = stepsTaken() - before;
      expect(report).toEqual(session.cold().report());
      return { steps, scope: report.sites[0]!.scope };
    };
  }

  it.each([
    ['moves it, with its directives', '\n'],
    ['adds an import', `import { join } from 'node:path';`],
    ['adds a query elsewhere in it', 'export const count = () => db.note.count();'],
  ])('are kept when an edit only %s', (_, added) => {
    const edit = editing();
    const kept = edit(added + HELPER);
    const changed = edit(added + HELPER.replace('await', 'id = String(id); await'));
    expect(kept.steps).toBeLessThan(changed.steps * 0.7);
  });

  it('are repeated when an authority comes or goes', () => {
    const edit = editing();
    const granted = HELPER.replace('export async', '// tenant-audit: authority -- for staff\nexport async');
    expect([granted, HELPER].map((text) => edit(text).scope)).toEqual(['guarded', 'none']);
  });
});
