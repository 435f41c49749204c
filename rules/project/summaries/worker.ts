import { workerData } from 'node:worker_threads';
import { type Result, takeFrom, type WorkerData } from './queue.js';
import { readSource, summariseSource } from './source.js';

const { queue, port } = workerData as WorkerData;
for (const file of takeFrom(queue))
  port.postMessage([file, summariseSource(file, readSource(queue.root, file))] satisfies Result);
