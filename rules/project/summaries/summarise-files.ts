import { statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { extname, join } from 'node:path';
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { type Queue, type Result, takeFrom, type WorkerData } from './queue.js';
import { readSource, type Source, summariseSource } from './source.js';

export interface SummariseOptions {
  /** How many threads summarise, this one included. By default as many as the work repays. */
  threads?: number;
  /** Told of each file before this thread reads it. */
  onProgress?: (done: number, total: number, file: string) => void;
}

/** A thread loads its own compiler, which takes about as long as summarising this much. */
const BYTES_PER_THREAD = 1_500_000;
/** Each thread holds a compiler and a tree, so more would cost memory for little gain. */
const MAX_THREADS = 4;

/**
 * Summarises files on this thread, with workers taking from the same queue. It never waits for a worker,
 * and does itself whatever one has not delivered. So it can be called from an ESLint rule, which must
 * be synchronous, and a worker that fails to start or dies costs nothing but time.
 */
export function summariseFiles(
  root: string,
  files: string[],
  options: SummariseOptions,
): Map<string, Source> {
  const sizes = new Map(files.map((file) => [file, sizeOf(join(root, file))]));
  const bytes = [...sizes.values()].reduce((sum, size) => sum + size, 0);
  const threads = options.threads ?? Math.min(availableParallelism(), MAX_THREADS, bytes / BYTES_PER_THREAD);
  const queue: Queue = {
    root,
    // Largest first, so that what is in a worker's hands at the end is small.
    files: files.toSorted((a, b) => sizes.get(b)! - sizes.get(a)!),
    cursor: new Int32Array(new SharedArrayBuffer(4)),
  };

  const sources = new Map<string, Source>();
  const workers = Array.from({ length: files.length > 1 ? threads - 1 : 0 }).flatMap(
    () => startWorker(queue) ?? [],
  );
  const summarise = (file: string): void => {
    options.onProgress?.(sources.size, files.length, file);
    sources.set(file, summariseSource(file, readSource(root, file)));
    for (const { port } of workers) {
      for (let letter; (letter = receiveMessageOnPort(port));) sources.set(...(letter.message as Result));
    }
  };
  try {
    for (const file of takeFrom(queue)) summarise(file);
    for (const file of queue.files) {
      if (!sources.has(file)) summarise(file);
    }
  } finally {
    for (const { worker } of workers) void worker.terminate();
  }
  return sources;
}

function startWorker(queue: Queue): { worker: Worker; port: MessagePort } | undefined {
  const { port1, port2 } = new MessageChannel();
  const workerData: WorkerData = { queue, port: port2 };
  const script = new URL(`./worker${extname(import.meta.url)}`, import.meta.url);
  try {
    const worker = new Worker(script, { workerData, transferList: [port2] });
    worker.on('error', () => undefined).unref();
    return { worker, port: port1 };
  } catch {
    return undefined;
  }
}

function sizeOf(path: string): number {
  try {
    return statSync(path).size;
  } catch {
    return 0;
  }
}
