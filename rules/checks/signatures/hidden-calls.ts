import type { SiteServices } from '../../provenance/services.js';
import { unitOf, unwrap } from '../../program/nodes.js';
import type { Opaque, Reading } from '../../values/read/reading.js';
import { present, type Type } from '../../program/types/type.js';
import { Mention } from '../../facts/keys.js';
import type { Call, Expr } from '../../facts/syntax.js';
import {
  declarationsIn,
  declarationsOf,
  isJavaScript,
  tenantSlot,
  type Declaration,
} from './declarations.js';
import { isNamedAlways } from './names.js';
import { isRedeliverLike } from './redeliver-like.js';
import type { Slot } from './tenant-slot.js';

interface Omission {
  callee: Declaration;
  slot: Slot;
  /** Otherwise the argument could not be read. */
  certain: boolean;
}

type Presence = 'present' | 'missing' | 'unread';

/** A call that leaves out a tenant which its callee requires, where the compiler cannot object. */
export function omissionAt(services: SiteServices, call: Call): Omission | undefined {
  if (call.form ?? call.args.some(({ kind }) => kind === 'spread')) return undefined;
  if (!isUnchecked(services, call)) return undefined;
  const omissions = calleesOf(services, call).map((callee): Omission | undefined => {
    const slot = tenantSlot(services, callee);
    // A signature that lets the tenant out has a finding of its own.
    if (!slot || slot.flaw) return undefined;
    const presence = presenceIn(services, call.args[slot.position], slot);
    return presence === 'present' ? undefined : { callee, slot, certain: presence === 'missing' };
  });
  return omissions.every(Boolean) ? omissions[0] : undefined;
}

function isUnchecked(services: SiteServices, call: Call): boolean {
  const isTyped = services.types.of(call.callee).some(({ kind }) => kind === 'function');
  const receiver = call.callee.kind === 'member' ? call.callee.object : call.callee;
  return (
    isJavaScript(unitOf(call)) || !isTyped || [receiver, ...call.args].some((expr) => isLoose(services, expr))
  );
}

/** Cast, here or where it was defined, or typed `any`. */
function isLoose(services: SiteServices, expr: Expr): boolean {
  const defined = services.definitions.step(expr);
  const isAny = services.types.of(expr).some(({ kind }) => kind === 'any');
  return isAny || expr.kind === 'cast' || defined?.kind === 'cast';
}

/** What the call runs, or failing that, all that the project declares under its name. */
function calleesOf(services: SiteServices, call: Call): Declaration[] {
  const { flow, program } = services;
  const found = flow
    .callees({ expr: call })
    .flatMap(({ fn }) => (fn.name === call.name ? declarationsOf(fn) : []));
  const receiver = unwrap(call.callee);
  const isForeign = (): boolean =>
    flow.packagesOf(receiver).length > 0 && !services.types.of(receiver).some(isVague);
  const named = (): Declaration[] =>
    [
      ...new Set([Mention.function, Mention.signature].flatMap((how) => program.unitsWith(how, call.name))),
    ].flatMap((unit) => declarationsIn(services, unit, (name) => name === call.name));
  const callees = found.length > 0 || !isNamedAlways(services, call.name) || isForeign() ? found : named();
  return callees.filter((callee) => isRedeliverLike(services, callee));
}

function isVague({ kind }: Type): boolean {
  return kind === 'any' || kind === 'unknown';
}

function presenceIn(services: SiteServices, argument: Expr | undefined, { member }: Slot): Presence {
  if (!argument) return 'missing';
  if (member === undefined) {
    const value = unwrap(argument);
    return argument.kind === 'cast' && value.kind === 'literal' && value.value == null
      ? 'missing'
      : 'present';
  }
  const all = services.reader
    .read({ expr: argument })
    .map((reading) => presenceOf(services, reading, member));
  if (all.includes('missing')) return 'missing';
  // A value of no known type says nothing either way, unless it was cast to get it through.
  return all.includes('unread') && isLoose(services, argument) ? 'unread' : 'present';
}

function presenceOf(services: SiteServices, reading: Reading, member: string): Presence {
  if (reading.kind === 'opaque') return declaredPresence(services, reading, member);
  if (reading.kind !== 'bag') return 'missing';
  const field = reading.fields.get(member);
  if (field && !field.optional) return 'present';
  const spreads = reading.unread.map((value) => declaredPresence(services, value, member));
  return spreads.includes('present') ? 'present' : spreads.includes('unread') ? 'unread' : 'missing';
}

function declaredPresence({ types }: SiteServices, { node, path }: Opaque, member: string): Presence {
  const declared = present(
    path.reduce<Type[]>((outer, name) => types.memberTypes(outer, name), types.of(node)),
  );
  if (declared.length > 0 && declared.every((type) => types.member(type, member)?.optional === false))
    return 'present';
  return declared.length > 0 && declared.every((type) => type.kind === 'object' && !type.open)
    ? 'missing'
    : 'unread';
}
