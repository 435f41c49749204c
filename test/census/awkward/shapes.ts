import type { Files } from '../../support/tree.js';

/** A whole number below the bound. */
type Pick = (bound: number) => number;
/** Code of a size, around `routes.ts`, which already has `app`, `prisma`, `db`, `pool` and `engine`. */
type Shape = (n: number, pick: Pick) => string | Files;

const times = (n: number, line: (at: number) => string, separator = '\n') =>
  Array.from({ length: n }, (_, at) => line(at)).join(separator);
const route = (body: string) => `app.post('/awkward', async (req, res) => {\n${body}\n});`;
const remove = (where: string) => `await prisma.note.deleteMany({ where: ${where} });`;
const flag = (pick: Pick) => `req.query.f${pick(1000)}`;

/** Each level uses the one below it twice, so there are 2^n ways to the bottom. */
const diamond = (n: number, bottom: string, level: (below: string, at: number) => string) =>
  `${bottom}\n${times(n, (at) => level(`d${at}`, at + 1))}`;

export const SHAPES: Record<string, Shape> = {
  'optional SQL clauses': (n, pick) =>
    route(`let text = 'DELETE FROM note WHERE id = $1';
      ${times(n, (at) => `if (${flag(pick)}) text += ' AND c${at} = ${at}';`)}
      await pool.query(text, [req.params.id]);`),
  'SQL fragments reassigned in a loop': (n, pick) =>
    `${times(n, (at) => `const and${at} = (text) => \`\${text} AND c${at} = 1\`;`)}
    ${route(`let text = 'id = 1';
      for (const key of req.body.keys) { ${times(n, (at) => `if (${flag(pick)}) text = and${at}(text);`)} }
      await pool.query(\`DELETE FROM note WHERE \${text}\`);`)}`,
  'optional builder steps': (n, pick) =>
    route(`let query = db('note');
      ${times(n, (at) => `if (${flag(pick)}) query = query.${pick(4) ? 'where' : 'orWhere'}('c${at}', ${at});`)}
      await query.del();`),
  'a builder reassigned in loops': (n, pick) =>
    `${times(n, (at) => `const narrow${at} = (query, on) => (on ? query.where('c${at}', on) : query);`)}
    ${route(`let query = db('note');
      for (const key of req.body.keys) { ${times(n, (at) => `if (${flag(pick)}) query = narrow${at}(query, key);`)} }
      await query.del();`)}`,
  'a diamond of builder helpers': (n) =>
    diamond(
      n,
      "const d0 = (query) => query.where('a', 1);",
      (below, at) => `const d${at} = (query) => ${below}(${below}(query));`,
    ) + route(`await d${n}(db('note')).del();`),
  'optional filter fields': (n, pick) =>
    route(
      `const where = {};\n${times(n, (at) => `if (${flag(pick)}) where.c${at} = req.body.c${at};`)}\n${remove('where')}`,
    ),
  'conditional spreads': (n, pick) =>
    route(
      remove(`{ ${times(n, (at) => `...(${flag(pick)} ? { c${at}: 1 } : { OR: [{ d${at}: 1 }] })`, ', ')} }`),
    ),
  'nested conditionals': (n, pick) =>
    route(remove(`${times(n, (at) => `${flag(pick)} ? { c${at}: 1 } :`)} {}`)),
  'a diamond of spreads': (n, pick) =>
    route(
      diamond(
        n,
        'const d0 = { id: req.params.id };',
        (below, at) =>
          `const d${at} = ${flag(pick)} ? { ...${below}, a${at}: 1 } : { ...${below}, b${at}: 1 };`,
      ) + remove(`d${n}`),
    ),
  'a diamond of filters': (n) =>
    route(
      diamond(
        n,
        'const d0 = { id: req.params.id };',
        (below, at) => `const d${at} = { OR: [${below}, { AND: [${below}] }] };`,
      ) + remove(`d${n}`),
    ),
  'a diamond of filter helpers': (n) =>
    diamond(
      n,
      'const d0 = (id) => ({ id });',
      (below, at) => `const d${at} = (id) => ({ ...${below}(id), AND: [${below}(id + 1)] });`,
    ) + route(remove(`d${n}(req.params.id)`)),
  'a diamond of callers': (n) =>
    diamond(
      n,
      `async function d0(where) { ${remove('where')} }`,
      (below, at) =>
        `async function d${at}(where) { await ${below}(where); await ${below}({ ...where, c${at}: 1 }); }`,
    ) + route(`await d${n}({ id: req.params.id });`),
  'a diamond of options': (n) =>
    diamond(
      n,
      "const d0 = (options) => engine.update('note', {}, options);",
      (below, at) =>
        `const d${at} = (options) => [${below}(options), ${below}({ ...options, tenantId: undefined })];`,
    ) + route(`d${n}({ tenantId: req.user.tenantId });`),
  'a diamond of guards': (n) =>
    diamond(
      n,
      'async function d0(id, tenantId) { await prisma.note.findFirstOrThrow({ where: { id, tenantId } }); }',
      (below, at) =>
        `async function d${at}(id, tenantId) { if (id > ${at}) await ${below}(id, tenantId); else await ${below}(id, tenantId); }`,
    ) + route(`await d${n}(req.params.id, req.user.tenantId);\n${remove('{ id: req.params.id }')}`),
  'a diamond of wrappers': (n) =>
    diamond(
      n,
      'const d0 = (run) => (...args) => run(...args);',
      (below, at) => `const d${at} = (run) => ${below}(${below}(run));`,
    ) + `app.post('/awkward', d${n}(async (req) => { ${remove('{ id: req.params.id }')} }));`,
  'a diamond of routers': (n) =>
    diamond(
      n,
      `const d0 = express.Router(); d0.post('/a', async (req) => { ${remove('{}')} });`,
      (below, at) =>
        `const d${at} = express.Router(); d${at}.use('/a', ${below}); d${at}.use('/b', ${below});`,
    ) + `app.use(d${n});`,
  'a diamond of texts': (n, pick) =>
    route(
      diamond(
        n,
        "const d0 = 'note';",
        (below, at) => `const d${at} = ${flag(pick)} ? \`\${${below}}a\` : \`\${${below}}\${${below}}\`;`,
      ) + `await db(d${n}).del(); await pool.query(\`DELETE FROM \${d${n}}\`);`,
    ),
  'a diamond of data': (n) =>
    diamond(
      n,
      'const d0 = { run: 1 };',
      (below, at) => `const d${at} = { left: ${below}, right: [${below}] };`,
    ) + route(`d${n}[req.body.key](); await prisma.note.create({ data: d${n} });`),
  'wide unions': (n) =>
    `${times(n, (at) => `type U${at} = { a${at}: string } | { b${at}: number } | 'c${at}';`)}
    function act(value: ${times(n, (at) => `U${at}`, ' & ')}) { value.run(); return prisma.note.deleteMany({ where: value }); }
    ${route('await act(req.body);')}`,
  'a diamond of types': (n) =>
    diamond(n, 'type d0 = { id: string } | string;', (below, at) => `type d${at} = ${below} | ${below};`) +
    `function act(value: d${n}) { value.run(); return prisma.note.deleteMany({ where: value }); }${route('await act(req.body);')}`,
  'a diamond of generic types': (n) =>
    diamond(n, 'type d0<T> = { id: T };', (below, at) => `type d${at}<T> = ${below}<T> & ${below}<T[]>;`) +
    `function act(value: d${n}<string>) { value.run(); return prisma.note.deleteMany({ where: value }); }${route('await act(req.body);')}`,
  'recursive types': (n, pick) =>
    `type Json = string | Json[] | Record<string, Json>; type Deep<T> = Deep<T[]>[] | T;
    ${times(n, (at) => `interface R${at} { json: Json; deep: Deep<Json>; ${times(6, (field) => `f${field}: R${pick(n)}[];`, ' ')} }`)}
    function act(value: R0, json: Json, deep: Deep<string>) { value.run(); json.run(); deep.run(); return prisma.note.deleteMany({ where: value }); }
    ${route('await act(req.body);')}`,
  'cyclic imports': (n, pick) => ({
    ...Object.fromEntries(
      Array.from({ length: n }, (_, at) => [
        `m${at}.ts`,
        `import { prisma } from './clients.js'; import * as next from './m${(at + 1) % n}.js';
        export * from './m${(at + 1) % n}.js'; export * from './m${pick(n)}.js';
        export async function f${at}(where) { await next.f${pick(n)}(where); next.missing(); ${at ? `await next.f${at - 1}(where);` : remove('where')} }`,
      ]),
    ),
    'routes.ts': `import { f${n - 1} } from './m0.js';\n${route(`await f${n - 1}({ id: req.params.id });`)}`,
  }),
  'a chain of routes': (n) =>
    `app${times(n * 4, (at) => `.get('/r${at}', async (req) => { ${remove('{ id: req.params.id }')} })`)};`,
  'minified code': (n, pick) =>
    `var t={},e=function(n,r){return function(){return n[r].apply(n,arguments)}},u=function(n,r){t[n]=r;return r};
    ${times(n, (at) => `var a${at}=u(req.k,function(n,r,i){var o=n[r]||a${pick(n)};return i?o(a${pick(n)},e(t,r),n):{a:o,b:t[i](o,r)}});`, '')}
    ${route(`t[req.body.key](t, req.body.other, async () => { ${remove('{}')} });`)}`,
};
