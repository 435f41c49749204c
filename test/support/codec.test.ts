import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Reader, toBytes } from '../../rules/support/codec.js';

const fromBytes = (bytes: Uint8Array) => new Reader().fromBytes(bytes);

const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { depthSize: 'small' },
    fc.constantFrom(undefined, null, true, false, 2 ** 28 - 1, 2 ** 28, 2 ** 32, -1, 0.5, '\uD800'),
    fc.nat(),
    fc.string({ unit: 'binary' }),
    fc.array(tie('value')),
    fc.dictionary(fc.constantFrom('kind', 'name', 'a"b', '}); //', '0'), tie('value'), {
      noNullPrototype: true,
    }),
  ),
}));

it('gives back what it was given', () => {
  fc.assert(
    fc.property(value, (data) => {
      expect(fromBytes(toBytes(data))).toStrictEqual(data);
    }),
    { seed: 1, numRuns: 500 },
  );
});

it('reads from the middle of a larger buffer, as the cache hands it over', () => {
  const data = Array.from({ length: 50_000 }, (_, slot) => ({ kind: 'ref', slot }));
  const bytes = toBytes(data);
  expect(bytes.length).toBeLessThan(JSON.stringify(data).length / 4);
  expect(fromBytes(Buffer.concat([Buffer.alloc(3), bytes]).subarray(3))).toEqual(data);
});
