import { CHECK_NAME } from '../../adapters/origins/vocabulary.js';
import type { Invocation } from '../../calls/flow/frame.js';
import { descendants } from '../../facts/children.js';
import type { Expr, Fn, Node, Ref, This } from '../../facts/syntax.js';
import { LIMITS } from '../../model/limits.js';
import { COMMON_METHODS } from '../../program/built-ins.js';
import { functionName, isInside, isModule, thisOwner, unwrap } from '../../program/nodes.js';
import { append, NO_ITEMS, unique } from '../../support/collections.js';
import { derive } from '../../support/tracking/derive.js';
import { choice, optionsOf, withoutStandIn } from '../origins/choices.js';
import { presenceOf } from '../origins/conditions.js';
import { exactList, list } from '../origins/containers.js';
import { all, factsSince, NEVER } from '../origins/fact.js';
import {
  closed,
  pending,
  UNDEFINED,
  unknown,
  type Binding,
  type Closure,
  type Origin,
} from '../origins/origin.js';
import { carries, holdsCode, Trait } from '../origins/traits.js';
import { Activation } from './activation.js';
import { replace } from './assignments.js';
import type { Contract } from './contract.js';
import type { Given } from './contracts.js';
import { evaluate } from './expressions.js';
import { execute } from './statements.js';
import { Variables } from './variables.js';

/** The variables of enclosing functions that a function uses. */
const freeIn = derive(
  (fn: Fn): Binding[] => {
    const uses = descendants(
      fn,
      (node: Node): node is Ref | This => node.kind === 'ref' || node.kind === 'this',
    );
    return unique(
      uses.flatMap((use): Binding[] => {
        const owner = use.kind === 'ref' ? use.variable.owner : thisOwner(use);
        const isFree = !isInside(owner, fn) && (!isModule(owner) || use.kind !== 'ref');
        return isFree ? [use.kind === 'ref' ? use.variable : 'this'] : [];
      }),
    );
  },
  { weak: true },
);

/** A function that is not `async` may still hand back the promise of a call. */
function mayWait({ returned, returns }: Fn): boolean {
  if (returns) return returns.kind === 'name' && /Promise|Effect/.test(returns.name);
  return returned.some((value) => value.kind === 'call' && !COMMON_METHODS.has(value.name));
}

export function closureOf(run: Activation, fn: Fn): Closure {
  if (run.link.isStatic && isModule(fn.owner)) return closed(fn);
  const captured = new Map<Binding, Origin>();
  for (const binding of freeIn(fn)) {
    const value = run.get(binding);
    if (value) captured.set(binding, value);
  }
  return closed(fn, captured, run);
}

/** A call of one function, in origins and as it is written. */
interface Application {
  closure: Closure;
  args: readonly Origin[];
  self?: Origin | undefined;
  /** Missing where a framework makes the call. */
  invocation?: Invocation | undefined;
}

/** Applies a function's contract to the caller, and gives its result. */
export function apply(run: Activation, application: Application): Origin {
  const { closure, args, self, invocation } = application;
  const { fn } = closure;
  const { trace } = run;
  const at = invocation?.at ?? fn;
  const repeats = trace.stack.reduce((count, other) => count + Number(other === fn), 0);
  // The rounds so far have shown what a recursive function does.
  if (repeats >= (closure.captured.size > 0 ? LIMITS.tracedRecursion : 1)) return unknown(at, args);
  if (trace.steps <= Math.max(0, trace.share?.end ?? 0) || trace.stack.length >= LIMITS.tracedDepth) {
    // What is given no input has none to lose, and its queries are judged from their own side.
    if (trace.steps <= 0 || trace.share?.hasInput !== false) trace.cutAt ??= trace.share?.fn ?? at;
    run.assume({
      kind: 'doubt',
      of: args,
      reason: `${functionName(fn)} lies past the bounds of the analysis`,
      at,
    });
    return unknown(at, args);
  }

  const isIdle =
    !fn.async &&
    !!fn.name &&
    !!invocation &&
    trace.stepsAtQuery - trace.steps > LIMITS.idleSteps &&
    !mayWait(fn);
  if (isIdle) {
    if (args.some((arg) => carries(arg, Trait.session)))
      run.assume({ kind: 'doubt', of: args, reason: `${functionName(fn)} was not read`, at });
    return unknown(at, args);
  }

  const homes = closure.home ? homesFrom(run, closure.home) : NO_ITEMS;
  const sharesVariables = homes.length > 0;
  const variables = new Variables();
  closure.captured.forEach((origin, binding) => variables.set(binding, origin));
  for (const binding of sharesVariables ? freeIn(fn) : NO_ITEMS) {
    const origin = run.get(binding);
    if (origin) variables.set(binding, origin);
  }
  if (self && !fn.arrow) variables.set('this', self);
  variables.set('slots', run.slots);

  const { isStatic } = run.link;
  const given: Given = { origins: [...args, ...variables.save()], isStatic };
  const { share } = trace;
  if (invocation && closure.captured.size === 0 && !args.some(holdsCode))
    trace.share ??= {
      fn,
      end: trace.steps - trace.callSteps,
      hasInput: [...args, self ?? UNDEFINED].some((part) => carries(part, Trait.input | Trait.row)),
    };
  const contract =
    trace.contracts.find(fn, given) ??
    trace.contracts.add(
      given,
      contractOf(new Activation(trace, fn, variables, { caller: run, invocation, homes, isStatic }), args),
    );
  trace.share = share;
  trace.noteValues(fn, invocation?.at, contract.values);
  if (invocation && !isStatic && !trace.followed.get(at)?.includes(fn)) append(trace.followed, at, fn);

  if (contract.events.length > 0)
    run.events.push({
      kind: 'inner',
      path: run.path,
      hop: invocation && { kind: 'call', fn, at, args: invocation.args, receiver: invocation.receiver },
      contract,
    });
  for (const { when, slots } of contract.passes)
    run.passes.push({ when: invocation ? all([...factsSince(run.path), when]) : when, slots });
  for (const { binding, value } of contract.changes) {
    const position =
      typeof binding === 'object' && binding.owner === fn ? fn.parameters.indexOf(binding.parameter!) : -1;
    if (position >= 0) writeBack(run, invocation?.args?.[position], value);
    else if (binding === 'this' && !fn.arrow) writeBack(run, invocation?.receiver, value);
    else if (binding === 'slots' || (sharesVariables && run.get(binding))) {
      run.set(binding, value);
      run.mutated.add(binding);
    }
  }
  run.hasLooseEnd ||= contract.hasLooseEnd;
  if (contract.hasLooseEnd && CHECK_NAME.test(fn.name))
    run.assume({
      kind: 'doubt',
      of: args,
      reason: `${fn.name} could not be read to its end`,
      at,
      helper: fn.name,
    });
  if (fn.async) return pending(contract.returns, contract.ensures);
  run.assume(contract.ensures);
  return fn.parent.kind === 'class'
    ? (contract.changes.find(({ binding }) => binding === 'this')?.value ?? self ?? contract.returns)
    : contract.returns;
}

