import { describe } from 'vitest';
import { KANBAN, manifest, project, route } from './project.js';

const { proves, reports } = project({
  ...KANBAN,
  'package.json': manifest(
    'express',
    '@prisma/client',
    'next',
    '@sveltejs/kit',
    '@remix-run/node',
    'nuxt',
    'astro',
    'graphql',
  ),
});

const list = (orgId: string) => `prisma.board.findMany({ where: { orgId: ${orgId} } })`;

describe('input', () => {
  const from = (title: string, input: string, source: string, path?: string) =>
    reports(title, `no-client-tenant ${input}`, source, { path });

  describe('in Express', () => {
    for (const [expression, input] of [
      ['req.params.id', 'params.id'],
      ['req.query.org', 'query.org'],
      ['req.body.filter.org', 'body.filter.org'],
      ["req.headers['x-org']", 'headers.x-org'],
      ["req.get('x-org')", 'headers.x-org'],
      ['req.cookies.org', 'cookies.org'],
      ['String(req.query.org).trim()', 'query.org'],
      ['req.query.org ?? req.user.orgId', 'query.org'],
      ['JSON.parse(req.body).org', 'body.org'],
    ])
      from(expression, input, route(`res.json(await ${list(expression)});`));
  });

  const frameworks: [name: string, input: string, source: string, path?: string][] = [
    [
      'Fastify',
      'query.org',
      `import Fastify from 'fastify'; Fastify().get('/a', (request) => ${list('request.query.org')});`,
    ],
    [
      'Koa',
      'body.org',
      `import Router from '@koa/router'; new Router().post('/a', async (ctx) => { ctx.body = await ${list('ctx.request.body.org')}; });`,
    ],
    [
      'Hono',
      'params.org',
      `import { Hono } from 'hono'; new Hono().get('/:org', async (c) => c.json(await ${list("c.req.param('org')")}));`,
    ],
    [
      'hapi',
      'body.org',
      `import Hapi from '@hapi/hapi'; Hapi.server().route({ method: 'POST', path: '/a', handler: (request) => ${list('request.payload.org')} });`,
    ],
    [
      'Elysia',
      'params.org',
      `import { Elysia } from 'elysia'; new Elysia().get('/:org', ({ params }) => ${list('params.org')});`,
    ],
    [
      'node:http',
      'headers.org',
      `import { createServer } from 'node:http'; createServer(async (req, res) => res.end(JSON.stringify(await ${list('req.headers.org')})));`,
    ],
    [
      'Lambda',
      'params.org',
      `import type { APIGatewayProxyHandler } from 'aws-lambda'; export const handler: APIGatewayProxyHandler = async (event) => ${list('event.pathParameters.org')};`,
    ],
    [
      'Nest',
      'query.org',
      `import { Controller, Get, Query } from '@nestjs/common'; @Controller() export class A { @Get() all(@Query('org') org: string) { return ${list('org')}; } }`,
    ],
    [
      'a Next route',
      'body.org',
      `export async function POST(request: Request) { return Response.json(await ${list('(await request.json()).org')}); }`,
      'app/#/route.ts',
    ],
    [
      "a Next route's URL",
      'query.org',
      `export async function GET(request: Request) { return Response.json(await ${list("new URL(request.url).searchParams.get('org')")}); }`,
      'app/#/route.ts',
    ],
    [
      "a Next route's parameters",
      'params.org',
      `export async function GET(_: Request, { params }) { return Response.json(await ${list('(await params).org')}); }`,
      'app/#/[org]/route.ts',
    ],
    [
      'a server action',
      'org',
      `'use server'; export async function boards(org: string) { return ${list('org')}; }`,
    ],
    [
      "Next's cookies",
      'cookies.org.value',
      `'use server'; import { cookies } from 'next/headers'; export async function boards() { return ${list("(await cookies()).get('org').value")}; }`,
    ],
    [
      'SvelteKit',
      'params.org',
      `export const load = ({ params }) => ${list('params.org')};`,
      'src/routes/#/[org]/+page.server.ts',
    ],
    [
      'Remix',
      'body.org',
      `export async function action({ request }) { return ${list("(await request.formData()).get('org')")}; }`,
      'app/routes/#.ts',
    ],
    [
      'Nuxt',
      'query.org',
      `export default defineEventHandler((event) => ${list('getQuery(event).org')});`,
      'server/api/#.ts',
    ],
    [
      'Astro',
      'params.org',
      `export const GET = async ({ params }) => Response.json(await ${list('params.org')});`,
      'src/pages/#/[org].ts',
    ],
    [
      'TanStack Start',
      'input.org',
      `import { createServerFn } from '@tanstack/react-start'; export const all = createServerFn().handler(({ data }) => ${list('data.org')});`,
    ],
    [
      'tRPC',
      'input.org',
      `import { initTRPC } from '@trpc/server'; const t = initTRPC.create(); export const r = t.router({ all: t.procedure.query(({ input }) => ${list('input.org')}) });`,
    ],
    [
      'a GraphQL resolver',
      'input.org',
      `export const resolvers = { Query: { boards: (_parent, args) => ${list('args.org')} } };`,
    ],
    [
      'Socket.IO',
      'message.org',
      `import { Server } from 'socket.io'; new Server().on('connection', (socket) => socket.on('boards', async (message) => socket.emit('boards', await ${list('message.org')})));`,
    ],
    [
      'an MCP tool',
      'input.org',
      `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js'; new McpServer({}).tool('boards', {}, ({ org }) => ${list('org')});`,
    ],
  ];
  for (const [name, input, source, path] of frameworks) from(`in ${name}`, input, source, path);

  describe('is followed field by field', () => {
    const through = (title: string, code: string, beside = '') =>
      proves(title, 'filtered by orgId', route(`${code} res.json(await ${list('picked')});`, beside), [
        'req.user.orgId',
        'req.params.other',
        'no-client-tenant params.other',
      ]);
    const MIXED = '{ a: req.params.id, b: req.user.orgId }';
    through('through destructuring', `const { a, ...rest } = ${MIXED}; const { b: picked } = rest;`);
    through(
      'through a call',
      `const picked = second(${MIXED}).value;`,
      'const second = ({ a, b }) => ({ a, value: b });',
    );
    through('through copies', `const picked = Object.assign({}, structuredClone({ ...${MIXED} })).b;`);
    through('through a list', `const [picked] = [${MIXED}].map((each) => each.b);`);
    through('through a promise', 'const [, picked] = await Promise.all([req.params.id, req.user.orgId]);');
    through(
      'through an instance',
      'const picked = new Pair(req.params.id, req.user.orgId).right();',
      'class Pair { constructor(private a, private b) {} right() { return this.b; } }',
    );
  });
});

