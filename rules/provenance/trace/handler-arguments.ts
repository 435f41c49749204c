import type { ParameterRole } from '../../adapters/adapter.js';
import { nameOf } from '../../facts/names.js';
import type { Fn } from '../../facts/syntax.js';
import type { Parameter } from '../../facts/type-syntax.js';
import { unwrap } from '../../program/nodes.js';
import { NEXT, REQUEST, textOf, UNDEFINED, unknown, type Origin } from '../origins/origin.js';
import type { Activation } from './activation.js';
import { apply } from './functions.js';
import { member } from './members.js';
import { awaited } from './promises.js';
import { evaluateStatically, staticValue } from './statics.js';
import { validated } from './validation.js';

/** What a framework gives to a handler or a middleware. */
export function argumentsFor(
  run: Activation,
  fn: Fn,
  roles: readonly ParameterRole[] = ['request'],
): Origin[] {
  const isDecorated = fn.parameters.some(({ decorators }) => decorators);
  const isSingleInput = roles.filter((role) => role === 'input').length === 1 && roles.at(-1) !== 'input';
  const args = fn.parameters.map((parameter, position): Origin => {
    if (isDecorated) return decorated(run, fn, parameter);
    const role = roles[position] ?? roles.at(-1);
    if (/^(?:socket|ws|ctx)$/.test(parameter.name)) return REQUEST;
    if (role === 'input')
      return isSingleInput
        ? member(run, REQUEST, 'input')
        : argument(run, parameter.name || `argument${position + 1}`);
    if (role === 'other') return unknown(fn, [], parameter.name);
    return /^_?(?:next|done)$/.test(parameter.name) ? NEXT : REQUEST;
  });
  return fn.parameters.at(-1)?.rest && args.at(-1) === REQUEST ? [...args, REQUEST, NEXT] : args;
}

/** One of several arguments that the client sends. A scalar among them is as safe from operators as a path's. */
function argument(run: Activation, name: string): Origin {
  return Object.assign(run.trace.input(name), { isTypeChecked: true });
}

/** `@Args('id')` and `@Args({ name: 'id' })` say the same. */
function keyIn(run: Activation, given: Origin): Origin {
  return given.kind === 'struct' || given.kind === 'definition' ? member(run, given, 'name') : given;
}

/** `@Body() dto`, `@Param('id') id`, or a decorator of the project's own. */
function decorated(run: Activation, fn: Fn, { decorators = [], name, type }: Parameter): Origin {
  const { sources, declared, types, validators, definitions } = run.services;
  for (const given of decorators) {
    const decorator = unwrap(given);
    const [callee, args] = decorator.kind === 'call' ? [decorator.callee, decorator.args] : [decorator, []];
    const own = definitions.of(callee).kind === 'call' ? staticValue(run, callee) : undefined;
    const closure = own?.kind === 'unknown' ? own.wraps?.at(-1) : undefined;
    if (closure)
      return awaited(
        run,
        apply(run, { closure, args: [args[0] ? evaluateStatically(run, args[0]) : UNDEFINED, REQUEST] }),
      );
    const part = sources.partOf('readers', nameOf(callee));
    if (part) {
      const key = args[0] && textOf(keyIn(run, evaluateStatically(run, args[0])));
      const isScalar = types.resolve(type, fn.unit).some(({ kind }) => kind === 'primitive');
      const whole = member(run, REQUEST, part);
      const value = (key ?? (isScalar && part !== 'body')) ? member(run, whole, key ?? name) : whole;
      const [dto] = types
        .resolve(type, fn.unit)
        .flatMap((each) => (each.kind === 'object' ? (each.class ?? []) : []));
      if (value.kind === 'input') value.at ??= decorator;
      return dto ? validated(run, value, validators.shapeOfClass(dto)) : value;
    }
    if (sources.has('requests', nameOf(callee))) return REQUEST;
    if (sources.has('sessions', nameOf(callee))) return declared.session(run, name);
  }
  return unknown(fn, [], name);
}