/** The activations whose variables a closure shares: its home and those around that, if it is run from within it. */
function homesFrom(run: Activation, home: object): readonly object[] {
  const { homes } = run.link;
  if (home === run) return [run, ...homes];
  return homes.includes(home) ? homes.slice(homes.indexOf(home)) : NO_ITEMS;
}

/** Gives the caller the new version of an object that it handed over, alone or inside `{ list }`. */
function writeBack(run: Activation, given: Expr | undefined, value: Origin): void {
  const place = given && unwrap(given);
  if (place?.kind !== 'object')
    return place && replace(run, place, run.values.get(place) ?? UNDEFINED, value);
  for (const property of place.properties) {
    const field =
      property.kind === 'property' && value.kind === 'struct' ? value.fields.get(property.name) : undefined;
    if (field) writeBack(run, property.value, field);
  }
}

function contractOf(run: Activation, args: readonly Origin[]): Contract {
  const { fn, trace } = run;
  trace.stack.push(fn);
  trace.noteValues(fn, run.link.invocation?.at, run.values);
  run.assume(run.services.declared.grantedTo(fn));
  const granted = run.path;
  bindParameters(run, args);
  const start = run.save();
  start.path = granted;
  execute(run, fn.body);
  const explicit = run.returns.length;
  if (!run.isDead) run.returns.push(run.save());
  for (const finish of run.unfinished) finish();
  trace.stack.pop();

  const isShared = (binding: Binding): boolean =>
    typeof binding === 'string' || binding.owner !== fn || (!!binding.parameter && run.mutated.has(binding));
  // Returning narrows nothing for the caller, who goes on from every return.
  start.narrowings! += explicit;
  const returned = run.merge(start, run.returns, isShared);
  const changed = run.changedSince(start).filter(isShared);
  const isGenerator = run.yields.length > 0 && returned === UNDEFINED;
  return {
    fn,
    returns: isGenerator ? list(run.yields) : withoutStandIn(returned),
    ensures: run.isDead ? NEVER : all(factsSince(run.path, granted)),
    changes: changed.map((binding) => ({ binding, value: run.get(binding)! })),
    passes: run.passes,
    events: run.events,
    hasLooseEnd: run.hasLooseEnd,
    values: run.values,
  };
}

function bindParameters(run: Activation, args: readonly Origin[]): void {
  const { parameters, unit } = run.fn;
  parameters.forEach((parameter, position) => {
    const variable = unit.variable(parameter.slot);
    let value = parameter.rest ? exactList(args.slice(position)) : (args[position] ?? UNDEFINED);
    if (parameter.default) {
      const given = value;
      const present = (): Origin => choice(optionsOf(given).filter(({ origin }) => origin !== UNDEFINED));
      const isMissing = given.kind === 'constant' ? given === UNDEFINED : undefined;
      const fallback = (): Origin => evaluate(run, parameter.default!);
      if (isMissing ?? given.kind === 'choice')
        value = isMissing
          ? fallback()
          : run.fork([presenceOf(given, true), present], [presenceOf(given, false), fallback]);
    }
    if (value.kind === 'unknown') value.name ||= parameter.name;
    if (variable) run.set(variable, value);
  });
}
