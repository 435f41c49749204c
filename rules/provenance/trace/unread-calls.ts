import * as known from '../../adapters/origins/vocabulary.js';
import type { Call } from '../../facts/syntax.js';
import { chainNames, dottedName, rewrap, unwrap } from '../../program/nodes.js';
import { gather, NO_ITEMS } from '../../support/collections.js';
import { mapOptions, optionsOf } from '../origins/choices.js';
import { answer, equalityOf, isEvidence, truthOf } from '../origins/conditions.js';
import { asList, list, listWith, namedMember } from '../origins/containers.js';
import { all, ALWAYS, any, NEVER, type Fact } from '../origins/fact.js';
import {
  ingredientsOf,
  REQUEST,
  textOf,
  UNDEFINED,
  unknown,
  type Origin,
  type Pending,
} from '../origins/origin.js';
import { carries, isTracked, Trait } from '../origins/traits.js';
import type { Activation } from './activation.js';
import { replace } from './assignments.js';
import { isCacheFill, isCacheLookup } from './caches.js';
import { callBack, type Made } from './calls.js';
import { mapped } from './lists.js';
import { assigned, member, withFields, withSpread } from './members.js';
import { metadataCall } from './metadata.js';
import { keyTest } from './object-tests.js';
import { allOf, awaited, later } from './promises.js';
import { struct } from '../origins/containers.js';
import { resultCall } from './results.js';
import { storeCall } from './stores.js';
import { validatedCall } from './validation.js';

/** A call of a package, or of code that could not be found. `isOwn` says that it is the project's. */
export function unreadCall(run: Activation, made: Made, isOwn = false): Origin {
  const special =
    isOwn || run.link.isStatic
      ? undefined
      : (storeCall(run, made) ??
        metadataCall(run.trace, made.at) ??
        resultCall(made.at, made.receiver, made.args) ??
        fromSource(run, made) ??
        validatedCall(run, made) ??
        byName(run, made));
  if (special) return special;
  const { at, args, receiver } = made;
  if (!run.link.isStatic) run.assume(secretGate(at, args));
  const given = receiver ? [receiver, ...args] : args;
  const isWrapper =
    run.link.isStatic === true ||
    (known.WRAPPER_NAME.test(at.name) && rewrap(at) === at && at.parent.kind !== 'return');
  if (isWrapper) {
    const wraps = gather(given, (part) =>
      part.kind === 'closure' ? part : part.kind === 'unknown' ? (part.wraps ?? NO_ITEMS) : NO_ITEMS,
    );
    const wrapper = unknown(at, given);
    if (wraps.length > 0) wrapper.wraps = wraps;
    if (wrapper.wraps ?? run.link.isStatic) return wrapper;
  }
  const results = runCallbacks(run, made);
  const [result] = results;
  if (
    result &&
    args.includes(gather(args, callbacksIn)[0]!) &&
    run.services.adapters.callbacks.has(at.name) &&
    !isStep(at)
  )
    return result;
  if (at.name === '$transaction' && args[0]?.kind === 'list') return allOf(args[0]);

  // Unread code may or may not wait for the work that it is given, and pass its failure on.
  const started = (results.length > 0 ? [...results, ...given] : given).filter(
    (part) => part.kind === 'pending',
  );
  const work = all(started.map(({ ensures }) => ensures));
  if (work !== NEVER && isEvidence(work)) run.assume(any([work, truthOf(unknown(at, [], 'unread'), true)]));

  // What a store gives, as in `context.get('user.id')`, goes by its key.
  const name = at.name === 'get' ? textOf(args[0]) : undefined;
  const value = unknown(at, result ? [...given, ...results.map((each) => each.value)] : given, name);
  if (!given.some(isTracked) || isStep(at)) return value;
  if (args.some(isRow) && (isOwn || isVariable(run, at))) run.hasLooseEnd = true;
  const isWaitedFor = rewrap(at) !== at && at.parent.kind === 'await';
  if (isSent(at, isWaitedFor)) for (const arg of args) if (arg.kind !== 'closure') run.expose(arg);
  if (isOwn || mayCheck(at, given, isWaitedFor)) {
    const helper = dottedName(at.callee);
    const of = given.includes(REQUEST) ? undefined : given;
    run.assume({ kind: 'doubt', of, reason: `${helper} could not be read`, at, helper });
  }
  return value;
}

