import type { EventPattern, HookPattern } from '../../adapters/adapter.js';
import type { Call, Expr, Fn } from '../../facts/syntax.js';
import { append, gather, unique } from '../../support/collections.js';
import { derive } from '../../support/tracking/derive.js';
import { reusing } from '../../support/tracking/sameness.js';
import type { CallServices } from '../services.js';
import type { Frame } from '../flow/frame.js';
import { ANY_KEY, type Key, type Keys } from '../flow/keys.js';
import { isOpaque } from '../flow/value.js';
import { callGiven, holderOf, propertyOf, receiverOf, rewrap, unwrap } from '../../program/nodes.js';
import { matchesAny } from '../../program/wildcards.js';
import { LIMITS } from '../../model/limits.js';
import type { Escape, Hop } from './hop.js';
import { nameOf } from '../../facts/names.js';

/** A call that raises an event. `at` is the emit itself, or the call of a helper that names the event for it. */
interface Emit {
  at: Call;
  emit: Call;
}

interface Emits {
  byName: Map<Key, Emit[]>;
  unnamed: Emit[];
}

const OUTSIDE = 'an event raised outside the project';
/** Events by which a stream, a process or a connection reports to whoever opened it. */
const PROGRESS =
  /^(?:data|end|error|close|finish|exit|drain|readable|line|open|ready|connect|listening|response|timeout|abort|completed|failed)$/;

/** Functions that are run by an event of a certain name, or inside an engine's data calls. */
export class Listeners {
  constructor(private readonly services: CallServices) {}

  isRegistration(call: Call): boolean {
    const { listens, hooks } = this.services.adapters;
    return (
      hooks.has(call.name) ||
      (listens.has(call.name) && call.args.length > 1 && receiverOf(call) !== undefined)
    );
  }

  /** Whether the adapter's account of a registration replaces the registrar's own code, which knows no names. */
  readonly takesOver = derive((call: Call): boolean => {
    const { adapters, flow, entries, definitions } = this.services;
    if (entries.claims(call)) return true;
    if (!this.isRegistration(call)) return false;
    const emits = adapters.listens.get(call.name)?.flatMap(({ emit }) => emit);
    const canEmit = (fn: Fn): boolean => {
      const holder = holderOf(fn);
      const holders = holder?.kind === 'class' ? definitions.lineage(holder) : holder ? [holder] : [];
      return holders.some(({ properties }) =>
        properties.some((item) => item.kind === 'property' && emits!.includes(item.name)),
      );
    };
    return !emits || flow.targets(call).every(({ invocation }) => canEmit(invocation.fn));
  });

  readonly of = derive((fn: Fn): Hop[] => this.#find(fn), { reuse: reusing(({ at }) => at) });

  /** A listener for an event that only a library raises, for reasons of its own. */
  escapeAt(fn: Fn, expr: Expr): Escape | undefined {
    const { adapters, flow } = this.services;
    const call = callGiven(expr);
    if (!call || !adapters.listens.has(call.name) || !this.isRegistration(call)) return undefined;
    if (!this.of(fn).some(({ note }) => note === OUTSIDE)) return undefined;
    const { known } = flow.keys({ expr: call.args[0]! });
    const isProgress = known.every((name) => typeof name === 'string' && PROGRESS.test(name));
    const isForeign = !isProgress && flow.packagesOf(receiverOf(call)!).some((name) => name !== 'events');
    return isForeign ? { node: call, reason: `listens for ${OUTSIDE}` } : undefined;
  }

  #find(fn: Fn): Hop[] {
    const { flow, adapters, entries } = this.services;
    const registered = flow.places(fn).flatMap(({ expr, frame, through }) => {
      const call = callGiven(expr);
      if (!call || !this.isRegistration(call) || entries.claims(call, frame) || !this.takesOver(call))
        return [];
      if (through && this.takesOver(through)) return [];
      const hook = adapters.hooks.get(call.name)?.[0];
      if (hook) return this.#hooked(fn, call, frame, hook);
      return call.args[0] === rewrap(expr) ? [] : this.#heard(fn, call, frame);
    });
    return [...registered, ...this.#decorated(fn)];
  }

  #decorated(fn: Fn): Hop[] {
    return (propertyOf(fn)?.decorators ?? []).flatMap((decorator) => {
      if (decorator.kind !== 'call' || !decorator.args[0]) return [];
      const patterns = this.services.adapters.listenDecorators.get(decorator.name);
      return patterns ? this.#raised(fn, decorator, this.#names(decorator.args[0], undefined), patterns) : [];
    });
  }

