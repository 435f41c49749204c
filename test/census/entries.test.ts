import { describe, expect, test } from 'vitest';
import type { Settings } from '../../rules/census/index.js';
import { auditOf } from '../support/audit.js';
import type { Files } from '../support/tree.js';

const PRELUDE = 'declare const engine: any; declare const app: any;\n';

function audit(source: string, more: Files = {}, settings: Settings = {}) {
  const report = auditOf({ 'src/a.ts': PRELUDE + source, ...more }, settings);
  return {
    entries: report.entries.map(({ kind, label }) => `${kind} ${label}`),
    lines: report.entries.map(({ line }) => line - 1),
    /** By table: the reach, and the entry that its path starts at. */
    sites: Object.fromEntries(
      report.sites.map(({ table, reach, path }) => [table, `${reach} ${path[0]?.function ?? ''}`.trim()]),
    ),
    gaps: report.gaps.map(({ reason }) => reason),
  };
}

describe('routes', () => {
  test('an entry is on the line of its verb, however long the chain', () => {
    const { entries, lines } = audit(`import { Router } from 'express';
      Router()
        .route('/a')
        .get(() => 1)
        .post(() => 2);`);
    expect(entries).toEqual(['request GET /a', 'request POST /a']);
    expect(lines).toEqual([4, 5]);
  });

  test('a shared list of middleware is not taken for the path', () => {
    const { entries } = audit(`import express from 'express';
      const checks = [() => 1, () => 2];
      express().route('/a').get(checks, () => 3);`);
    expect(entries).toEqual(['request GET /a']);
  });

  test('each handler inside a wrapper of the project belongs to its own route', () => {
    const { sites } = audit(`const wrap = (run: any) => (req: any) => run(req);
      app.get('/a', wrap(() => engine.find('a', {})));
      app.get('/b', wrap(() => engine.find('b', {})));
      setInterval(wrap(() => engine.find('c', {})), 1);`);
    expect(sites).toEqual({ a: 'request GET /a', b: 'request GET /b', c: 'background setInterval' });
  });

  test('a wrapped handler keeps a route whose path cannot be read', () => {
    const { entries } = audit(`const wrap = (run: any) => (req: any) => run(req);
      app.get('/a', wrap(() => 1));
      app.get(process.env.WHERE, wrap(() => 2));`);
    expect(entries).toEqual(['request GET /a', 'request GET {WHERE}']);
  });

  test('a verb and a path make a route of any registrar', () => {
    const { entries } = audit(`declare const addRoute: any, table: any;
      addRoute('POST', '/a', () => 1);
      table.add('GET', '/b', () => 2);
      table.add('GET', 'no path', () => 3);`);
    expect(entries).toEqual(['request POST /a', 'request GET /b']);
  });

  test('what the application puts on a request is no router', () => {
    const { entries, gaps } = audit(`import { Hono } from 'hono';
      new Hono().get('/a', (c) => {
        const { kv } = c.env;
        kv.put(c.req.path, c.req.body);
      });`);
    expect(entries).toEqual(['request GET /a']);
    expect(gaps).toEqual([]);
  });

  test('a function on a timer and, inside a library wrapper, on a route is reached by the request', () => {
    const { sites } = audit(`import catching from 'catching';
      const work = () => engine.find('a', {});
      setInterval(work, 1);
      app.get('/a', catching(work));`);
    expect(sites).toEqual({ a: 'request GET /a' });
  });

  test("a route is not found again inside the project's own server class", () => {
    const { entries } = audit(`class Server {
        post(path: string, handler: any) { app.post(path, handler); }
      }
      const server = new Server();
      server.post('/a', () => 1);
      server.post('/b', () => 2);`);
    expect(entries).toEqual(['request POST /a', 'request POST /b']);
  });

  test('a prefix comes from the caller that passes it', () => {
    const { entries } = audit(`function mount(base: string) { app.get(\`\${base}/a\`, () => 1); }
      mount('/v1');`);
    expect(entries).toEqual(['request GET /v1/a']);
  });

  test('mount prefixes nest, across files, fields and parameters', () => {
    const { entries } = audit(
      `import express from 'express';
      import { Users } from './users.js';
      const api = express.Router();
      api.use('/users', new Users().router);
      express().use('/api', () => 1, api);`,
      {
        'src/users.ts': `import { Router } from 'express';
          const addRoutes = (target: any) => { target.get(':id', () => 2); };
          export class Users {
            router = Router();
            constructor() { addRoutes(this.router); }
          }`,
      },
    );
    expect(entries).toEqual(['request USE /api', 'request GET /api/users/:id']);
  });

  test('each path of a list gets the prefix', () => {
    const { entries } = audit(`import express from 'express';
      express().use('/users', express.Router().get(['/', '/:id'], () => 1));`);
    expect(entries).toEqual(['request GET /users|/users/:id']);
  });

  test('routers that are mounted on each other end', () => {
    const { entries } = audit(`import { Router } from 'express';
      const one = Router(), two = Router();
      one.use('/two', two); two.use('/one', one);
      one.get('/a', () => 1);`);
    expect(entries).toEqual(['request GET /two/one/a']);
  });

  test('a handler that cannot be found is a gap, and one from a library is not', () => {
    const { entries, gaps } = audit(`import express from 'express';
      import { metrics } from 'prom';
      declare const generated: any;
      express().get('/metrics', metrics).post('/lost', generated.handler);`);
    expect(entries).toEqual(['request GET /metrics', 'request POST /lost']);
    expect(gaps).toEqual(['the handler of POST /lost could not be found']);
  });

  test('a route file may pass its handlers on with export *', () => {
    const { entries } = audit('export const action = () => 1; export const load = () => 2;', {
      'package.json': { dependencies: { '@sveltejs/kit': '*' } },
      'src/routes/a/+page.server.ts': "export * from '../../a.js';",
    });
    expect(entries).toEqual(['request load /a']);
  });
});

