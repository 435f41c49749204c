import { describe, expect, it } from 'vitest';
import type { Report } from '../../rules/census/index.js';
import { auditOf } from '../support/audit.js';

const FLAG = '{ bypassTenantAudit: true }';
const SCOPED = "{ tenantId: 'a' }";
const PRELUDE = `import express from 'express'; const app = express(); declare const engine: any;`;

const write = (table: string, options = FLAG) => `engine.update('${table}', {}, ${options})`;
const route = (body: string) => `app.post('/run', (req) => { ${body} });`;
const timer = (body: string) => `setInterval(() => { ${body} }, 1000);`;
const times = (count: number, line: (at: number) => string) =>
  Array.from({ length: count }, (_, at) => line(at)).join('\n');

function audit(...lines: string[]): Report {
  const report = auditOf({ 'main.ts': [PRELUDE, ...lines].join('\n') });
  expect(report.gaps.filter(({ reason }) => reason.includes('parse'))).toEqual([]);
  return report;
}

function verdicts({ sites }: Report): Record<string, string> {
  return Object.fromEntries(sites.map(({ table, scope, reach }) => [table ?? '', `${scope} ${reach}`]));
}

/** What lies beyond a limit may be left unproved, but never passed in silence. */
function expectReported(report: Report, table: string): void {
  const site = report.sites.find((each) => each.table === table);
  const isFound = site?.scope === 'bypass' && /request|possible/.test(site.reach);
  expect(isFound || report.gaps.length > 0, `${site?.scope} ${site?.reach}, and no gap`).toBe(true);
}

const SIDES = { live: 'bypass request', nightly: 'bypass background' };

describe('long chains', () => {
  it('follows 3,000 calls', () => {
    const chain = (name: string) => [
      times(3000, (at) => `function ${name}${at}() { ${name}${at + 1}(); }`),
      `function ${name}3000() { ${write(name)}; }`,
    ];
    const report = audit(...chain('live'), ...chain('nightly'), route('live0()'), timer('nightly0()'));
    expect(verdicts(report)).toEqual(SIDES);
    expect(report.sites[0]!.path.length).toBeGreaterThan(3000);
  });

  const handOn = (depth: number, argument: string) => [
    times(depth, (at) => `function pass${at}(options) { pass${at + 1}(${argument}); }`),
    `function pass${depth}(options) { ${write('job', 'options')}; }`,
  ];

  it('finds a flag that is copied and handed on 3,000 times', () => {
    const report = audit(
      ...handOn(3000, '{ ...options }'),
      route(`pass0(${FLAG})`),
      timer(`pass0(${SCOPED})`),
    );
    expectReported(report, 'job');
  });

  it.each([20, 100])('judges each caller of a chain that hands options on %i times', (depth) => {
    const sweep = audit(...handOn(depth, 'options'), route(`pass0(${SCOPED})`), timer(`pass0(${FLAG})`));
    const leak = audit(...handOn(depth, 'options'), route(`pass0(${FLAG})`), timer(`pass0(${SCOPED})`));
    expect(verdicts(leak)).toEqual({ job: 'bypass request' });
    if (depth > 20 && sweep.gaps.length > 0) return;
    expect(verdicts(sweep)).toEqual({ job: 'bypass background' });
  });

  it.each([10, 300])('follows a callback that is handed on %i times', (depth) => {
    const report = audit(
      times(depth, (at) => `function pass${at}(work) { pass${at + 1}(work); }`),
      `function pass${depth}(work) { work(); }`,
      route(`pass0(() => ${write('live')})`),
      timer(`pass0(() => ${write('nightly')})`),
    );
    expect(verdicts(report)).toMatchObject(
      depth > 10 && report.gaps.length > 0 ? { live: SIDES.live } : SIDES,
    );
  });

  it.each([
    ['aliases', (at: number) => `const options${at + 1} = options${at};`],
    ['spreads', (at: number) => `const options${at + 1} = { ...options${at} };`],
  ])('finds a flag behind 3,000 %s', (_, link) => {
    expectReported(
      audit(`const options0 = ${FLAG};`, times(3000, link), route(write('job', 'options3000'))),
      'job',
    );
  });

  it('follows a method through 500 subclasses', () => {
    const classes = times(500, (at) => `class Store${at + 1} extends Store${at} {}`);
    const base = `class Store0 { save() { ${write('job')}; } }`;
    expectReported(audit(base, classes, route('new Store500().save()')), 'job');
  });

  it('follows an import through 500 barrels', () => {
    const barrels = Array.from({ length: 500 }, (_, at) => [`b${at}.ts`, `export * from './b${at + 1}.js';`]);
    const report = auditOf({
      ...Object.fromEntries(barrels),
      'b500.ts': `export function run(engine) { ${write('job')}; }`,
      'main.ts': `${PRELUDE} import { run } from './b0.js'; ${route('run(engine)')}`,
    });
    expect(verdicts(report)).toEqual({ job: 'bypass request' });
  });

  it.each([
    ['calls', `req${'.next()'.repeat(3000)}`],
    ['sums', `req.a${' + req.a'.repeat(3000)}`],
    ['branches', times(3000, (at) => `if (req.a === ${at}) req.end(); else`) + ' req.end()'],
  ])('reads an expression of 3,000 %s, or says that it could not', (_, body) => {
    expectReported(auditOf({ 'main.ts': `${PRELUDE} ${route(`${body}; ${write('job')}`)}` }), 'job');
  });
});

