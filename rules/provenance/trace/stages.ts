import { GUARD_METHODS, MIDDLEWARE_OPTION } from '../../adapters/http/vocabulary.js';
import { CHECK_NAME, SCHEMAS } from '../../adapters/origins/vocabulary.js';
import type { Expr } from '../../facts/syntax.js';
import { dottedName, receiverOf } from '../../program/nodes.js';
import { optionsOf } from '../origins/choices.js';
import { truthOf } from '../origins/conditions.js';
import { structWith } from '../origins/containers.js';
import { ALWAYS, type Fact } from '../origins/fact.js';
import { closed, REQUEST, textOf, type Closure, type Origin } from '../origins/origin.js';
import type { Activation } from './activation.js';
import { argumentsFor } from './handler-arguments.js';
import { apply } from './functions.js';
import { member, withFields } from './members.js';
import { awaited } from './promises.js';
import { ANSWERED } from './request.js';
import { secretGate } from './unread-calls.js';
import { shapeOf, validated } from './validation.js';
import type { Shape } from './validators.js';

/** One thing that a request passes on its way to the handler. */
export type Stage =
  | { closure: Closure; isGuard?: boolean; parameter?: string }
  | { part: string; shape: Shape }
  | { fact: Fact };

/** The stages that a value stands for, where it is given as middleware. */
export function stagesIn(run: Activation, value: Origin, at: Expr, isChain = false): Stage[] {
  const { definitions, declared, sources } = run.services;
  const inner = (part: Origin): Stage[] => stagesIn(run, part, at);
  if (value.kind === 'closure') return [{ closure: value }];
  if (value.kind === 'list') return value.items.flatMap(inner);
  if (value.kind === 'choice') return value.options.flatMap(({ origin }) => inner(origin)).slice(0, 1);
  if (value.kind === 'struct' || (value.kind === 'definition' && value.expr.kind === 'object'))
    return optionStages(run, value, at);
  const made = value.kind === 'unknown' && value.at?.kind === 'call' && !value.holder ? value.at : undefined;
  const guard =
    value.kind === 'definition' ? value.expr : made?.form === 'new' ? definitions.of(made.callee) : undefined;
  if (guard?.kind === 'class') {
    const method = GUARD_METHODS.flatMap((name) => definitions.classMember(guard, name) ?? [])[0];
    const fn = method?.value && definitions.functionOf(method.value);
    const mark: Stage = { fact: declared.markOn(guard) ?? ALWAYS };
    return fn ? [mark, { closure: closed(fn), isGuard: method.name === 'canActivate' }] : [mark];
  }
  if (value.kind !== 'unknown') return [];
  const [receiver, args] =
    made && receiverOf(made) && made.callee.kind === 'member' && made.callee.object.kind !== 'module'
      ? [value.from[0], value.from.slice(1)]
      : [undefined, value.from];
  const earlier = receiver ? stagesIn(run, receiver, at, true) : [];
  // In `handlers.handle('a', first).handle('b', second)`, a request for the second does not pass the first.
  if (made && isChain && made.name === run.trace.registeredBy) return earlier;
  const schema = made?.args.at(SCHEMAS.middleware.test(made.name) && made.args.length > 1 ? 1 : 0);
  if (made && schema && (SCHEMAS.procedureLinks.has(made.name) || SCHEMAS.middleware.test(made.name))) {
    const part = sources.partOf('input', textOf(args[0]) ?? 'input') ?? 'body';
    const given = args[made.args.indexOf(schema)];
    return [
      ...earlier,
      {
        part,
        shape: given?.kind === 'unknown' ? shapeOf(run, given) : run.services.validators.shapeOf(schema),
      },
    ];
  }
  if (made && secretGate(made, args) !== ALWAYS) return [{ fact: secretGate(made, args) }];
  const stages = [
    ...earlier,
    ...args.flatMap((arg) => (arg.kind === 'unknown' && !arg.wraps ? [] : inner(arg))),
  ];
  const helper = dottedName(made?.callee ?? at);
  const isUnreadCheck =
    stages.length === 0 &&
    !isChain &&
    CHECK_NAME.test(helper) &&
    !/auth(?!ori)|user|login|session|jwt|token/i.test(helper);
  return isUnreadCheck
    ? [{ fact: { kind: 'doubt', reason: `${helper} could not be read`, at, helper } }]
    : stages;
}

/** The options of a route: its hooks, and the schemas that the framework applies. */
function optionStages(run: Activation, options: Origin, at: Expr): Stage[] {
  const names =
    options.kind === 'struct'
      ? [...options.fields.keys()]
      : options.kind === 'definition' && options.expr.kind === 'object'
        ? options.expr.properties.flatMap((item) => (item.kind === 'property' ? item.name : []))
        : [];
  return names.flatMap((name): Stage[] => {
    if (MIDDLEWARE_OPTION.test(name)) return stagesIn(run, member(run, options, name), at);
    const isSchema = name === 'body' || name === 'validate' || SCHEMAS.procedureLinks.has(name);
    const parts = !isSchema ? [] : name === 'input' ? ['body', 'input'] : ['body'];
    return parts.map((part) => ({ part, shape: { fields: new Map(), isPartial: true } }));
  });
}

/** Goes on with what holds wherever a stage lets the request through. */
export function pass(run: Activation, stage: Stage): void {
  if ('fact' in stage) return run.assume(stage.fact);
  if ('part' in stage) {
    const { part, shape } = stage;
    const before = member(run, REQUEST, part);
    // A procedure may have several schemas, whose fields add up.
    const whole =
      before.kind === 'struct' && part === 'input'
        ? structWith(before, { spreads: [run.trace.input(part)] })
        : before;
    const after = validated(run, whole, shape);
    const merged =
      before.kind === 'struct' && after.kind === 'struct' && part === 'input'
        ? structWith(after, { fields: new Map([...before.fields, ...after.fields]) })
        : after;
    return void withFields(run, REQUEST, [[part, merged]]);
  }
  const start = run.save();
  run.passes.length = 0;
  const args = argumentsFor(run, stage.closure.fn, undefined);
  if (stage.parameter) args[3] = member(run, member(run, REQUEST, 'params'), stage.parameter);
  const result = awaited(run, apply(run, { closure: stage.closure, args }));
  if (run.passes.length > 0) {
    const outcomes = run.passes.flatMap(({ when, slots }) =>
      run.branch(start, when, () => run.set('slots', slots)),
    );
    return void run.merge({ variables: start.variables, path: start.path }, outcomes);
  }
  if (run.isDead) return;
  run.assume(stage.isGuard ? truthOf(result, true) : truthOf(member(run, REQUEST, ANSWERED), false));
  // Some hooks add to the context by returning an object.
  for (const { origin } of optionsOf(result).slice(-1))
    if (origin.kind === 'struct') withFields(run, REQUEST, [...origin.fields]);
}
