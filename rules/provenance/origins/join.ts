import { gather, unique } from '../../support/collections.js';
import { choice } from './choices.js';
import { listWith, structWith } from './containers.js';
import { all, any, type Fact } from './fact.js';
import type { List, Option, Origin, Struct } from './origin.js';

type MemberReader = (holder: Origin, name: string) => Origin;

/**
 * What a variable holds where branches meet. Versions of one object or list are joined part by part, so that ten
 * optional fields make ten small choices and not a thousand objects.
 */
export function join(options: readonly Option[], member: MemberReader): Origin {
  const first = options[0]!.origin;
  if (options.every(({ origin }) => origin === first)) return first;
  const isVersion = ({ origin }: Option): boolean =>
    (origin.kind === 'struct' || origin.kind === 'list') &&
    origin.kind === first.kind &&
    origin.identity === first.identity;
  if (!options.every(isVersion)) return choice(options);
  return first.kind === 'struct' ? joinStructs(options, member) : joinLists(options);
}

function joinStructs(options: readonly Option[], member: MemberReader): Struct {
  const structs = options.map(({ origin }) => origin as Struct);
  const names = unique(gather(structs, ({ fields }) => [...fields.keys()]));
  const fieldOf = (name: string): Origin =>
    join(
      options.map(({ when, origin }) => ({ when, origin: member(origin, name) })),
      member,
    );
  return structWith(structs[0]!, {
    fields: new Map(names.map((name) => [name, fieldOf(name)])),
    spreads: unique(gather(structs, ({ spreads }) => spreads)),
    copied: new Set(gather(structs, ({ copied = [] }) => [...copied])),
  });
}

function joinLists(options: readonly Option[]): List {
  const lists = options.map(({ origin }) => origin as List);
  const items = unique(gather(lists, (list) => list.items)).map((origin) => {
    const holders = options.filter((_, at) => lists[at]!.items.includes(origin));
    if (holders.length === options.length) return origin;
    return choice([{ when: any(holders.map(({ when }) => when)), origin }]);
  });
  const joined = (factOf: (list: List) => Fact): Fact =>
    any(options.map(({ when }, at) => all([when, factOf(lists[at]!)])));
  return listWith(lists[0]!, {
    items,
    isExact: false,
    whenEmpty: joined((list) => list.whenEmpty),
    whenFilled: joined((list) => list.whenFilled),
  });
}
