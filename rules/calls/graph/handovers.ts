import type { Call, Class, Expr, Fn, Node } from '../../facts/syntax.js';
import { gather, unique, uniqueBy } from '../../support/collections.js';
import { derive } from '../../support/tracking/derive.js';
import { ifAlike } from '../../support/tracking/sameness.js';
import type { CallServices } from '../services.js';
import { CALLBACK_GLOBALS, COLLECTORS, INSPECTORS, PASS_THROUGH } from '../../program/built-ins.js';
import { addedAt } from '../flow/collections.js';
import type { Place } from '../flow/place.js';
import { isOpaque } from '../flow/value.js';
import {
  callGiven,
  compareNodes,
  globalName,
  isModule,
  propertyOf,
  receiverOf,
  rewrap,
  thisClass,
  unwrap,
} from '../../program/nodes.js';
import { matchesAny } from '../../program/wildcards.js';
import { LIMITS } from '../../model/limits.js';
import type { Escape, Hop } from './hop.js';
import { IMPLICIT, LooseEnds } from './loose-ends.js';
import { Deferred } from './deferred.js';
import { StrayImports } from './stray-imports.js';

interface Handed {
  hops: Hop[];
  escapes: Escape[];
}

/** Calls that store, compare or drop what they are given. */
const INERT =
  /^(?:off|remove\w*Listener|unsubscribe|unhook|includes|indexOf|has|delete|bind|concat|log|debug|info|warn|error|trace)$/;

/** Where a function is handed to code that is not analysed, by itself or inside an object. */
export class Handovers {
  readonly #looseEnds: LooseEnds;
  readonly #deferred: Deferred;
  readonly #strayImports: StrayImports;

  constructor(private readonly services: CallServices) {
    this.#deferred = new Deferred(services);
    this.#strayImports = new StrayImports(services);
    this.#looseEnds = new LooseEnds(services, (subject) => this.#unknownCalls(subject, LIMITS.handoverDepth));
  }

  hops(fn: Fn, kind: Hop['kind']): Hop[] {
    return this.#of(fn).hops.filter((hop) => hop.kind === kind);
  }

  /** A whole instance goes to libraries for many reasons, so that counts only for a method that nothing else calls. */
  escapes(fn: Fn, isCalled: boolean): Escape[] {
    const { hops, escapes } = this.#of(fn);
    const property = propertyOf(fn);
    const holder = fn.parent.kind === 'class' ? fn.parent : property?.parent;
    if (isCalled) return escapes;
    if (holder?.kind === 'class' && !property?.private) return [...escapes, ...this.#ofClass(holder, fn)];
    return hops.length + escapes.length > 0 ? escapes : this.#looseEnds.of(fn);
  }

  readonly #of = derive(
    (fn: Fn): Handed =>
      // The directive says what the library does with it.
      this.services.entries.statedOn(fn) ? { hops: [], escapes: [] } : this.#find(fn),
    { reuse: ifAlike },
  );

