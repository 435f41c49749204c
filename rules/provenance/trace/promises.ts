import type { Call } from '../../facts/syntax.js';
import { inEachOption, mapOptions } from '../origins/choices.js';
import { asList, listWith } from '../origins/containers.js';
import { all, ALWAYS, any, factsSince, NEVER } from '../origins/fact.js';
import { pending, UNDEFINED, unknown, type Origin, type Pending } from '../origins/origin.js';
import type { Activation } from './activation.js';
import { callBack } from './calls.js';

export function awaited(run: Activation, origin: Origin): Origin {
  const isPending =
    origin.kind === 'choice'
      ? origin.options.some((option) => option.origin.kind === 'pending')
      : origin.kind === 'pending';
  if (!isPending) return origin;
  const { ensures, value } = settled(origin);
  run.assume(ensures);
  return value;
}

function settled(origin: Origin): Pending {
  const ensures = inEachOption(origin, (option) => {
    if (option.kind !== 'pending') return ALWAYS;
    option.run?.();
    return option.ensures;
  });
  return pending(
    mapOptions(origin, (option) => (option.kind === 'pending' ? option.value : option)),
    ensures,
  );
}

/** Runs work that goes on beside its caller: its changes count at once, and its facts when it is awaited. */
export function later(run: Activation, work: () => Origin): Pending {
  const start = run.save();
  const value = awaited(run, work());
  const ensures = run.isDead ? NEVER : all(factsSince(run.path, start.path));
  run.restore({ variables: run.isDead ? start.variables : run.save().variables, path: start.path });
  // All that it has narrowed is in `ensures`.
  run.narrowings = start.narrowings!;
  return pending(value, ensures);
}

/** `Promise.all(promises)`. */
export function allOf(promises: Origin): Pending {
  const given = asList(promises);
  const each = given.items.map(settled);
  const ensures = all(each.map((item) => item.ensures));
  return pending(
    listWith(given, { items: each.map(({ value }) => value) }),
    given.isExact ? ensures : any([all([given.whenFilled, ensures]), given.whenEmpty]),
  );
}

/** `then`, `catch` and `finally`. */
export function chained(
  run: Activation,
  at: Call,
  promise: Origin,
  [first = UNDEFINED, second]: Origin[],
): Origin {
  const [onValue, onError] = at.name === 'catch' ? [undefined, first] : [first, second];
  const succeed = (): Origin => {
    const value = awaited(run, promise);
    if (at.name === 'finally' || !onValue || run.isDead) return value;
    return awaited(run, callBack(run, at, onValue, [value]));
  };
  if (at.name === 'finally') later(run, () => callBack(run, at, first, []));
  // `.catch(next)` hands on an error, which skips the handler.
  const fail = (): Origin =>
    onError?.kind === 'next' ? UNDEFINED : awaited(run, callBack(run, at, onError!, [unknown(at)]));
  return later(run, () => (onError ? run.fork([ALWAYS, succeed], [ALWAYS, fail]) : succeed()));
}
