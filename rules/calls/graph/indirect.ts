import type { Call, Class, Expr, Fn, Literal, Property } from '../../facts/syntax.js';
import { callOf, receiverOf, rewrap, unwrap } from '../../program/nodes.js';
import { matchesAny } from '../../program/wildcards.js';
import { remember, unique } from '../../support/collections.js';
import { derive, deriveOnce } from '../../support/tracking/derive.js';
import { reusing } from '../../support/tracking/sameness.js';
import type { CallServices } from '../services.js';
import type { Hop } from './hop.js';

const insides = new WeakMap<Fn, Literal>();

/** Calls that the source does not spell out: by a decorator, by a job's "run now" method, or through a message. */
export class Indirect {
  constructor(private readonly services: CallServices) {}

  readonly of = derive(
    (fn: Fn): Hop[] => [
      ...this.#asDecorator(fn),
      ...this.#asReplacement(fn),
      ...this.#triggered(fn),
      ...this.#unsent(fn),
    ],
    { reuse: reusing(({ at }) => at) },
  );

  /** The methods that a decorator puts this function in place of, by returning it or as `descriptor.value`. */
  replacedBy(place: Expr): Fn[] {
    const { parent, owner } = rewrap(place);
    const target = parent.kind === 'assign' && parent.target.kind === 'member' ? parent.target : undefined;
    const descriptor = target?.name === 'value' ? unwrap(target.object) : undefined;
    const isInstalled =
      parent.kind === 'return' ||
      (parent.kind === 'property' &&
        parent.name === 'value' &&
        rewrap(parent.parent as Expr).parent.kind === 'return') ||
      (descriptor?.kind === 'ref' && descriptor.variable.parameter !== undefined);
    if (!isInstalled || owner.parameters.length === 0) return [];
    return this.#decoratedBy(owner).flatMap((node) =>
      node.kind === 'property' && node.value?.kind === 'function' ? [node.value] : [],
    );
  }

  #decoratedBy(fn: Fn): (Class | Property)[] {
    return this.services.flow.places(fn).flatMap(({ expr }) => {
      const { parent } = expr;
      return (parent.kind === 'class' || parent.kind === 'property') && parent.decorators?.includes(expr)
        ? [parent]
        : [];
    });
  }

  #asDecorator(fn: Fn): Hop[] {
    const classes = this.#decoratedBy(fn).map((node) =>
      node.kind === 'class' ? node : (node.parent as Class),
    );
    return unique(classes).map((at) => ({ kind: 'call', fn, at, note: 'as a decorator' }));
  }

  /** Whatever runs the method runs its replacement, as if the method called it. */
  #asReplacement(fn: Fn): Hop[] {
    const methods = this.services.flow.places(fn).flatMap(({ expr }) => this.replacedBy(expr));
    return unique(methods).map((method) => ({
      kind: 'call',
      fn,
      at: remember(insides, method, () => ({ kind: 'literal', parent: method, owner: method })),
      note: 'replaced by its decorator',
    }));
  }

  #triggered(fn: Fn): Hop[] {
    const { adapters, entries, flow } = this.services;
    if (adapters.triggers.size === 0) return [];
    return entries.of(fn).flatMap(({ node }) => {
      if (node.kind !== 'call') return [];
      const isTrigger = ({ name }: Call): boolean =>
        adapters.triggers.get(name)?.some(({ calls }) => calls.includes(node.name)) ?? false;
      if (!this.#triggerCalls().some(isTrigger)) return [];
      const held = flow.places(node).flatMap(({ expr }) => {
        const { parent } = rewrap(expr);
        return (parent.kind === 'member' && callOf(parent)) || [];
      });
      const own = [...held, ...this.#triggerCalls().filter((call) => this.#jobOf(call) === node)].filter(
        isTrigger,
      );
      const others = this.#triggerCalls().filter((call) => isTrigger(call) && !this.#jobOf(call));
      return [
        ...own.map((at): Hop => ({ kind: 'call', fn, at, note: `run by ${at.name}()` })),
        ...others.map((at): Hop => ({
          kind: 'guess',
          fn,
          at,
          note: `${at.name}() of a job that is not known`,
        })),
      ];
    });
  }

  /** The registration that a trigger is called on, where its name says so. */
  #jobOf(trigger: Call): Call | undefined {
    const job = this.services.definitions.of(receiverOf(trigger)!);
    return job.kind === 'call' && this.services.entries.claims(job) ? job : undefined;
  }

  /** A trigger's name may be an everyday word, which counts only on something of the scheduler's. */
  readonly #triggerCalls = deriveOnce((): Call[] => {
    const { adapters, program, flow } = this.services;
    return [...adapters.triggers].flatMap(([name, patterns]) =>
      program.calls(name).filter((call) => {
        const receiver = receiverOf(call);
        if (!receiver) return false;
        const isTelling = /[A-Z]/.test(name);
        return (
          isTelling ||
          flow.packagesOf(receiver).some((found) => patterns.some(({ from = [] }) => matchesAny(from, found)))
        );
      }),
    );
  });

  /** A message that is made, and that no bus is seen to take, may yet reach its handler. */
  #unsent(fn: Fn): Hop[] {
    const { flow } = this.services;
    const made = flow
      .messagesOf(fn)
      .flatMap(({ construct }) => flow.sightings(construct).map(({ at }) => at));
    if (made.length === 0) return [];
    const sent = flow
      .sightings(fn)
      .flatMap(({ args }) => (args?.[0] ? flow.values({ expr: args[0] }) : []))
      .map((value) => (value.kind === 'instance' ? value.frame?.at : undefined));
    return made
      .filter((at) => !sent.includes(at))
      .map((at) => ({ kind: 'guess', fn, at, note: 'a message that may be sent' }));
  }
}
