import { extname } from 'node:path';
import { getHeapStatistics } from 'node:v8';
import { Worker } from 'node:worker_threads';
import { errorCode } from '../support/input-error.js';
import { COULD_NOT_RUN, describeFault } from './failure.js';
import { Progress, Status } from './progress.js';
import { type Host, Terminal } from './terminal.js';

export interface Output {
  stream: 'stdout' | 'stderr';
  text: string;
}

export interface Order {
  args: string[];
  isTTY: Record<Output['stream'], boolean>;
  memory: SharedArrayBuffer;
}

/**
 * Runs a command on a thread of its own, and gives its exit code. The analysis never yields, so only another thread
 * can tell of its progress, or outlive it when it fills its heap.
 */
export function supervise(args: string[], host: Host): Promise<number> {
  const status = new Status();
  const progress = new Progress(status, host.stderr, host.env);
  const isTTY = { stdout: host.stdout.isTTY === true, stderr: host.stderr.isTTY === true };
  const worker = new Worker(new URL(`./command-thread${extname(import.meta.url)}`, import.meta.url), {
    workerData: { args, isTTY, memory: status.memory } satisfies Order,
    // Tracing makes much that dies young, and the default nursery spends a fifth of a run on copying it.
    resourceLimits: { maxYoungGenerationSizeMb: 192 },
  });
  // Ctrl-C must not leave half a line of progress before the prompt. The second signal ends the process as usual.
  process.once('SIGINT', () => {
    progress.stop();
    process.kill(process.pid, 'SIGINT');
  });
  let failure: string | undefined;
  worker.on('message', ({ stream, text }: Output) => {
    progress.clear();
    host[stream].write(text);
  });
  worker.on('error', (error) => {
    failure =
      errorCode(error) === 'ERR_WORKER_OUT_OF_MEMORY' ? outOfMemory(status.get()) : describeFault(error);
  });
  return new Promise((resolve) => {
    worker.on('exit', (code) => {
      progress.stop();
      if (failure) new Terminal(host).fail(failure);
      resolve(failure ? COULD_NOT_RUN : code);
    });
  });
}

function outOfMemory(status: string): string {
  const megabytes = Math.round(getHeapStatistics().heap_size_limit / 2 ** 20);
  return (
    `Ran out of memory, with a heap of ${megabytes} MB${status && ` (${status})`}. ` +
    `Give it more with NODE_OPTIONS=--max-old-space-size=${Math.max(megabytes * 2, 1024)}, analyse a smaller folder, ` +
    'or list generated and front-end code under "ignore" in the config.'
  );
}
