import { COMPARISONS } from '../../adapters/origins/vocabulary.js';
import { CALLBACK_GLOBALS } from '../../program/built-ins.js';
import { rewrap } from '../../program/nodes.js';
import { words } from '../../support/collections.js';
import { mapOptions, oneOf } from '../origins/choices.js';
import { answer, truthOf } from '../origins/conditions.js';
import { asList, exactList, list, listWith, struct } from '../origins/containers.js';
import { constant, FALSE, textOf, TRUE, UNDEFINED, unknown, type Origin } from '../origins/origin.js';
import type { Activation } from './activation.js';
import { replace } from './assignments.js';
import { callBack, type Made } from './calls.js';
import { copiedBy, keyOf } from './key-copies.js';
import { listMethod, mapped } from './lists.js';
import { assigned, member, withSpread } from './members.js';
import { keyTest } from './object-tests.js';
import { allOf, later } from './promises.js';

/** They give the same value in another form. */
const CONVERSIONS = words(`
  String Number BigInt parseInt Number.parseInt parseFloat decodeURIComponent decodeURI atob structuredClone
  Object.freeze Promise.resolve JSON.parse JSON.stringify URL URLSearchParams Headers
`);
const SAME_TEXT = words(`
  toString toHexString toJSON toObject valueOf trim trimStart trimEnd toLowerCase toUpperCase normalize
  replace replaceAll substring substr slice
`);

const DATA_KINDS = words('input session column constant fresh row size');

/** A function of the language or the platform. Nothing, for one that may be anything. */
export function globalCall(run: Activation, { at, args }: Made, name: string): Origin | undefined {
  const [first = UNDEFINED, second] = args;
  if (CONVERSIONS.has(name))
    return first.kind === 'constant' && name !== 'Promise.resolve' ? unknown(at) : first;
  if (name.startsWith('console.')) return UNDEFINED;
  switch (name) {
    case 'Boolean':
      return answer(truthOf(first, true), truthOf(first, false));
    case 'Promise.all':
      return allOf(first);
    case 'Promise.reject':
      return later(run, () => {
        run.stop();
        return UNDEFINED;
      });
    case 'process.exit':
      run.stop();
      return UNDEFINED;
    case 'Array.isArray':
      return mapOptions(first, ({ kind }) =>
        kind === 'list' ? TRUE : /^(?:struct|row|constant)$/.test(kind) ? FALSE : unknown(at),
      );
    case 'Set':
    case 'Map':
      return run.link.isStatic && args.length === 0
        ? unknown(at)
        : listWith(asList(first), { identity: {}, isMap: name === 'Map' });
    case 'Array.from':
      return second
        ? mapped(run, at, asList(first), second)
        : listWith(asList(first), { identity: {}, isMap: false });
    case 'Object.assign': {
      const merged = args.slice(1).reduce((target, source) => assigned(run, target, source), first);
      if (at.args[0]) replace(run, at.args[0], first, merged);
      return merged;
    }
    case 'Object.fromEntries':
      return first.kind === 'input' ? first : fromEntries(run, first, at);
    case 'Object.entries':
      return first.kind === 'input' || first.kind === 'struct'
        ? list([exactList([keyOf(first, at), unknown(at, args)])])
        : unknown(at, args);
    case 'Object.keys':
      return first.kind === 'struct' && first.spreads.length === 0
        ? list([...first.fields.keys()].map(constant))
        : list([keyOf(first, at)]);
    case 'Object.values':
      return first.kind === 'struct' && first.spreads.length === 0
        ? list([...first.fields.values()])
        : unknown(at, args);
    case 'Object.hasOwn':
      return keyTest(first, textOf(second)) ?? unknown(at, args);
    case 'crypto.randomUUID':
      return { kind: 'fresh' };
  }
  if (!CALLBACK_GLOBALS.has(name) && name !== 'setInterval')
    return /^(?:Math|Object|Array|Number|Date|Buffer|Reflect)\b|Error$/.test(name)
      ? unknown(at, args)
      : undefined;
  for (const callback of run.link.isStatic
    ? []
    : args.filter(({ kind }) => kind === 'closure' || kind === 'next'))
    later(run, () => callBack(run, at, callback, [unknown(at), unknown(at)]));
  return unknown(at, args);
}

function fromEntries(run: Activation, pairs: Origin, at: Made['at']): Origin {
  const source = copiedBy(member(run, oneOf(asList(pairs).items), '0'));
  return source ? withSpread(run, struct(), source) : struct([], [unknown(at, [pairs])]);
}

/** A method of a list, a string, or of input such as a form. Nothing, if it may be the project's own. */
export function builtInMethod(run: Activation, made: Made): Origin | undefined {
  const { at, args } = made;
  const receiver = made.receiver!;
  const { kind } = receiver;
  // A step on a query that is still being built.
  if (receiver.kind === 'pending' && receiver.run) return receiver;
  if (kind === 'list') return listMethod(run, made, receiver) ?? unknown(at, [receiver, ...args]);
  const isData = DATA_KINDS.has(kind);
  if (isData && SAME_TEXT.has(at.name) && rewrap(at).parent.kind !== 'element')
    return kind === 'constant' ? unknown(at) : receiver;
  if (kind === 'input' && at.name === 'split') return list([receiver]);
  const key =
    isData && args.length === 1 && /^(?:get|getAll|has)$/.test(at.name) ? textOf(args[0]) : undefined;
  if (key !== undefined && (kind === 'input' || kind === 'row' || kind === 'session'))
    return member(run, receiver, key);
  if (kind === 'input' && /^(?:json|text|entries|clone|safeJson)$/.test(at.name)) return receiver;
  // An id that is an object is compared by a method: `row.tenantId.equals(tenantId)`.
  if (COMPARISONS.has(at.name)) return undefined;
  const mayBeList = isData || (kind === 'unknown' && takesFunction(at.name, args));
  const result = mayBeList && kind !== 'row' ? listMethod(run, made, asList(receiver)) : undefined;
  if (result ?? (kind === 'definition' && /^(?:includes|has)$/.test(at.name)))
    return result ?? oneOf([TRUE, FALSE]);
  return kind === 'input' || kind === 'column' || kind === 'constant'
    ? unknown(at, [receiver, ...args])
    : undefined;
}

/** `items.map(fn)` is a list's on any receiver, where `users.find(id)` may be a service's. */
function takesFunction(name: string, [first]: Origin[]): boolean {
  return (
    name === 'includes' ||
    first?.kind === 'closure' ||
    (name === 'filter' && first?.kind === 'unknown' && first.name === 'Boolean')
  );
}