describe('many callers', () => {
  it('charges each of 2,000 callbacks of one wrapper to its own caller', () => {
    const callers = times(2000, (at) => (at % 2 ? route : timer)(`retry(() => ${write(`t${at}`)})`));
    const { sites } = audit('const retry = (work) => work();', callers);
    expect(sites.map(({ reach }) => reach)).toEqual(
      Array.from({ length: 2000 }, (_, at) => (at % 2 ? 'request' : 'background')),
    );
  });

  it.each([
    ['a route', route, 'request'],
    ['a timer', timer, 'background'],
  ])('finds the one flag among 2,000 callers, in %s', (_, side, reach) => {
    const save = `function save(options) { ${write('job', 'options')}; }`;
    const callers = times(1999, () => route(`save(${SCOPED})`));
    const report = audit(save, callers, side(`save(${FLAG})`));
    expect(verdicts(report)).toEqual({ job: `bypass ${reach}` });
  });

  it('finds a route’s flag among those of 200 timers', () => {
    const save = `function save(options) { ${write('job', 'options')}; }`;
    const sweeps = times(
      200,
      (at) => `function sweep${at}(options) { save(options); } ${timer(`sweep${at}(${FLAG})`)}`,
    );
    expect(verdicts(audit(save, sweeps, route(`sweep199(${FLAG})`)))).toEqual({ job: 'bypass request' });
  });

  it('keeps a timer’s flag from 50 routes, one of which passes options that cannot be read', () => {
    const save = `function save(options) { ${write('job', 'options')}; }`;
    const routes = times(50, (at) => route(`save(${at === 0 ? 'req.body' : SCOPED})`));
    expect(verdicts(audit(save, routes, timer(`save(${FLAG})`)))).toEqual({ job: 'bypass background' });
  });

  it('tells apart 100 implementations of one interface', () => {
    const report = audit(
      'interface Job { run(): void } function start(job: Job) { job.run(); }',
      times(100, (at) => `class Job${at} implements Job { run() { ${write(`t${at}`)}; } }`),
      times(100, (at) => (at % 2 ? route : timer)(`start(new Job${at}())`)),
    );
    expect(report.sites.map(({ reach }) => reach)).toEqual(
      Array.from({ length: 100 }, (_, at) => (at % 2 ? 'request' : 'background')),
    );
  });

  it('follows a route into a table that also holds route handlers', () => {
    const report = audit(
      times(20, (at) => `function action${at}() { ${write(`t${at}`)}; }`),
      `const actions = [${times(20, (at) => `action${at},`)}];`,
      route('actions[req.at]()'),
      timer('action3()'),
    );
    expect(new Set(Object.values(verdicts(report)))).toEqual(new Set(['bypass request']));
  });
});

describe('a diamond of 30 levels', () => {
  const diamond = (argument: string, end: string) => [
    times(30, (at) => {
      const next = `{ return level${at + 1}(${argument}); }`;
      return `function level${at}(given) { return Math.random() > 0.5 ? left${at}(given) : right${at}(given); }
        function left${at}(given) ${next} function right${at}(given) ${next}`;
    }),
    `function level30(given) { return ${end}; }`,
  ];

  it('is crossed by calls', () => {
    const report = audit(...diamond('', write('live')), route('level0()'), timer(write('nightly')));
    expect(verdicts(report)).toEqual(SIDES);
  });

  it('is crossed by a flag', () => {
    const report = audit(...diamond('{ ...given }', write('job', 'given')), route(`level0(${FLAG})`));
    expect(verdicts(report)).toEqual({ job: 'bypass request' });
  });

  it('is crossed by a callback', () => {
    const report = audit(...diamond('given', 'given()'), route(`level0(() => ${write('job')})`));
    expect(verdicts(report)).toEqual({ job: 'bypass request' });
  });

  it('is crossed by a result', () => {
    expectReported(audit(...diamond('given', FLAG), route(write('job', 'level0()'))), 'job');
  });
});

