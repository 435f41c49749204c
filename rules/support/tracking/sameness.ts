import { append } from '../collections.js';

/** One and the same value, or lists, sets or maps of such values in the same order. */
export function isSame(one: unknown, other: unknown): boolean {
  if (one === other) return true;
  if (Array.isArray(one)) {
    return Array.isArray(other) && one.length === other.length && one.every((item, at) => item === other[at]);
  }
  if (one instanceof Set) return other instanceof Set && isSame([...one], [...other]);
  if (!(one instanceof Map && other instanceof Map)) return false;
  return (
    isSame([...one.keys()], [...other.keys()]) &&
    [...one].every(([key, value]) => isSame(value, other.get(key)))
  );
}

/** Records seldom nest deeper. Those that do, as filters, share their parts, and would be compared again and again. */
const SHALLOW = 4;

/** Whether two records say the same. A node, which has a `parent`, and an instance are compared by identity. */
function isAlike(one: unknown, other: unknown, depth = 0, twins?: Map<unknown, unknown>): boolean {
  if (one === other) return true;
  if (typeof one !== 'object') return false;
  if (depth === SHALLOW) twins = new Map();
  if (twins?.get(one) === other && other !== undefined) return true;
  twins?.set(one, other);
  if (Array.isArray(one)) {
    return (
      Array.isArray(other) &&
      one.length === other.length &&
      one.every((item, at) => isAlike(item, other[at], depth + 1, twins))
    );
  }
  if (!isRecord(one) || !isRecord(other)) return false;
  for (const key in one) if (!isAlike(one[key], other[key], depth + 1, twins)) return false;
  for (const key in other) if (!(key in one) && other[key] !== undefined) return false;
  return true;
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return (
    typeof value === 'object' &&
    value !== null &&
    Object.getPrototypeOf(value) === Object.prototype &&
    !('parent' in value)
  );
}

/** Finds the record of a list that is like a given one, each only once. Records that are alike share their anchor. */
export function twinFinder<Item>(
  items: readonly Item[],
  anchorOf: (item: Item) => unknown,
): (item: Item) => number | undefined {
  const positions = new Map<unknown, number[]>();
  items.forEach((item, at) => append(positions, anchorOf(item), at));
  return (item) => {
    const candidates = positions.get(anchorOf(item)) ?? [];
    const found = candidates.findIndex((at) => isAlike(items[at], item));
    return found < 0 ? undefined : candidates.splice(found, 1)[0];
  };
}

/** For `derive`: a new list of records, with the old record in place of each that says the same. */
export function reusing<Item>(anchorOf: (item: Item) => unknown): (next: Item[], last: Item[]) => Item[] {
  return (next, last) => {
    // An edit mostly adds or removes a few records in one place.
    const shorter = Math.min(next.length, last.length);
    let [head, tail] = [0, 0];
    while (head < shorter && isAlike(next[head], last[head])) head++;
    while (head + tail < shorter && isAlike(next.at(-1 - tail), last.at(-1 - tail))) tail++;
    const others = last.slice(head, last.length - tail);
    const twinOf = twinFinder(others, anchorOf);
    const middle = next.slice(head, next.length - tail).map((item) => others[twinOf(item) ?? -1] ?? item);
    return last.slice(0, head).concat(middle, last.slice(last.length - tail));
  };
}

/** For `derive`: the old record, if the new one says the same. */
export function ifAlike<Value>(next: Value, last: Value): Value {
  return isAlike(next, last) ? last : next;
}
