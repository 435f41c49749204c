import type { Frame, Term } from '../../calls/flow/frame.js';
import type { Call } from '../../facts/syntax.js';
import { receiverOf } from '../../program/nodes.js';
import { textsOf } from '../../values/texts.js';
import { optionOf } from '../calls/options.js';
import type { Context } from '../context.js';
import type { Source } from '../query.js';
import { definedSource, sourceOf } from '../sources.js';
import { isClient, modelsBehind, namedModel, type Model } from './models.js';

/** The model of a call, and its arguments after the one that names the table. */
export interface Target extends Model {
  args: Term[];
}

/** What a call of one of the mapper's `methods` is about. Nothing, if it is some other object's method. */
export function targetsOf(context: Context, call: Call, frame: Frame | undefined): Target[] {
  const { client } = context.library.mapper!;
  const receiver = receiverOf(call);
  const args = call.args.map((expr) => ({ expr, frame }));
  const [first] = args;
  // `find` with a callback is an array's.
  if (!receiver || first?.expr.kind === 'function') return [];
  const self = { expr: receiver, frame };
  if (client?.table)
    return first ? namedInOptions(context, self, first).map((source) => ({ source, args })) : [];
  const named = client && first && definedSource(context, first);
  if (named) return [{ source: named, args: args.slice(1) }];
  const models = modelsBehind(context, self);
  if (models.length > 0 || !first || !client) return models.map((model) => ({ ...model, args }));
  return isClient(context, self)
    ? [{ source: canonical(context, sourceOf(context, first)), args: args.slice(1) }]
    : [];
}

function namedInOptions(context: Context, receiver: Term, options: Term): Source[] {
  const { services, library } = context;
  const found = optionOf(context, options, library.mapper!.client!.table!);
  const tables = found.flatMap(({ value, path }) => (!path && textsOf(services, value)) || [null]);
  const holder = receiver.expr.kind === 'member' ? [{ ...receiver, expr: receiver.expr.object }] : [];
  const isKnown =
    tables.some((table) => table && namedModel(context, table)) ||
    [receiver, ...holder].some((term) => isClient(context, term));
  return isKnown ? tables.map((table) => ({ table })) : [];
}

/** An entity may be named by a string, which is its class's name. */
function canonical({ services }: Context, source: Source): Source {
  return { ...source, table: services.catalogue.schemaOf(source.table)?.name ?? source.table };
}
