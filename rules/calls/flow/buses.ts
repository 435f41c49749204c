import type { BusPattern } from '../../adapters/adapter.js';
import { Mention } from '../../facts/keys.js';
import type { Call, Class, Expr, Fn } from '../../facts/syntax.js';
import { propertyOf, receiverOf } from '../../program/nodes.js';
import { append } from '../../support/collections.js';
import { derive } from '../../support/tracking/derive.js';
import type { Target } from './calls.js';
import type { Cell } from './cell.js';
import type { FlowGraph } from './flow-graph.js';
import type { Frame } from './frame.js';
import type { Sighting } from './invocations.js';
import type { Value } from './value.js';

/** `bus.execute(new Ban(id))` is a call of the method that handles `Ban`, with that message as its argument. */
export class Buses {
  constructor(private readonly graph: FlowGraph) {}

  targetsInto(cell: Cell<Target>, call: Call, frame: Frame | undefined): void {
    const { adapters, values, types, collections } = this.graph;
    const [message] = call.args;
    if (!message || !receiverOf(call)) return;
    for (const pattern of adapters.sends.get(call.name) ?? []) {
      const handlers = this.#handlers(pattern);
      if (handlers.size === 0) continue;
      const sent = new Set<Class>();
      const send = (kind: Class, args?: Expr[]): void => {
        if (sent.has(kind)) return;
        sent.add(kind);
        for (const fn of handlers.get(kind) ?? [])
          cell.push({ invocation: { fn, at: call, args }, outer: undefined });
      };
      const sendValue = (value: Value, args?: Expr[]): void =>
        void (value.kind === 'instance' && send(value.node, args));
      for (const type of types.of(message))
        if (type.kind === 'object' && type.class) send(type.class, [message]);
      values.of(message, frame).each((value) => sendValue(value, [message]));
      const listed = this.graph.valueCell(message);
      collections.itemsInto(values.of(message, frame), listed);
      listed.each((value) => sendValue(value));
    }
  }

  sightingsInto(cell: Cell<Sighting>, fn: Fn): void {
    const { program, calls } = this.graph;
    const patterns = this.#patternsOf(fn).filter((pattern) => this.#messagesOf(pattern, fn).length > 0);
    for (const call of patterns.flatMap(({ send }) => send).flatMap((name) => program.calls(name))) {
      calls.targets(call).each(({ invocation }) => {
        if (invocation.fn === fn && !invocation.receiver)
          cell.push({ ...invocation, place: { expr: call.callee } });
      });
    }
  }

  /** The classes of the messages that a method handles. */
  messagesOf(fn: Fn): Class[] {
    return this.#patternsOf(fn).flatMap((pattern) => this.#messagesOf(pattern, fn));
  }

  #patternsOf(fn: Fn): BusPattern[] {
    return this.graph.adapters.buses.filter(({ method }) => method === propertyOf(fn)?.name);
  }

  #messagesOf(pattern: BusPattern, fn: Fn): Class[] {
    return [...this.#handlers(pattern)].flatMap(([kind, handlers]) => (handlers.includes(fn) ? [kind] : []));
  }

  readonly #handlers = derive(({ decorators, method }: BusPattern): Map<Class, Fn[]> => {
    const { program, definitions } = this.graph;
    const handlers = new Map<Class, Fn[]>();
    for (const owner of program
      .unitsWithAny(Mention.decorator, decorators)
      .flatMap(({ classes }) => classes)) {
      const fn = definitions.classMember(owner, method)?.value;
      const named = (owner.decorators ?? []).flatMap((decorator) =>
        decorator.kind === 'call' && decorators.includes(decorator.name) ? decorator.args : [],
      );
      for (const kind of named.map((arg) => definitions.of(arg)))
        if (kind.kind === 'class' && fn?.kind === 'function') append(handlers, kind, fn);
    }
    return handlers;
  });
}
