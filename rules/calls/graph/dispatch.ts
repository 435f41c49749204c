import { nameOf } from '../../facts/names.js';
import type { Call, Class, Expr, Fn, Index, Member, ObjectLiteral } from '../../facts/syntax.js';
import { append, groupBy } from '../../support/collections.js';
import { derive, deriveOnce } from '../../support/tracking/derive.js';
import type { CallServices } from '../services.js';
import { COMMON_METHODS } from '../../program/built-ins.js';
import { invocationOf } from '../flow/calls.js';
import { isCalled } from '../flow/places.js';
import { isOpaque } from '../flow/value.js';
import { callGiven, callOf, chainNames, holderOf, receiverOf, rewrap } from '../../program/nodes.js';
import { present, type ObjectType } from '../../program/types/type.js';
import type { Hop } from './hop.js';

/** A use of a member on a receiver that value flow does not account for in full. */
interface OpenUse {
  read: Member;
  /** The declared types that have the member. */
  types: ObjectType[];
  /** Value flow found a function for it, and could not rule out others. */
  isPartial: boolean;
  /** Value flow found every function for it, unless one is of a class that only someone else constructs. */
  isSettled: boolean;
  /** The receiver was given by a library, and is most likely the library's own. */
  isForeign: boolean;
}

interface Membership {
  name: string;
  holder: Class | ObjectLiteral | undefined;
}

/** How a library gives back what it was given to keep. */
const RETRIEVAL = /^(?:get|peek|fetch)/;

/** Method calls that value flow does not resolve: by the receiver's declared type, or else by name. */
export class Dispatch {
  constructor(private readonly services: CallServices) {}

