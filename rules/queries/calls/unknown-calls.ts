import type { ModelStyle, RepositoryStyle } from '../../adapters/data/library.js';
import { Mention } from '../../facts/keys.js';
import type { Call, Expr, Member } from '../../facts/syntax.js';
import type { SourceUnit } from '../../facts/unit.js';
import { chainNames, receiverOf, unwrap } from '../../program/nodes.js';
import { meaningOf, type Context } from '../context.js';
import { unknownName, unread } from '../predicate.js';
import type { FoundCall, Query, Source } from '../query.js';
import { isClientName, isProjectCall, originOf, plainClientNames } from './clients.js';
import { entityBehind } from './entities.js';
import { extendedKey } from './models.js';

/** The calls on a model or a repository that the adapter cannot read. Each is taken for a write. */
export function unknownCalls(context: Context, unit: SourceUnit): FoundCall[] {
  const { models, repositories, name: form } = context.library;
  if (!(models?.extensions ?? repositories?.harmless)) return [];
  return [...unit.calls.values()].flat().flatMap((call) => {
    const client = receiverOf(call);
    if (!client || call.form) return [];
    const isCommand = models?.commands?.includes(call.name);
    const source = isCommand
      ? { table: null }
      : ((models && onModel(context, models, call)) ??
        (repositories && onRepository(context, repositories, call, client)));
    if (!source || isProjectCall(context, call, client)) return [];
    const where = isCommand
      ? unread(`the arguments of ${call.name} are not read`)
      : unknownName(call, 'method', call.name);
    const queries: Query[] = [
      { operation: call.name, action: 'update', outcome: 'many', sources: [source], where },
    ];
    return { call, form, client, results: [call], queries, read: () => queries };
  });
}

/** Names of calls that lead to the files in which there may be such a call. */
export function unknownNames(context: Context): string[] {
  const { services, library } = context;
  const { models, repositories } = library;
  // Only models that stand on the client itself can be given more methods.
  const units = models?.extensions
    ? services.program.unitsWithAny(Mention.read, plainClientNames(library))
    : [];
  return [
    ...(models?.commands ?? []),
    ...(repositories?.sources ?? []),
    ...units
      .flatMap(({ calls }) => [...calls.values()].flat())
      .flatMap((call) => (modelIn(context, call) ? call.name : [])),
  ];
}

/** The model in `client.model.method()`, if the method is none of the adapter's. */
function modelIn(context: Context, call: Call): Member | undefined {
  const { services, library } = context;
  const receiver = receiverOf(call);
  const model = receiver && unwrap(receiver);
  if (model?.kind !== 'member' || meaningOf(library.models!.methods, call.name)) return undefined;
  const isOnClient = isClientName(context, chainNames(model.object)[0]);
  return isOnClient && services.catalogue.schemaOf(model.name) ? model : undefined;
}

function onModel(context: Context, style: ModelStyle, call: Call): Source | undefined {
  const { catalogue, program } = context.services;
  const model = style.extensions && modelIn(context, call);
  if (!model || originOf(context, model.object) !== 'own') return undefined;
  const isAdded = program
    .properties(call.name)
    .some(({ value }) => value?.kind === 'function' && extendedKey(style, value) !== undefined);
  return isAdded ? undefined : { table: catalogue.schemaOf(model.name)!.name };
}

function onRepository(
  context: Context,
  style: RepositoryStyle,
  call: Call,
  receiver: Expr,
): Source | undefined {
  const { builder, sql } = context.library;
  const [holder = ''] = chainNames(receiver);
  if (!isClientName(context, holder) && !style.sources.includes(holder)) return undefined;
  const known = [style.makers, style.harmless, builder?.starts, sql?.calls].some((names) =>
    names?.includes(call.name),
  );
  if (known || meaningOf(style.methods, call.name) || meaningOf(style.extenders, call.name)) return undefined;
  return entityBehind(context, { expr: receiver });
}
