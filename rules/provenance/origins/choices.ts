import { LIMITS } from '../../model/limits.js';
import { remember, unique } from '../../support/collections.js';
import { ALWAYS, any, both, compound, NEVER, type Fact } from './fact.js';
import { isNothing, UNDEFINED, unknown, type Choice, type Option, type Origin } from './origin.js';
import { isTracked } from './traits.js';

/** One origin for several that exclude each other. */
export function choice(given: readonly Option[]): Origin {
  if (given.length === 1 && given[0]!.when === ALWAYS) return given[0]!.origin;
  const options = distinctOptions(given);
  if (options.length === 0) return UNDEFINED;
  if (options.length === 1 && options[0]!.when === ALWAYS) return options[0]!.origin;
  if (options.length <= LIMITS.originOptions) return choiceOf(options);
  return unknown(
    undefined,
    options.map(({ origin }) => origin),
  );
}

/** The same for options that are known to differ, and of which none is a choice. */
export function choiceOf(options: readonly Option[]): Choice {
  return { kind: 'choice', options, traits: undefined };
}

/** Nearly all choices are of two or three, which a search of a list merges sooner than a map is made. */
function distinctOptions(given: readonly Option[]): Option[] {
  const options: Option[] = [];
  let repeated: Map<Option, Fact[]> | undefined;
  for (const outer of given) {
    for (const inner of outer.origin.kind === 'choice' ? outer.origin.options : [outer]) {
      const { origin } = inner;
      const when = inner === outer ? outer.when : both(outer.when, inner.when);
      if (when === NEVER) continue;
      const same = options.find((option) => isSameValue(option.origin, origin));
      if (same) remember((repeated ??= new Map<Option, Fact[]>()), same, () => [same.when]).push(when);
      else options.push({ when, origin });
    }
  }
  repeated?.forEach((whens, option) => (option.when = any(whens)));
  return options;
}

function isSameValue(one: Origin, other: Origin): boolean {
  return one === other || (one.kind === 'constant' && other.kind === 'constant' && one.value === other.value);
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
  return parts.includes(NEVER) ? NEVER : compound('all', parts, { fork, position });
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
  return any(origin.options.map((option) => both(option.when, factOf(option.origin))));
}
