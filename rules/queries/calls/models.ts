import type { ModelStyle } from '../../adapters/data/library.js';
import { frameOf, type Term } from '../../calls/flow/frame.js';
import { nameOf } from '../../facts/names.js';
import type { Call, Expr, Fn } from '../../facts/syntax.js';
import { callGiven, chainNames, propertyOf, thisOwner, unwrap } from '../../program/nodes.js';
import { unique } from '../../support/collections.js';
import { locate } from '../../values/locate.js';
import { textsOf } from '../../values/texts.js';
import type { Context } from '../context.js';
import type { Source } from '../query.js';
import { isClientName, originOf } from './clients.js';

/** The table of `client.model.method(options)`. Nothing, where the call is some other object's. */
export function modelOf(context: Context, style: ModelStyle, call: Call, receiver: Term): Source | undefined {
  const { services } = context;
  const { expr, frame } = locate(receiver).source;
  const model = unwrap(expr);
  const holder = model.kind === 'member' || model.kind === 'index' ? model.object : undefined;
  // An older form of the same calls may be kept under `_query`.
  const through = holder && nameOf(holder).replace(/^_/, '');
  const isRivals = services.adapters.libraries.some(({ models }) => through && models?.through === through);
  if (style.through ? through !== style.through : isRivals) return undefined;

  const names =
    model.kind === 'member'
      ? [model.name]
      : model.kind === 'index'
        ? textsOf(services, { expr: model.key, frame })
        : undefined;
  const isDeclared = services.catalogue.schemaOf(names?.[0]) !== undefined;
  const isDistinct = !style.ambiguous?.includes(call.name);
  const options = call.args[0] && locate({ expr: call.args[0] }).root;
  const fits =
    options?.kind === 'object' &&
    options.properties.some((item) => item.kind === 'property' && /^(?:where|data)$/.test(item.name));
  if (isDeclared && (isDistinct || fits)) return sourceOf(context, names);
  const held = isDeclared ? undefined : heldModel(context, style, { expr: model, frame }, isDistinct || fits);
  if (held ?? !holder) return held;
  if (!isDeclared && !isDistinct && !fits) return undefined;
  // The name of a field, as in `this.model`, is not that of a table.
  const source = sourceOf(context, !isDeclared && unwrap(holder).kind === 'this' ? undefined : names);
  if (!isDeclared && isDistinct && fits) return source;
  return isClientName(context, chainNames(holder)[0]) || originOf(context, holder) === 'own'
    ? source
    : undefined;
}

function sourceOf({ services }: Context, names: string[] | undefined): Source {
  const tables = names && unique(names.map((name) => services.catalogue.schemaOf(name)?.name ?? name));
  return tables?.length === 1 ? { table: tables[0]! } : { table: null, candidates: tables };
}

/** A model that is kept in a field or a parameter, or that is `this` in an extension. */
function heldModel(context: Context, style: ModelStyle, term: Term, isLikely: boolean): Source | undefined {
  const { catalogue, types, reader } = context.services;
  const { expr } = term;
  const self = expr.kind === 'call' && expr.name === style.extensions?.self ? expr.args[0] : expr;
  if (self && unwrap(self).kind === 'this') return extendedModel(context, style, { ...term, expr: self });
  const { typeSuffix } = style;
  const isHeld = expr.kind === 'ref' || (expr.kind === 'member' && unwrap(expr.object).kind === 'this');
  if (!typeSuffix || !isHeld) return undefined;
  const declared = types
    .of(expr)
    .flatMap((type) =>
      type.kind === 'library' && type.name.endsWith(typeSuffix) ? type.name.slice(0, -typeSuffix.length) : [],
    )
    .filter((name) => catalogue.schemaOf(name));
  if (declared.length > 0) return sourceOf(context, declared);
  // Following the value to all that is stored there is costly, and most calls of `update` are no model's.
  const readings = isLikely ? reader.readBriefly(term).filter(({ kind }) => kind !== 'constant') : [];
  const names = readings.map((reading) => (reading.kind === 'opaque' ? reading.path.at(-1) : undefined));
  const known = names.filter((name): name is string => catalogue.schemaOf(name) !== undefined);
  if (known.length === 0) return undefined;
  return sourceOf(context, known.length === names.length ? known : undefined);
}

/** The model that an extension's method is declared for, or else the one that it is called on. */
function extendedModel(context: Context, style: ModelStyle, { expr, frame }: Term): Source | undefined {
  const { catalogue } = context.services;
  const method = thisOwner(expr);
  const key = extendedKey(style, method);
  if (key === undefined) return undefined;
  const receiver: Expr | undefined = frameOf(method, frame)?.receiver;
  const name = [key, receiver && nameOf(unwrap(receiver))].find((one) => catalogue.schemaOf(one));
  return sourceOf(context, name === undefined ? undefined : [name]);
}

/** `document`, for a method in `$extends({ model: { document: { method() {} } } })`. */
export function extendedKey({ extensions }: ModelStyle, method: Fn): string | undefined {
  const model = propertyOf(method)?.parent.parent;
  const option = model?.parent.parent;
  if (model?.kind !== 'property' || option?.kind !== 'property' || option.parent.kind !== 'object')
    return undefined;
  const isExtension =
    option.name === extensions?.option && extensions.calls.includes(callGiven(option.parent)?.name ?? '');
  return isExtension ? model.name : undefined;
}
