import type { CallEntry } from '../../adapters/adapter.js';
import { Mention, Trait } from '../../facts/keys.js';
import { nameOf } from '../../facts/names.js';
import type { Call, Expr } from '../../facts/syntax.js';
import { append } from '../../support/collections.js';
import { derivePair } from '../../support/tracking/derive.js';
import type { FlowServices } from './services.js';
import type { Frame } from '../flow/frame.js';
import { trim } from '../flow/inputs.js';
import { globalName, receiverOf, unwrap } from '../../program/nodes.js';
import { matchesAny } from '../../program/wildcards.js';
import { CallLabels } from './call-labels.js';
import type { Mounts } from './mounts.js';
import { GLOBAL, importsAny, type Packages } from './packages.js';
import type { Registration } from './registration.js';
import { VERB } from './route-arguments.js';
import { Routes } from './routes.js';
import type { Spelling } from './spelling.js';

/** Calls that register the functions among their arguments. */
export class CallEntries {
  readonly #routes: Routes;

  readonly #labels: CallLabels;
  readonly #patterns = new Map<string, CallEntry[]>();

  constructor(
    private readonly services: FlowServices,
    spelling: Spelling,
    private readonly packages: Packages,
    private readonly mounts: Mounts,
  ) {
    this.#routes = new Routes(services, spelling, packages);
    this.#labels = new CallLabels(services, spelling, mounts);
    for (const pattern of services.adapters.entries) {
      if ('calls' in pattern) for (const name of pattern.calls) append(this.#patterns, name, pattern);
    }
  }

  at(call: Call, given?: Frame): Registration | undefined {
    const patterns = this.#patternsFor(call, given);
    if (patterns.length === 0 || call.args.every(isPlainData)) return undefined;
    const frame = given && dependsOn(call, given) ? given : undefined;
    return this.#registration(frame, call);
  }

  readonly #registration = derivePair((frame: Frame | undefined, call: Call): Registration | undefined => {
    for (const pattern of this.#patternsFor(call, frame)) {
      const registration = this.#match(pattern, call, frame);
      if (registration) return registration;
    }
    return undefined;
  });

  all(): Registration[] {
    const { program } = this.services;
    const computed = program
      .unitsWith(Mention.trait, Trait.computedCall)
      .flatMap(({ calls }) => calls.get('') ?? []);
    const calls = [...this.#patterns.keys()].flatMap((name) => program.calls(name));
    return this.services.questions.each(
      [...calls, ...computed],
      'looking for entries',
      (call) => this.at(call) ?? [],
    );
  }

  /** Those that register every member of something, which may be a module or an instance. */
  wholesale(): Registration[] {
    const { program, adapters } = this.services;
    return adapters.entries.flatMap((pattern) => {
      if (!('calls' in pattern) || !pattern.from || !pattern.handlers?.some((path) => path.endsWith('*')))
        return [];

      return pattern.calls.flatMap((name) =>
        program
          .filesWith(Mention.call, name)
          .filter((file) => importsAny(program, file, pattern.from!))
          .flatMap((file) => program.unit(file)!.calls.get(name) ?? [])
          .flatMap((call) => this.at(call) ?? []),
      );
    });
  }

  #patternsFor(call: Call, frame: Frame | undefined): CallEntry[] {
    const callee = unwrap(call.callee);
    if (callee.kind !== 'index') return this.#patterns.get(call.name) ?? [];
    // `app[method](path, handler)`
    if (call.args.length < 2) return [];
    const { known } = this.services.flow.keys({ expr: callee.key, frame });
    const mayBeVerb = known.every((key) => typeof key === 'string' && VERB.test(key.toUpperCase()));
    return mayBeVerb ? (this.#patterns.get('post') ?? []).filter(({ route }) => route) : [];
  }

  #match(pattern: CallEntry, call: Call, frame: Frame | undefined): Registration | undefined {
    const { kind, receivers, topics, from, handlers: paths } = pattern;
    if (receivers && !this.#isOn(receivers, call)) return undefined;
    if (topics) {
      const { known } = this.services.flow.keys({ expr: call.args[0]!, frame });
      if (!known.some((key) => typeof key === 'string' && matchesAny(topics, key))) return undefined;
    }
    if (from && !this.#isFrom(from, call, frame)) return undefined;
    const base = {
      kind,
      pattern,
      node: call,
      frame,
      paths,
      direct: true,
      mounts: this.services.adapters.mounts.has(call.name),
    };
    if (!pattern.route) {
      const handlers = call.args.filter((arg) => !isPlainData(arg));
      const label = (member?: string): string => this.#labels.ofCall(pattern, call, frame, member);
      return { ...base, handlers, label, middleware: () => this.mounts.chained(call) };
    }
    const route = this.#routes.at(call, frame);
    return (
      route && {
        ...base,
        handlers: route.handlers,
        forwards: route.unnamed,
        certain: route.certain,
        takesAll: route.takesAll,
        label: () => this.#labels.ofRoute(pattern, call, route, frame),
        middleware: () => this.mounts.middleware(call, route, frame),
      }
    );
  }

  #isFrom(packages: string[], { callee }: Call, frame: Frame | undefined): boolean {
    if (globalName(callee) !== undefined) return packages.includes(GLOBAL);
    return this.packages.isFrom({ expr: callee, frame }, packages);
  }

  #isOn(receivers: string[], call: Call): boolean {
    const receiver = receiverOf(call);
    if (!receiver) return false;
    if (receiverNames(receiver).some((name) => matchesAny(receivers, name))) return true;
    return this.services.types
      .of(receiver)
      .some((type) => 'name' in type && matchesAny(receivers, type.name));
  }
}

function isPlainData(arg: Expr): boolean {
  const { kind } = unwrap(arg);
  return kind === 'literal' || kind === 'template';
}

/** The calls chained to a receiver, then its own name: `this.jobs.every('1h')` gives every and jobs. */
function receiverNames(start: Expr): string[] {
  const names: string[] = [];
  for (let link: Expr | undefined = unwrap(start); link; link = link && unwrap(link)) {
    names.push(link.kind === 'call' ? link.name : nameOf(link));
    link = link.kind === 'call' ? receiverOf(link) : undefined;
  }
  return names;
}

/** Whether the path, the topic or the verb comes from the call of a helper. */
function dependsOn({ args, callee }: Call, frame: Frame): boolean {
  const inner = unwrap(callee);
  const link = inner.kind === 'member' && inner.object.kind === 'call' ? inner.object.args : [];
  const parts = [
    ...args.slice(0, Math.min(2, args.length - 1)),
    ...link,
    ...(inner.kind === 'index' ? [inner.key] : []),
  ];
  return parts.some((part) => trim(part, frame));
}