/** `bearerAuth({ token: process.env.CRON_SECRET })` admits only the platform's own callers. */
export function secretGate(at: Call, args: readonly Origin[]): Fact {
  const isGate =
    known.SECRET_GATES.has(at.name) &&
    args.some((arg) => carries(arg, Trait.secret) && !carries(arg, Trait.code));
  return isGate
    ? { kind: 'authority', reason: `${at.name} asks for one of the server's secrets`, at }
    : ALWAYS;
}

/** Runs the functions that unread code is given, on arguments of its own. What they establish is not kept. */
export function runCallbacks(run: Activation, { at, args }: Made): Pending[] {
  // A handler that is being registered runs for requests of its own.
  const isRunHere = (callback: Origin): boolean =>
    callback.kind !== 'closure' ||
    [...callback.captured.values()].some((value) => carries(value, Trait.data)) ||
    run.services.entries.of(callback.fn).length === 0;
  return gather(args, callbacksIn)
    .filter(isRunHere)
    .map((callback) => {
      const inner =
        callback.kind === 'closure' ? callback.fn.parameters.map(({ name }) => unknown(at, [], name)) : [];
      return later(run, () => callBack(run, at, callback, inner));
    });
}

/** A link in a query's chain, whose callback builds a condition. */
function isStep(at: Call): boolean {
  return (
    at.parent.kind === 'member' &&
    !/^(?:then|catch|finally)$/.test(at.parent.name) &&
    /where|having|modify|^\$(?:if|call)$|onConflict/i.test(at.name)
  );
}

function callbacksIn(arg: Origin): Origin[] {
  if (arg.kind === 'closure' || arg.kind === 'next') return [arg];
  return arg.kind === 'struct' ? [...arg.fields.values()].filter(({ kind }) => kind === 'closure') : NO_ITEMS;
}

/** Code that is waited for does input and output. Other code only computes, and its result is followed. */
function isSent(at: Call, isWaitedFor: boolean): boolean {
  const { name } = at;
  if (known.LOG_NAME.test(name) || known.CHECK_NAME.test(name) || isCacheFill(at)) return false;
  return isWaitedFor || /^(?:send|emit|write|publish|broadcast)/.test(name);
}

function isRow(origin: Origin): boolean {
  return optionsOf(origin).some((option) => option.origin.kind === 'row');
}

/** Whether what is called is held in a variable of the running code, and is no import. */
function isVariable(run: Activation, { callee }: Call): boolean {
  let root = unwrap(callee);
  while (root.kind === 'member' || root.kind === 'index') root = unwrap(root.object);
  return root.kind === 'ref' && run.get(root.variable)?.kind === 'unknown';
}

function mayCheck(at: Call, given: readonly Origin[], isWaitedFor: boolean): boolean {
  const hasCaller = given.some((part) => carries(part, Trait.session | Trait.request));
  const asksAboutRow = !/^(?:is|has)/.test(at.name) && given.some((part) => carries(part, Trait.row));
  if (chainNames(at.callee).some((name, position) => position < 2 && known.CHECK_NAME.test(name)))
    return (
      hasCaller ||
      isWaitedFor ||
      asksAboutRow ||
      given.filter(isRow).length > 1 ||
      /^(?:assert|ensure|require)/.test(at.name)
    );
  // A lookup by the caller and the client's id, in a library that has no adapter.
  const isLookup = isWaitedFor && /^(?:find|get|load|fetch|exists|count|query|select)/.test(at.name);
  return hasCaller && isLookup && !isCacheLookup(at);
}