  #heard(fn: Fn, call: Call, frame: Frame | undefined): Hop[] {
    const names = this.#names(call.args[0]!, frame);
    const patterns = this.services.adapters.listens.get(call.name)!;
    const hops = [...this.#raised(fn, call, names, patterns), ...this.#fired(fn, call, names, patterns)];
    if (hops.some(({ kind }) => kind === 'hook')) return hops;
    // Nothing here raises it: a stream or a socket does, as a late part of whatever set the listener up.
    return [...hops, { kind: 'hook', fn, at: frame?.at ?? call, note: OUTSIDE }];
  }

  /** An emitter of the project's own may run its listeners from methods that no adapter names. */
  #fired(fn: Fn, call: Call, names: Keys, patterns: EventPattern[]): Hop[] {
    const { flow } = this.services;
    const isEmit = ({ name }: Fn): boolean => patterns.some(({ emit }) => emit.includes(name));
    const runners = flow.sightings(fn).flatMap(({ at, place }) => {
      let runner = at.owner;
      while (!runner.name) runner = runner.owner;
      return place.through === call && !isEmit(runner) ? [runner] : [];
    });
    return unique(runners)
      .flatMap((runner) => flow.sightings(runner))
      .flatMap(({ at, args }): Hop[] => {
        if (isEmit(at.owner)) return [];
        const given = args?.[0] ? flow.keys({ expr: args[0] }) : ANY_KEY;
        if (given.known.some((name) => names.known.includes(name)))
          return [{ kind: 'hook', fn, at, note: 'event' }];
        return given.open ? [{ kind: 'guess', fn, at, note: 'an event whose name could not be read' }] : [];
      });
  }

  #raised(fn: Fn, call: Call, names: Keys, events: EventPattern[]): Hop[] {
    return events.flatMap((pattern) => {
      const { byName, unnamed } = this.#emitsOf(pattern);
      const patterns = names.known.filter((name) => typeof name === 'string');
      const isHeard = (name: Key): boolean =>
        names.known.includes(name) || (typeof name === 'string' && matchesAny(patterns, name));
      const isWild = patterns.some((name) => name.includes('*'));
      const heard = isWild ? [...byName.keys()].filter(isHeard) : names.known;
      const named = heard.flatMap((name) =>
        (byName.get(name) ?? [])
          .filter(({ emit }) => this.#sameEmitter(call, emit) !== false)
          .map(({ at, emit }): Hop => ({
            kind: 'hook',
            fn,
            at,
            args: at === emit ? emit.args.slice(1) : undefined,
            note: typeof name === 'string' ? `event "${name}"` : 'event',
          })),
      );
      const others = [...unnamed, ...(names.open ? [...byName.values()].flat() : [])];
      const guessed = others.filter(({ emit }) => this.#sameEmitter(call, emit) ?? this.#isAlike(call, emit));
      return [
        ...named,
        ...guessed.map(({ at }): Hop => ({
          kind: 'guess',
          fn,
          at,
          note: 'an event whose name could not be read',
        })),
      ];
    });
  }

  #names(expr: Expr, frame: Frame | undefined): Keys {
    const { flow, definitions } = this.services;
    const listed = definitions.of(expr);
    if (listed.kind !== 'array') return flow.keys({ expr, frame });
    const all = listed.items.map((item) => flow.keys({ expr: item, frame }));
    return { known: all.flatMap(({ known }) => known), open: all.some(({ open }) => open) };
  }

  /** True or false where both emitters are known, and nothing where they may or may not be one. */
  #sameEmitter(listen: Call, emit: Call): boolean | undefined {
    const { flow, definitions } = this.services;
    const receivers = [listen, emit].map((call) => receiverOf(call));
    if (receivers.some((receiver) => !receiver)) return undefined;
    const [one, other] = receivers.map((receiver) => definitions.of(receiver!));
    if (one === other) return true;
    if (one!.kind === 'call' && one.form === 'new' && other!.kind === 'call' && other.form === 'new')
      return false;
    const [left, right] = receivers.map((expr) => flow.values({ expr: expr! }));
    if (left!.some((value) => value.node && right!.some(({ node }) => node === value.node))) return true;
    const isForeign = (values: typeof left): boolean =>
      values!.length > 0 && values!.every((value) => value.kind === 'library' && value.global);
    const isOwn = (values: typeof left): boolean => values!.length > 0 && !values!.some(isOpaque);
    return (isForeign(left) && isOwn(right)) || (isOwn(left) && isForeign(right)) ? false : undefined;
  }

  /** Whether two emitters that could not be followed go by one name, or are declared as one type. */
  #isAlike(listen: Call, emit: Call): boolean {
    const other = this.#emitterNames(emit);
    // A decorator listens to the application's one emitter.
    return !receiverOf(listen) || this.#emitterNames(listen).some((name) => other.includes(name));
  }

  /** Every listener is compared with every emit whose name could not be read. */
  readonly #emitterNames = derive((call: Call): string[] => {
    const receiver = receiverOf(call);
    if (!receiver) return [];
    const declared = this.services.types.of(receiver).map((type) => ('name' in type ? type.name : ''));
    return [nameOf(receiver), ...declared].filter(Boolean);
  });

  readonly #emitsOf = derive((pattern: EventPattern): Emits => {
    const { program, flow } = this.services;
    const emits: Emits = { byName: new Map(), unnamed: [] };
    const record = (emit: Call, helpers: Call[]): void => {
      const frame = flow.frames.through(helpers, emit.owner);
      const at = helpers.at(-1) ?? emit;
      const { known, open } = flow.keys({ expr: emit.args[0]!, frame });
      // An emitter's own `emit(name)` hands on what each of its callers has already named.
      const isRelay = pattern.emit.includes(at.owner.name) && !isMemberOfParameter(emit.args[0]!);
      const callers =
        open &&
        !isRelay &&
        helpers.length < LIMITS.listenerHelpers &&
        at.owner.name &&
        at.owner.parameters.length > 0
          ? program.calls(at.owner.name)
          : [];
      const own = callers.filter((call) =>
        flow.targets(call).some(({ invocation }) => invocation.fn === at.owner),
      );
      for (const name of known) append(emits.byName, name, { at, emit });
      for (const call of own) record(emit, [...helpers, call]);
      if (open && !isRelay && own.length === 0) emits.unnamed.push({ at, emit });
    };
    for (const emit of pattern.emit.flatMap((name) => program.calls(name)))
      if (emit.args[0]) record(emit, []);
    return emits;
  });

  #hooked(fn: Fn, call: Call, frame: Frame | undefined, { events, filter }: HookPattern): Hop[] {
    const { flow, feedback, adapters } = this.services;
    const names = events && flow.keys({ expr: call.args[0]!, frame });
    const listed = Object.entries(events ?? {}).flatMap(([event, operations]) =>
      names!.open || names!.known.some((name) => typeof name === 'string' && matchesAny([event], name))
        ? operations
        : [],
    );
    const options = call.args.at(-1)!;
    const tables =
      filter && !this.services.definitions.functionOf(options)
        ? feedback.optionStrings({ expr: options, frame }, filter)
        : undefined;
    const isFiltered = tables !== undefined;
    const operations = new Set(events ? listed : adapters.dataCalls.keys());
    const calls = gather([...operations], (operation) => feedback.engineCalls(operation));
    return gather(calls, (at): Hop | Hop[] => {
      const written = feedback.engineTables(at);
      if (isFiltered && !written.open && !written.names.some((table) => matchesAny(tables, table))) return [];
      // A hook with no filter often tests the table itself, so a call on any table is the likelier way in.
      const isExact = isFiltered !== written.open;
      const note = isExact || !isFiltered ? 'data hook' : 'data hook, if the table is its own';
      return { kind: 'hook', fn, at, note, weight: isExact ? 0 : 1 };
    });
  }
}

function isMemberOfParameter(name: Expr): boolean {
  const read = unwrap(name);
  const holder = read.kind === 'member' ? unwrap(read.object) : undefined;
  return holder?.kind === 'ref' && holder.variable.parameter !== undefined;
}
