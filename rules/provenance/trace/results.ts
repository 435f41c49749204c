import { RESULTS } from '../../adapters/origins/vocabulary.js';
import type { Call } from '../../facts/syntax.js';
import { mapOptions, optionsOf } from '../origins/choices.js';
import { struct } from '../origins/containers.js';
import { constant, UNDEFINED, unknown, type Origin } from '../origins/origin.js';
import { isTracked } from '../origins/traits.js';

/** A field that no program can name: whether a result is a success. */
const SUCCEEDED = '#succeeded';

/** `ok(row)`, `E.left(error)`, and the tests that tell the two apart. */
export function resultCall(
  at: Call,
  receiver: Origin | undefined,
  args: readonly Origin[],
): Origin | undefined {
  const [given = UNDEFINED] = args;
  const made = RESULTS.makers.get(at.name);
  const isFromPackage = !receiver || !isTracked(receiver);
  // A call that stands alone is `assert.ok(test)`.
  const isUsed = at.parent.kind !== 'function' && at.parent.kind !== 'arm';
  if (made && isFromPackage && isUsed && args.length === 1)
    return struct(
      [
        [SUCCEEDED, constant(made.succeeds)],
        [made.field, given],
      ],
      [unknown(at)],
    );
  const asksSuccess = RESULTS.tests.get(at.name);
  const tested = args[0] ?? receiver;
  if (asksSuccess === undefined || !tested || !optionsOf(tested).some(({ origin }) => outcomeOf(origin)))
    return undefined;
  return mapOptions(tested, (option) => {
    const outcome = outcomeOf(option);
    return outcome?.kind === 'constant' ? constant(outcome.value === asksSuccess) : unknown(at, [option]);
  });
}

function outcomeOf(origin: Origin): Origin | undefined {
  return origin.kind === 'struct' ? origin.fields.get(SUCCEEDED) : undefined;
}
