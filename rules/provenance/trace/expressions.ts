import { MODE } from '../../adapters/origins/vocabulary.js';
import { nameOf } from '../../facts/names.js';
import type { Expr, Index, Member, ObjectLiteral, Operation, Template } from '../../facts/syntax.js';
import { unwrap } from '../../program/nodes.js';
import { remember } from '../../support/collections.js';
import { choice, choiceOf, mapOptions, oneOf, optionsOf } from '../origins/choices.js';
import { answer, equalityOf, orderOf, presenceOf, truthOf } from '../origins/conditions.js';
import { asList, concatenated, exactList, listWith, struct, structWith } from '../origins/containers.js';
import { ALWAYS, any, NEVER, type Fact } from '../origins/fact.js';
import { constant, textOf, UNDEFINED, unknown, type Origin } from '../origins/origin.js';
import type { Activation } from './activation.js';
import { assign } from './assignments.js';
import { call } from './calls.js';
import { closureOf } from './functions.js';
import { keyOf, noteUse } from './key-copies.js';
import { lookedUp } from './lists.js';
import { member, withFields, withSpread } from './members.js';
import { instanceTest, keyTest } from './object-tests.js';
import { awaited } from './promises.js';
import { outerVariable, staticValue } from './statics.js';

/** The origin of an expression, after its effects on the activation. */
export function evaluate(run: Activation, expr: Expr): Origin {
  run.trace.steps--;
  if (run.isDead) return UNDEFINED;
  const origin = originOf(run, expr);
  if (origin.kind === 'input') origin.at ??= expr;
  noteUse(origin, expr);
  run.values.add(expr, origin);
  return origin;
}

function originOf(run: Activation, expr: Expr): Origin {
  switch (expr.kind) {
    case 'literal':
      return constant(expr.value);
    case 'ref':
      return run.get(expr.variable) ?? outerVariable(run, expr.variable, expr);
    case 'member':
      return memberAt(run, expr);
    case 'call':
      return call(run, expr);
    case 'await':
      return awaited(run, evaluate(run, expr.value));
    case 'cast':
    case 'spread':
      return evaluate(run, expr.value);
    case 'assign':
      return assign(run, expr.target, evaluate(run, expr.value));
    case 'object':
      return objectAt(run, expr);
    case 'array':
      if (expr.items.every(({ kind }) => kind !== 'spread'))
        return exactList(expr.items.map((item) => evaluate(run, item)));
      return concatenated(
        expr.items.map((item) =>
          item.kind === 'spread' ? asList(evaluate(run, item)) : exactList([evaluate(run, item)]),
        ),
      );
    case 'operation':
      return operate(run, expr);
    case 'choice': {
      const test = expr.test ? evaluate(run, expr.test) : unknown(expr);
      return run.fork(
        [truthOf(test, true), () => evaluate(run, expr.then)],
        [truthOf(test, false), () => evaluate(run, expr.else)],
      );
    }
    case 'template':
      return templateAt(run, expr);
    case 'function':
      return closureOf(run, expr);
    case 'index':
      return indexAt(run, expr);
    case 'element':
      return oneOf(asList(evaluate(run, expr.value)).items);
    case 'rest':
      return restOf(run, evaluate(run, expr.value), expr.without);
    case 'this':
    case 'super':
      return run.get('this') ?? remember(run.trace.statics, 'this', () => unknown(undefined, [], 'this'));
    case 'global':
      return remember(run.trace.statics, expr.name, () => unknown(undefined, [], expr.name));
    case 'module':
      return run.services.program.imported(expr) ? { kind: 'definition', expr } : unknown(expr);
    case 'class':
      return { kind: 'definition', expr };
  }
}

