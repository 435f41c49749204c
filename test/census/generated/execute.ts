import * as events from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { compileFunction } from 'node:vm';
import ts from 'typescript';

type Side = 'request' | 'background';
type Handler = new () => { execute(message: object): unknown };

const compilerOptions = { module: ts.ModuleKind.CommonJS, target: ts.ScriptTarget.ES2022 };

/** Runs every route and timer of a program on fake frameworks. Gives the sides that bypassed on each table. */
export async function execute(files: Record<string, string>): Promise<Map<string, Set<Side>>> {
  const bypasses = new Map<string, Set<Side>>();
  const entries: [Side, () => unknown][] = [];
  const services = new Map<string, unknown>();
  let side: Side = 'background';

  const engine = {
    update(table: string, _: object, options: { bypassTenantAudit?: boolean }) {
      if (options.bypassTenantAudit) bypasses.set(table, (bypasses.get(table) ?? new Set()).add(side));
    },
  };
  const app = { post: (_: string, handler: () => unknown) => entries.push(['request', handler]) };
  const kernel = { registerService: services.set.bind(services), getService: services.get.bind(services) };
  const handlers = new Map<unknown, Handler>();
  const cqrs = {
    CommandHandler: (message: unknown) => (handler: Handler) => void handlers.set(message, handler),
    commands: { execute: (message: object) => new (handlers.get(message.constructor)!)().execute(message) },
  };
  const loaded = new Map<string, unknown>([
    ['node:events', events],
    ['express', () => app],
    ['engine', { engine }],
    ['kernel', { kernel }],
    ['@nestjs/cqrs', cqrs],
    ['neverthrow', { Result: { fromThrowable: (work: unknown) => work } }],
    ['tsyringe', { container: { resolve: (Service: new () => unknown) => new Service() } }],
  ]);
  const globals = {
    setInterval: (work: () => unknown) => entries.push(['background', work]),
    // So that one turn of the event loop finishes all that an entry started.
    setTimeout: (work: () => void) => queueMicrotask(work),
    require(specifier: string): unknown {
      if (loaded.has(specifier)) return loaded.get(specifier);
      const exports = {};
      loaded.set(specifier, exports);
      const source = files[specifier.slice(2).replace(/\.js$/, '.ts')]!;
      const { outputText } = ts.transpileModule(source, { compilerOptions });
      const run = compileFunction(outputText, ['exports', ...Object.keys(globals)]);
      Reflect.apply(run, undefined, [exports, ...Object.values(globals)]);
      return exports;
    },
  };

  globals.require('./main.js');
  for (const [kind, start] of entries) {
    side = kind;
    await start();
    await setImmediate();
  }
  return bypasses;
}
