import { unwrap } from '../../program/nodes.js';
import { NO_ITEMS, remember, unique } from '../../support/collections.js';
import { choiceOf, mapOptions, oneOf } from '../origins/choices.js';
import { asList, namedMember, struct, structWith, witnessOf } from '../origins/containers.js';
import {
  closed,
  REQUEST,
  UNDEFINED,
  unknown,
  type Definition,
  type List,
  type Origin,
  type Struct,
} from '../origins/origin.js';
import type { Activation } from './activation.js';
import { unsetSlot } from './request.js';
import { rowMember } from './rows.js';
import { staticValue } from './statics.js';

export function member(run: Activation, holder: Origin, name: string): Origin {
  switch (holder.kind) {
    case 'choice':
      return mapOptions(holder, (option) => member(run, option, name));
    case 'struct':
      return holder.fields.get(name) ?? inheritedMember(run, holder, name);
    case 'request':
      return holder === REQUEST ? member(run, run.slots, name) : unsetSlot(run, name);
    case 'row':
      return rowMember(run, holder, name);
    case 'definition':
      return definedMember(run, holder, name);
    case 'list':
      return listMember(holder, name);
    case 'input':
    case 'session':
    case 'unknown':
    case 'column':
      if (name === 'length') return { kind: 'size', of: holder };
      if (holder.kind === 'input' && holder.name === 'url' && name === 'searchParams')
        return run.trace.input('query');
      return /^\d+$/.test(name) ? listMember(asList(holder), name) : namedMember(holder, name);
    case 'constant':
      return UNDEFINED;
    // Any field of an aggregate says how much was found.
    case 'size':
      return holder;
    default:
      return unknown(undefined, [holder], name);
  }
}

function listMember(holder: List, name: string): Origin {
  if (name === 'length' || name === 'size') return { kind: 'size', of: holder };
  if (!/^\d+$/.test(name)) return unknown(undefined, [holder], name);
  if (holder.isExact) return holder.items[Number(name)] ?? UNDEFINED;
  const item = witnessOf(oneOf(holder.items), name);
  // The object that a query builds of its columns is missing when the row is, and a test of it must say so.
  return item.kind === 'struct' && holder.whenFilled.kind === 'truth'
    ? choiceOf([
        { when: holder.whenFilled, origin: item },
        { when: holder.whenEmpty, origin: UNDEFINED },
      ])
    : item;
}

/** A member that no field gives: from what was spread in, or from the class. */
function inheritedMember(run: Activation, holder: Struct, name: string): Origin {
  const method = holder.class && run.services.definitions.classMember(holder.class, name);
  const fn = method?.value && unwrap(method.value);
  if (fn?.kind === 'function' && !method!.accessor) return closed(fn, new Map([['this', holder]]));
  const sources = holder.spreads.filter((spread) => mayHave(run, spread, name));
  const isOpen = holder.class && sources.length === 0 && (method?.value ?? (!method && holder.class.extends));
  if (isOpen) return remember(run.trace.statics, method ?? holder, () => unknown(method, [], name));
  return sources.length > 0 ? oneOf(sources.map((spread) => member(run, spread, name))) : UNDEFINED;
}

function mayHave({ services }: Activation, spread: Origin, name: string): boolean {
  if (spread.kind !== 'row') return true;
  const tables = [spread, ...(spread.joined ?? [])].map(({ table }) => services.catalogue.schemaOf(table));
  return tables.some(
    (schema) => !schema || schema.partial || !!(schema.column(name) ?? schema.relation(name)),
  );
}

function definedMember(run: Activation, { expr }: Definition, name: string): Origin {
  const { definitions, program } = run.services;
  const unit = expr.kind === 'module' ? program.imported(expr) : undefined;
  const last =
    expr.kind === 'object'
      ? expr.properties.findLast((item) => item.kind !== 'property' || item.name === name)
      : undefined;
  const property = expr.kind === 'class' ? definitions.classMember(expr, name, true) : last;
  const isPlain =
    property?.kind === 'property' && !property.accessor && !property.owner.unit.writes.has(name);
  const value = unit ? definitions.exported(unit, name).at(-1) : isPlain ? property.value : undefined;
  return value ? staticValue(run, value) : unknown(expr, [], name);
}

/** `{ ...target, ...source }`. */
export function withSpread(run: Activation, target: Struct, given: Origin): Struct {
  const source = given === REQUEST ? run.slots : given;
  const parts = source.kind === 'choice' ? source.options.map(({ origin }) => origin) : [source];
  const spreads = new Set<Origin>();
  const copied = new Set(target.copied);
  const names = new Set<string>();
  const structs = parts.filter((part) => part.kind === 'struct');
  for (const part of structs) {
    for (const spread of part.spreads) spreads.add(spread);
    for (const name of part.copied ?? NO_ITEMS) copied.add(name);
    for (const name of part.fields.keys()) names.add(name);
  }
  for (const part of parts) if (part.kind !== 'struct' && part.kind !== 'constant') spreads.add(part);
  const fields = new Map(target.fields);
  if (spreads.size > 0) for (const name of fields.keys()) names.add(name);
  for (const name of names) {
    const before = (): Origin => member(run, target, name);
    const after = (part: Origin): Origin => {
      const own = part.kind === 'struct' ? part.fields.get(name) : undefined;
      if (own) return own === UNDEFINED ? before() : own;
      const open = (part.kind === 'struct' ? part.spreads : [part]).filter(
        (spread) => spread.kind !== 'constant' && mayHave(run, spread, name),
      );
      // What unread code gives is taken to leave the named fields alone. A client's object does not.
      const replacing = open.filter(
        (spread) => spread.kind === 'row' || (spread.kind === 'input' && !run.trace.isFiltered(spread)),
      );
      if (replacing.some(({ kind }) => kind === 'input')) copied.add(name);
      const winner = replacing.at(-1) ?? (fields.has(name) ? undefined : open.at(-1));
      return winner ? member(run, winner, name) : before();
    };
    fields.set(name, mapOptions(source, after));
  }
  // A row that is only one option is spread only where that option holds.
  const guarded =
    source.kind === 'choice' && structs.length === 0 && parts.some(({ kind }) => kind === 'row')
      ? [source]
      : spreads;
  return structWith(target, { fields, spreads: unique([...target.spreads, ...guarded]), copied });
}

/** A version of an object in which some fields differ. */
export function withFields(
  run: Activation,
  object: Origin,
  changes: [name: string, value: Origin][],
): Origin {
  return mapOptions(object, (holder) => {
    if (holder === REQUEST) run.set('slots', withFields(run, run.slots, changes));
    if (!/^(?:struct|input|session|unknown|row|column)$/.test(holder.kind)) return holder;
    const base =
      holder.kind === 'struct' ? holder : remember(run.trace.wrappers, holder, () => struct([], [holder]));
    const copied =
      base.copied && new Set([...base.copied].filter((name) => !changes.some(([other]) => other === name)));
    return structWith(base, { fields: new Map([...base.fields, ...changes]), copied });
  });
}

/** `Object.assign(target, source)`. */
export function assigned(run: Activation, target: Origin, source: Origin): Origin {
  return mapOptions(withFields(run, target, []), (holder) => {
    if (holder !== REQUEST) return holder.kind === 'struct' ? withSpread(run, holder, source) : holder;
    run.set('slots', assigned(run, run.slots, source));
    return holder;
  });
}
