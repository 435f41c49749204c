// The outbox beside graphile-worker, on a PostgreSQL of its own with the default durability.
// Usage: npm run bench -- outbox [--rounds N] [--only tenants]

import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { resolveSettings } from '../../runtime/dispatch/settings.js';
import { PostgresServer } from '../runtime/support/postgres-server.js';
import { drainGraphile } from './outbox/graphile.js';
import { postBare, startOtherProcess, wakeUps } from './outbox/peers.js';
import { NO_OP, Queue, type Load } from './outbox/queue.js';

const JOBS = { count: 20_000, tenants: 20 };
const POSTS = { count: 10_000, tenants: 20, secret: `whsec_${Buffer.alloc(24, 'key').toString('base64')}` };
const DEFAULTS = resolveSettings({}, []);
const GRAPHILE = 'graphile-worker, batched';

const { values: flags } = parseArgs({
  options: { rounds: { type: 'string', default: '3' }, only: { type: 'string' } },
});
const rounds = Number(flags.rounds);
if (!Number.isInteger(rounds) || rounds < 1) throw new Error('--rounds takes a whole number from 1.');
if (flags.only !== undefined && flags.only !== 'tenants') throw new Error('--only takes "tenants".');

const median = (values: number[]) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
const whole = (value: number) => Math.round(value).toLocaleString('en');
const row = (...cells: string[]) => console.log(`| ${cells.join(' | ')} |`);
function table(...titles: string[]) {
  console.log();
  row(...titles);
  row(...titles.map(() => '---'));
}

const folder = mkdtempSync(join(tmpdir(), 'tenant-audit-bench-'));
// No checkpoint is to fall into one run and not into its baseline's.
const server = await PostgresServer.start({ max_wal_size: '8GB', checkpoint_timeout: '1h' });
const receiver = await startOtherProcess('receiver');
const queues: Queue[] = [];
let files = 0;
const DATABASES = {
  PostgreSQL: () => server.createDatabase(),
  SQLite: async () => join(folder, `${++files}.db`),
};

async function open(kind: keyof typeof DATABASES, load?: Load): Promise<Queue> {
  const queue = await Queue.open(await DATABASES[kind]());
  queues.push(queue);
  return load ? queue.prepare(load) : queue;
}

interface Scenario {
  name: string;
  baseline?: string;
  run: () => Promise<number>;
}

async function scenarios(): Promise<Scenario[]> {
  const graphile = await server.createDatabase();
  const list: Scenario[] = [{ name: GRAPHILE, run: () => drainGraphile(graphile, JOBS.count, true) }];
  const add = (name: string, baseline: string, queue: Queue, options: object = NO_OP) =>
    list.push({ name, baseline, run: () => queue.drain(options) });

  add('PostgreSQL, one tenant', GRAPHILE, await open('PostgreSQL', { ...JOBS, tenants: 1 }));
  add('PostgreSQL, 1,000 tenants', GRAPHILE, await open('PostgreSQL', { ...JOBS, tenants: 1000 }));
  add('PostgreSQL, 10,000 tenants', GRAPHILE, await open('PostgreSQL', { ...JOBS, tenants: 10_000 }));
  for (const kind of ['PostgreSQL', 'SQLite'] as const) {
    add(kind, GRAPHILE, await open(kind, JOBS));
    if (flags.only) return list;
    const history = await (await open(kind, JOBS)).addBackground(1_000_000, 'finished', JOBS.tenants);
    add(`${kind}, a million finished rows`, kind, history);
    const future = await (await open(kind, JOBS)).addBackground(100_000, 'not due', JOBS.tenants);
    add(`${kind}, 100,000 rows not yet due`, kind, future);
  }
  const url = receiver.greeting;
  list.push({ name: 'Bare POSTs', run: () => postBare(url, POSTS.count, DEFAULTS.concurrency) });
  for (const kind of ['PostgreSQL', 'SQLite'] as const) {
    add(`${kind}, signed POSTs`, 'Bare POSTs', await open(kind, { ...POSTS, url }), {
      allowAddresses: ['127.0.0.1'],
    });
  }
  await server.query('checkpoint');
  return list;
}

/** Runs all scenarios in each round, so that a ratio compares runs that were seconds apart. */
async function reportRates() {
  const list = await scenarios();
  const rates = new Map(list.map(({ name }) => [name, [] as number[]]));
  for (let round = 0; round < rounds; round++) {
    for (const { name, run } of round % 2 ? list.toReversed() : list) rates.get(name)!.push(await run());
  }
  table('Claim to ack', 'Per second', 'Ratio', 'Range', 'To');
  for (const { name, baseline = '' } of list) {
    const own = rates.get(name)!;
    const ratios = rates.get(baseline)?.map((rate, round) => own[round] / rate);
    const range = ratios && `${Math.min(...ratios).toFixed(2)} to ${Math.max(...ratios).toFixed(2)}`;
    row(name, whole(median(own)), ratios ? median(ratios).toFixed(2) : '', range ?? '', baseline);
  }
  if (flags.only) return;
  const plain = await drainGraphile(await server.createDatabase(), JOBS.count, false);
  row(
    'graphile-worker, not batched',
    whole(plain),
    (plain / median(rates.get(GRAPHILE)!)).toFixed(2),
    'one run',
    GRAPHILE,
  );
}

async function reportFairness() {
  table("Behind another tenant's 100,000", 'Batches waited, median', 'Most');
  for (const kind of ['PostgreSQL', 'SQLite'] as const) {
    const queue = await (await open(kind)).addBackground(100_000, 'ready', 1);
    const batches = (await queue.overtakeBacklog(12)).map((sends) => sends / DEFAULTS.batchSize);
    row(kind, median(batches).toFixed(1), Math.max(...batches).toFixed(1));
  }
}

async function reportWakeUps() {
  const times = await wakeUps(await DATABASES.PostgreSQL(), await DATABASES.SQLite());
  table('Enqueue to pick-up, when idle', 'Median', 'Ratio to graphile-worker');
  for (const [name, samples] of [
    ['graphile-worker, another process', times.graphile],
    ['PostgreSQL, another process', times.postgres],
    ['SQLite, the same process', times.sqlite],
  ] as const) {
    row(name, `${median(samples).toFixed(1)} ms`, (median(samples) / median(times.graphile)).toFixed(2));
  }
}

try {
  const [{ server_version: version }] = await server.query('show server_version');
  console.log(`${cpus().length} x ${cpus()[0].model}, Node ${process.version}, PostgreSQL ${version}`);
  console.log(`Medians of ${rounds} rounds. This takes a few minutes.`);
  await reportRates();
  if (!flags.only) {
    await reportFairness();
    await reportWakeUps();
  }
} finally {
  await Promise.all([...queues.map((queue) => queue.close()), receiver.stop()]);
  await server.stop();
  rmSync(folder, { recursive: true, force: true });
}
