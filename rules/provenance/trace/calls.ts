import { CHECK_NAME, LOG_NAME, SIGNATURE_CHECK } from '../../adapters/origins/vocabulary.js';
import { invocationOf } from '../../calls/flow/calls.js';
import { descendants } from '../../facts/children.js';
import type { Call, Class, Expr } from '../../facts/syntax.js';
import { LIMITS } from '../../model/limits.js';
import { PROMISE_METHODS } from '../../program/built-ins.js';
import { globalName, holderName, rewrap, unwrap } from '../../program/nodes.js';
import { gather } from '../../support/collections.js';
import { optionsOf } from '../origins/choices.js';
import { asList, struct, structWith } from '../origins/containers.js';
import { ALWAYS, type Fact } from '../origins/fact.js';
import { closed, isNothing, UNDEFINED, unknown, type Closure, type Origin } from '../origins/origin.js';
import { isTracked } from '../origins/traits.js';
import type { Activation } from './activation.js';
import { builtInMethod, globalCall } from './built-ins.js';
import { dataCall, engineCall } from './data-calls.js';
import { isAsked } from './declared.js';
import { evaluate } from './expressions.js';
import { apply } from './functions.js';
import { member } from './members.js';
import { classMadeBy } from './object-tests.js';
import { passOver } from './passing-over.js';
import { chained } from './promises.js';
import { passOn, requestMethod } from './request.js';
import { targetsOf } from './targets.js';
import { schemaMadeBy } from './validation.js';
import { unreadCall } from './unread-calls.js';

/** A call whose receiver and arguments have been evaluated. */
export interface Made {
  at: Call;
  receiver: Origin | undefined;
  args: Origin[];
}

export function call(run: Activation, at: Call): Origin {
  const callee = unwrap(at.callee);
  const isMethod = callee.kind === 'member' && callee.object.kind !== 'module';
  if (isMethod && isLogging(at)) return UNDEFINED;
  const held = evaluate(run, isMethod ? callee.object : callee);
  const args = argumentsOf(run, at);
  if (run.isDead) return UNDEFINED;
  const made: Made = { at, receiver: isMethod ? held : undefined, args };
  const { declared } = run.services;
  const ordinary = (): Origin =>
    engineCall(run, made) ??
    inEach(run, held, (one) =>
      isMethod ? method(run, { at, receiver: one, args }) : invoke(run, made, one),
    );
  const result = (): Origin => dataCall(run, made, ordinary) ?? ordinary();
  if (declared.givesSession(at)) return declared.session(run, at.name);
  const value = declared.around(run, made, result);
  if (value.kind === 'unknown' && value.at === at && !value.holder)
    value.class = classMadeBy(at) ?? schemaMadeBy(run, at);
  if (!SIGNATURE_CHECK.test(at.name) || !isAsked(at)) return value;
  const reason = `${at.name} may verify who sent it`;
  return declared.whenPassed(run, at, { kind: 'doubt', of: args, reason, at, helper: at.name }, value);
}

/** `logger.warn(...)`, whose code is long and never matters, unless an argument waits for something. */
function isLogging(at: Call): boolean {
  return (
    LOG_NAME.test(at.name) &&
    /^_?(?:\w*[lL]og(?:ger)?|console)$/.test(holderName(at.callee)) &&
    descendants(at, (node): node is Expr => node.kind === 'await').length === 0
  );
}

function argumentsOf(run: Activation, at: Call): Origin[] {
  const { definitions } = run.services;
  // A package is given large objects at the top level, as for a schema, and only its functions can matter.
  const skipsData = run.link.isStatic && at.args.every(isPlainData) && !definitions.functionOf(at.callee);
  if (skipsData) return [];
  return gather(at.args, (arg) => {
    const value = evaluate(run, arg);
    return arg.kind === 'spread' ? asList(value).items : value;
  });
}

function isPlainData(arg: Expr): boolean {
  return (
    arg.kind === 'object' &&
    !arg.properties.some((item) => item.kind === 'property' && /^(?:middleware|sources)$/.test(item.name)) &&
    arg.properties.length > 2
  );
}

/** Runs something once for each option of a choice. */
function inEach(run: Activation, held: Origin, work: (option: Origin) => Origin): Origin {
  if (held.kind !== 'choice') return work(held);
  const present = held.options.filter(({ origin }) => !isNothing(origin));
  // Options that hold no code all lead to the same function, which is then run once.
  const isUniform = present.every(
    ({ origin: { kind } }) => kind === 'unknown' || kind === 'session' || kind === 'definition',
  );
  if (isUniform && present.length > 1) return work(unknown(undefined, [held]));
  return run.fork(
    ...held.options.map(({ when, origin }): [Fact, () => Origin] => [
      when,
      () => (isNothing(origin) ? UNDEFINED : work(origin)),
    ]),
  );
}

