import { words } from '../../support/collections.js';
import { LIMITS } from '../../model/limits.js';
import { emptyObject, extend, OTHER, present, type ObjectType, type Type, type TypeMember } from './type.js';

const TRANSPARENT = words('Promise PromiseLike Awaited Readonly NoInfer');
const LISTS = words('Array ReadonlyArray Set ReadonlySet Iterable AsyncIterable IterableIterator Generator');
const MAPS = words('Map ReadonlyMap WeakMap');

type Argument = (position: number) => Type[];
type Edit = (name: string, member: TypeMember) => TypeMember | undefined;

/** The meaning of one of TypeScript's own generic types. A promise is taken for its value. */
export function utilityType(name: string, argument: Argument): Type[] | undefined {
  if (TRANSPARENT.has(name)) return argument(0);
  if (LISTS.has(name)) return [{ kind: 'collection', items: () => argument(0) }];
  if (MAPS.has(name)) return [{ kind: 'collection', items: () => argument(1) }];
  switch (name) {
    case 'NonNullable':
      return present(argument(0));
    case 'Record':
      return [recordType(argument)];
    case 'Partial':
    case 'Required':
      return edit(argument(0), (_, member) => ({ ...member, optional: name === 'Partial' }));
    case 'Pick':
    case 'Omit': {
      const keys = keysOf(argument(1));
      if (!keys) return OTHER;
      return edit(argument(0), (key, member) =>
        keys.includes(key) === (name === 'Pick') ? member : undefined,
      );
    }
    default:
      return undefined;
  }
}

function recordType(argument: Argument): Type {
  const types = (): Type[] => argument(1);
  const members = keysOf(argument(0))?.map((key) => [key, { optional: false, types }] as const);
  return members
    ? { ...emptyObject(), members: new Map(members) }
    : { kind: 'collection', record: true, items: types };
}

function keysOf(types: Type[]): string[] | undefined {
  const keys = types.flatMap((type) => (type.kind === 'text' ? [type.value] : []));
  return keys.length > 0 && keys.length === types.length ? keys : undefined;
}

function edit(types: Type[], change: Edit): Type[] {
  return types.map((type) => {
    if (type.kind !== 'object') return type;
    const members = new Map<string, TypeMember>();
    for (const [name, member] of type.members) {
      const changed = change(name, member);
      if (changed) members.set(name, changed);
    }
    // A part of a class is satisfied by anything of that shape.
    return { ...type, class: undefined, members };
  });
}

export function intersect(left: Type[], right: Type[]): Type[] {
  if (left.length * right.length > LIMITS.unionMembers) return OTHER;
  return left.flatMap((one) => right.map((other) => intersectTwo(one, other)));
}

function intersectTwo(one: Type, other: Type): Type {
  // A branded id is still its primitive.
  const dominant = [one, other].find(({ kind }) =>
    /^(?:any|primitive|text|undefined|null|function)$/.test(kind),
  );
  if (dominant) return dominant;
  if (one.kind === 'object' && other.kind === 'object') return merge(one, other);
  if (one.kind === 'object') return extend(one, other);
  return other.kind === 'object' ? extend(other, one) : one;
}

function merge(one: ObjectType, other: ObjectType): ObjectType {
  const merged = extend(one, other);
  const members = new Map(merged.members);
  for (const [name, member] of other.members)
    if (!member.optional && members.get(name)!.optional) members.set(name, member);
  return { ...merged, class: one.class ?? other.class, members };
}
