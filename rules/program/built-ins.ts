import { words } from '../support/collections.js';

/** Methods of arrays, sets and maps whose result holds the receiver's items. */
export const SAME_ITEMS = words(
  'filter slice splice concat sort toSorted reverse toReversed flat values entries',
);

/** Those that give one item. */
export const ITEM_METHODS = words('get at pop shift find findLast');

/** Those that take items in, with the position of the first item among their arguments. */
export const ADDERS: ReadonlyMap<string, number> = new Map(
  Object.entries({ push: 0, unshift: 0, add: 0, set: 1, splice: 2 }),
);

/** Those that call a function for each item, with the position of the item among its parameters. */
export const ITERATORS: ReadonlyMap<string, number> = new Map([
  ...[
    ...words('forEach map flatMap filter find findLast findIndex findLastIndex some every sort toSorted'),
  ].map((name) => [name, 0] as const),
  ['reduce', 1],
  ['reduceRight', 1],
]);

export const PROMISE_METHODS = words('then catch finally');

/** Other methods of built-in values that run a function on behalf of their caller. */
export const CALLBACK_METHODS = words('replace replaceAll');

/** Globals that run a function once, now or later, for their caller. So a handler cannot launder a bypass. */
export const CALLBACK_GLOBALS = words(`
  setTimeout setImmediate queueMicrotask requestAnimationFrame requestIdleCallback process.nextTick
  Promise Promise.try Array.from Array.fromAsync Object.groupBy Map.groupBy JSON.parse JSON.stringify
  ReadableStream WritableStream TransformStream
`);

/** Globals whose result is, or has the members or items of, their first argument. */
export const PASS_THROUGH = words(`
  Object.freeze Object.seal Object.create Object.assign Object.defineProperty Object.setPrototypeOf Proxy
  Promise.resolve Promise.all structuredClone
`);

/** Globals that make a collection, from the items of their first argument if they have one. */
export const COLLECTORS = words(`
  Map Set WeakMap WeakSet Array Array.from Object.values Object.entries Object.fromEntries
`);

/** Globals that look at a value and never call it. */
export const INSPECTORS =
  /^(?:console\.\w+|Object\.\w+|Array\.isArray|Reflect\.(?:has|ownKeys|\w+Metadata)|clear\w+|Boolean|String)$/;

/** Names that built-in values have too, so that a match by name alone says next to nothing. */
export const COMMON_METHODS: ReadonlySet<string> = new Set(
  [Array, Map, Set, String, Promise, Object, Function, RegExp, Date].flatMap(({ prototype }) =>
    Object.getOwnPropertyNames(prototype),
  ),
);
