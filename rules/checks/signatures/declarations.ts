import type { SiteServices } from '../../provenance/services.js';
import { functionName, propertyOf, receiverOf, rewrap, unitOf } from '../../program/nodes.js';
import { emptyObject, present, type Bindings, type Type } from '../../program/types/type.js';
import type { Export, Fn, Property } from '../../facts/syntax.js';
import type { Parameter, Signature, TypeNode } from '../../facts/type-syntax.js';
import type { SourceUnit } from '../../facts/unit.js';
import { derive, derivePair } from '../../support/tracking/derive.js';
import { checkedParameters } from './checker.js';
import { slotOf, type Slot, type TypedParameter } from './tenant-slot.js';

/** One signature that goes by a name: of a function, of one of its overloads, or of a member of a type. */
export interface Declaration {
  name: string;
  /** With its class or interface. */
  title: string;
  unit: SourceUnit;
  nameStart: number;
  signature: Signature;
  /** Where the signature is written, which for `redeliver: Handler` may be another file. */
  home: SourceUnit;
  bindings?: Bindings | undefined;
  fn?: Fn;
}

const PRIMITIVE: Type[] = [{ kind: 'primitive' }];

/** By the offset of a signature's name. Nothing where the compiler finds no signature there. */
const checkedSlots = derive(
  (services: SiteServices) =>
    derivePair((unit: SourceUnit, nameStart: number): { slot: Slot | undefined } | undefined => {
      const parameters = checkedParameters(services, unit, nameStart);
      return parameters && { slot: slotOf(services, parameters) };
    }),
  { weak: true },
);

export function isJavaScript({ file }: SourceUnit): boolean {
  return /\.[cm]?jsx?$/.test(file);
}

export function declarationsIn(
  services: SiteServices,
  unit: SourceUnit,
  isNamed: (name: string) => boolean,
): Declaration[] {
  const typed = (name: string, owner: string, nameStart: number, type: TypeNode | undefined): Declaration[] =>
    (isNamed(name) ? services.types.resolve(type, unit) : []).flatMap((found) => {
      if (found.kind !== 'function' || ('kind' in found.signature && found.signature.kind === 'function'))
        return [];
      const { signature, unit: home, bindings } = found;
      return [{ name, title: owner ? `${owner}.${name}` : name, unit, nameStart, signature, home, bindings }];
    });
  return [
    ...unit.functions.filter((fn) => isNamed(fn.name) && !propertyOf(fn)?.accessor).flatMap(declarationsOf),
    ...[...unit.properties, ...unit.exports].flatMap(([name, bindings]) =>
      isNamed(name) ? bindings.flatMap((binding) => boundByReference(services, binding, isNamed)) : [],
    ),
    ...unit.shapes.flatMap((shape) =>
      shape.members.flatMap(({ name, start, type }) => typed(name, shape.name, start, type)),
    ),
    ...unit.classes.flatMap((owner) =>
      owner.properties.flatMap(({ name, start, type, value }) =>
        value?.kind === 'function' ? [] : typed(name, owner.name, start, type),
      ),
    ),
  ];
}

/** `{ redeliver: sendAgain }` gives a function a name that its own declaration does not have. */
function boundByReference(
  { definitions }: SiteServices,
  binding: Property | Export,
  isNamed: (name: string) => boolean,
): Declaration[] {
  const { name, value, start } = binding;
  const found = value && !('type' in binding && binding.type) ? definitions.of(value) : undefined;
  const source =
    found?.kind === 'call' && found.name === 'bind' && found.args.length <= 1 ? receiverOf(found) : found;
  const fn = source && definitions.functionOf(source);
  if (!fn || isNamed(fn.name)) return [];
  return declarationsOf(fn).map((each) => ({
    ...each,
    name,
    title: name,
    unit: unitOf(binding),
    nameStart: start,
  }));
}

/** Callers cannot see the implementation of an overloaded function. */
export function declarationsOf(fn: Fn): Declaration[] {
  const { name, unit, overloads = [] } = fn;
  const signatures = overloads.length > 0 && !fn.bodiless ? overloads : [...overloads, fn];
  const title = functionName(fn);
  return signatures.map((signature) => ({
    name,
    title,
    unit,
    nameStart: signature.nameStart,
    signature,
    home: unit,
    fn,
  }));
}

/** Declared types answer nearly always. The checker is opened only for a signature that they cannot clear or condemn. */
export function tenantSlot(services: SiteServices, declaration: Declaration): Slot | undefined {
  const parameters = declaredParameters(services, declaration);
  const slot = slotOf(services, parameters);
  const isSettled = slot !== undefined && (!slot.flaw || slot.flaw.startsWith('optional'));
  if (isSettled || isJavaScript(declaration.unit) || !parameters.some(needsChecker)) return slot;
  const checked = checkedSlots(services)(declaration.unit, declaration.nameStart);
  return checked ? checked.slot : slot;
}

function needsChecker({ types }: TypedParameter): boolean {
  const isOpaque = (type: Type): boolean => type.kind === 'other' || type.kind === 'library';
  const hasOpaquePart = (type: Type): boolean =>
    type.kind === 'object' &&
    (type.open ||
      [...type.members.values()].some((member) => member.types().some(({ kind }) => kind === 'other')));
  return types.length === 0 || types.some((type) => isOpaque(type) || hasOpaquePart(type));
}

function declaredParameters(
  services: SiteServices,
  { signature, home, bindings, fn }: Declaration,
): TypedParameter[] {
  const { types, tenancy } = services;
  return signature.parameters.map((parameter, position) => {
    const { type, rest, optional } = parameter;
    const isBranded =
      type?.kind === 'name' && tenancy.isTenantKey(type.name) && !tenancy.isTenantOption(parameter.name);
    return {
      name: isBranded ? type.name : parameter.name,
      optional: optional ?? rest ?? false,
      types: type
        ? types.resolve(type, home, bindings).map(knownGlobal)
        : isJavaScript(home)
          ? usedAs(services, home, parameter)
          : fn
            ? contextualTypes(services, fn, position)
            : [],
    };
  });
}

/** A `Date` or an `AbortSignal` is known to hold no tenant. */
function knownGlobal(type: Type): Type {
  return type.kind === 'library' && !type.package && type.name in globalThis ? emptyObject(type.name) : type;
}

/** JavaScript declares no types, so a parameter is taken to have what is read off it. */
function usedAs({ tenancy }: SiteServices, unit: SourceUnit, { name, slot }: Parameter): Type[] {
  if (tenancy.isTenantOption(name)) return PRIMITIVE;
  const reads = unit.variable(slot)?.reads.map(({ parent }) => parent) ?? [];
  const members = reads.flatMap((read) => {
    if (read.kind !== 'member') return [];
    const optional =
      read.optional ?? (read.parent.kind === 'operation' && read.parent.operator === 'default');
    return [[read.name, { optional, types: (): Type[] => PRIMITIVE }] as const];
  });
  return [{ ...emptyObject(), members: new Map(members) }];
}

/** From the type of the variable or field that holds the function, or of the object literal that it is in. */
function contextualTypes({ flow, types }: SiteServices, fn: Fn, position: number): Type[] {
  const holder = propertyOf(fn)?.parent;
  const expected =
    holder?.kind === 'object'
      ? types.memberTypes(flow.expectedTypes(holder), fn.name)
      : flow.expectedTypes(rewrap(fn));
  return present(expected).flatMap((type) =>
    type.kind === 'function'
      ? types.resolve(type.signature.parameters[position]?.type, type.unit, type.bindings)
      : [],
  );
}
