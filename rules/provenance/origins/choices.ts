import { LIMITS } from '../../model/limits.js';
import { unique } from '../../support/collections.js';
import { all, ALWAYS, any, NEVER, type Fact } from './fact.js';
import { isNothing, UNDEFINED, unknown, type List, type Option, type Origin, type Struct } from './origin.js';
import { isTracked } from './traits.js';

/** One origin for several that exclude each other. */
export function choice(given: readonly Option[]): Origin {
  if (given.length === 1 && given[0]!.when === ALWAYS) return given[0]!.origin;
  const merged = new Map<unknown, { origin: Origin; whens: Fact[] }>();
  for (const outer of given) {
    for (const { when, origin } of optionsOf(outer.origin)) {
      const both = all([outer.when, when]);
      if (both === NEVER) continue;
      const key = origin.kind === 'constant' ? origin.value : origin;
      const known = merged.get(key);
      if (known) known.whens.push(both);
      else merged.set(key, { origin, whens: [both] });
    }
  }
  const options = [...merged.values()].map(({ origin, whens }) => ({ origin, when: any(whens) }));
  if (options.length === 0) return UNDEFINED;
  if (options.length === 1 && options[0]!.when === ALWAYS) return options[0]!.origin;
  if (options.length <= LIMITS.originOptions) return { kind: 'choice', options };
  return unknown(
    undefined,
    options.map(({ origin }) => origin),
  );
}

/** A sign-in may give a fixed user where a setting switches it off. That user is the caller as much as any. */
export function withoutStandIn(origin: Origin): Origin {
  if (origin.kind !== 'choice' || !origin.options.some((option) => option.origin.kind === 'session'))
    return origin;
  const isFixedUser = (each: Origin): boolean =>
    each.kind === 'struct' &&
    !isTracked(each) &&
    ['id', 'user'].some((name) => !isNothing(each.fields.get(name) ?? UNDEFINED));
  const session = origin.options.find((option) => option.origin.kind === 'session')!.origin;
  return mapOptions(origin, (option) => (isFixedUser(option) ? session : option));
}

/** One of these, for no reason that is known. */
export function oneOf(origins: readonly Origin[]): Origin {
  const fork = {};
  const distinct = unique(origins);
  if (distinct.length === 1) return distinct[0]!;
  return choice(distinct.map((origin, position) => ({ origin, when: armOf(fork, position, []) })));
}

export function armOf(fork: object, position: number, parts: readonly Fact[]): Fact {
  return parts.includes(NEVER) ? NEVER : { kind: 'all', parts, answers: 0, arm: { fork, position } };
}

export function optionsOf(origin: Origin): readonly Option[] {
  return origin.kind === 'choice' ? origin.options : [{ when: ALWAYS, origin }];
}

export function mapOptions(origin: Origin, map: (option: Origin) => Origin): Origin {
  if (origin.kind !== 'choice') return map(origin);
  return choice(origin.options.map((option) => ({ when: option.when, origin: map(option.origin) })));
}

/** A fact about whichever option holds. */
export function inEachOption(origin: Origin, factOf: (option: Origin) => Fact): Fact {
  if (origin.kind !== 'choice') return factOf(origin);
  return any(origin.options.map((option) => all([option.when, factOf(option.origin)])));
}

type MemberReader = (holder: Origin, name: string) => Origin;

/**
 * What a variable holds where branches meet. Versions of one object or list are joined part by part, so that ten
 * optional fields make ten small choices and not a thousand objects.
 */
export function join(options: readonly Option[], member: MemberReader): Origin {
  const first = options[0]!.origin;
  if (options.every(({ origin }) => origin === first)) return first;
  const isVersion = ({ origin }: Option): boolean =>
    origin.kind === first.kind && 'identity' in origin && origin.identity === (first as Struct).identity;
  if (!options.every(isVersion)) return choice(options);
  return first.kind === 'struct' ? joinStructs(options, member) : joinLists(options);
}

function joinStructs(options: readonly Option[], member: MemberReader): Struct {
  const structs = options.map(({ origin }) => origin as Struct);
  const names = unique(structs.flatMap(({ fields }) => [...fields.keys()]));
  const fieldOf = (name: string): Origin =>
    join(
      options.map(({ when, origin }) => ({ when, origin: member(origin, name) })),
      member,
    );
  return {
    ...structs[0]!,
    fields: new Map(names.map((name) => [name, fieldOf(name)])),
    spreads: unique(structs.flatMap(({ spreads }) => spreads)),
    copied: new Set(structs.flatMap(({ copied = [] }) => [...copied])),
  };
}

function joinLists(options: readonly Option[]): List {
  const lists = options.map(({ origin }) => origin as List);
  const items = unique(lists.flatMap((list) => list.items)).map((origin) => {
    const holders = options.filter((_, at) => lists[at]!.items.includes(origin));
    if (holders.length === options.length) return origin;
    return choice([{ when: any(holders.map(({ when }) => when)), origin }]);
  });
  const joined = (factOf: (list: List) => Fact): Fact =>
    any(options.map(({ when }, at) => all([when, factOf(lists[at]!)])));
  return {
    ...lists[0]!,
    items,
    isExact: false,
    whenEmpty: joined((list) => list.whenEmpty),
    whenFilled: joined((list) => list.whenFilled),
  };
}
