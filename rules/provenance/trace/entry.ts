import { GUARD_METHODS, HOOK_GROUP, MIDDLEWARE_OPTION } from '../../adapters/http/vocabulary.js';
import type { ParameterRole } from '../../adapters/adapter.js';
import { CHECK_NAME, SCHEMAS } from '../../adapters/origins/vocabulary.js';
import { functionsOf } from '../../calls/entries/handlers.js';
import type { Registration } from '../../calls/entries/registration.js';
import type { EntryPoint } from '../../calls/graph/hop.js';
import { nameOf } from '../../facts/names.js';
import type { Expr, Fn } from '../../facts/syntax.js';
import type { Parameter } from '../../facts/type-syntax.js';
import { chainNames, receiverOf, unwrap } from '../../program/nodes.js';
import { optionsOf } from '../origins/choices.js';
import { truthOf } from '../origins/conditions.js';
import { ALWAYS, type Fact } from '../origins/fact.js';
import { NEXT, REQUEST, textOf, UNDEFINED, unknown, type Closure, type Origin } from '../origins/origin.js';
import { Activation } from './activation.js';
import { apply } from './functions.js';
import { member, withFields } from './members.js';
import { parameterHooksOf } from './parameter-hooks.js';
import { awaited } from './promises.js';
import { ANSWERED, emptySlots } from './request.js';
import { evaluateStatically, staticValue } from './statics.js';
import type { Trace } from './trace.js';
import { secretGate } from './unread-calls.js';
import { shapeOf, validated } from './validation.js';
import type { Shape } from './validators.js';

/** One thing that a request passes on its way to the handler. */
type Stage =
  | { closure: Closure; isGuard?: boolean; parameter?: string }
  | { part: string; shape: Shape }
  | { fact: Fact };

function outermost(trace: Trace, fn: Fn): Activation {
  return new Activation(trace, fn.unit.main, new Map([['slots', emptySlots()]]));
}

/** Runs a function by itself, on arguments of which nothing is known. */
export function traceFunction(trace: Trace, fn: Fn, asMiddleware = false): Activation {
  const run = outermost(trace, fn);
  const closure: Closure = { kind: 'closure', fn, captured: new Map() };
  if (asMiddleware) pass(run, { closure });
  else {
    const args = fn.parameters.map(({ name }) => unknown(fn, [], name));
    for (const arg of args) if (isRequiredTenant(run, fn, arg.name)) run.assume(truthOf(arg, true));
    run.expose(awaited(run, apply(run, { closure, args })));
  }
  return run;
}

function isRequiredTenant({ services }: Activation, fn: Fn, name: string): boolean {
  const { optional, type } = fn.parameters.find((each) => each.name === name)!;
  const types = services.types.resolve(type, fn.unit);
  return (
    services.tenancy.isTenantKey(name) &&
    !optional &&
    types.length > 0 &&
    types.every(({ kind }) => kind === 'primitive')
  );
}

/** Runs an entry: its middleware in order, then its handler. */
export function traceEntry(trace: Trace, entry: EntryPoint, registration: Registration): Activation {
  const { entries, declared } = trace.services;
  const { node, handlers, pattern, direct } = registration;
  const run = outermost(trace, node.owner);
  const names = [...decoratorsAround(node), ...(node.kind === 'call' ? [node.callee] : [])].flatMap(
    chainNames,
  );
  trace.label = entry.label;
  trace.decorators = decoratorsAround(node);
  trace.registeredBy = node.kind === 'call' ? node.name : '';
  trace.isPublic =
    names.some((name) => /^(?:possiblyP|[pP])ublic(?![a-z])/.test(name)) ||
    /\/public(?:\/|$)/.test(entry.label);
  const stagesOf = (expr: Expr): Stage[] => [
    { fact: declared.asMiddleware(unwrap(expr)) },
    ...stagesIn(run, evaluateStatically(run, expr), expr),
  ];
  const isProcedure = node.kind === 'call' && !!pattern && 'calls' in pattern && !pattern.route;
  const before = isProcedure ? chainOf(run, receiverOf(node)) : middlewareOf(run, entry, stagesOf);
  const marks = [node, ...decoratorsAround(node)].map((each) => ({ fact: declared.markOn(each) ?? ALWAYS }));
  const named = decoratorsAround(node).map((expr) => ({ fact: declared.asMiddleware(expr) }));
  if (!isProcedure) before.push(...checkedRouter(run, node));
  // A tool or a resolver is given only the arguments that its schema declares.
  if (pattern?.parameters?.includes('input') && pattern.parameters.at(-1) !== 'input')
    before.push({ part: 'input', shape: declaredShape(run, node) });
  const own = direct ? stagesOf(handlers.at(-1)!) : [];
  trace.isBare = !!pattern && 'calls' in pattern && !isProcedure && before.length === 0;
  const position = own.findLastIndex((stage) => 'closure' in stage);
  const isWritten = position >= 0 && evaluateStatically(run, handlers.at(-1)!).kind !== 'definition';
  for (const stage of [...marks, ...named, ...before, ...own.filter((_, at) => at !== position)])
    if (!run.isDead) pass(run, stage);
  // Middleware that seems to let nothing through has been misread.
  if (run.isDead)
    run.restore({
      variables: new Map([['slots', emptySlots()]]),
      path: {
        fact: { kind: 'doubt', reason: 'its middleware could not be read', at: node },
        before: undefined,
      },
    });

  const found = isWritten
    ? []
    : [...functionsOf(trace.services, registration).keys()].filter((fn) => entries.of(fn).includes(entry));
  const closures = isWritten
    ? [(own[position] as { closure: Closure }).closure]
    : found.map((fn): Closure => ({ kind: 'closure', fn, captured: new Map() }));
  const start = run.save();
  for (const closure of closures) {
    run.restore(start);
    // A chain of a package says itself what its functions are given.
    const roles =
      own.filter((stage) => 'part' in stage || 'closure' in stage).length > 1 ||
      isChained(run, handlers.at(-1)!)
        ? undefined
        : pattern?.parameters;
    const args = argumentsFor(run, closure.fn, roles);
    const result = awaited(run, apply(run, { closure, args }));
    if (!run.isDead) run.expose(result);
  }
  return run;
}

