interface Store<Key, Value> {
  get(key: Key): Value | undefined;
  has(key: Key): boolean;
  set(key: Key, value: Value): unknown;
}

/** The value under a key, made on first use. */
export function remember<Key, Value>(
  store: Store<Key, Value>,
  key: Key,
  make: (key: Key) => NoInfer<Value>,
): Value {
  let value = store.get(key);
  if (value === undefined && !store.has(key)) store.set(key, (value = make(key)));
  return value as Value;
}

/** For answers that no edit of the program changes. The others go through `derive`. */
export function memoise<Value, Key = string>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => remember(known, key, compute);
}

export function once<Value>(make: () => Value): () => Value {
  return memoise<Value, void>(make);
}

/** Adds an item to those that were seen. False if it was among them. */
export function addNew<Item>(seen: Set<Item>, item: Item): boolean {
  const { size } = seen;
  return seen.add(item).size > size;
}

/** One list for all that are empty. Nothing may add to it, and `grown` does not. */
export const NO_ITEMS: never[] = [];

/** The list with one more item. A short one is copied, since `push` would leave it room for sixteen more. */
export function grown<Item>(list: Item[], item: Item): Item[] {
  if (list.length > 2) list.push(item);
  else if (list.length === 0) return [item];
  else return list.length === 1 ? [list[0]!, item] : [list[0]!, list[1]!, item];
  return list;
}

/** It may replace the list under the key, so nothing should hold on to that between calls. */
export function append<Key, Item>(lists: Store<Key, Item[]>, key: Key, item: Item): void {
  const before = lists.get(key) ?? NO_ITEMS;
  const after = grown(before, item);
  if (after !== before) lists.set(key, after);
}

export function groupBy<Item>(items: Iterable<Item>, keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) append(groups, keyOf(item), item);
  return groups;
}

/** `flatMap` for the hottest code. V8's own takes several times as long, since it calls its runtime for each item. */
export function gather<Item, Result>(
  items: readonly Item[],
  resultsOf: (item: Item) => Result | readonly Result[],
): Result[] {
  const all: Result[] = [];
  for (let at = 0; at < items.length; at++) {
    const results = resultsOf(items[at]!);
    if (!Array.isArray(results)) all.push(results as Result);
    else for (let inner = 0; inner < results.length; inner++) all.push(results[inner] as Result);
  }
  return all;
}

export function unique<Item>(items: Iterable<Item>): Item[] {
  if (Array.isArray(items) && items.length < 2) return items.slice() as Item[];
  return [...new Set(items)];
}

/** Keeps the first item of each key. */
export function uniqueBy<Item>(items: readonly Item[], keyOf: (item: Item) => unknown): Item[] {
  const seen = new Set<unknown>();
  return items.filter((item) => addNew(seen, keyOf(item)));
}

export function words(text: string): ReadonlySet<string> {
  return new Set(text.trim().split(/\s+/));
}