describe('the session', () => {
  const { proves } = project();
  const of = (
    title: string,
    beside: string,
    orgId: string,
    forged: [from: string, to: string, input: string],
  ) =>
    proves(
      title,
      "its boardId is the caller's",
      route(`await prisma.card.deleteMany({ where: { boardId: ${orgId}.boardId } });`, beside),
      [forged[0], forged[1], `require-tenant-classification ${forged[2]}`],
    );
  const sessions: [title: string, beside: string, value: string][] = [
    ['Passport', '', 'req.user'],
    ['express-session', '', 'req.session'],
    ['Auth.js', "import { getServerSession } from 'next-auth';", '(await getServerSession(req, res)).user'],
    ['Auth.js 5', "import NextAuth from 'next-auth'; const { auth } = NextAuth({});", '(await auth()).user'],
    [
      'better-auth',
      "import { betterAuth } from 'better-auth'; const auth = betterAuth({});",
      '(await auth.api.getSession({ headers: req.headers })).session',
    ],
    ['Clerk', "import { getAuth } from '@clerk/express';", 'getAuth(req).sessionClaims'],
    [
      'Supabase',
      "import { createServerClient } from '@supabase/ssr'; const supabase = createServerClient();",
      '(await supabase.auth.getUser(req.cookies.token)).data.user.app_metadata',
    ],
    [
      'jose',
      "import { jwtVerify } from 'jose';",
      '(await jwtVerify(req.cookies.token, process.env.KEY)).payload',
    ],
  ];
  for (const [title, beside, value] of sessions)
    of(`of ${title}`, beside, value, [value, 'req.body', 'body.boardId']);
  of(
    'of a JWT that is verified',
    "import jwt from 'jsonwebtoken';",
    'jwt.verify(req.cookies.token, process.env.KEY)',
    ['jwt.verify', 'jwt.decode', 'cookies.token.boardId'],
  );
});

describe("the project's own middleware", () => {
  proves(
    'is a decorator of a Nest parameter',
    'filtered by orgId',
    `import { Controller, createParamDecorator, Get } from '@nestjs/common';
     const Org = createParamDecorator((_, context) => context.switchToHttp().getRequest().user.orgId);
     @Controller() export class Boards { @Get() all(@Org() org: string) { return ${list('org')}; } }`,
    ['user.orgId', 'headers.org', 'no-client-tenant headers.org'],
  );
  proves(
    'fills a slot of the request',
    'filtered by orgId',
    route(
      `res.json(await ${list('req.orgId')});`,
      'function scope(req, res, next) { req.orgId = req.user.orgId; next(); }',
      'scope',
    ),
    ['req.user.orgId', "req.headers['x-org']", 'no-client-tenant headers.x-org'],
  );
  proves(
    "sets a variable of Hono's context",
    'filtered by orgId',
    `import { Hono } from 'hono';
     const app = new Hono();
     app.use(async (c, next) => { c.set('orgId', c.get('jwtPayload').org); await next(); });
     app.get('/boards', async (c) => c.json(await ${list("c.get('orgId')")}));`,
    ["c.get('jwtPayload').org", "c.req.header('x-org')", 'no-client-tenant headers.x-org'],
  );
});
