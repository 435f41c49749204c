import { descendants } from '../../facts/children.js';
import type { Call, Fn, Node } from '../../facts/syntax.js';
import { gather } from '../../support/collections.js';
import { derive } from '../../support/tracking/derive.js';
import type { ValueServices } from '../services.js';
import { ITEM_METHODS, PASS_THROUGH, SAME_ITEMS } from '../../program/built-ins.js';
import { sourceOf } from '../../calls/flow/calls.js';
import type { Frame, Term } from '../../calls/flow/frame.js';
import { chainNames, globalName, receiverOf } from '../../program/nodes.js';
import { LIMITS } from '../../model/limits.js';
import { spread } from './bags.js';
import { returnsOf } from './control.js';
import type { Evaluation } from './evaluation.js';
import { ALWAYS, constant, emptyBag, opaque, under, type Reading } from './reading.js';

const sizeOf = derive((fn: Fn): number => descendants(fn, (node): node is Node => node !== fn).length, {
  weak: true,
});

/** Reads what a call gives: a helper's returns for these arguments, or what a built-in makes of its own. */
export function readCall(
  services: ValueServices,
  evaluation: Evaluation,
  call: Call,
  frame: Frame | undefined,
): Reading[] {
  const term = { expr: call, frame };
  const builtIn = readGlobal(evaluation, call, frame);
  if (builtIn) return builtIn;
  if (call.form || services.feedback.isEngineCall(call)) return [opaque(term)];
  const callees = services.flow.callees(term);
  if (callees.length === 0) return readMethod(services, evaluation, call, frame) ?? [opaque(term)];
  // With options in focus, all else in a function is passed over, and its length costs nothing.
  const isTooLong = ({ fn }: Frame): boolean =>
    typeof evaluation.focus !== 'function' && sizeOf(fn) > evaluation.effort.longest;
  if (callees.length > LIMITS.readCallees || callees.some(isTooLong)) return [opaque(term)];
  const readings = gather(callees, (callee) => readReturns(evaluation, callee));
  const isWhole = services.flow.targets(call, frame).length === 0 || services.flow.isSettled(call, frame);
  return isWhole ? readings : [...readings, opaque(term)];
}

function readReturns(evaluation: Evaluation, frame: Frame): Reading[] {
  const { fn, at, caller } = frame;
  // A recursive call adds nothing to what the other returns give, but for the changes that it makes on the way.
  for (let above = caller, repeats = 0; above; above = above.caller)
    if (above.fn === fn && ++repeats > 1) return [];
  if (fn.bodiless || fn.returned.some(({ parent }) => parent.kind === 'yield'))
    return [opaque({ expr: at, frame: caller })];
  const returns = returnsOf(fn);
  return gather(returns, ({ value, turns }) => {
    const when = returns.length > 1 ? evaluation.conditions(turns, frame) : [];
    if (when.some(({ test, holds }) => evaluation.truth(test) === !holds)) return [];
    return under(
      value ? evaluation.read({ expr: value, frame }) : [constant({ expr: at, frame: caller }, undefined)],
      when,
    );
  });
}

function readGlobal(evaluation: Evaluation, call: Call, frame: Frame | undefined): Reading[] | undefined {
  const name = globalName(call.callee) ?? '';
  const args = call.args.map((expr) => ({ expr, frame }));
  if (name === 'Object.assign') {
    return args.reduce(
      (bags, source) => spread(bags, evaluation.read(source)),
      [emptyBag({ expr: call, frame })],
    );
  }
  if (!args[0]) return undefined;
  if (name === 'Object.create' && args.length === 1)
    return spread([emptyBag({ expr: call, frame })], evaluation.read(args[0]));
  const isSame = name === 'String' || name === 'Array.from' || name === 'Set' || PASS_THROUGH.has(name);
  return isSame && !/^(?:Proxy|Object\.(?:create|defineProperty))$/.test(name)
    ? evaluation.read(args[0])
    : undefined;
}

function readMethod(
  services: ValueServices,
  evaluation: Evaluation,
  call: Call,
  frame: Frame | undefined,
): Reading[] | undefined {
  const { name, args } = call;
  const object = receiverOf(call);
  if (!object) return undefined;
  const receiver = (): Reading[] => evaluation.read({ expr: object, frame });
  const callback = args[0] && services.definitions.functionOf(args[0]);
  const inCallback = (): Frame =>
    services.flow.frames.of({ fn: callback!, at: call, source: sourceOf(call, 0) }, frame, frame);
  if (name === 'then' && callback) return readReturns(evaluation, inCallback());
  // A memo gives what its function stored in it, or nothing yet.
  const stores =
    name === 'get'
      ? call.owner.unit.calls
          .get('set')
          ?.filter(
            (set) =>
              set.owner === call.owner &&
              set.args[1] &&
              chainNames(set.callee).slice(1).join() === chainNames(object).join(),
          )
      : undefined;
  if (stores?.length)
    return gather(stores, ({ args: [, value] }) => evaluation.read({ expr: value!, frame }));
  if (name === 'catch' || name === 'finally') return receiver();
  if (name === 'map' && callback) {
    const items: Term[] = callback.returned.map((expr) => ({ expr, frame: inCallback() }));
    return [{ kind: 'list', node: call, frame, when: ALWAYS, items, unread: [] }];
  }
  // `find` and `get` are also how libraries query, so only a predicate or a position marks the built-in.
  if (ITEM_METHODS.has(name) && name !== 'get' && (callback ?? !name.startsWith('find')))
    return evaluation.items(receiver());
  if (!SAME_ITEMS.has(name) || name === 'entries' || name === 'values') return undefined;
  const readings = receiver();
  if (name !== 'concat') return readings;
  const lists = readings.filter((reading) => reading.kind === 'list');
  return lists.length === readings.length ? evaluation.append(lists, args, frame, true) : undefined;
}
