import type { Class, ObjectLiteral } from '../../facts/syntax.js';
import type { Shape, Signature } from '../../facts/type-syntax.js';
import type { SourceUnit } from '../../facts/unit.js';

/** What each type parameter in scope stands for. */
export type Bindings = ReadonlyMap<string, () => Type[]>;

export interface TypeMember {
  optional: boolean;
  types: () => Type[];
}

/** An instance of a class, an interface, a type literal, or what `Partial`, `Pick` or `&` makes of them. */
export interface ObjectType {
  kind: 'object';
  name: string;
  class?: Class | undefined;
  /** Its own declaration first, then all that it extends or implements. */
  declarations: (Shape | Class | ObjectLiteral)[];
  members: ReadonlyMap<string, TypeMember>;
  /** It may have other members: through an index signature, or a base that could not be read. */
  open: boolean;
  /** The libraries' types that it extends or implements. */
  libraries: LibraryType[];
}

/** A type from a package, or with no `package` a global such as `Date`. */
export interface LibraryType {
  kind: 'library';
  package?: string | undefined;
  name: string;
  args: () => Type[][];
}

/** An array, a set, a map or a record. */
interface CollectionType {
  kind: 'collection';
  /** A record's members are its items. The others have the built-in methods. */
  record?: true;
  items: () => Type[];
}

interface FunctionType {
  kind: 'function';
  signature: Signature;
  unit: SourceUnit;
  bindings?: Bindings | undefined;
}

/** One member of a union. A type is a list of these, and an empty list when nothing is known. */
export type Type =
  | ObjectType
  | LibraryType
  | CollectionType
  | FunctionType
  | { kind: 'class'; class: Class }
  | { kind: 'text'; value: string }
  /** `other` is a type that only a checker can read. */
  | { kind: 'primitive' | 'undefined' | 'null' | 'any' | 'unknown' | 'other' };

export const OTHER: Type[] = [{ kind: 'other' }];

export function isNullish({ kind }: Type): boolean {
  return kind === 'undefined' || kind === 'null';
}

export function present(types: Type[]): Type[] {
  return types.some(isNullish) ? types.filter((type) => !isNullish(type)) : types;
}

export function emptyObject(name = ''): ObjectType {
  return { kind: 'object', name, declarations: [], members: new Map(), open: false, libraries: [] };
}

/** An object type with the members of a base as well. Its own members win. */
export function extend(own: ObjectType, base: Type): ObjectType {
  if (base.kind === 'library') return { ...own, open: true, libraries: [...own.libraries, base] };
  if (base.kind !== 'object') return { ...own, open: true };
  return {
    ...own,
    declarations: [...new Set([...own.declarations, ...base.declarations])],
    members: new Map([...base.members, ...own.members]),
    open: own.open || base.open,
    libraries: [...own.libraries, ...base.libraries],
  };
}
