import { createRequire } from 'node:module';
import type { ts as TS } from 'ts-morph';

export type { TS };

/** Both are set by `loadCompiler`. A run that is served from the cache never pays for loading them. */
export let ts: typeof TS;
export let Kind: typeof TS.SyntaxKind;

export function loadCompiler(): void {
  ts ??= requireCompiler();
  Kind = ts.SyntaxKind;
}

/** ts-morph's own copy, without the wrappers and type libraries that add a third to its loading. */
function requireCompiler(): typeof TS {
  const require = createRequire(import.meta.url);
  try {
    return createRequire(require.resolve('ts-morph'))('@ts-morph/common/dist/typescript.js') as typeof TS;
  } catch {
    // That path is not part of its interface.
    return (require('ts-morph') as { ts: typeof TS }).ts;
  }
}

export function hasModifier(node: TS.Node, kind: TS.SyntaxKind): boolean {
  return (node as TS.HasModifiers).modifiers?.some((modifier) => modifier.kind === kind) ?? false;
}

/** The text of a member's name, or nothing where it is computed. */
export function staticName(name: TS.PropertyName | TS.BindingName | undefined): string {
  if (!name) return '';
  if (name.kind !== Kind.ComputedPropertyName) return (name as TS.Identifier).text ?? '';
  return ts.isStringLiteralLike(name.expression) ? name.expression.text : '';
}
