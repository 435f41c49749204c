import { gather, unique, uniqueBy } from '../../support/collections.js';
import { LIMITS } from '../../model/limits.js';
import { ALWAYS, type Bag, type Field, type List, type Reading } from './reading.js';

export function withField(bag: Bag, name: string, field: Field | undefined): Bag {
  const fields = new Map(bag.fields);
  if (field) fields.set(name, field);
  else fields.delete(name);
  return { ...bag, fields };
}

/** A field that may be set again: both values stay. */
export function withEither(bag: Bag, name: string, field: Field): Bag {
  const earlier = bag.fields.get(name);
  const terms = [...(earlier?.terms ?? []), ...field.terms];
  return withField(bag, name, {
    terms,
    at: field.at,
    optional: earlier ? (earlier.optional ?? false) : true,
  });
}

/** Every way that spreading one of the readings over one of the bags can turn out. */
export function spread(bags: Bag[], sources: Reading[]): Bag[] {
  const few = bounded(sources);
  const isEmpty = (source: Reading): boolean =>
    source.kind === 'bag' ? source.fields.size + source.unread.length === 0 : source.kind !== 'opaque';
  if (few.every(isEmpty)) return bags;
  const known = few.filter(({ kind }) => kind !== 'opaque');
  const unread = few.filter((source) => source.kind === 'opaque');
  const results = gather(bags, (bag) => [
    ...known.map((source) => spreadOne(bag, source)),
    ...(unread.length > 0 ? [{ ...bag, unread: [...bag.unread, ...unread] }] : []),
  ]);
  return results.length > 0 ? bounded(results) : bags;
}

function spreadOne(bag: Bag, source: Reading): Bag {
  let result = { ...bag, when: [...source.when, ...bag.when] };
  if (source.kind !== 'bag') return result;
  result = { ...result, unread: [...bag.unread, ...source.unread], fields: new Map(bag.fields) };
  for (const [name, field] of source.fields) {
    if (field.optional) result = withEither(result, name, field) as typeof result;
    else (result.fields as Map<string, Field>).set(name, field);
  }
  return result;
}

/** Keeps the number of alternatives down by merging bags with bags and lists with lists. */
export function bounded<Item extends Reading>(given: Item[]): Item[] {
  const readings = given.length > 1 ? unique(given) : given;
  if (readings.length <= LIMITS.alternatives) return readings;
  const bags = readings.filter((reading) => reading.kind === 'bag') as Bag[];
  const lists = readings.filter((reading) => reading.kind === 'list') as List[];
  const rest = uniqueBy(
    readings.filter(({ kind }) => kind === 'constant' || kind === 'opaque'),
    (reading) => (reading.kind === 'constant' ? reading.value : reading.node),
  );
  return [
    ...(bags.length > 0 ? [mergeBags(bags)] : []),
    ...(lists.length > 0 ? [mergeLists(lists)] : []),
    ...rest,
  ] as Item[];
}

function mergeBags(bags: Bag[]): Bag {
  const fields = new Map<string, Field>();
  for (const name of new Set(gather(bags, (bag) => [...bag.fields.keys()]))) {
    const found = gather(bags, (bag) => bag.fields.get(name) ?? []);
    const optional = found.length < bags.length || found.some((field) => field.optional);
    fields.set(name, { terms: unique(gather(found, ({ terms }) => terms)), at: found.at(-1)!.at, optional });
  }
  return { ...bags[0]!, when: ALWAYS, fields, unread: unique(gather(bags, ({ unread }) => unread)) };
}

/** Only the items that every list has are certain. */
function mergeLists(lists: List[]): List {
  const [first] = lists as [List];
  const items = first.items.filter((item) => lists.every((list) => list.items.includes(item)));
  const others = unique(gather(lists, (list) => [...list.items, ...(list.sometimes ?? [])]));
  const sometimes = others.filter((item) => !items.includes(item));
  return { ...first, when: ALWAYS, items, sometimes, unread: unique(gather(lists, ({ unread }) => unread)) };
}
