import type { Class, Expr, Fn, Node, Property } from '../../facts/syntax.js';
import { addNew, append, remember, unique } from '../../support/collections.js';
import { deriveOnce, derivePair } from '../../support/tracking/derive.js';
import type { FlowServices } from './services.js';
import type { Place } from '../flow/place.js';
import { propertyOf, rewrap, unitOf } from '../../program/nodes.js';
import { LIMITS } from '../../model/limits.js';
import { linksBefore } from './arguments.js';
import { functionsOf, showsMembers, takes } from './handlers.js';
import type { Registration } from './registration.js';
import type { Recognisers } from './recognisers.js';

/** A registration that is given something, which holds what is being followed under these keys. */
interface Use {
  registration: Registration;
  keys: string[];
  place: Place;
}

/** Follows a function forward to the registrations that take it. */
export class Uses {
  readonly #narrowed = new Map<Registration, Map<string | Node, Registration>>();

  constructor(
    private readonly services: FlowServices,
    private readonly recognisers: Recognisers,
  ) {}

  registrationsOf(fn: Fn): Registration[] {
    const property = propertyOf(fn);
    const ofClass =
      property?.parent.kind === 'class' && !property.private ? this.#ofClass(property.parent, property) : [];
    const taken = [...this.#of(fn, 0), ...ofClass].filter(({ registration, keys }) =>
      takes(registration, keys),
    );
    const own = taken.filter((use) => !isHandedOn(use) || !taken.some((first) => this.#repeats(use, first)));
    const isNew = ({ kind }: Registration): boolean => !own.some((use) => use.registration.kind === kind);
    return unique([
      ...own.map(({ registration, keys }) => this.#narrow(registration, keys, property)),
      ...this.recognisers.exports.ofPragma(fn),
      ...(this.#wholesaleIndex().get(fn)?.filter(isNew) ?? []),
    ]);
  }

  /** The registrations that are given the subject, or a list or an object that holds it. */
  #of(subject: Expr, depth: number): Use[] {
    return depth > LIMITS.handlerDepth ? [] : this.#uses(depth, subject);
  }

  readonly #uses = derivePair((depth: number, subject: Expr): Use[] => {
    const uses = this.services.flow.places(subject).flatMap((place) => this.#at(place, depth));
    if (depth === 0) return uses;
    const seen = new Map<Registration, Set<string>>();
    return uses.filter(({ registration, keys }) => {
      const paths = remember(seen, registration, () => new Set());
      return addNew(paths, keys.join('.'));
    });
  });

  #at(place: Place, depth: number): Use[] {
    const { calls, exports, members, decorators } = this.recognisers;
    const expr = rewrap(place.expr);
    const { parent } = expr;
    const use = (registration: Registration): Use => ({ registration, keys: [], place });
    switch (parent.kind) {
      case 'call': {
        const registration = parent.callee === expr ? undefined : calls.at(parent, place.frame);
        return registration?.handlers.includes(expr) ? [use(registration)] : [];
      }
      case 'export':
        return exports.at(parent).map(use);
      case 'array':
        return this.#of(parent, depth + 1);
      case 'property': {
        if (parent.value !== expr) return [];
        const own = [members.at(parent) ?? [], decorators.at(parent)].flat();
        const outer = parent.parent.kind === 'object' ? this.#of(parent.parent, depth + 1) : [];
        const nested = outer.filter(
          ({ registration: { paths, kind } }) => paths && !own.some((each) => each.kind === kind),
        );
        return [...own.map(use), ...nested.map((each) => ({ ...each, keys: [...each.keys, parent.name] }))];
      }
      default:
        return [];
    }
  }

  /** A method of a class that is exported for a framework to construct. */
  #ofClass(holder: Class, { name }: Property): Use[] {
    const { exports } = unitOf(holder);
    return ['default', '=', holder.name]
      .flatMap((exported) => exports.get(exported) ?? [])
      .filter(({ value }) => this.services.definitions.of(value) === holder)
      .flatMap((node) => this.recognisers.exports.at(node))
      .map((registration) => ({ registration, keys: [name], place: { expr: holder } }));
  }

  /** Whether a use only hands on what another has registered: from a table, inside a router, or with a router. */
  #repeats({ registration, place }: Use, { registration: first, place: firstPlace }: Use): boolean {
    if (first.node === registration.node || first.kind !== registration.kind) return false;
    // What a wrapper returns stands for another handler at each call, so one use says nothing of the next.
    const isMadeHere = place.expr.kind === 'call' && !place.wrapped;
    if (registration.forwards && !first.forwards && !isMadeHere) return true;
    for (let { frame } = place; frame; frame = frame.caller) if (frame.at === first.node) return true;
    if (!place.wrapped || first.node.kind !== 'call') return false;
    if (registration.mounts && (!first.mounts || !firstPlace.wrapped)) return true;
    const follow = (expr: Expr): Expr => this.services.definitions.of(expr);
    const source = follow(place.expr);
    return source.kind === 'call' && [source, ...linksBefore(source, follow)].includes(first.node);
  }

  /** Each member of a task list or of an exported object is an entry of its own. */
  #narrow(registration: Registration, keys: string[], property?: Property): Registration {
    const member = keys.at(-1);
    const isExport = registration.node.kind === 'export';
    const isOption =
      !isExport && (registration.takesAll === true || registration.paths?.includes(keys.join('.')));
    if (member === undefined || isOption) return registration;
    const isWrittenIn =
      isExport && property?.name === member && unitOf(property) === unitOf(registration.node);
    const members = remember(this.#narrowed, registration, () => new Map());
    return remember(members, isWrittenIn ? property : member, () => ({
      ...registration,
      node: isWrittenIn ? property : registration.node,
      label: () => registration.label(member),
    }));
  }

  /** The exports of a module and the methods of an instance have no place in the call that is given it. */
  readonly #wholesaleIndex = deriveOnce((): Map<Fn, Registration[]> => {
    const index = new Map<Fn, Registration[]>();
    for (const registration of this.recognisers.calls.wholesale()) {
      if (!registration.handlers.some((expr) => showsMembers(this.services, expr))) continue;
      for (const [fn, keys] of functionsOf(this.services, registration)) {
        append(index, fn, this.#narrow(registration, keys));
      }
    }
    return index;
  });
}

function isHandedOn({ registration, place }: Use): boolean {
  return Boolean(registration.forwards) || place.frame !== undefined || place.wrapped === true;
}
