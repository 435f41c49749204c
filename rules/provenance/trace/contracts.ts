import type { Fn } from '../../facts/syntax.js';
import { append, remember } from '../../support/collections.js';
import type { Origin } from '../origins/origin.js';
import type { Contract } from './contract.js';

/** All that a function is given: its arguments, then its variables. */
export interface Given {
  origins: readonly (Origin | undefined)[];
  isStatic: boolean;
}

/** The contracts of one trace, each found by what its function was given. */
export class Contracts {
  readonly #byFunction = new Map<Fn, { given: Given; contract: Contract }[]>();
  readonly #numbers = new Map<unknown, number>();

  find(fn: Fn, { origins, isStatic }: Given): Contract | undefined {
    return this.#byFunction
      .get(fn)
      ?.findLast(
        ({ given }) =>
          given.isStatic === isStatic &&
          given.origins.length === origins.length &&
          given.origins.every((origin, at) => this.#isAlike(origin!, origins[at]!)),
      )?.contract;
  }

  add(given: Given, contract: Contract): Contract {
    append(this.#byFunction, contract.fn, { given, contract });
    return contract;
  }

  /** Equal for origins that a function cannot tell apart. */
  numberOf(origin: Origin): number {
    const known = this.#numbers.get(origin);
    if (known !== undefined) return known;
    const shape = this.#shapeOf(origin);
    const number =
      shape === undefined ? this.#numbers.size : remember(this.#numbers, shape, () => this.#numbers.size);
    this.#numbers.set(origin, number);
    return number;
  }

  #isAlike(one: Origin, other: Origin): boolean {
    if (one === other) return true;
    if (one.kind === 'constant') return other.kind === 'constant' && one.value === other.value;
    const hasShape = one.kind === other.kind && (one.kind === 'struct' || one.kind === 'list');
    return hasShape && this.numberOf(one) === this.numberOf(other);
  }

  #shapeOf(origin: Origin): string | undefined {
    const numbers = (parts: Iterable<Origin>): string => [...parts].map((part) => this.numberOf(part)).join();
    if (origin.kind === 'constant') return `${typeof origin.value} ${origin.value}`;
    if (origin.kind === 'list' && origin.isExact) return `[${numbers(origin.items)}`;
    if (origin.kind !== 'struct' || origin.class || origin.copied?.size) return undefined;
    return `{${[...origin.fields.keys()].join()} ${numbers(origin.fields.values())} ${numbers(origin.spreads)}`;
  }
}