/** The routers' middleware, then the hooks of the path's parameters, then the route's own. */
function middlewareOf(run: Activation, entry: EntryPoint, stagesOf: (expr: Expr) => Stage[]): Stage[] {
  const { node, label } = entry;
  const all = run.services.entries.middleware(entry).map(({ expr }) => expr);
  if (node.kind !== 'call') return all.flatMap(stagesOf);
  const hooks = parameterHooksOf(run.services, node, label).flatMap(({ name, hook }) =>
    stagesOf(hook).flatMap((stage): Stage[] =>
      'closure' in stage && stage.closure.fn.parameters.length > 3 ? [{ ...stage, parameter: name }] : [],
    ),
  );
  const own = all.findIndex((expr) => node.args.includes(expr));
  const position = own < 0 ? all.length : own;
  return [...all.slice(0, position).flatMap(stagesOf), ...hooks, ...all.slice(position).flatMap(stagesOf)];
}

/** In `router.access(policy).get(path, handler)` the check is put in front of the handler out of sight. */
function checkedRouter({ services }: Activation, node: EntryPoint['node']): Stage[] {
  const receiver = node.kind === 'call' ? receiverOf(node) : undefined;
  const at = receiver && unwrap(receiver);
  if (at?.kind !== 'call' || !CHECK_NAME.test(at.name) || at.name === HOOK_GROUP) return [];
  const doubt: Fact = { kind: 'doubt', reason: `${at.name} could not be read`, at, helper: at.name };
  return [{ fact: services.declared.asMiddleware(at) }, { fact: doubt }];
}

function declaredShape({ services }: Activation, node: EntryPoint['node']): Shape {
  const options = node.kind === 'call' ? node.args.map((arg) => services.definitions.of(arg)) : [];
  const properties = options.flatMap((option) => (option.kind === 'object' ? option.properties : []));
  const schema = properties.find(
    (each) => each.kind === 'property' && SCHEMAS.procedureLinks.has(each.name),
  )?.value;
  return schema ? services.validators.shapeOf(schema) : { fields: new Map(), isPartial: true };
}

function isChained(run: Activation, expr: Expr): boolean {
  const value = evaluateStatically(run, expr);
  return value.kind === 'unknown' && value.at?.kind === 'call' && receiverOf(value.at) !== undefined;
}

function decoratorsAround({ parent }: EntryPoint['node']): Expr[] {
  return 'decorators' in parent
    ? [parent, parent.parent].flatMap((holder) => ('decorators' in holder ? (holder.decorators ?? []) : []))
    : [];
}

/** The stages of `protectedProcedure.input(schema)`, wherever its links were put together. */
function chainOf(run: Activation, receiver: Expr | undefined): Stage[] {
  const { declared, definitions } = run.services;
  const named: Stage[] = [];
  for (let link = receiver && unwrap(receiver); link;) {
    if (link.kind !== 'call') named.push({ fact: declared.asMiddleware(link) });
    const defined: Expr = definitions.of(link);
    link = defined.kind === 'call' ? receiverOf(defined) : undefined;
  }
  return receiver ? [...named, ...stagesIn(run, evaluateStatically(run, receiver), receiver, true)] : [];
}

function stagesIn(run: Activation, value: Origin, at: Expr, isChain = false): Stage[] {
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
    return fn
      ? [
          mark,
          { closure: { kind: 'closure', fn, captured: new Map() }, isGuard: method.name === 'canActivate' },
        ]
      : [mark];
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
  const helper = chainNames(made?.callee ?? at)
    .slice(0, 2)
    .reverse()
    .join('.');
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
function pass(run: Activation, stage: Stage): void {
  if ('fact' in stage) return run.assume(stage.fact);
  if ('part' in stage) {
    const { part, shape } = stage;
    const before = member(run, REQUEST, part);
    // A procedure may have several schemas, whose fields add up.
    const whole =
      before.kind === 'struct' && part === 'input' ? { ...before, spreads: [run.trace.input(part)] } : before;
    const after = validated(run, whole, shape);
    const merged =
      before.kind === 'struct' && after.kind === 'struct' && part === 'input'
        ? { ...after, fields: new Map([...before.fields, ...after.fields]) }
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

function argumentsFor(run: Activation, fn: Fn, roles: readonly ParameterRole[] = ['request']): Origin[] {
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