function method(run: Activation, made: Made): Origin {
  const { at, args } = made;
  const receiver = made.receiver!;
  const global = globalName(at.callee);
  const special =
    (global ? globalCall(run, made, global) : undefined) ??
    (receiver.kind === 'request' ? requestMethod(run, made) : undefined);
  if (special) return special;
  if (receiver.kind === 'closure' && at.name === 'bind') return receiver;
  if (receiver.kind === 'closure' && (at.name === 'call' || at.name === 'apply')) {
    const rest = at.name === 'call' ? args.slice(1) : asList(args[1] ?? UNDEFINED).items;
    return apply(run, { closure: receiver, args: rest, self: args[0], invocation: { fn: receiver.fn, at } });
  }
  const isObject =
    receiver.kind === 'struct' || receiver.kind === 'definition' || receiver.kind === 'request';
  const isSuper = unwrap((unwrap(at.callee) as Expr & { object: Expr }).object).kind === 'super';
  const own = isObject && !isSuper ? member(run, receiver, at.name) : undefined;
  if (own && optionsOf(own).some(({ origin }) => isCallable(origin)))
    return inEach(run, own, (one) => invoke(run, made, one));
  if (PROMISE_METHODS.has(at.name)) return chained(run, at, receiver, args);
  return builtInMethod(run, made) ?? resolved(run, made);
}

function isCallable(origin: Origin): boolean {
  return origin.kind === 'closure' || origin.kind === 'next' || (origin.kind === 'unknown' && !!origin.wraps);
}

function invoke(run: Activation, made: Made, callee: Origin): Origin {
  const { at, receiver } = made;
  const global = globalName(at.callee);
  if (callee.kind === 'next') return passOn(run, made.args);
  // `({ getRawInput }) => getRawInput()`: a reader that was taken off the request.
  if (callee.kind === 'input' && !callee.holder && made.args.length === 0) return callee;
  if (callee.kind === 'definition' && callee.expr.kind === 'class') return construct(run, made, callee.expr);
  const closure =
    callee.kind === 'closure'
      ? callee
      : callee.kind === 'unknown' && !receiver
        ? callee.wraps?.at(-1)
        : undefined;
  if (closure && !closure.fn.bodiless) return enter(run, made, closure, closure === callee);
  return (global ? globalCall(run, made, global) : undefined) ?? resolved(run, made);
}

function enter(run: Activation, { at, args, receiver }: Made, closure: Closure, isDirect = true): Origin {
  const { fn } = closure;
  // A component that cannot wait runs no query, and what it is given goes to the browser.
  if (at.form === 'jsx' && !fn.async) return unknown(at, args);
  const passedOver = passOver(run, { at, args, receiver }, closure);
  if (passedOver) return passedOver;
  const self = at.name === 'super' ? run.get('this') : receiver?.kind === 'struct' ? receiver : undefined;
  const result = apply(run, {
    closure,
    args,
    self,
    invocation: isDirect ? invocationOf(fn, at, at.callee) : { fn, at },
  });
  // A check that is put together for a package to run, as a policy of Effect's is.
  const isHandedOn =
    result.kind === 'unknown' && rewrap(at).parent.kind === 'call' && CHECK_NAME.test(at.name);
  if (isHandedOn && args.some(isTracked))
    run.assume({ kind: 'doubt', of: args, reason: `${at.name} is run by a package`, at, helper: at.name });
  return result;
}

/** An instance is followed only if it may hold something of the request. Others are known by their types. */
function construct(run: Activation, { at, args }: Made, made: Class): Origin {
  const isEntity = args.length === 0 && made.properties.every(({ value }) => value?.kind !== 'function');
  if (run.link.isStatic || !(isEntity || args.some(isTracked))) return unknown(at, args);
  const closure = closed(made.construct);
  return apply(run, {
    closure,
    args,
    self: structWith(struct(), { class: made }),
    invocation: { fn: made.construct, at, args: at.args },
  });
}

/** A call that the trace's own values do not settle: by declared types and value flow, or else as unread code. */
function resolved(run: Activation, made: Made): Origin {
  const targets = run.link.isStatic ? [] : targetsOf(run.services, made.at);
  if (targets.length === 0 || targets.length > LIMITS.tracedTargets)
    return unreadCall(run, made, targets.length > 0);
  const arms = targets.map((fn): [Fact, () => Origin] => [ALWAYS, () => enter(run, made, closed(fn))]);
  // A base method that only throws is there to be overridden, by code that may be out of sight.
  return targets.length === 1 && targets[0]!.body[0]?.kind !== 'throw'
    ? arms[0]![1]()
    : run.fork(
        ...arms,
        ...(targets.length === 1
          ? [[ALWAYS, () => unreadCall(run, made, true)] as [Fact, () => Origin]]
          : []),
      );
}

/** Runs a function on behalf of a built-in or a package. */
export function callBack(run: Activation, at: Call, callback: Origin, args: Origin[]): Origin {
  return inEach(run, callback, (one) => {
    if (one.kind === 'next') return passOn(run, []);
    const closure = one.kind === 'closure' ? one : one.kind === 'unknown' ? one.wraps?.at(-1) : undefined;
    if (closure) return apply(run, { closure, args, invocation: { fn: closure.fn, at } });
    const isConversion =
      one.kind === 'unknown' && /^(?:String|Number|Boolean|BigInt|parseInt)$/.test(one.name);
    return isConversion ? args[0]! : unknown(at, args);
  });
}
