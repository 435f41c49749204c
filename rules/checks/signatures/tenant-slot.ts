import type { SiteServices } from '../../provenance/services.js';
import { isNullish, present, type Type } from '../../program/types/type.js';

/** A parameter, as its declaration or the type checker describes it. */
export interface TypedParameter {
  name: string;
  optional: boolean;
  /** Empty where none is written. */
  types: Type[];
}

/** Worst last: of several parameters, the one that comes nearest to a tenant is the one to speak of. */
const FLAWS = [
  'optional',
  'optional member',
  'optional bag',
  'untyped',
  'union',
  'unreadable',
  'loose bag',
] as const;
type Flaw = (typeof FLAWS)[number];

/** Where a signature takes its tenant. Without a `flaw`, every caller has to pass it. */
export interface Slot {
  position: number;
  /** Without its types, which would keep a whole compiler alive. */
  parameter: Pick<TypedParameter, 'name'>;
  /** The tenant's name in a bag. */
  member?: string | undefined;
  flaw?: Flaw | undefined;
}

export function slotOf(services: SiteServices, parameters: TypedParameter[]): Slot | undefined {
  const slots = parameters.flatMap((parameter, position) => {
    const slot = judge(services, parameter);
    return slot ? [{ ...slot, position, parameter: { name: parameter.name } }] : [];
  });
  const rank = ({ flaw }: Slot): number => (flaw ? FLAWS.indexOf(flaw) : -1);
  return slots.sort((a, b) => rank(a) - rank(b))[0];
}

function judge(
  { tenancy }: SiteServices,
  { name, optional, types }: TypedParameter,
): Pick<Slot, 'member' | 'flaw'> | undefined {
  if (tenancy.isTenantOption(name)) return { flaw: optional ? 'optional' : flawOfId(types) };
  const choices = present(types);
  const keysOf = (type: Type): string[] =>
    type.kind === 'object' ? [...type.members.keys()].filter((key) => tenancy.isTenantOption(key)) : [];
  const [member] = choices.flatMap(keysOf);
  if (member === undefined) {
    if (choices.some(isUnread)) return { flaw: 'unreadable' };
    return choices.some(({ kind }) => kind === 'any' || kind === 'unknown')
      ? { flaw: 'loose bag' }
      : undefined;
  }
  const best = choices.map((type): { member: string; flaw: Flaw | undefined } => {
    const members = keysOf(type).map((key) => {
      const found = (type as Type & { kind: 'object' }).members.get(key)!;
      return { member: key, flaw: found.optional ? ('optional member' as const) : flawOfId(found.types()) };
    });
    const lack = { member, flaw: isUnread(type) ? ('unreadable' as const) : ('union' as const) };
    return members.find(({ flaw }) => !flaw) ?? members[0] ?? lack;
  });
  const isOmissible = optional || types.some(isNullish);
  return (
    best.find(({ flaw }) => flaw) ?? {
      member: best[0]!.member,
      flaw: isOmissible ? 'optional bag' : undefined,
    }
  );
}

/** A library's type, such as `UUID`, is taken for an id. */
function flawOfId(types: Type[]): Flaw | undefined {
  if (types.some(({ kind }) => kind === 'other')) return 'unreadable';
  const isLoose = types.some(({ kind }) => kind === 'any' || kind === 'unknown');
  return isLoose || present(types).length === 0 ? 'untyped' : undefined;
}

function isUnread(type: Type): boolean {
  return (
    type.kind === 'other' || type.kind === 'library' || (type.kind === 'object' && type.libraries.length > 0)
  );
}
