import { SCHEMA_TYPES } from '../../adapters/origins/vocabulary.js';
import type { Call, Expr, ObjectLiteral } from '../../facts/syntax.js';
import type { Definitions } from '../definitions.js';
import { receiverOf } from '../nodes.js';
import { LIMITS } from '../../model/limits.js';
import { emptyObject, OTHER, type Type, type TypeMember } from './type.js';
import { intersect, utilityType } from './utility-types.js';

/** The type that a validation library infers from a schema, as in `z.infer<typeof Schema>`. */
export function inferredType(definitions: Definitions, schema: Expr, depth = 0): Type[] {
  const call = definitions.of(schema);
  if (call.kind !== 'call' || depth > LIMITS.inferredTypeDepth || SCHEMA_TYPES.rewriters.has(call.name))
    return OTHER;
  const inner = (expr: Expr | undefined): Type[] =>
    expr ? inferredType(definitions, expr, depth + 1) : OTHER;
  const [first] = call.args;
  const given = first && definitions.of(first);
  const shape = (literal: ObjectLiteral): Type[] => [{ ...emptyObject(), ...membersOf(literal, inner) }];
  // A function that makes the schema on first use.
  if (given?.kind === 'function' && isStart(definitions, call)) return inner(given.returned[0]);
  if (given?.kind === 'object' && SCHEMA_TYPES.shapes.has(call.name)) return shape(given);
  if (isStart(definitions, call))
    return SCHEMA_TYPES.scalars.has(call.name) ? [{ kind: 'primitive' }] : OTHER;

  const before = inner(receiverOf(call));
  if (call.name === 'extend' || call.name === 'merge')
    return intersect(given?.kind === 'object' ? shape(given) : inner(first), before);
  if (call.name === 'partial' && !first) return utilityType('Partial', () => before)!;
  if (given?.kind === 'object' && (call.name === 'pick' || call.name === 'omit')) {
    const keys = given.properties.map((item): Type =>
      item.kind === 'property' ? { kind: 'text', value: item.name } : OTHER[0]!,
    );
    return utilityType(call.name === 'pick' ? 'Pick' : 'Omit', (at) => (at === 0 ? before : keys))!;
  }
  if (/^(?:partial|required|array|pick|omit)$/.test(call.name)) return OTHER;
  return SCHEMA_TYPES.optionals.has(call.name) ? [...before, { kind: 'undefined' }] : before;
}

/** `z.string()` starts a schema, and `.min(1)` goes on from one. */
function isStart(definitions: Definitions, call: Call): boolean {
  const receiver = receiverOf(call);
  return !receiver || definitions.of(receiver).kind !== 'call';
}

function membersOf(
  literal: ObjectLiteral,
  typeOf: (expr: Expr | undefined) => Type[],
): { members: Map<string, TypeMember>; open: boolean } {
  const members = new Map<string, TypeMember>();
  for (const item of literal.properties) {
    if (item.kind !== 'property') continue;
    let optional = false;
    for (let link = item.value; link?.kind === 'call'; link = receiverOf(link))
      optional ||= SCHEMA_TYPES.optionals.has(link.name);
    members.set(item.name, { optional, types: () => typeOf(item.value) });
  }
  return { members, open: members.size < literal.properties.length };
}
