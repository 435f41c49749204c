import type { Expr } from './syntax.js';

export const MODULE_NAME = '<module>';

/** The last name in an expression. A renamed import keeps the name it was exported under. */
export function nameOf(expr: Expr): string {
  switch (expr.kind) {
    case 'member':
    case 'global':
      return expr.name;
    case 'cast':
    case 'await':
      return nameOf(expr.value);
    case 'ref': {
      const source = expr.variable.writes[0]?.value;
      const isImport =
        source?.kind === 'member' && source.object.kind === 'module' && source.name !== 'default';
      return isImport ? source.name : expr.variable.name;
    }
    default:
      return expr.kind === 'super' ? 'super' : '';
  }
}
