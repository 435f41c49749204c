import type { MessagePort } from 'node:worker_threads';
import type { Source } from './source.js';

/** Files to summarise, shared between threads. Each takes the next one by advancing the cursor. */
export interface Queue {
  root: string;
  files: string[];
  cursor: Int32Array;
}

export interface WorkerData {
  queue: Queue;
  port: MessagePort;
}

export type Result = [file: string, source: Source];

export function* takeFrom({ files, cursor }: Queue): Generator<string> {
  for (let file; (file = files[Atomics.add(cursor, 0, 1)]) !== undefined;) yield file;
}