  #find(fn: Fn): Handed {
    const { flow, entries, graph } = this.services;
    const hops: Hop[] = [];
    const escapes: Escape[] = [];
    const places = this.#placesOf(fn);
    const isRegistered = places.some((place) => place.wrapped && this.#isClaimed(place));
    for (const call of this.#unknownCalls(fn, 0)) {
      const name = globalName(call.callee) ?? call.name;
      if (entries.claims(call) && entries.of(fn).length > 0) continue;
      if (this.#deferred.isDeferred(call)) {
        for (const at of this.#deferred.usesOf(call))
          hops.push({ kind: 'call', fn, at, note: `made by ${name}()`, weight: isModule(at.owner) ? 4 : 0 });
      } else if (this.#runsForCaller(call) || this.#hasImplementation(call) || flow.runsCallbacks(call)) {
        if (!this.#onlyWraps(call, fn)) hops.push({ kind: 'call', fn, at: call, note: `run by ${name}()` });
      } else if (!isRegistered) {
        hops.push({ kind: 'guess', fn, at: call, note: `handed to ${name}(), which is not analysed` });
        escapes.push({ node: call, reason: `handed to ${name}(), which is not analysed` });
      }
    }
    escapes.push(...this.#strayImports.of(fn));
    for (const { expr, cut } of places) {
      if (cut) escapes.push({ node: cut, reason: 'in a list that is handed on too far to follow' });
      const escape = this.#assignedAway(expr) ?? graph.listeners.escapeAt(fn, expr);
      if (escape) escapes.push(escape);
    }
    return {
      hops,
      escapes: uniqueBy(escapes, ({ node }) => node).sort((a, b) => compareNodes(a.node, b.node)),
    };
  }

  /** The calls of unanalysed code that are given the subject, or an object or a list that holds it. */
  #unknownCalls(subject: Expr, nesting: number): Call[] {
    const direct = this.#callsGiven(subject);
    if (nesting >= LIMITS.handoverDepth) return direct;
    const holders = gather(this.#placesOf(subject), ({ expr, wrapped }) =>
      wrapped ? [] : (this.#holderAt(expr) ?? []),
    );
    return [...direct, ...gather(unique(holders), (holder) => this.#unknownCalls(holder, nesting + 1))];
  }

  readonly #callsGiven = derive((subject: Expr): Call[] =>
    gather(this.#placesOf(subject), (place) => {
      const call = callGiven(place.expr);
      return call && !place.wrapped && this.#isUnknown(call, place, subject) ? [call] : [];
    }),
  );

  #placesOf(subject: Expr): readonly Place[] {
    const isConstructor = subject.kind === 'function' && subject.parent.kind === 'class';
    return isConstructor ? [] : this.services.flow.places(subject);
  }

  #isUnknown(call: Call, place: Place, subject: Expr): boolean {
    const { flow, graph, adapters, feedback } = this.services;
    const global = globalName(call.callee) ?? '';
    if (
      INSPECTORS.test(global) ||
      PASS_THROUGH.has(global) ||
      COLLECTORS.has(global) ||
      INERT.test(call.name)
    )
      return false;
    if (place.through && graph.listeners.takesOver(place.through)) return false;
    if (flow.runsCallbacks(call)) return subject.kind === 'object' && call.form === 'new';
    if (
      (subject.kind === 'function' && this.#isClaimed(place)) ||
      (subject.kind !== 'object' && graph.listeners.isRegistration(call)) ||
      (subject.kind === 'object' && this.#isKeptAsService(call)) ||
      flow.isSettled(call)
    )
      return false;
    if (adapters.provides.get(call.name)?.some(({ receivers }) => !receivers) ?? feedback.isEngineCall(call))
      return false;
    if (/^(?:call|apply)$/.test(call.name) && call.args[0] === rewrap(place.expr)) return false;
    const receivers =
      (addedAt(place.expr) ?? (/^(?:get|set)$/.test(call.name) && receiverOf(call)))
        ? flow.values({ expr: receiverOf(call)! })
        : [];
    return !(receivers.length > 0 && receivers.every(({ kind }) => kind === 'collection'));
  }

  /** Its methods are found where the service is asked for. */
  #isKeptAsService({ name }: Call): boolean {
    const { results, provides } = this.services.adapters;
    return results.has(name) || (provides.get(name)?.some(({ yields }) => yields) ?? false);
  }

  /** Loading a module does not run the function in its `const safe = fromThrowable(fn)`: the calls of `safe` do. */
  #onlyWraps(call: Call, fn: Fn): boolean {
    return (
      isModule(call.owner) &&
      call.parent.kind !== 'await' &&
      this.services.flow.sightings(fn).some(({ place }) => place.wrapped)
    );
  }

  #runsForCaller(call: Call): boolean {
    const { adapters, flow, definitions } = this.services;
    return (
      adapters.callbacks.has(call.name) ||
      CALLBACK_GLOBALS.has(globalName(definitions.of(call.callee)) ?? '') ||
      flow.packagesOf(call.callee).some((name) => matchesAny(adapters.callbackPackages, name))
    );
  }