describe('deferrals', () => {
  test('keep the reach of the handler that starts them', () => {
    const { entries, sites } = audit(`app.post('/a', () => {
        setTimeout(() => engine.find('a', {}));
        setImmediate(() => engine.find('b', {}));
        queueMicrotask(() => engine.find('c', {}));
      });`);
    expect(entries).toEqual(['request POST /a']);
    expect(Object.values(sites)).toEqual(Array(3).fill('request POST /a'));
  });
});

describe('labels', () => {
  test('name a timer after its function, or else after where it is set', () => {
    const { entries } = audit(`function prune() {}
      setInterval(prune, 1);
      export function start() { const timer = setInterval(() => 1); }`);
    expect(entries).toEqual(['background setInterval prune', 'background setInterval in start']);
  });
});

describe('subscribe', () => {
  test('is a consumer on a queue, and an event on anything else', () => {
    const { sites } = audit(`declare const queue: any, worker: any;
      queue.subscribe('mail', () => engine.find('a', {}));
      worker.bus.subscribe('saved', () => engine.find('b', {}));
      app.post('/a', () => { queue.publish('mail'); worker.bus.publish('saved'); });`);
    expect(sites).toEqual({ a: 'background consumer mail', b: 'request POST /a' });
  });
});

describe('the entry directive', () => {
  test('makes an entry of a function that nothing registers', () => {
    const { sites } = audit(`// tenant-audit: entry request -- the SDK calls it
      export function tool() { engine.find('a', {}); }
      // tenant-audit: entry request
      export function unreasoned() { engine.find('b', {}); }`);
    expect(sites).toEqual({ a: 'request tool', b: 'none' });
  });

  test.each([
    ['an inline handler', "// DIRECTIVE\napp.post('/cron', () => work());"],
    ['the call that names a handler', "// DIRECTIVE\napp.post('/cron', work);"],
    ['a handler', "// DIRECTIVE\nconst handler = () => work();\napp.post('/cron', handler);"],
    [
      'a handler inside a wrapper',
      "// DIRECTIVE\nconst handler = () => work();\napp.post('/cron', ((run: any) => () => run())(handler));",
    ],
  ])('on %s moves its route to the background', (_, source) => {
    const run = (comment: string) =>
      audit(`const work = () => engine.find('a', {});\n${source.replace('DIRECTIVE', comment)}`);
    expect(run('a comment').sites).toEqual({ a: 'request POST /cron' });
    const { entries, sites } = run('tenant-audit: entry background -- only the scheduler calls this URL');
    expect(entries.filter((entry) => entry.includes('/cron'))).toEqual(['background POST /cron']);
    expect(sites['a']).toMatch(/^background/);
  });

  test('never hides a call from a request handler', () => {
    const { sites } = audit(`// tenant-audit: entry background -- a timer runs it
      function sweep() { engine.find('a', {}); }
      app.post('/a', () => sweep());`);
    expect(sites).toEqual({ a: 'request POST /a' });
  });

  test('on a function leaves the routes that it registers as they are', () => {
    const { entries } = audit(`// tenant-audit: entry background -- runs at boot
      export function boot() { app.post('/a', () => 1); }`);
    expect(entries).toEqual(['request POST /a', 'background boot']);
  });
});