describe('programs that are full of data', () => {
  const sweep = `class Store { run() { ${write('job')}; } } const store = new Store(); ${timer('store.run()')}`;
  const crowd = (name: string) =>
    times(100, (at) => `export function other${at}(thing) { thing.${name}(); }`);

  it.each([
    ['a variable', 'store.run()'],
    ['an untyped list', 'for (const each of [store].filter(Boolean)) each.run()'],
    ['an item', '[store][0].run()'],
    ['a deep member', 'const all = { a: { b: { c: { d: { store } } } } }; all.a.b.c.d.store.run()'],
    ['a choice with null', '(req.x && store || null).run()'],
    ['a local', 'const run = store.run; run()'],
    ['a destructured parameter', '(({ run }) => run())(store)'],
    ['an untyped callback', '((given) => req.ids.map(given.run))(store)'],
    ['a bound parameter', '((given) => given.run.bind(given)())(store)'],
    ['a promise', 'Promise.resolve(store).then((given) => given.run())'],
  ])('follows a popular name on %s', (_, body) => {
    expect(verdicts(audit(sweep, crowd('run'), route(body)))).toEqual({ job: 'bypass request' });
  });

  it('follows the last of 50 plain objects that hold a service', () => {
    const report = audit(
      `class Store { clear() { ${write('job')}; } } const store = new Store(); ${timer('store.clear()')}`,
      'function use(context) { context.store?.clear(); }',
      route(`${times(50, () => 'use({ id: req.id });')} use({ store });`),
    );
    expectReported(report, 'job');
  });

  it('follows a list of steps that is read in 400 places', () => {
    const report = audit(
      `const work = () => ${write('job')}; const steps = [work]; ${timer('work()')}`,
      times(400, () => 'console.log(steps);'),
      'const all = () => steps;',
      route('for (const step of all()) step()'),
    );
    expectReported(report, 'job');
  });

  it('follows a flag that is read in 400 places to an unknown callee', () => {
    const report = audit(
      `import { mystery } from 'mystery'; const ALL = ${FLAG};`,
      times(400, () => 'console.log(ALL);'),
      route(`mystery('job', ALL)`),
    );
    expectReported(report, 'job');
  });

  it('finds a flag that a long helper returns', () => {
    const helper = `function options(req) { ${times(300, (at) => `req.note(${at});`)} return ${FLAG}; }`;
    expect(verdicts(audit(helper, route(`engine.find('job', options(req))`)))).toEqual({
      job: 'bypass request',
    });
  });

  it.each([
    [6, 'none request'],
    [40, 'unknown request'],
  ])('does not lose a change that is made %i helpers down', (depth, verdict) => {
    const report = audit(
      times(depth, (at) => `function prepare${at}(options) { prepare${at + 1}(options); }`),
      `function prepare${depth}(options) { delete options.tenantId; }`,
      route(`const options = ${SCOPED}; prepare0(options); ${write('job', 'options')}`),
    );
    expect(verdicts(report).job).toBe(verdict);
  });

  it.each([
    [16, []],
    [17, ['over the limit of 16: places where one router is mounted']],
  ])('says when a router is mounted in more places than are listed: %i', (mounts, reasons) => {
    const { gaps, entries } = audit(
      `const router = express.Router(); router.get('/a', () => 1);`,
      times(mounts, (at) => `app.use('/v${at}', router);`),
    );
    expect([entries.length > 0, gaps.map(({ reason }) => reason)]).toEqual([true, reasons]);
  });

  it('finds a flag among 3,000 other options', () => {
    const options = `{ ${times(3000, (at) => `...part(${at}),`)} ...${FLAG} }`;
    expectReported(audit('const part = (at) => ({ at });', route(write('job', options))), 'job');
  });

  it('reports a gap where reading stops at a limit', () => {
    const helpers = times(3000, (at) => `const options${at} = () => options${at + 1}();`);
    const report = audit(
      helpers,
      `const options3000 = () => (${SCOPED});`,
      route(write('job', 'options0()')),
    );
    expect(verdicts(report)).toEqual({ job: 'unknown request' });
    // The trace has no gap of its own: it takes so long a helper, with no query, for a call of a package.
    expect(report.gaps).toMatchObject([
      {
        kind: 'limit',
        line: report.sites[0]!.line,
        reason: expect.stringContaining('the options could not be read'),
      },
    ]);
  });
});
