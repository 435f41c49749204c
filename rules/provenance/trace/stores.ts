import { STORE_CLASS, STORE_READER } from '../../adapters/origins/vocabulary.js';
import { optionsOf } from '../origins/choices.js';
import { struct } from '../origins/containers.js';
import { REQUEST, UNDEFINED, unknown, type Origin } from '../origins/origin.js';
import type { Activation } from './activation.js';
import { callBack, type Made } from './calls.js';
import { member, withFields } from './members.js';

/** A method of an `AsyncLocalStorage`, whose store is kept like a slot of the request. */
export function storeCall(run: Activation, { at, args, receiver }: Made): Origin | undefined {
  if (receiver?.kind !== 'unknown' || receiver.class !== STORE_CLASS) return undefined;
  const slot = `#store ${run.trace.contracts.numberOf(receiver)}`;
  const isSet = optionsOf(run.slots).every(
    ({ origin }) => origin.kind === 'struct' && origin.fields.has(slot),
  );
  const before = isSet ? member(run, REQUEST, slot) : undefined;
  if (at.name === STORE_READER) return before;
  const [given, callback] = args;
  if (!given || (at.name !== 'run' && at.name !== 'enterWith')) return undefined;
  withFields(run, REQUEST, [[slot, stored(given)]]);
  if (!callback) return UNDEFINED;
  const result = callBack(run, at, callback, args.slice(2));
  withFields(run, REQUEST, [[slot, before ?? unknown(at)]]);
  return result;
}

/** Later code may fill the store, and that is not followed, so what is still empty in it is unknown. */
function stored(given: Origin): Origin {
  if (given.kind === 'list') return unknown(undefined);
  if (given.kind !== 'struct') return given;
  const filled = [...given.fields].filter(([, { kind }]) => kind !== 'constant' && kind !== 'list');
  return struct(filled, given.spreads.length > 0 ? given.spreads : [unknown(undefined)]);
}
