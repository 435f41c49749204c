import type { Method, ModelStyle, RepositoryStyle } from '../../adapters/data/library.js';
import type { Call, Expr } from '../../facts/syntax.js';
import type { SourceUnit } from '../../facts/unit.js';
import type { Frame, Term } from '../../calls/flow/frame.js';
import { callGiven, chainNames, receiverOf } from '../../program/nodes.js';
import type { Context } from '../context.js';
import type { FoundCall, Query, Source } from '../query.js';
import { definedSource, sourceOf } from '../sources.js';
import { locate } from '../../values/locate.js';
import { isProjectCall, originOf } from './clients.js';
import { entityBehind, entityOfValue } from './entities.js';
import { withFluentCalls } from './fluent-calls.js';
import { methodQueries } from './method-query.js';
import { modelOf } from './models.js';
import { attempted } from './attempt.js';

/** The table of a call, and its arguments after the one that names the table. */
type Target = { source: Source; args: Term[] } | undefined;
type Recogniser = (call: Call, receiver: Expr, method: Method, frame: Frame | undefined) => Target;

/** The calls in a file that are made on a model, a repository or a manager. */
export function methodCalls(context: Context, unit: SourceUnit): FoundCall[] {
  const { models, repositories } = context.library;
  return [
    ...(models ? callsOf(context, unit, models.methods, (...args) => onModel(context, models, ...args)) : []),
    ...(repositories
      ? callsOf(context, unit, repositories.methods, (...args) => onEntity(context, repositories, ...args))
      : []),
  ];
}

function callsOf(
  context: Context,
  unit: SourceUnit,
  methods: Record<string, Method>,
  recognise: Recogniser,
): FoundCall[] {
  return Object.entries(methods).flatMap(([name, method]) =>
    (unit.calls.get(name) ?? []).flatMap(
      attempted(context, (call) => {
        const client = receiverOf(call);
        const target = client && recognise(call, client, method, undefined);
        if (!target || isProjectCall(context, call, client)) return [];
        const query = ({ source, args }: NonNullable<Target>): Query[] =>
          methodQueries(context, call, method, source, args);
        const read = (frame: Frame): Query[] => query(recognise(call, client, method, frame) ?? target);
        return withFluentCalls(context, {
          call,
          form: context.library.name,
          client,
          results: [call],
          queries: query(target),
          read,
        });
      }),
    ),
  );
}

function onModel(
  context: Context,
  style: ModelStyle,
  call: Call,
  receiver: Expr,
  _: Method,
  frame: Frame | undefined,
): Target {
  const source = modelOf(context, style, call, { expr: receiver, frame });
  return source && { source, args: call.args.map((expr) => ({ expr, frame })) };
}

function onEntity(
  context: Context,
  style: RepositoryStyle,
  call: Call,
  receiver: Expr,
  method: Method,
  frame: Frame | undefined,
): Target {
  const args = call.args.map((expr) => ({ expr, frame }));
  const [first] = args;
  const self = { expr: receiver, frame };
  // `find` with a callback is an array's, and a step of a builder is read with its chain.
  if (first?.expr.kind === 'function' || context.starts.beneath(receiver)) return undefined;
  const named = first && definedSource(context, first);
  const source = named ? undefined : entityBehind(context, self);
  if (source) return { source, args };
  if (named)
    return args.length > 1 || method.action === 'read' || isManager(context, style, receiver)
      ? { source: named, args: args.slice(1) }
      : undefined;
  if (!first && style.own.includes(call.name)) {
    const own = entityOfValue(context, self);
    return own && { source: own, args: [self] };
  }
  if (!first || !isManager(context, style, receiver)) return undefined;
  const takesEntity =
    (method.rows ?? method.key) !== undefined &&
    (args.length === 1 || locate(args[1]!).root.kind === 'object') &&
    style.own.includes(call.name);
  if (takesEntity) return { source: entityOfValue(context, first) ?? { table: null }, args };
  return { source: sourceOf(context, first), args: args.slice(1) };
}

function isManager(
  context: Context,
  { managers, transactions = [] }: RepositoryStyle,
  receiver: Expr,
): boolean {
  const { types } = context.services;
  const declared = types.of(receiver);
  if (declared.some((type) => type.kind === 'library' && managers.includes(type.name))) {
    return originOf(context, receiver) === 'own';
  }
  const { expr } = locate({ expr: receiver }).source;
  const opened = expr.kind === 'ref' && expr.variable.parameter && callGiven(expr.variable.owner);
  const isNamed = opened ? transactions.includes(opened.name) : managers.includes(chainNames(expr)[0] ?? '');
  return (
    isNamed &&
    !declared.some(({ kind }) => kind === 'object' || kind === 'collection') &&
    originOf(context, receiver) !== 'other'
  );
}
