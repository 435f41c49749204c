import type { Adapter } from './adapter.js';
import { background } from './core/background.js';
import { callbacks } from './core/callbacks.js';
import { discovered } from './core/discovered.js';
import { engine } from './core/engine.js';
import { events } from './core/events.js';
import { locators } from './core/locators.js';
import { plugins } from './core/plugins.js';
import { runtime } from './core/runtime.js';
import { routes } from './core/routes.js';
import { auth } from './http/auth.js';
import { controllers } from './http/controllers.js';
import { elysia } from './http/elysia.js';
import { express } from './http/express.js';
import { fastify } from './http/fastify.js';
import { hapi } from './http/hapi.js';
import { hono } from './http/hono.js';
import { koa } from './http/koa.js';
import { lambda } from './http/lambda.js';
import { nest } from './http/nest.js';
import { next } from './http/next.js';
import { nodeHttp } from './http/node-http.js';
import { nuxt } from './http/nuxt.js';
import { passport } from './http/passport.js';
import { remix } from './http/remix.js';
import { svelteKit } from './http/svelte-kit.js';
import { workers } from './http/workers.js';
import { brokers } from './jobs/brokers.js';
import { bullmq } from './jobs/bullmq.js';
import { commands } from './jobs/commands.js';
import { cron } from './jobs/cron.js';
import { graphileWorker } from './jobs/graphile-worker.js';
import { inngest } from './jobs/inngest.js';
import { migrations } from './jobs/migrations.js';
import { pgBoss } from './jobs/pg-boss.js';
import { temporal } from './jobs/temporal.js';
import { trigger } from './jobs/trigger.js';
import { contracts } from './rpc/contracts.js';
import { graphql } from './rpc/graphql.js';
import { grpc } from './rpc/grpc.js';
import { mcp } from './rpc/mcp.js';
import { sockets } from './rpc/sockets.js';
import { trpc } from './rpc/trpc.js';
import { containers } from './core/containers.js';
import { adonis } from './http/adonis.js';
import { tanstackStart } from './http/tanstack-start.js';
import { workflow } from './jobs/workflow.js';
import { ai } from './rpc/ai.js';
import { effect } from './rpc/effect.js';
import { webhooks } from './rpc/webhooks.js';
import { astro } from './http/astro.js';

import {
  authentication,
  h3Origins,
  nestOrigins,
  nextOrigins,
  requests,
  tanstackOrigins,
} from './origins/requests.js';

const ORIGINS = [requests, authentication, nestOrigins, nextOrigins, tanstackOrigins, h3Origins];
const RPC = [ai, contracts, effect, graphql, grpc, mcp, sockets, trpc, webhooks];
const HTTP = [
  adonis,
  astro,
  auth,
  controllers,
  elysia,
  express,
  fastify,
  hapi,
  hono,
  koa,
  lambda,
  nest,
  next,
  nodeHttp,
  nuxt,
  passport,
  remix,
  svelteKit,
  tanstackStart,
  workers,
];
const JOBS = [
  brokers,
  bullmq,
  commands,
  cron,
  graphileWorker,
  inngest,
  migrations,
  pgBoss,
  temporal,
  trigger,
  workflow,
];
const CORE = [
  background,
  callbacks,
  containers,
  discovered,
  engine,
  events,
  locators,
  plugins,
  routes,
  runtime,
];

/** Where two patterns match one call the earlier wins, so those that know a package come before the core. */
export const BUILT_IN_ADAPTERS: Adapter[] = [...RPC, ...HTTP, ...JOBS, ...CORE, ...ORIGINS];
