import type { Operation } from '../../facts/syntax.js';
import { gather } from '../../support/collections.js';
import type { Frame, Term } from '../../calls/flow/frame.js';
import { unwrap } from '../../program/nodes.js';
import { truthOf, type Reading } from './reading.js';

type Read = (term: Term) => Reading[];

/** How a test goes, where it goes the same way for everything that its operands may be. */
export function decide(read: Read, { expr, frame }: Term): boolean | undefined {
  const test = unwrap(expr);
  if (test.kind !== 'operation') return agreed(read({ expr: test, frame }).map(truthOf));
  const each = (): (boolean | undefined)[] =>
    test.operands.map((operand) => decide(read, { expr: operand, frame }));
  switch (test.operator) {
    case '!':
      return negate(each()[0]);
    case '&&':
    case '||': {
      const decisive = test.operator === '||';
      const truths = each();
      return truths.includes(decisive) ? decisive : truths.includes(undefined) ? undefined : !decisive;
    }
    case '==':
      return areEqual(read, test, frame);
    case '!=':
      return negate(areEqual(read, test, frame));
    case '??':
    case 'default':
      return agreed(read({ expr: test, frame }).map(truthOf));
    default:
      return undefined;
  }
}

function areEqual(read: Read, { operands }: Operation, frame: Frame | undefined): boolean | undefined {
  const [left = [], right = []] = operands.map((expr) => read({ expr, frame }));
  return agreed(gather(left, (one) => right.map((other) => isEqual(one, other))));
}

function isEqual(one: Reading, other: Reading): boolean | undefined {
  if (one.kind === 'opaque' || other.kind === 'opaque') return undefined;
  if (one.kind !== 'constant' || other.kind !== 'constant')
    return one.kind === other.kind ? undefined : false;
  // `==` and `===` are lowered alike, and they differ on `null` beside `undefined`.
  return one.value == null && other.value == null && one.value !== other.value
    ? undefined
    : one.value === other.value;
}

function negate(truth: boolean | undefined): boolean | undefined {
  return truth === undefined ? undefined : !truth;
}

function agreed(truths: (boolean | undefined)[]): boolean | undefined {
  return truths.every((truth) => truth === truths[0]) ? truths[0] : undefined;
}
