import { HOOK_GROUP } from '../../adapters/http/vocabulary.js';
import { CHECK_NAME, SCHEMAS } from '../../adapters/origins/vocabulary.js';
import { functionsOf } from '../../calls/entries/handlers.js';
import type { Registration } from '../../calls/entries/registration.js';
import type { EntryPoint } from '../../calls/graph/hop.js';
import type { Expr, Fn } from '../../facts/syntax.js';
import { chainNames, receiverOf, unwrap } from '../../program/nodes.js';
import { ALWAYS, type Fact } from '../origins/fact.js';
import { closed, type Closure } from '../origins/origin.js';
import { outermost, type Activation } from './activation.js';
import { argumentsFor } from './handler-arguments.js';
import { apply } from './functions.js';
import { parameterHooksOf } from './parameter-hooks.js';
import { awaited } from './promises.js';
import { emptySlots } from './request.js';
import { pass, stagesIn, type Stage } from './stages.js';
import { evaluateStatically } from './statics.js';
import type { Trace } from './trace.js';
import type { Shape } from './validators.js';

/** Runs a function by itself, as the middleware of some request. */
export function traceMiddleware(trace: Trace, fn: Fn): Activation {
  const run = outermost(trace, fn.unit.main, emptySlots());
  pass(run, { closure: closed(fn) });
  return run;
}

/** Runs an entry: its middleware in order, then its handler. */
export function traceEntry(trace: Trace, entry: EntryPoint, registration: Registration): Activation {
  const { entries, declared } = trace.services;
  const { node, handlers, pattern, direct } = registration;
  const run = outermost(trace, node.owner.unit.main, emptySlots());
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
  if (run.isDead) {
    run.restore({ variables: [], path: undefined });
    run.set('slots', emptySlots());
    run.suppose({ kind: 'doubt', reason: 'its middleware could not be read', at: node });
  }

  const found = isWritten
    ? []
    : [...functionsOf(trace.services, registration).keys()].filter((fn) => entries.of(fn).includes(entry));
  const closures = isWritten
    ? [(own[position] as { closure: Closure }).closure]
    : found.map((fn) => closed(fn));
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