function memberAt(run: Activation, expr: Member): Origin {
  const { declared, definitions } = run.services;
  if (expr.object.kind === 'module' && definitions.of(expr) !== expr) return staticValue(run, expr);
  const holder = evaluate(run, expr.object);
  if (declared.holdsSession(expr)) return declared.session(run, expr.name);
  const read = (option: Origin): Origin => {
    const value = member(run, option, expr.name);
    // `row?.id` is no row's id when there is no row.
    if (!expr.optional || option.kind !== 'row') return value;
    return choice([
      { when: truthOf(option, true), origin: value },
      { when: truthOf(option, false), origin: UNDEFINED },
    ]);
  };
  // Without `?.`, reading a member of nothing throws.
  const present = expr.optional || isInOptionalChain(expr) ? holder : withoutNothing(run, holder);
  return declared.marked(expr, mapOptions(present, read));
}

function isInOptionalChain({ object }: Member): boolean {
  let link: Expr = object;
  while (link.kind === 'call' || link.kind === 'index' || (link.kind === 'member' && !link.optional))
    link = link.kind === 'call' ? link.callee : link.object;
  return link.kind === 'member';
}

function withoutNothing(run: Activation, holder: Origin): Origin {
  if (holder.kind === 'row') run.suppose(truthOf(holder, true));
  if (holder.kind !== 'choice') return holder;
  const options = holder.options.filter(({ origin }) => origin.kind !== 'constant' || !!origin.value);
  return options.length > 0 && options.length < holder.options.length ? choiceOf(options) : holder;
}

function indexAt(run: Activation, expr: Index): Origin {
  const object = evaluate(run, expr.object);
  return mapOptions(evaluate(run, expr.key), (key) => {
    const name = textOf(key);
    if (name !== undefined) return member(run, object, name);
    return mapOptions(object, (holder) => {
      if (holder.kind === 'list' || holder.kind === 'input') return oneOf(asList(holder).items);
      return lookedUp(holder, key, expr) ?? unknown(expr, [holder, key]);
    });
  });
}

function objectAt(run: Activation, expr: ObjectLiteral): Origin {
  let made = struct();
  for (const property of expr.properties) {
    const value = property.value ? evaluate(run, property.value) : UNDEFINED;
    if (property.kind !== 'property') {
      made = withSpread(run, made, value);
      continue;
    }
    const name = property.key ? textOf(evaluate(run, property.key)) : property.name;
    if (name === undefined) made = structWith(made, { spreads: [...made.spreads, unknown(expr, [value])] });
    else {
      // No other version of it has been seen yet, so it may be filled in place.
      (made.fields as Map<string, Origin>).set(name, property.accessor ? unknown(property, [], name) : value);
      (made.copied as Set<string> | undefined)?.delete(name);
    }
  }
  return made;
}

function restOf(run: Activation, whole: Origin, without: string[]): Origin {
  return mapOptions(whole, (holder) =>
    holder.kind === 'list'
      ? listWith(holder, { isExact: false, whenEmpty: ALWAYS })
      : withFields(
          run,
          withSpread(run, struct(), holder),
          without.map((name) => [name, UNDEFINED]),
        ),
  );
}

function templateAt(run: Activation, expr: Template): Origin {
  const values = expr.values.map((value) => evaluate(run, value));
  const texts = values.map((value) =>
    value.kind === 'constant' && typeof value.value === 'string' ? value.value : undefined,
  );
  if (!texts.includes(undefined))
    return constant(expr.parts.reduce((text, part, at) => text + texts[at - 1]! + part));
  if (values.length === 1 && expr.parts.join('') === '') return values[0]!;
  return values.some(({ kind }) => kind === 'fresh') ? { kind: 'fresh' } : unknown(expr, values);
}

