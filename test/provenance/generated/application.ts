import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { compileFunction } from 'node:vm';
import { serve } from '@hono/node-server';
import * as hono from 'hono';
import knex from 'knex';
import ts from 'typescript';
import { onTestFinished } from 'vitest';
import * as zod from 'zod';
import { auditOf } from '../../support/audit.js';
import { manifest } from '../project.js';

const SCHEMA = `
CREATE TABLE orgs (id text PRIMARY KEY);
CREATE TABLE users (id text PRIMARY KEY);
CREATE TABLE sessions (token text PRIMARY KEY, user_id text REFERENCES users (id), org_id text REFERENCES orgs (id));
CREATE TABLE members (org_id text REFERENCES orgs (id), user_id text REFERENCES users (id), role text);
CREATE TABLE join_requests (org_id text REFERENCES orgs (id), user_id text REFERENCES users (id), note text);
CREATE TABLE shelves (id text PRIMARY KEY, org_id text NOT NULL REFERENCES orgs (id), name text, floor integer);
CREATE TABLE books (id text PRIMARY KEY, shelf_id text NOT NULL REFERENCES shelves (id), title text);
CREATE TABLE pins (org_id text NOT NULL REFERENCES orgs (id), shelf_id text REFERENCES shelves (id));`;

/** A tenant and its shelf have one id, so that every route can be sent the same ones. */
const ROWS = `
INSERT INTO orgs VALUES ('ours'), ('theirs');
INSERT INTO users VALUES ('caller'), ('stranger');
INSERT INTO sessions VALUES ('token', 'caller', 'ours');
INSERT INTO members VALUES ('ours', 'caller', 'owner'), ('theirs', 'stranger', 'owner');
INSERT INTO join_requests VALUES ('theirs', 'caller', 'Let me in');
INSERT INTO shelves VALUES ('ours', 'ours', 'plain', 1), ('theirs', 'theirs', 'confidential', 1);
INSERT INTO books VALUES ('first', 'ours', 'plain'), ('second', 'theirs', 'confidential');`;

const APP = `import { Hono } from 'hono';
import knex from 'knex';

export const db = knex({ client: 'better-sqlite3', connection: { filename: ':memory:' }, useNullAsDefault: true });
export const app = new Hono();

app.onError((_, c) => c.text('Failed', 500));
app.use(async (c, next) => {
  const session = await db('sessions').where({ token: c.req.header('authorization') }).first();
  if (!session) return c.text('Who are you?', 401);
  c.set('user', { id: session.user_id, orgId: session.org_id, isStaff: false });
  await next();
});`;

/** Each route's module, by its name. */
export type Routes = Record<string, string>;

/** The findings in each route's module. */
export function audit(routes: Routes) {
  const modules = Object.entries({ app: APP, ...routes }).map(([name, source]) => [`${name}.ts`, source]);
  const { findings, gaps } = auditOf({
    'package.json': manifest('hono', 'knex', 'zod'),
    'schema.sql': SCHEMA,
    ...Object.fromEntries(modules),
  });
  return { gaps, findingsIn: (name: string) => findings.filter(({ file }) => file === `${name}.ts`) };
}

function load(source: string, modules: Record<string, unknown>) {
  const compilerOptions = { module: ts.ModuleKind.CommonJS, target: ts.ScriptTarget.ES2022 };
  const exports = {};
  const run = compileFunction(ts.transpile(source, compilerOptions), ['exports', 'require']);
  Reflect.apply(run, undefined, [exports, (name: string) => modules[name]]);
  return exports;
}

/** Serves the routes on loopback until the test ends. Gives a function that tries one of them as a user of "ours". */
export async function start(routes: Routes) {
  const { app, db } = load(APP, { hono, knex: { __esModule: true, default: knex } });
  for (const source of Object.values(routes)) load(source, { zod, './app.js': { app, db } });
  // The pool's only connection holds the database.
  const sqlite = await db.client.acquireConnection();
  await db.client.releaseConnection(sqlite);
  sqlite.exec(SCHEMA + ROWS);

  const server = serve({ fetch: app.fetch, hostname: '127.0.0.1', port: 0, overrideGlobalObjects: false });
  onTestFinished(async () => {
    server.close();
    await db.destroy();
  });
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;

  /** Their rows, and any that point at one. */
  const foreignRows = () =>
    ['shelves', 'books', 'pins']
      .flatMap((table) => sqlite.prepare(`SELECT * FROM ${table}`).all())
      .map((row) => JSON.stringify(row))
      .filter((row) => row.includes('theirs'))
      .join();
  const untouched = foreignRows();

  return async (name: string, id: string, body: object) => {
    sqlite.exec('BEGIN');
    const response = await fetch(`http://127.0.0.1:${port}/${name}/${id}/ours`, {
      method: 'POST',
      headers: { authorization: 'token' },
      body: JSON.stringify(body),
    });
    const leaks = (await response.text()).includes('confidential') || foreignRows() !== untouched;
    sqlite.exec('ROLLBACK');
    return { status: response.status, leaks };
  };
}
