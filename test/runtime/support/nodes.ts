import { fork } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import type { DispatcherOptions } from '../../../runtime/index.js';
import { knexConfig } from './databases.js';

type Task = 'dispatch' | 'tick' | 'write' | 'dieMigrating';

/** Forks node-process.ts, and resolves once it has loaded. It begins its task on `go`. */
async function forkNode(task: Task, database: string, settings: DispatcherOptions = {}) {
  const argument = JSON.stringify({
    task,
    database,
    settings,
    knexConfig: { ...knexConfig(database), log: {} },
  });
  const child = fork(new URL('node-process.ts', import.meta.url), [argument], {
    execArgv: ['--import', 'tsx'],
  });
  const exited = once(child, 'close').then(([code, signal]) => code ?? signal);
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await exited;
  });
  const logs: string[] = [];
  child.on('message', ({ log }: { log?: string }) => log && logs.push(log));
  await Promise.race([once(child, 'message'), exited]);

  return {
    pid: String(child.pid),
    /** Its warnings and errors. */
    logs,
    /** Its exit code, or the signal that ended it. */
    exited,
    /** Resolves once the task has something to report. */
    async go() {
      child.send('go');
      await Promise.race([once(child, 'message'), exited]);
    },
    signal: (signal: NodeJS.Signals) => child.kill(signal),
    stop() {
      child.send('stop');
      return exited;
    },
  };
}

type Node = Awaited<ReturnType<typeof forkNode>>;

/** Several nodes that begin at the same moment. */
export async function startNodes(count: number, ...args: Parameters<typeof forkNode>): Promise<Node[]> {
  const nodes = await Promise.all(Array.from({ length: count }, () => forkNode(...args)));
  await Promise.all(nodes.map((node) => node.go()));
  return nodes;
}
