import { hasModifier, Kind, ts, type TS } from './compiler.js';
import type { ComponentText, MarkupUse } from './component-text.js';
import { Mention } from './keys.js';
import { syntheticFunction } from './lower-declarations.js';
import { lowerStatements } from './lower-statements.js';
import { operation, type Lowering } from './lowering.js';
import { draft, type Call, type Export, type Expr, type Statement, type Wrapper } from './syntax.js';

/** A component is a module whose default export runs its script, then what its markup calls. */
export function lowerComponent(file: Lowering, { code, rendered, uses }: ComponentText): Statement[] {
  const isRendered = (node: TS.Statement): boolean => {
    const start = file.start(node);
    return !isOfModule(node) && rendered.some(([from, to]) => from <= start && start < to);
  };
  const { statements } = file.source;
  const top = lowerStatements(
    file,
    statements.filter((node) => !isRendered(node)),
  );
  const body = [
    ...lowerStatements(file, statements.filter(isRendered)),
    ...uses.map((use) => lowerUse(file, use)),
  ];
  const start = rendered[0]?.[0] ?? 0;
  const render = Object.assign(syntheticFunction('render', start, [], body), {
    end: code.length,
    async: true as const,
  });
  file.mention(Mention.export, 'default');
  return [...top, draft<Export>({ kind: 'export', name: 'default', value: render, start })];
}

function isOfModule(node: TS.Statement): boolean {
  return (
    ts.isImportDeclaration(node) ||
    ts.isExportDeclaration(node) ||
    ts.isExportAssignment(node) ||
    hasModifier(node, Kind.ExportKeyword)
  );
}

/** Markup is not parsed, so a call has unknown arguments, and any other mention goes to the renderer. */
function lowerUse(file: Lowering, { names: [root, ...members], start, end, how }: MarkupUse): Expr {
  const value = members.reduce<Expr>((object, name) => file.member(object, name, end), file.lookup(root!));
  if (how === 'value') return operation('jsx', value);
  file.mention(Mention.call, members.at(-1) ?? root!);
  const args = [draft<Wrapper>({ kind: 'spread', value: operation('other') })];
  return operation('jsx', draft<Call>({ kind: 'call', callee: value, args, start, end }));
}
