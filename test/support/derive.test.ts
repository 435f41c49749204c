import { expect, it, vi } from 'vitest';
import { startTracking } from '../../rules/support/tracking/dependency.js';
import { derive, deriveOnce } from '../../rules/support/tracking/derive.js';
import { reusing } from '../../rules/support/tracking/sameness.js';
import { Watch } from '../../rules/support/tracking/watch.js';

startTracking();

function table<Value>(values: Record<string, Value>) {
  const watch = new Watch((key: string) => values[key]);
  return {
    get: (key: string) => (watch.observe(key), values[key]!),
    set: (key: string, value: Value) => ((values[key] = value), watch.check()),
  };
}

it('works out again only the answers whose inputs have changed', () => {
  const numbers = table({ a: 1, b: 2 });
  const compute = vi.fn((key: string) => numbers.get(key) * 10);
  const tenfold = derive(compute);
  expect(['a', 'b'].map(tenfold)).toEqual([10, 20]);
  numbers.set('a', 3);
  expect(['a', 'b'].map(tenfold)).toEqual([30, 20]);
  expect(compute.mock.calls.flat()).toEqual(['a', 'b', 'a']);
});

it('stops at an answer that comes out the same', () => {
  const numbers = table({ a: 1 });
  const isOdd = deriveOnce(() => numbers.get('a') % 2 === 1);
  const compute = vi.fn(() => (isOdd() ? 'odd' : 'even'));
  const word = deriveOnce(compute);
  const after = (number: number) => (numbers.set('a', number), [word(), compute.mock.calls.length]);
  expect([1, 3, 4].map(after)).toEqual([
    ['odd', 1],
    ['odd', 1],
    ['even', 2],
  ]);
});

it('does not check an input that was read only because of one that has changed', () => {
  const texts = table<string | undefined>({ a: 'text' });
  const length = deriveOnce(() => texts.get('a')!.length);
  const safeLength = deriveOnce(() => (texts.get('a') === undefined ? 0 : length()));
  expect(safeLength()).toBe(4);
  texts.set('a', undefined);
  expect(safeLength()).toBe(0);
});

it('follows a cycle as it is closed and opened again', () => {
  const next = table({ a: 'b', b: '' });
  const path: (key: string) => string = derive(
    (key: string) => (next.get(key) ? `${key} ${path(next.get(key))}` : key),
    {
      inCycle: () => 'again',
    },
  );
  const after = (target: string) => (next.set('b', target), path('a'));
  expect(['', 'a', ''].map(after)).toEqual(['a b', 'a b again', 'a b']);
});

it('keeps the identity of the records that a list still has', () => {
  const names = table({ all: ['a', 'b', 'c', 'd'] });
  const records = deriveOnce(() => names.get('all').map((name) => ({ name })), {
    reuse: reusing(({ name }) => name),
  });
  const before = records();
  names.set('all', ['a', 'c', 'x', 'b', 'd']);
  expect(records().map((record) => before.indexOf(record))).toEqual([0, 2, -1, 1, 3]);
});
