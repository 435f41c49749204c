import type { Call, Class, Expr, Property } from '../../facts/syntax.js';
import { nameOf } from '../../facts/names.js';

/** The decorators of a class or a member that are called, as in `@Column()`, and whose names match. */
export function decoratorCalls({ decorators = [] }: Class | Property, pattern: RegExp): Call[] {
  return decorators.filter((item): item is Call => item.kind === 'call' && pattern.test(item.name));
}

/** Also one that is not called, as in `@PrimaryKey`. */
export function isDecorated({ decorators = [] }: Class | Property, pattern: RegExp): boolean {
  return decorators.some((item) => pattern.test(decoratorName(item)));
}

export function decoratorName(decorator: Expr): string {
  return decorator.kind === 'call' ? decorator.name : nameOf(decorator);
}
