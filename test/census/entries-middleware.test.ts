import { expect, test } from 'vitest';
import { Census } from '../../rules/census/census.js';
import { resolveConfig } from '../../rules/config/load-config.js';
import { nameOf } from '../../rules/facts/names.js';
import { loadProject } from '../../rules/project/load-project.js';
import { tree } from '../support/tree.js';

/** The names of what runs before each entry whose label ends in `x`. */
function middlewareOf(source: string) {
  const config = resolveConfig({});
  const prelude = 'const a = () => {}, b = () => {}, c = () => {}, d = () => {};\n';
  const { entries } = new Census(
    loadProject(tree({ 'a.ts': prelude + source }), config, { cache: false }),
    config,
  );
  const found = entries.all().filter(({ label }) => label.endsWith('x'));
  return Object.fromEntries(
    found.map((entry) => [
      entry.label,
      entries
        .middleware(entry)
        .map(({ expr }) => nameOf(expr))
        .join(' '),
    ]),
  );
}

const EXPRESS = "import express, { Router } from 'express'; const app = express(), sub = Router();\n";

test('comes from the application, the mount, the router and the route, in that order', () => {
  expect(
    middlewareOf(`${EXPRESS} sub.use(c); sub.get('/x', d, () => {}); app.use(a); app.use('/sub', b, sub);`),
  ).toEqual({ 'GET /sub/x': 'a b c d' });
});

test('leaves out what is added later, on another path or on one branch', () => {
  expect(
    middlewareOf(`${EXPRESS} app.use('/admin', a); if (process.env.AUTH) app.use(b);
      app.get('/admin/x', () => {}); app.get('/administrators/x', () => {}); app.use(c);`),
  ).toEqual({ 'GET /admin/x': 'a', 'GET /administrators/x': '' });
});

test('covers what is below its path in Hono only with a wildcard', () => {
  expect(
    middlewareOf(`import { Hono } from 'hono'; const app = new Hono();
      app.use('/admin', a); app.use('/admin/*', b); app.get('/admin/x', () => {});`),
  ).toEqual({ 'GET /admin/x': 'b' });
});

test('is taken out of lists and options', () => {
  expect(
    middlewareOf(
      `${EXPRESS} const both = [a, b]; app.get('/x', ...both, { preHandler: [c], schema: d }, () => {});`,
    ),
  ).toEqual({ 'GET /x': 'a b c' });
});

test('is only what every mount of a router has', () => {
  expect(
    middlewareOf(`${EXPRESS} sub.get('/x', () => {}); app.use('/one', a, b, sub); app.use('/two', b, sub);`),
  ).toEqual({ 'GET /one/x': 'b' });
});

test('follows a router into the function that adds its routes', () => {
  expect(
    middlewareOf(
      `${EXPRESS} const add = (to: any) => { to.get('/x', () => {}); }; app.use(a); add(app); app.use(b);`,
    ),
  ).toEqual({ 'GET /x': 'a' });
});

test("includes Fastify's hooks, tRPC's chain and NestJS's guards", () => {
  expect(
    middlewareOf(`import Fastify from 'fastify';
      import { initTRPC } from '@trpc/server';
      import { Controller, Post, UseGuards } from '@nestjs/common';
      const server = Fastify();
      server.addHook('onRequest', a);
      server.get('/x', () => {});
      const guarded = initTRPC.create().procedure.use(b);
      const x = guarded.query(() => {});
      @Controller() @UseGuards(c) class Api { @Post('x') @UseGuards(d) create() {} }`),
  ).toEqual({ 'GET /x': 'a', 'query x': 'b', 'POST /x': 'c d' });
});
