import type { PolicyClient } from '../../adapters/data/mapper.js';
import type { Frame, Term } from '../../calls/flow/frame.js';
import type { Call, Expr } from '../../facts/syntax.js';
import { LIMITS } from '../../model/limits.js';
import { callGiven, receiverOf, thisClass, unwrap } from '../../program/nodes.js';
import { calleesOf } from '../../values/callees.js';
import { locate } from '../../values/locate.js';
import { textsOf } from '../../values/texts.js';
import type { Context } from '../context.js';
import { alternativesOf } from '../mappers/alternatives.js';
import { verdictOf } from '../mappers/scopes.js';
import { all, ANY_ROW, unread, type Predicate } from '../predicate.js';
import type { FoundCall, Query } from '../query.js';
import { itemsOf, valuesAt } from './options.js';

type Kind = 'enforcing' | 'plain' | 'unknown';

/** Adds to a call of the wrapped library what the schema's policies make of it, if its client applies them. */
export function withPolicies(context: Context, call: FoundCall): FoundCall {
  const { policies, name: library } = context.library;
  if (policies?.wraps !== call.form) return call;
  const model = locate({ expr: call.client }).source.expr;
  if (!('object' in model)) return call;
  const apply = (queries: Query[], frame?: Frame): Query[] =>
    queries.map((query) => {
      const scopes = context.services.catalogue.schemaOf(query.sources[0]!.table)?.scopes ?? [];
      const policy = (action: Query['action']): Predicate => {
        const scope = scopes.find((one) => one.library === library && one.actions?.includes(action));
        const kind = scope && kindOf(context, policies, { expr: model.object, frame }, 0);
        if (!scope || kind === 'plain') return ANY_ROW;
        return kind === 'enforcing'
          ? verdictOf(scope)
          : unread(`its client may or may not apply ${scope.label}`);
      };
      const { action, where, row } = query;
      return {
        ...query,
        where: action === 'insert' ? where : all([where, policy(action === 'upsert' ? 'update' : action)]),
        row: row && all([row, policy('insert')]),
      };
    });
  return { ...call, queries: apply(call.queries), read: (frame) => apply(call.read(frame), frame) };
}

function kindOf(context: Context, style: PolicyClient, term: Term, depth: number): Kind {
  if (depth > LIMITS.clientAliases) return 'unknown';
  const { definitions } = context.services;
  const { expr: written, frame } = locate(term).source;
  const expr = definitions.of(written);
  if (expr.kind === 'call' && expr.form === 'new') return 'plain';
  if (
    expr.kind === 'call' &&
    style.makers.includes(expr.name) &&
    !definitions.functionOf(expr.callee)?.returned.length
  )
    return hasPolicies(context, style, expr, frame) ? 'enforcing' : 'plain';
  const kinds = new Set(
    sourcesOf(context, { expr, frame }).map((one) => kindOf(context, style, one, depth + 1)),
  );
  // `globalThis.prisma ?? new PrismaClient()` is as plain as its one known side.
  if (expr.kind === 'operation' && kinds.size > 1) kinds.delete('unknown');
  return kinds.size === 1 ? [...kinds][0]! : 'unknown';
}

function hasPolicies(
  context: Context,
  { features }: PolicyClient,
  call: Call,
  frame: Frame | undefined,
): boolean {
  const args = call.args.map((expr) => ({ expr, frame }));
  return (features ? valuesAt(context, args, features.at) : []).every(
    ({ value, path }) =>
      !path &&
      itemsOf(context, value).some((item) => textsOf(context.services, item)?.[0] === features!.needs),
  );
}

/** The values that a client may have come from. */
function sourcesOf(context: Context, term: Term): Term[] {
  const { services } = context;
  const { expr, frame } = term;
  const terms = (exprs: (Expr | undefined)[], within?: Frame): Term[] =>
    exprs.flatMap((one) => (one ? { expr: one, frame: within } : []));
  if (expr.kind === 'call') {
    const callees = calleesOf(services, expr, frame);
    if (callees.length > 0) return callees.flatMap((callee) => terms(callee.fn.returned, callee));
    return expr.name === '$extends' ? terms([receiverOf(expr)], frame) : [];
  }
  if (expr.kind === 'ref' && expr.variable.parameter) {
    const { owner, parameter } = expr.variable;
    const opened = callGiven(owner);
    if (opened?.name === '$transaction') return terms([receiverOf(opened)], frame);
    const position = owner.parameters.indexOf(parameter);
    return terms(services.graph.callers(owner).hops.map(({ args, at }) => args?.[position] ?? at.owner));
  }
  if (expr.kind !== 'member') return alternativesOf(term);
  const self = unwrap(expr.object).kind === 'this' ? thisClass(expr) : undefined;
  return self ? fieldSources(context, expr, frame) : slotSources(context, expr.name);
}

/** A field is given its client by an assignment, a getter, or the provider of the token that injects it. */
function fieldSources(
  { services }: Context,
  read: Expr & { kind: 'member' },
  frame: Frame | undefined,
): Term[] {
  const { program, definitions } = services;
  const { class: owner } = thisClass(read)!;
  const parameter = owner.construct.parameters.find(({ name }) => name === read.name);
  const token = parameter?.decorators?.flatMap((item) => (item.kind === 'call' ? item.args : []))[0];
  if (token) {
    const providers = program
      .properties('provide')
      .filter(({ value }) => value && definitions.of(value) === definitions.of(token));
    return providers.flatMap(({ parent }) => factoryResults(services, parent as Expr));
  }
  const getter = definitions.classMember(owner, read.name);
  if (getter?.accessor && getter.value?.kind === 'function')
    return getter.value.returned.map((expr) => ({ expr, frame }));
  return services.flow.fieldTerms(read, frame) ?? [];
}

function factoryResults({ definitions }: Context['services'], provider: Expr): Term[] {
  const members = provider.kind === 'object' ? provider.properties : [];
  return members.flatMap((member) => {
    if (member.kind !== 'property' || !member.name.startsWith('use') || !member.value) return [];
    return (definitions.functionOf(member.value)?.returned ?? [member.value]).map((expr) => ({ expr }));
  });
}

/** A framework hands `ctx.db` over out of sight, so it is whatever the project puts under that name anywhere. */
function slotSources({ services: { program } }: Context, name: string): Term[] {
  return [...program.properties(name), ...program.writes(name)].flatMap(({ value }) => {
    const given = value && unwrap(value);
    return given && !(given.kind === 'member' && given.name === name) ? { expr: given } : [];
  });
}
