import type { Definitions } from '../../program/definitions.js';
import { callOf, receiverOf, rewrap, unwrap } from '../../program/nodes.js';
import type { Call, Expr, Fn, Property } from '../../facts/syntax.js';
import type { ProgramServices } from '../../program/services.js';
import { matchesAny } from '../../program/wildcards.js';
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

/** The value of an option that is written as `true` or `false`. */
export function flagOption(
  definitions: Definitions,
  options: Expr | undefined,
  name: string,
): boolean | undefined {
  const value = option(definitions, options, name);
  const found = value && definitions.of(value);
  return found?.kind === 'literal' && typeof found.value === 'boolean' ? found.value : undefined;
}

/** The items of a list and of those spread into it, or else the value itself. */
export function listedIn(definitions: Definitions, expr: Expr | undefined, depth = 0): Expr[] {
  const list = expr && definitions.of(expr);
  if (list?.kind !== 'array' || depth > LIMITS.columnSpreads) return list ? [list] : [];
  return list.items.flatMap((item) =>
    item.kind === 'spread' ? listedIn(definitions, item.value, depth + 1) : definitions.of(item),
  );
}

/** The function that a value is, or that the call of a factory gives. */
export function functionBehind(definitions: Definitions, expr: Expr | undefined): Fn | undefined {
  const found = expr && definitions.of(expr);
  const made = found?.kind === 'call' ? definitions.functionOf(found.callee)?.returned[0] : found;
  return made && definitions.functionOf(made);
}

/** Whether a call is of an export of one of these packages. TypeORM and MikroORM both have an `Entity`. */
export function isImportedFrom(
  { definitions, program }: ProgramServices,
  call: Call,
  packages: string[],
): boolean {
  const callee = definitions.of(call.callee);
  const holder = callee.kind === 'member' ? definitions.of(callee.object) : undefined;
  const target = holder?.kind === 'module' ? program.resolve(holder) : undefined;
  return target?.kind === 'package' && matchesAny(packages, target.name);
}
