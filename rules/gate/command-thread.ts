import Module from 'node:module';
import { parentPort, workerData } from 'node:worker_threads';
import { Status } from './progress.js';
import type { Order, Output } from './supervise.js';
import type { Stream } from './terminal.js';

const { args, isTTY, memory } = workerData as Order;
const status = new Status(memory);

/** A worker's own streams hold back what it writes while it is busy. A message leaves at once. */
function stream(name: Output['stream']): Stream {
  return {
    isTTY: isTTY[name],
    write: (text) => parentPort!.postMessage({ stream: name, text } satisfies Output),
  };
}

// From Node 22 on. It covers only what is loaded after it, which is why the import waits.
(Module as { enableCompileCache?: () => unknown }).enableCompileCache?.();
const { main } = await import('./main.js');

process.exitCode = await main(args, {
  stdout: stream('stdout'),
  stderr: stream('stderr'),
  env: process.env,
  cwd: () => process.cwd(),
  onProgress: (text) => status.set(text),
});
