/**
 * One kind of edge each. A link is a module that exports `step(options)`, which runs `next(options)` by that
 * edge, and `twin()`, which runs DECOY by the same edge and the same names. KEY is unique to the link.
 */
interface Link {
  source: string;
  /** The options arrive by a way that the census does not read them through. */
  hidesOptions?: true;
}

export const SHARED = `
import { EventEmitter } from 'node:events';
import { kernel } from 'kernel';
export const bus = new EventEmitter();
export async function retry(work) { try { return await work(); } catch { return work(); } }
export const locked = (key: string, work) => retry(() => work());
export const wrap = (work) => (...args) => work(...args);
export const same = (value) => value;
export const later = (work) => setTimeout(work, 0);
export function perform(options) { return options.onDone(); }
export const provide = (key: string, service) => kernel.registerService(key, service);
export const lookup = <T>(key: string) => kernel.getService(key) as T;
export class Runner { constructor(private readonly work) {} run(options) { return this.work(options); } }
export const target = new EventTarget();
export const announce = (event) => bus.emit(event.type, event.options);
export interface Port { run(options?): unknown }
export class Service { constructor(private readonly port: Port) {} send(options?) { return this.port.run(options); } }
export abstract class Job { start(options?) { return this.run(options); } abstract run(options): unknown; }
`;

const link = (step: string, twin: string, beside = '', hidesOptions?: true): Link => ({
  hidesOptions,
  source: `${beside}\nexport function step(options) { ${step}; }\nexport function twin() { ${twin}; }`,
});

const CLASSES = `class Live { run(options) { next(options); } }\nclass Nightly { run() { DECOY; } }`;
const LITERALS = `const live = { run: (options) => next(options) };\nconst nightly = { run: () => DECOY };`;

/** The same way of running a callback, on both sides. */
const callback = (by: (work: string) => string): Link => link(by('() => next(options)'), by('() => DECOY'));