describe("a user's adapter", () => {
  const source = `declare const bus: any, other: any, Rpc: any;
    bus.serve('users.ban', { run: () => engine.find('registrar', {}) });
    other.serve('users.ban', () => 1);
    export class Api {
      @Rpc('ban') ban() { engine.find('decorator', {}); }
    }
    export const task = { every: '1h', perform: () => engine.find('member', {}) };
    export const nightly = () => engine.find('export', {});`;
  const settings: Settings = {
    adapters: [
      {
        name: 'house',
        entries: [
          { kind: 'request', calls: ['serve'], receivers: ['bus'], handlers: ['run'] },
          { kind: 'request', decorators: ['Rpc'] },
          { kind: 'background', members: ['perform'], beside: ['every'], label: 'job' },
          { kind: 'background', exports: ['nightly'], files: ['src/*.ts'], label: 'job' },
        ],
      },
    ],
  };

  test('declares registrars, decorators, members and exports', () => {
    expect(audit(source).entries).toEqual([]);
    expect(audit(source, {}, settings).sites).toEqual({
      registrar: 'request serve users.ban',
      decorator: 'request Rpc ban',
      member: 'background job task.perform',
      export: 'background job a.nightly',
    });
  });

  test('wins over a built-in one', () => {
    const cron = { kind: 'background' as const, calls: ['post'], topics: ['/cron/*'], route: true };
    const routes = "app.post('/cron/prune', () => 1);\napp.post('/users', () => 2);";
    expect(audit(routes, {}, { adapters: [{ name: 'cron', entries: [cron] }] }).entries).toEqual([
      'background POST /cron/prune',
      'request POST /users',
    ]);
  });
});

test('follows each handler that one helper registers, though no path can be read', () => {
  const removing = (filter: string) =>
    `route(nextPath(), (req) => db.note.deleteMany({ where: { id: req.body.id, ${filter} } }));`;
  const errorLines = (...filters: string[]) =>
    auditOf({
      'package.json': { dependencies: { express: '5', '@prisma/client': '6' } },
      'schema.prisma': 'model Note {\n  id String @id\n  tenantId String\n}',
      'main.ts': `import express from 'express'; import { PrismaClient } from '@prisma/client';
        import { nextPath } from 'paths'; const db = new PrismaClient(), app = express();
        const route = (path, handler) => app.post(path, handler);
        ${filters.map(removing).join('\n')}`,
    }).findings.map(({ severity, line }) => `${severity} ${line}`);
  const scoped = 'tenantId: req.user.tenantId';
  expect([errorLines(scoped, scoped), errorLines('', scoped), errorLines(scoped, '')]).toEqual([
    [],
    ['error 4'],
    ['error 5'],
  ]);
});