  #isClaimed({ expr, frame }: Place): boolean {
    const call = callGiven(expr);
    return call !== undefined && this.services.entries.claims(call, frame);
  }

  /** The callee is known by its declared type alone. It is the project's own, and what it is given is for its caller. */
  #hasImplementation(call: Call): boolean {
    const callee = unwrap(call.callee);
    const found = callee.kind === 'member' ? this.services.flow.implementations(callee) : [];
    const isRun = (fn: Fn): boolean =>
      fn.parameters.some(({ slot }) =>
        fn.unit.variable(slot)?.reads.some((read) => rewrap(read).parent.kind === 'call'),
      );
    return found.some(isRun) && call.args.some((arg) => this.services.definitions.functionOf(arg));
  }

  #assignedAway(expr: Expr): Escape | undefined {
    const { parent } = rewrap(expr);
    if (parent.kind === 'operation' && parent.operator === 'jsx')
      return { node: parent, reason: 'handed to the renderer' };
    const target = parent.kind === 'assign' ? parent.target : undefined;
    if (target?.kind !== 'member' && target?.kind !== 'index') return undefined;
    if (target.object.kind === 'this' && thisClass(target)) return undefined;
    if (this.services.graph.indirect.replacedBy(expr).length > 0) return undefined;
    const holders = this.services.flow.values({ expr: target.object });
    const isForeign = holders.length === 0 || holders.some(isOpaque);
    return isForeign ? { node: parent, reason: 'stored in an object that is not analysed' } : undefined;
  }

  #ofClass(holder: Class, fn: Fn): Escape[] {
    const { flow, definitions, types, adapters } = this.services;
    const escape = (node: Node, reason: string): Escape[] => [{ node, reason }];
    const property = propertyOf(fn);
    if (property?.decorators) return escape(property, 'decorated, and no adapter knows the decorator');
    if (property && IMPLICIT.test(property.name)) return escape(property, 'called by the language itself');
    const [base] = types.instanceOf(holder).libraries.filter((library) => library.package);
    if (base && (property || definitions.lineage(holder).at(-1)!.extends)) {
      return escape(holder, `its class extends or implements ${base.name} from ${base.package}`);
    }
    if (!property && holder.decorators)
      return escape(holder, 'its class is decorated, and a container constructs it');
    const instances = property ? flow.sightings(holder.construct).map(({ at }) => at) : [];
    const selves = property ? this.#selves(holder) : [];
    const [call] = [...gather([holder, ...instances], (subject) => this.#unknownCalls(subject, 1)), ...selves]
      .filter(({ name }) => !property || !adapters.containerCalls.has(name))
      .sort(compareNodes);
    return call
      ? escape(
          call,
          `its ${property ? 'object' : 'class'} is handed to ${call.name}(), which is not analysed`,
        )
      : [];
  }

  /** The unanalysed calls that a class hands `this` to. */
  #selves(holder: Class): Call[] {
    const calls = [...holder.owner.unit.calls.values()].flat().filter(({ owner }) => !isModule(owner));
    return calls.filter((call) =>
      call.args.some(
        (expr) =>
          expr.kind === 'this' &&
          thisClass(expr)?.class === holder &&
          this.#isUnknown(call, { expr }, holder),
      ),
    );
  }

  /** The object or list that an expression is written into, or is assigned to a member of. */
  #holderAt(expr: Expr): Expr | undefined {
    const { parent } = rewrap(expr);
    const target = parent.kind === 'assign' && parent.target.kind === 'member' ? parent.target : undefined;
    const holder = target
      ? this.services.definitions.of(target.object)
      : parent.kind === 'property'
        ? parent.parent
        : parent;
    return holder.kind === 'object' || holder.kind === 'array' ? holder : undefined;
  }
}
