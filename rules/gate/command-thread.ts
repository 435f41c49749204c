import { parentPort, workerData } from 'node:worker_threads';
import { main } from './main.js';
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

process.exitCode = await main(args, {
  stdout: stream('stdout'),
  stderr: stream('stderr'),
  env: process.env,
  cwd: () => process.cwd(),
  onProgress: (text) => status.set(text),
});
