import { Mention } from '../../facts/keys.js';
import { nameOf } from '../../facts/names.js';
import type { Call, Expr } from '../../facts/syntax.js';
import type { SourceUnit } from '../../facts/unit.js';
import { receiverOf } from '../../program/nodes.js';
import { matchesAny } from '../../program/wildcards.js';
import { isProjectCall } from '../calls/clients.js';
import { meaningOf, type Context } from '../context.js';
import { unknownName } from '../predicate.js';
import type { FoundCall, Query } from '../query.js';
import { modelsBehind, namedModel } from './models.js';

/** A method that a plugin has given a model may do anything, so it is taken for a write. */
export function unknownMethodCalls(context: Context, unit: SourceUnit): FoundCall[] {
  if (context.library.mapper!.client) return [];
  return [...unit.calls.values()].flat().flatMap((call) => {
    const client = call.form || !call.name ? undefined : receiverOf(call);
    const isCandidate = client && mayBeModel(context, client) && !isKnown(context, call);
    const [model] = isCandidate ? modelsBehind(context, { expr: client }) : [];
    if (!client || !model || isOwn(context, call) || isProjectCall(context, call, client)) return [];
    const where = unknownName(call, 'method', call.name);
    const queries: Query[] = [
      { operation: call.name, action: 'update', outcome: 'many', sources: [model.source], where },
    ];
    return { call, form: context.library.name, client, results: [call], queries, read: () => queries };
  });
}

/** The names of such calls in the files that mention a model, which may call nothing else of the library's. */
export function unknownMethodNames(context: Context): string[] {
  const { program, catalogue } = context.services;
  const models = catalogue
    .list([])
    .flatMap(({ name }) => (namedModel(context, name) ? [name, `${name}Model`] : []));
  return program
    .unitsWithAny(Mention.read, context.library.mapper!.client ? [] : models)
    .flatMap((unit) => unknownMethodCalls(context, unit))
    .map(({ call }) => call.name);
}

/** Every call in a file is looked at, so this test must be cheap. */
function mayBeModel({ services, library }: Context, expr: Expr): boolean {
  if (/^[A-Z]|Model$/.test(nameOf(expr))) return expr.kind !== 'global';
  const made = services.definitions.of(expr);
  return made.kind === 'call' && !!library.mapper!.sources?.includes(made.name);
}

function isKnown({ library }: Context, { name }: Call): boolean {
  const { methods, variants, makers = [], sources = [], harmless = [] } = library.mapper!;
  const others = [...makers, ...sources, ...harmless, 'bind', 'call', 'apply'];
  return !!(meaningOf(methods, name) ?? meaningOf(variants, name)) || matchesAny(others, name);
}

/** `schema.statics.name = function () {}` is the project's own code, whose body holds the sites. */
function isOwn({ services: { program, definitions } }: Context, { name }: Call): boolean {
  return [...program.writes(name), ...program.properties(name)].some(
    ({ value }) => value && definitions.functionOf(value),
  );
}