export const LINKS: Record<string, Link> = {
  call: link('next(options)', 'DECOY'),
  method: link('new Live().run(options)', 'new Nightly().run()', CLASSES),
  literal: link('live.run(options)', 'nightly.run()', LITERALS),
  any: link('(new Live() as any).run(options)', '(new Nightly() as any).run()', CLASSES),
  static: link(
    'Live.run(options)',
    'Nightly.run()',
    'class Live { static run(options) { next(options); } }\nclass Nightly { static run() { DECOY; } }',
  ),
  override: link(
    'new Child().run(options)',
    'new Base().run()',
    'class Base { run(options?) { DECOY; } }\nclass Child extends Base { run(options) { next(options); } }',
  ),
  super: link(
    'new Child().run(options)',
    'new Nightly().run()',
    `${CLASSES}\nclass Child extends Live { run(options) { super.run(options); } }`,
  ),
  template: link(
    'new Live().start(options)',
    'new Nightly().start()',
    CLASSES.replaceAll(/class (\w+)/g, 'class $1 extends shared.Job'),
  ),
  getter: link(
    'new Live().run(options)',
    'new Nightly().run',
    'class Live { get run() { return next; } }\nclass Nightly { get run() { return DECOY; } }',
  ),
  constructor: link(
    'new Live(options)',
    'new Nightly()',
    'class Live { constructor(options) { next(options); } }\nclass Nightly { constructor() { DECOY; } }',
  ),
  injected: link(
    'live.send(options)',
    'nightly.send()',
    `${CLASSES}\nconst live = new shared.Service(new Live());\nconst nightly = new shared.Service(new Nightly());`,
  ),
  implemented: link(
    'new shared.Service(new Live()).send(options)',
    'new shared.Service(new Nightly()).send()',
    CLASSES.replaceAll(/class (\w+)/g, 'class $1 implements shared.Port'),
  ),
  field: link(
    'live.run(options)',
    'nightly.run({})',
    'const live = new shared.Runner(next);\nconst nightly = new shared.Runner(() => DECOY);',
  ),
  table: link('live[Object.keys(live)[0]](options)', 'nightly[Object.keys(nightly)[0]]()', LITERALS),
  map: link(
    `table.get('live')(options)`,
    `table.get('nightly')()`,
    `const table = new Map();\ntable.set('live', next);\ntable.set('nightly', () => DECOY);`,
  ),
  list: link('for (const work of [next]) work(options)', 'for (const work of [() => DECOY]) work()'),
  local: link('const { run } = live; run(options)', 'const run = nightly.run; run()', LITERALS),
  bind: link('live.run.bind(live)(options)', 'nightly.run.bind(nightly)()', LITERALS),
  invoked: link('live.run.call(live, options)', 'nightly.run.apply(nightly, [])', LITERALS),
  wrapped: link(
    'live(options)',
    'nightly()',
    'const live = shared.wrap(next);\nconst nightly = shared.wrap(() => DECOY);',
  ),
  returned: link('shared.same(next)(options)', 'shared.same(() => DECOY)()'),
  retried: callback((work) => `shared.retry(${work})`),
  locked: callback((work) => `shared.locked('a', ${work})`),
  bag: callback((work) => `shared.perform({ onDone: ${work} })`),
  array: callback((work) => `[1].forEach(${work})`),
  promise: callback((work) => `Promise.resolve().then(${work})`),
  deferred: callback((work) => `setTimeout(${work}, 0)`),
  sharedDeferral: callback((work) => `shared.later(${work})`),
  service: link(
    `shared.lookup<shared.Port>('live KEY').run(options)`,
    `shared.lookup<any>('nightly KEY').run()`,
    `${CLASSES}\nshared.provide('live KEY', new Live());\nshared.provide('nightly KEY', new Nightly());`,
  ),
  builtInName: link('live.sort(options)', 'nightly.sort()', LITERALS.replaceAll('run:', 'sort:')),
  namespace: link(
    'Live.Jobs.run(options)',
    'Nightly.Jobs.run()',
    'namespace Live.Jobs { export const run = next; }\nnamespace Nightly.Jobs { export const run = () => DECOY; }',
  ),
  container: link(
    'container.resolve(Live).run(options)',
    'container.resolve(Nightly).run()',
    `import { container } from 'tsyringe';\n${CLASSES}`,
  ),
  message: link(
    'commands.execute(new Go(options))',
    'commands.execute(new Wait())',
    `import { CommandHandler, commands } from '@nestjs/cqrs';
    class Go { constructor(readonly options) {} }
    class Wait {}
    @CommandHandler(Go) class Live { execute({ options }) { next(options); } }
    @CommandHandler(Wait) class Nightly { execute() { DECOY; } }`,
    true,
  ),
  decorator: link(
    'new Jobs().live(options)',
    'new Jobs().nightly()',
    `function onward(method) { return (options) => { next(options); }; }
    function decoy(method) { return () => { DECOY; }; }
    class Jobs { @onward live(options) {} @decoy nightly() {} }`,
    true,
  ),
  libraryWrapper: link(
    'guarded(options)',
    'nightly()',
    `import { Result } from 'neverthrow';
    const guarded = Result.fromThrowable((options) => next(options));
    const nightly = Result.fromThrowable(() => DECOY);`,
    true,
  ),
  wrappedCallback: link(
    '[options].forEach(live)',
    'Promise.resolve().then(nightly)',
    'const live = shared.wrap(next);\nconst nightly = shared.wrap(() => DECOY);',
    true,
  ),
  eventField: link(
    `shared.announce({ type: 'live KEY', options })`,
    `shared.announce({ type: 'nightly KEY' })`,
    `shared.bus.on('live KEY', (options) => next(options));\nshared.bus.on('nightly KEY', () => DECOY);`,
    true,
  ),
  eventTarget: link(
    `shared.target.dispatchEvent(new Event('live KEY'))`,
    `shared.target.dispatchEvent(new Event('nightly KEY'))`,
    `shared.target.addEventListener('live KEY', () => next({}));\nshared.target.addEventListener('nightly KEY', () => DECOY);`,
    true,
  ),
  event: link(
    `shared.bus.emit('live KEY', options)`,
    `shared.bus.emit('nightly KEY')`,
    `shared.bus.on('live KEY', (options) => next(options));\nshared.bus.on('nightly KEY', () => DECOY);`,
    true,
  ),
};

/** Ways to bring in the `step` of another module as `next`. */
export const IMPORTS: ((path: string) => string)[] = [
  (path) => `import { step as next } from '${path}';`,
  (path) => `import { trim as next } from '${path}';`,
  (path) => `import * as other from '${path}';\nconst next = (options) => other.trim(options);`,
  (path) =>
    `import * as other from '${path}';\nconst STEP = 'step';\nconst all = { ...other };\nconst next = (options) => all[STEP](options);`,
  (path) => `import next from '${path}';`,
  (path) => `import * as other from '${path}';\nconst next = other.step;`,
  (path) => `const { step: next } = require('${path}');`,
  (path) => `const next = async (options) => (await import('${path}')).step(options);`,
  (path) => `import { step as next } from '${path.replace('.js', '-barrel.js')}';`,
];
