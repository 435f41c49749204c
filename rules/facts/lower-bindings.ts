import { Kind, staticName, ts, type TS } from './compiler.js';
import { Mention } from './keys.js';
import { lowerExpression } from './lower-expressions.js';
import { operation, ref, type Lowering } from './lowering.js';
import { draft, type Assign, type Expr, type Index, type Rest } from './syntax.js';
import type { TypeNode } from './type-syntax.js';

interface Declaration {
  type?: TypeNode;
  /** Declared with `var`. */
  hoisted?: boolean;
}

/** Declares every name in a binding, as one plain assignment each. */
export function lowerBinding(
  file: Lowering,
  name: TS.BindingName,
  value: Expr,
  how: Declaration = {},
): Assign[] {
  if (ts.isIdentifier(name)) {
    file.noteBinding(name.text, value);
    return [file.assign(ref(file.declare(name.text, how.type, how.hoisted)), value, name, true)];
  }
  const slot = file.temporary(how.type);
  return [file.assign(ref(slot), value, name, true), ...lowerPattern(file, name, slot, how.hoisted)];
}

export function lowerPattern(
  file: Lowering,
  pattern: TS.BindingPattern,
  slot: number,
  hoisted?: boolean,
): Assign[] {
  const taken: string[] = [];
  file.descend(pattern);
  const assignments = pattern.elements.flatMap((element, position) => {
    if (ts.isOmittedExpression(element)) return [];
    const key = ts.isObjectBindingPattern(pattern) ? (element.propertyName ?? element.name) : position;
    const part = element.dotDotDotToken ? restOf(slot, taken) : pick(file, slot, key, element, taken);
    const fallback = element.initializer && lowerExpression(file, element.initializer, element.name);
    return lowerBinding(file, element.name, fallback ? operation('default', part, fallback) : part, {
      hoisted,
    });
  });
  file.ascend();
  return assignments;
}

function restOf(slot: number, without: string[]): Rest {
  return draft<Rest>({ kind: 'rest', value: ref(slot), without });
}

function pick(
  file: Lowering,
  slot: number,
  key: TS.PropertyName | TS.BindingName | number,
  at: TS.Node,
  taken: string[],
): Expr {
  if (typeof key !== 'number' && ts.isComputedPropertyName(key)) {
    return draft<Index>({ kind: 'index', object: ref(slot), key: lowerExpression(file, key.expression) });
  }
  const name = typeof key === 'number' ? String(key) : staticName(key);
  taken.push(name);
  return file.member(ref(slot), name, at.end);
}

/** Assigns to a variable, a member, or a destructuring pattern written as an expression. */
export function lowerAssignment(file: Lowering, target: TS.Expression, value: Expr, at: TS.Node): Expr {
  if (ts.isBinaryExpression(target) && target.operatorToken.kind === Kind.EqualsToken) {
    return lowerAssignment(
      file,
      target.left,
      operation('default', value, lowerExpression(file, target.right)),
      at,
    );
  }
  if (!ts.isObjectLiteralExpression(target) && !ts.isArrayLiteralExpression(target)) {
    let lowered = lowerExpression(file, target);
    while (lowered.kind === 'cast') lowered = lowered.value;
    if (lowered.kind === 'member') file.mention(Mention.write, lowered.name);
    else if (lowered.kind === 'index') file.mention(Mention.write, '');
    return file.assign(lowered, value, at);
  }

  const slot = file.temporary();
  const taken: string[] = [];
  const parts: readonly TS.Node[] = ts.isObjectLiteralExpression(target)
    ? target.properties
    : target.elements;
  const assignments = parts.flatMap((part, position) => {
    if (ts.isOmittedExpression(part)) return [];
    if (ts.isSpreadAssignment(part) || ts.isSpreadElement(part)) {
      return [lowerAssignment(file, part.expression, restOf(slot, taken), part)];
    }
    if (ts.isPropertyAssignment(part) || ts.isShorthandPropertyAssignment(part)) {
      const inner = ts.isPropertyAssignment(part) ? part.initializer : part.name;
      return [lowerAssignment(file, inner, pick(file, slot, part.name, part, taken), part)];
    }
    return [lowerAssignment(file, part as TS.Expression, pick(file, slot, position, part, taken), part)];
  });
  return operation(',', file.assign(ref(slot), value, at, true), ...assignments, ref(slot));
}
