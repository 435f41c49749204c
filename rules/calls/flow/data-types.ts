import { LIMITS } from '../../model/limits.js';
import { present, type Type } from '../../program/types/type.js';

/**
 * Whether a type has no place for a function. Each type inside it is looked at once, so one that contains itself,
 * as `type Json = string | Json[]` does, is data unless something else in it is not.
 */
export function isDataType(top: Type): boolean {
  if (top.kind === 'unknown' || (top.kind === 'collection' && top.items()[0]?.kind === 'unknown'))
    return false;
  // A map is iterated in the order of insertion, later entries included: this is a breadth-first search.
  const depths = new Map<Type, number>([[top, 0]]);
  for (const [type, depth] of depths) {
    const parts = partsOf(type, depth);
    if (!parts || depths.size > LIMITS.dataTypeParts) return false;
    for (const part of parts.map(present)) {
      if (part.length === 0) return false;
      for (const inner of part) if (!isLeaf(inner) && !depths.has(inner)) depths.set(inner, depth + 1);
    }
  }
  return true;
}

/** The types of its members or items. Nothing, if it may itself be code. */
function partsOf(type: Type, depth: number): Type[][] | undefined {
  if (isLeaf(type)) return [];
  if (type.kind === 'collection') return [type.items()];
  if (type.kind !== 'object' || type.class || type.libraries.length > 0) return undefined;
  if (type.members.size === 0 || depth >= LIMITS.dataTypeDepth) return undefined;
  return [...type.members.values()].map((member) => member.types());
}

function isLeaf(type: Type): boolean {
  if (type.kind === 'library') return !type.package && isKnownGlobal(type.name);
  return type.kind === 'primitive' || type.kind === 'text' || type.kind === 'unknown';
}

export function isKnownGlobal(name: string): boolean {
  return /^(?:Headers|URL|URLSearchParams|FormData|Date|RegExp|Buffer|Request|Response|Error)$/.test(name);
}