function operate(run: Activation, expr: Operation): Origin {
  const { operator, operands, loose } = expr;
  if (operator === '&&' || operator === '||' || operator === '??' || operator === 'default')
    return shortCircuit(run, expr, 0);
  if (operator === 'delete' && operands[0]) return assign(run, unwrap(operands[0]), UNDEFINED);
  const values = operands.map((operand) =>
    (operand.kind as string) === 'yield' ? yielded(run, operand) : evaluate(run, operand),
  );
  const [left = UNDEFINED, right = UNDEFINED] = values;
  switch (operator) {
    case '!':
      return answer(truthOf(left, false), truthOf(left, true));
    case '<':
      return answer(orderOf(left, right, true), orderOf(left, right, false));
    case '==':
    case '!=': {
      // Only what is deployed can be reached by another tenant.
      const tested = nameOf(unwrap(operands[0]!)) === MODE.setting ? constant(MODE.deployed) : left;
      const [equal, unequal] = typeTest(run, expr, right) ?? [
        equalityOf(tested, right, true, loose),
        equalityOf(tested, right, false, loose),
      ];
      return operator === '==' ? answer(equal, unequal) : answer(unequal, equal);
    }
    case ',':
      return values.at(-1)!;
    default:
      if ((operands[0]?.kind as string) === 'yield') return left;
      return bySymbol(expr, left, right) ?? unknown(expr, values);
  }
}

function bySymbol(expr: Operation, left: Origin, right: Origin): Origin | undefined {
  switch (expr.symbol) {
    case 'plus':
      return left.kind === 'constant' ? undefined : left;
    case 'minus':
      return left.kind === 'constant' && left.value === 1 ? constant(-1) : undefined;
    case 'keys':
      return keyOf(left, expr);
    case 'in':
      return keyTest(right, textOf(left));
    case 'instanceof':
      return instanceTest(left, nameOf(unwrap(expr.operands[1]!)));
    default:
      return undefined;
  }
}

/** In a generator that drives effects, `yield*` is an `await`. */
function yielded(run: Activation, { value }: Expr & { value?: unknown }): Origin {
  const origin = value ? awaited(run, evaluate(run, value as Expr)) : UNDEFINED;
  run.yields.push(origin);
  return origin;
}

/** `typeof value === 'string'`: what holds if it does, and if it does not. */
function typeTest(run: Activation, { operands: [left] }: Operation, right: Origin): [Fact, Fact] | undefined {
  const type = textOf(right);
  const tested = left?.kind === 'operation' && left.symbol === 'typeof';
  const value = tested ? run.values.get(left.operands[0]!) : undefined;
  if (!value || type === undefined) return undefined;
  if (type === 'undefined') return [presenceOf(value, false), presenceOf(value, true)];
  const matches = (origin: Origin): boolean | undefined => {
    if (origin.kind === 'constant') return typeof origin.value === type;
    if (origin.kind === 'closure') return type === 'function';
    return /^(?:struct|list|row|request)$/.test(origin.kind) ? type === 'object' : undefined;
  };
  const unless = (wrong: boolean): Fact =>
    any(optionsOf(value).map(({ when, origin }) => (matches(origin) === wrong ? NEVER : when)));
  if (value.kind !== 'input' || type === 'object') return [unless(false), unless(true)];
  // What a schema has passed is of its type, or absent.
  const otherwise = value.validated ? presenceOf(value, false) : ALWAYS;
  value.isTypeChecked = true;
  return [presenceOf(value, true), otherwise];
}

function shortCircuit(run: Activation, expr: Operation, position: number): Origin {
  const { operator, operands } = expr;
  if (position >= operands.length) return UNDEFINED;
  const left = evaluate(run, operands[position]!);
  if (position === operands.length - 1) return left;
  // Middleware for many routes tries `params.id || body.id`, and this route's path has no such parameter.
  const isForeignParam =
    operator !== '&&' &&
    left.kind === 'input' &&
    left.holder?.name === 'params' &&
    run.trace.lacksParam(left.name);
  if (isForeignParam) return shortCircuit(run, expr, position + 1);
  const test = operator === '&&' || operator === '||' ? truthOf : presenceOf;
  const stops = operator !== '&&';
  const kept = (): Origin => {
    const options = optionsOf(left).filter(({ origin }) => test(origin, stops) !== NEVER);
    // What `&&` stops at is falsy, and no more than that.
    return stops ? choice(options) : left.kind === 'constant' ? left : constant(false);
  };
  return run.fork(
    [test(left, stops), kept],
    [test(left, !stops), () => shortCircuit(run, expr, position + 1)],
  );
}
