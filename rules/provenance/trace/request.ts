import { RAW_PART } from '../../adapters/origins/vocabulary.js';
import { remember } from '../../support/collections.js';
import { mapOptions } from '../origins/choices.js';
import { truthOf } from '../origins/conditions.js';
import { namedMember, struct } from '../origins/containers.js';
import { all, ALWAYS, factsSince } from '../origins/fact.js';
import {
  constant,
  FALSE,
  instanceOf,
  NEXT,
  pending,
  REQUEST,
  session,
  textOf,
  TRUE,
  UNDEFINED,
  unknown,
  type Marker,
  type Origin,
  type Struct,
} from '../origins/origin.js';
import type { Activation } from './activation.js';
import type { Made } from './calls.js';
import { assigned, member, withFields } from './members.js';

/** The request as it arrives, before any code has set a slot on it. */
const BARE_REQUEST: Marker = { kind: 'request' };

/** A slot that no program can name: whether a response has been sent. */
export const ANSWERED = '#answered';

export function emptySlots(): Struct {
  return struct([[ANSWERED, FALSE]], [BARE_REQUEST]);
}

/** A member of the request that no code in sight has set. */
export function unsetSlot(run: Activation, name: string): Origin {
  const { trace } = run;
  const { sources } = run.services;
  const part = sources.partOf('input', name);
  // `parsedInput` is `input` by another name, and has passed the same schemas.
  if (part) return part === name || RAW_PART.test(name) ? trace.input(part) : member(run, REQUEST, part);
  if (sources.has('holders', name)) return REQUEST;
  if (name === 'next') return NEXT;
  const method = name === 'method' && /^(?:GET|POST|PUT|PATCH|DELETE)(?= \/)/.exec(trace.label);
  if (method) return constant(method[0]);
  return remember(trace.slots, name, (): Origin => {
    if (!sources.isSessionSlot(name)) return unknown(undefined, [], name);
    if (trace.isInputSlot(name)) return trace.input(name);
    trace.sessionFrom.add('slot');
    return session(name);
  });
}

export function respond(run: Activation, values: readonly Origin[], isFinal = true): Origin {
  for (const value of values) run.expose(value);
  if (isFinal) withFields(run, REQUEST, [[ANSWERED, TRUE]]);
  return instanceOf('Response');
}

/** A method of `req`, `res` or a context. Nothing, for one that the project may have added. */
export function requestMethod(run: Activation, { at, args }: Made): Origin | undefined {
  const { sources } = run.services;
  const { name } = at;
  const [first, second] = args;
  const key = textOf(first);
  const part = sources.partOf('input', name);
  // `c.req.json()` reads, and `c.json(value)` answers.
  const isReading = !first || (key !== undefined && !second && !sources.has('responses', name));
  if (part && isReading) {
    const whole = run.trace.input(part);
    return key === undefined ? whole : namedMember(whole, key);
  }
  if (sources.has('responses', name) || name === 'redirect' || name === 'sendStatus')
    return respond(run, args);
  if (sources.has('holders', name) || /^(?:status|code|type|header|setHeader|cookie)$/.test(name))
    return REQUEST;
  if (name === 'throw') run.stop();
  else if (name === 'assert') run.assume(truthOf(first ?? UNDEFINED, true));
  else if (name === 'valid' && key) return validatedPart(run, sources.partOf('input', key) ?? 'body');
  else if (name === 'set' && key && second) return withFields(run, REQUEST, [[key, second]]);
  else if (name === 'get' && key)
    return key.includes('-') ? namedMember(run.trace.input('headers'), key) : member(run, REQUEST, key);
  else return undefined;
  return UNDEFINED;
}

/** What a validator has made of one part of the request, or else the part itself with keys that are not known. */
function validatedPart(run: Activation, part: string): Origin {
  const value = member(run, REQUEST, part);
  if (value.kind === 'input') run.trace.filtered.add(value);
  return value;
}

/** `next()`. A procedure's middleware hands on a context, and Express's an error. */
export function passOn(run: Activation, [given]: readonly Origin[]): Origin {
  const isError = given && given.kind !== 'struct' && given.kind !== 'request' && given.kind !== 'constant';
  if (isError) return UNDEFINED;
  let { slots } = run;
  for (const [name, value] of given?.kind === 'struct' ? given.fields : []) {
    if (run.services.sources.has('holders', name))
      slots = mapOptions(slots, (each) => assigned(run, each, value));
  }
  run.passes.push({ when: all(factsSince(run.path)), slots });
  return pending(unknown(undefined), ALWAYS);
}
