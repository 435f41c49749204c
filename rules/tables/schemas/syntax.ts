import type { Definitions } from '../../program/definitions.js';
import { callOf, receiverOf, rewrap, unwrap } from '../../program/nodes.js';
import type { Call, Expr, Property } from '../../facts/syntax.js';
import { LIMITS } from '../../model/limits.js';

/** What a function gives back, or the expression itself if it is no function. */
export function resultOf(definitions: Definitions, expr: Expr): Expr {
  const found = definitions.of(expr);
  const result = found.kind === 'function' && found.returned[0];
  return result ? definitions.of(result) : found;
}

/** The members of an object literal and of those spread into it. `undefined` stands for an unread spread. */
export function membersOf(definitions: Definitions, expr: Expr, depth = 0): (Property | undefined)[] {
  const found = definitions.of(expr);
  const object = resultOf(definitions, found.kind === 'call' ? found.callee : found);
  if (object.kind !== 'object' || depth > LIMITS.columnSpreads) return [undefined];
  return object.properties.flatMap((item) =>
    item.kind === 'property' ? [item] : membersOf(definitions, item.value, depth + 1),
  );
}

export function option(definitions: Definitions, options: Expr | undefined, name: string): Expr | undefined {
  return options && membersOf(definitions, options).findLast((member) => member?.name === name)?.value;
}

export function textOption(
  definitions: Definitions,
  options: Expr | undefined,
  name: string,
): string | undefined {
  const value = option(definitions, options, name);
  return value && definitions.textOf(value);
}

/** The last item of an array literal: in a compound foreign key, the one that names the row. */
export function lastItem(expr: Expr | undefined): Expr | undefined {
  const list = expr && unwrap(expr);
  return list?.kind === 'array' ? list.items.at(-1) : list;
}

/** The calls of `a().b().c()`, from `a`, given any one of them. */
export function chainOf(link: Expr): Call[] {
  const calls: Call[] = [];
  for (let at: Expr | undefined = unwrap(link); at?.kind === 'call'; at = at && unwrap(at)) {
    calls.unshift(at);
    at = receiverOf(at);
  }
  for (let last = calls.at(-1); last;) {
    const { parent } = rewrap(last);
    last = parent.kind === 'member' ? callOf(parent) : undefined;
    if (last) calls.push(last);
  }
  return calls;
}