  /** Calls on a type that the function's class or object is declared to be, or is the only one to fit. */
  declared(fn: Fn): Hop[] {
    return this.#memberships(fn).flatMap(({ name, holder }) => {
      const uses = this.#byImplementation(name).get(fn) ?? [];
      const isInstalled =
        holder?.kind === 'class' && this.services.flow.sightings(holder.construct).length === 0;
      return uses
        .filter((use) => (use.isSettled ? isInstalled : !use.isPartial))
        .map((use) => hop(fn, use, 'call'));
    });
  }

  /** A name that says little is a guess only for a function that nothing else is known to call. */
  guesses(fn: Fn, isCalled: boolean): Hop[] {
    const named = this.#memberships(fn).flatMap(({ name, holder }) => {
      const isTelling = /[a-z][A-Z]/.test(name) && !COMMON_METHODS.has(name);
      const isPlausible = ({ read, types, isSettled, isForeign }: OpenUse): boolean => {
        if (isSettled || !fitsArity(fn, callOf(read))) return false;
        // A cast may describe a service more richly than its class does.
        if (types.length > 0)
          return (
            (isTelling && !isCalled && !types.some((type) => type.class)) ||
            types.some((type) => this.#fits(holder, type))
          );
        const isDistinct = isForeign ? isTelling : !isCalled || !COMMON_METHODS.has(name);
        return isDistinct || this.#isGivenBack(holder, read.object);
      };
      return this.#openUses(name)
        .filter(isPlausible)
        .map((use) => hop(fn, use, 'guess'));
    });
    return [...named, ...this.#computedGuesses(fn)];
  }

  /** `thing.methods[name]()`, where the thing is not known, may run any member of a table called `methods`. */
  #computedGuesses(fn: Fn): Hop[] {
    const { flow } = this.services;
    const holder = holderOf(fn);
    const stored = holder?.kind === 'object' ? rewrap(holder).parent : undefined;
    const isMember = stored?.kind === 'assign' && stored.target.kind === 'member';
    const name = stored?.kind === 'property' ? stored.name : isMember ? nameOf(stored.target) : '';
    if (!name) return [];
    return (this.#computedByHolder().get(name) ?? [])
      .filter(({ object }) => flow.values({ expr: object }).every(isOpaque))
      .map((at) => ({ kind: 'guess', fn, at, note: `matched by the name "${name}"` }));
  }

  readonly #computedByHolder = deriveOnce((): Map<string, Index[]> =>
    groupBy(this.services.flow.computedCallees(), ({ object }) => nameOf(object)),
  );

  /** Whether a receiver was taken out of a cache, a context or a promise that this very object was put into. */
  #isGivenBack(holder: Class | ObjectLiteral | undefined, receiver: Expr): boolean {
    const { flow, definitions } = this.services;
    const isRetrieved = chainNames(definitions.of(receiver)).some((link) => RETRIEVAL.test(link));
    const libraries = flow
      .values({ expr: receiver })
      .flatMap((value) =>
        value.kind === 'library' && (isRetrieved || value.name === 'Promise') ? [value.name] : [],
      );
    return holder !== undefined && libraries.some((library) => this.#keepersOf(holder).has(library));
  }

  /** The libraries that are given an object, or an instance of a class. */
  readonly #keepersOf = derive((holder: Class | ObjectLiteral): Set<string> => {
    const { flow } = this.services;

    const made = holder.kind === 'class' ? flow.sightings(holder.construct).map(({ at }) => at) : [holder];
    const calls = made
      .flatMap((subject) => flow.places(subject))
      .flatMap(({ expr }) => {
        const { parent } = rewrap(expr);
        const bag = parent.kind === 'property' && parent.parent.kind === 'object' ? parent.parent : expr;
        return callGiven(bag) ?? [];
      });
    return new Set(
      calls.flatMap((call) =>
        call.name === 'resolve' ? ['Promise'] : flow.packagesOf(receiverOf(call) ?? call.callee),
      ),
    );
  });

  /** The names under which a function is a member of something. */
  #memberships(fn: Fn): Membership[] {
    const found = new Map<unknown, Membership>();
    for (const { expr, frame, wrapped } of this.services.flow.places(fn)) {
      const { parent } = rewrap(expr);
      if (frame ?? wrapped) continue;
      if (parent.kind === 'property' && parent.name && !parent.accessor && !parent.private) {
        found.set(parent, { name: parent.name, holder: parent.parent as Class | ObjectLiteral });
      } else if (parent.kind === 'assign' && parent.target.kind === 'member' && expr === fn) {
        found.set(parent, { name: parent.target.name, holder: undefined });
      }
    }
    return [...found.values()];
  }

  readonly #openUses = derive((name: string): OpenUse[] =>
    this.services.flow.codeReads(name).flatMap((read) => this.#use(read) ?? []),
  );

  readonly #use = derive((read: Member): OpenUse | undefined => {
    const { flow, types: checker } = this.services;
    if (read.object.kind === 'module' || read.object.kind === 'super' || !(isCalled(read) || callGiven(read)))
      return undefined;
    const declared = present(checker.of(read.object));
    const isVague =
      declared.length === 0 ||
      declared.some(
        (type) =>
          /^(?:any|unknown|other)$/.test(type.kind) ||
          (type.kind === 'object' && type.open) ||
          (type.kind === 'collection' && type.record),
      );
    const types = declared
      .filter((type) => type.kind === 'object')
      .filter(({ members }) => members.has(read.name));
    if (types.length === 0 && (!isVague || !isCalled(read))) return undefined;
    const members = present(checker.memberTypes(types, read.name));
    const isData =
      members.length > 0 &&
      members.every(({ kind }) => /^(?:library|object|primitive|text|collection)$/.test(kind));
    if (isData || !(isCalled(read) || members.some(({ kind }) => kind === 'function'))) return undefined;
    const values = flow.values({ expr: read });
    const isPartial = values.some(({ kind }) => kind === 'function');
    const isSettled = isPartial && !values.some(isOpaque);
    if (types.length > 0) return { read, types, isPartial, isSettled, isForeign: false };
    const receivers = isSettled ? [] : flow.values({ expr: read.object });
    const isKnown =
      receivers.length > 0 &&
      receivers.every((value) =>
        value.kind === 'library' ? !value.derived : value.kind === 'collection' || value.kind === 'module',
      );
    if (isSettled || isKnown) return undefined;
    const isForeign = receivers.length > 0 && receivers.every(({ kind }) => kind === 'library');
    return { read, types, isPartial, isSettled, isForeign };
  });

  readonly #byImplementation = derive((name: string): Map<Fn, OpenUse[]> => {
    const uses = new Map<Fn, OpenUse[]>();
    for (const use of this.#openUses(name)) {
      if (use.types.length === 0) continue;
      const declared = this.services.flow.implementations(use.read);
      for (const fn of declared.length > 0 || use.isPartial ? declared : this.#onlyFit(use))
        append(uses, fn, use);
    }
    return uses;
  });

  /** An interface that nothing implements by name, and that exactly one class or object fits. */
  #onlyFit({ read, types }: OpenUse): Fn[] {
    const { program, definitions } = this.services;
    if (types.some((type) => type.class)) return [];
    const fits = program.properties(read.name).flatMap(({ value, parent, static: isStatic }) => {
      const fn = value && !isStatic ? definitions.functionOf(value) : undefined;
      return fn && fitsArity(fn, callOf(read)) && types.some((type) => this.#fits(parent as Class, type))
        ? [fn]
        : [];
    });
    const isSmall = types.every(({ members }) => members.size < 2) && COMMON_METHODS.has(read.name);
    return fits.length === 1 && !isSmall ? fits : [];
  }

  /** Whether a class or an object has every member that a type requires. */
  #fits(holder: Class | ObjectLiteral | undefined, type: ObjectType): boolean {
    const { types, definitions } = this.services;
    if (!holder) return !type.class;
    if (type.class) return holder.kind === 'class' && definitions.lineage(holder).includes(type.class);
    const [own] = holder.kind === 'class' ? [types.instanceOf(holder)] : (types.of(holder) as ObjectType[]);
    if (!own || (own.open && holder.kind === 'object')) return true;
    return [...type.members].every(([name, { optional }]) => optional || own.members.has(name));
  }
}

function hop(fn: Fn, { read }: OpenUse, kind: Hop['kind']): Hop {
  const { parent } = rewrap(read);
  const call =
    callOf(read) ?? (parent.kind === 'member' && parent.name !== 'bind' ? callOf(parent) : undefined);
  const note = kind === 'guess' ? `matched by the name "${read.name}"` : 'by its declared type';
  return { ...(call ? invocationOf(fn, call, read) : { fn, at: read }), kind, note };
}

/** No caller passes fewer arguments than a typed function needs. */
function fitsArity({ parameters }: Fn, call: Call | undefined): boolean {
  if (!call || call.args.some(({ kind }) => kind === 'spread')) return true;
  return (
    call.args.length >= parameters.filter(({ optional, rest, type }) => type && !optional && !rest).length
  );
}