/** Calls that adapters name as a source of input or of the session. */
function fromSource(run: Activation, { at, args, receiver }: Made): Origin | undefined {
  const { sources, declared } = run.services;
  const part = receiver ? undefined : sources.partOf('readers', at.name);
  if (part) {
    const key = args.map(textOf).find(Boolean);
    return key ? namedMember(run.trace.input(part), key) : run.trace.input(part);
  }
  if (sources.has('requests', receiver ? dottedName(at.callee) : at.name)) return REQUEST;
  if (!receiver && sources.has('exits', at.name) && at.parent.kind !== 'assign') {
    run.stop();
    return UNDEFINED;
  }
  if (!sources.has('signatures', at.name) && !sources.has('sessions', at.name)) return undefined;
  const inputs = [...ingredientsOf(args)].filter(({ kind }) => kind === 'input');
  if (sources.has('signatures', at.name)) {
    const vouched = all(
      inputs.map((of): Fact => ({ kind: 'vouched', of, reason: `${at.name} verifies its signature`, at })),
    );
    const claims = declared.session(run, at.name);
    const callback = args.at(-1);
    if (callback?.kind === 'closure')
      return later(run, () => callBack(run, at, callback, [unknown(at), claims]));
    return declared.whenPassed(run, at, vouched, claims);
  }
  // `getUser(id)` looks a user up, and `getUser(token)` signs one in.
  const isLookup = inputs.some((input) => input.kind === 'input' && /(?:^id|Id|email)$/.test(input.name));
  return isLookup ? undefined : declared.session(run, at.name);
}

/** Calls whose meaning is the same in every package that has them. */
function byName(run: Activation, { at, args, receiver }: Made): Origin | undefined {
  const { name } = at;
  const [first, second] = args;
  if (known.ID_MAKERS.test(name)) return { kind: 'fresh' };
  if (!first) return name === 'ObjectId' ? { kind: 'fresh' } : undefined;
  if (known.KEY_TESTS.has(name) && second)
    return keyTest(first, textOf(second)) ?? keyTest(second, textOf(first));
  const isAssertion = (): boolean => !receiver || chainNames(at.callee).includes('assert');
  if (known.ASSERTIONS.has(name) && isAssertion()) run.assume(truthOf(first, true));
  else if (second && known.EQUALITY_ASSERTIONS.has(name) && isAssertion())
    run.assume(equalityOf(first, second, true));
  else if (known.COMPARISONS.has(name))
    return answer(equalityOf(first, second ?? receiver ?? UNDEFINED, true), ALWAYS);
  else if (known.CONVERTERS.has(name)) return args.find(isTracked) ?? unknown(at, args);
  else if (known.LIST_HELPERS.has(name) && isTracked(first))
    return listWith(asList(first), { isExact: false });
  else if (name === 'chunk') return list([asList(first)], asList(first).whenEmpty, asList(first).whenFilled);
  else if (known.EACH_HELPERS.has(name) && second?.kind === 'closure')
    return allOf(mapped(run, at, asList(first), second));
  else if ((name === 'pick' || name === 'omit') && second) return projected(run, name, first, args.slice(1));
  else return entityMade(run, { at, args, receiver });
  return UNDEFINED;
}

function projected(
  run: Activation,
  name: 'pick' | 'omit',
  object: Origin,
  lists: Origin[],
): Origin | undefined {
  const keys = lists.flatMap((each) => (each.kind === 'list' ? each.items : each)).map(textOf);
  if (!keys.every((key) => key !== undefined)) return undefined;
  if (name === 'pick') return struct(keys.map((key) => [key, member(run, object, key)]));
  return withFields(
    run,
    withSpread(run, struct(), object),
    keys.map((key) => [key, UNDEFINED]),
  );
}

/** `repository.create(values)` and `repository.merge(entity, values)`, which copy fields and run no query. */
function entityMade(run: Activation, { at, args, receiver }: Made): Origin | undefined {
  const isMaker = run.services.adapters.libraries.some(({ repositories }) =>
    repositories?.makers?.includes(at.name),
  );
  if (!receiver || !isMaker || at.parent.kind === 'await') return undefined;
  const data = args.filter((arg) => optionsOf(arg).some(({ origin }) => origin.kind !== 'definition'));
  const [target, ...sources] = data;
  if (!target) return struct();
  if (sources.length === 0)
    return mapOptions(awaited(run, target), (each) =>
      each.kind === 'list' ? each : withSpread(run, struct(), each),
    );
  const merged = sources.reduce((object, source) => assigned(run, object, source), target);
  const written = at.args[args.indexOf(target)];
  if (written) replace(run, written, target, merged);
  return merged;
}
