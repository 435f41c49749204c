import { hasModifier, Kind, ts, type TS } from './compiler.js';
import { Mention } from './keys.js';
import { lowerAssignment, lowerBinding } from './lower-bindings.js';
import { isOverload, lowerClass, lowerEnum, lowerFunction } from './lower-declarations.js';
import { lowerExpression, other } from './lower-expressions.js';
import * as modules from './lower-modules.js';
import { lowerTypeDeclaration, optionalType } from './lower-types.js';
import { literal, operation, ref, type Lowering } from './lowering.js';
import type { Arm, Block, Element, Exit, Expr, ObjectLiteral, Property, Statement } from './syntax.js';
import { draft } from './syntax.js';

const arm = (body: Statement[], test?: Expr): Arm => draft<Arm>({ kind: 'arm', test, body });
const block = (kind: Block['kind'], ...arms: Arm[]): Block => draft<Block>({ kind, arms });

export function lowerStatements(file: Lowering, nodes: readonly TS.Statement[]): Statement[] {
  const lowered: Statement[] = [];
  nodes.forEach((node, position) => {
    if (ts.isFunctionDeclaration(node) && isOverload(node, nodes[position + 1])) return;
    file.descend(node);
    for (const statement of lowerStatement(file, node, nodes)) lowered.push(statement);
    file.ascend();
  });
  return lowered;
}

function scoped(file: Lowering, lower: () => Statement[]): Statement[] {
  file.openScope();
  const statements = lower();
  file.closeScope();
  return statements;
}

function nested(file: Lowering, node: TS.Statement): Statement[] {
  return scoped(file, () => lowerStatements(file, ts.isBlock(node) ? node.statements : [node]));
}

function lowerStatement(file: Lowering, node: TS.Statement, siblings: readonly TS.Statement[]): Statement[] {
  switch (node.kind) {
    case Kind.VariableStatement:
      return withExports(
        file,
        node,
        lowerVariables(file, (node as TS.VariableStatement).declarationList, node),
      );
    case Kind.ExpressionStatement: {
      const { expression } = node as TS.ExpressionStatement;
      return [modules.lowerCommonJsExport(file, expression) ?? lowerExpression(file, expression)];
    }
    case Kind.IfStatement:
      return [lowerIf(file, node as TS.IfStatement)];
    case Kind.ReturnStatement:
    case Kind.ThrowStatement: {
      const { expression } = node as TS.ReturnStatement;
      const value = expression && lowerExpression(file, expression);
      return [draft<Exit>({ kind: node.kind === Kind.ReturnStatement ? 'return' : 'throw', value })];
    }
    case Kind.ImportDeclaration:
      return modules.lowerImport(file, node as TS.ImportDeclaration);
    case Kind.InterfaceDeclaration:
    case Kind.TypeAliasDeclaration: {
      const declaration = node as TS.InterfaceDeclaration;
      lowerTypeDeclaration(file, declaration);
      if (!hasModifier(node, Kind.DefaultKeyword)) return [];
      return [modules.exported(file, 'default', file.lookup(declaration.name.text), node)];
    }
    case Kind.FunctionDeclaration:
      return declare(file, node, lowerFunction(file, node as TS.FunctionDeclaration, undefined, siblings));
    case Kind.ClassDeclaration:
      return declare(file, node, lowerClass(file, node as TS.ClassDeclaration));
    case Kind.EnumDeclaration:
      return declare(file, node, lowerEnum(file, node as TS.EnumDeclaration));
    case Kind.ModuleDeclaration:
      return lowerNamespace(file, node as TS.ModuleDeclaration);
    case Kind.ForOfStatement:
    case Kind.ForInStatement:
      return scoped(file, () => lowerIteration(file, node as TS.ForOfStatement));
    case Kind.ForStatement:
      return scoped(file, () => lowerCountingLoop(file, node as TS.ForStatement));
    case Kind.WhileStatement:
    case Kind.DoStatement: {
      const { expression, statement } = node as TS.WhileStatement;
      return [block('loop', arm([lowerExpression(file, expression), ...nested(file, statement)]))];
    }
    case Kind.TryStatement:
      return lowerTry(file, node as TS.TryStatement);
    case Kind.SwitchStatement:
      return scoped(file, () => lowerSwitch(file, node as TS.SwitchStatement));
    case Kind.BreakStatement:
      return [draft<Exit>({ kind: 'jump' })];
    case Kind.ContinueStatement:
      return [draft<Exit>({ kind: 'jump', continues: true })];
    case Kind.Block:
      return nested(file, node);
    case Kind.LabeledStatement:
    case Kind.WithStatement:
      return nested(file, (node as TS.LabeledStatement).statement);
    case Kind.ExportDeclaration:
      return modules.lowerExportList(file, node as TS.ExportDeclaration);
    case Kind.ExportAssignment:
      return [modules.lowerExportAssignment(file, node as TS.ExportAssignment)];
    case Kind.ImportEqualsDeclaration:
      return modules.lowerImportEquals(file, node as TS.ImportEqualsDeclaration);
    default:
      return [];
  }
}

function lowerVariables(
  file: Lowering,
  list: TS.VariableDeclarationList,
  at: TS.Node,
  given?: Expr,
): Statement[] {
  const hoisted = (list.flags & ts.NodeFlags.BlockScoped) === 0;
  // An ambient variable has a value; it is only not written here.
  const unset = (): Expr => (hasModifier(at, Kind.DeclareKeyword) ? operation('other') : literal());
  return list.declarations.flatMap(({ name, type, initializer }) => {
    const value = given ?? (initializer ? lowerExpression(file, initializer, name) : unset());
    return lowerBinding(file, name, value, { type: optionalType(file, type), hoisted });
  });
}

function declare(file: Lowering, node: TS.Statement, value: Expr): Statement[] {
  const { name } = node as TS.ClassDeclaration;
  if (!name) return [modules.exported(file, 'default', value, node)];
  return withExports(file, node, [file.assign(ref(file.declare(name.text)), value, name, true)]);
}

function withExports(file: Lowering, node: TS.Statement, declarations: Statement[]): Statement[] {
  // `namespace A.B` exports B from A.
  const isInner = (node.flags & ts.NodeFlags.NestedNamespace) !== 0 && ts.isModuleDeclaration(node);
  if (!isInner && !hasModifier(node, Kind.ExportKeyword)) return declarations;
  const isDefault = hasModifier(node, Kind.DefaultKeyword);
  const exports = declarations.flatMap((declaration) => {
    if (declaration.kind !== 'assign' || declaration.target.kind !== 'ref') return [];
    const { slot } = declaration.target;
    const name = file.variables[slot]?.name;
    return name ? [modules.exported(file, isDefault ? 'default' : name, ref(slot), node)] : [];
  });
  return [...declarations, ...exports];
}

/** A namespace is an object of its exports. */
function lowerNamespace(file: Lowering, node: TS.ModuleDeclaration): Statement[] {
  const { body, name } = node;
  if (!body) return [];
  const inner = scoped(file, () =>
    lowerStatements(file, ts.isModuleBlock(body) ? body.statements : [body as TS.ModuleDeclaration]),
  );
  if (!ts.isIdentifier(name) || hasModifier(node, Kind.DeclareKeyword)) return [];
  const properties = inner.flatMap((item) => {
    if (item.kind !== 'export') return [];
    file.mention(Mention.property, item.name);
    return [draft<Property>({ ...item, kind: 'property', end: item.start })];
  });
  if (properties.length === 0) return inner;
  const object = draft<ObjectLiteral>({ kind: 'object', properties, start: file.start(node), end: node.end });
  return [...inner.filter(({ kind }) => kind !== 'export'), ...declare(file, node, object)];
}

function lowerIf(file: Lowering, first: TS.IfStatement): Block {
  const arms: Arm[] = [];
  let node: TS.Statement | undefined = first;
  for (; node && ts.isIfStatement(node); node = node.elseStatement) {
    const test = lowerExpression(file, node.expression);
    arms.push(arm(nested(file, node.thenStatement), test));
  }
  if (node) arms.push(arm(nested(file, node)));
  return block('branch', ...arms);
}

function lowerIteration(file: Lowering, node: TS.ForOfStatement | TS.ForInStatement): Statement[] {
  const value = lowerExpression(file, node.expression);
  const item = ts.isForOfStatement(node) ? draft<Element>({ kind: 'element', value }) : other('keys', value);
  const head = ts.isVariableDeclarationList(node.initializer)
    ? lowerVariables(file, node.initializer, node, item)
    : [lowerAssignment(file, node.initializer, item, node.initializer)];
  return [block('loop', arm([...head, ...nested(file, node.statement)]))];
}

function lowerCountingLoop(file: Lowering, node: TS.ForStatement): Statement[] {
  const part = (item: TS.ForInitializer | undefined): Statement[] => {
    if (!item) return [];
    return ts.isVariableDeclarationList(item)
      ? lowerVariables(file, item, node)
      : [lowerExpression(file, item)];
  };
  const setup = part(node.initializer);
  const body = [...part(node.condition), ...nested(file, node.statement), ...part(node.incrementor)];
  return [...setup, block('loop', arm(body))];
}

function lowerTry(file: Lowering, { tryBlock, catchClause, finallyBlock }: TS.TryStatement): Statement[] {
  const arms = [arm(nested(file, tryBlock))];
  if (catchClause) {
    const caught = catchClause.variableDeclaration?.name;
    const handler = scoped(file, () => [
      ...(caught ? lowerBinding(file, caught, operation('other')) : []),
      ...nested(file, catchClause.block),
    ]);
    arms.push(arm(handler));
  }
  const last = finallyBlock ? nested(file, finallyBlock) : [];
  return [draft<Block>({ kind: 'try', arms, finalizers: last.length || undefined }), ...last];
}

function lowerSwitch(file: Lowering, node: TS.SwitchStatement): Statement[] {
  const slot = file.temporary();
  const subject = file.assign(ref(slot), lowerExpression(file, node.expression), node.expression, true);
  const arms: Arm[] = [];
  let fallback: Arm | undefined;
  let tests: Expr[] = [];
  let isDefault = false;
  let fallsThrough = false;
  for (const clause of node.caseBlock.clauses) {
    if (ts.isCaseClause(clause))
      tests.push(operation('==', ref(slot), lowerExpression(file, clause.expression)));
    else isDefault = true;
    if (clause.statements.length === 0) continue;
    const body = lowerStatements(file, clause.statements);
    const last = body.at(-1)?.kind;
    if (last === 'jump' && !(body.at(-1) as Exit).continues) body.pop();
    // An arm that can be fallen into has no test that rules it out, and neither has one that falls on.
    const leaves = last === 'jump' || last === 'return' || last === 'throw';
    const isCertain = !fallsThrough && (leaves || clause === node.caseBlock.clauses.at(-1));
    if (isDefault && isCertain) fallback = arm(body);
    else arms.push(arm(body, operation(isCertain ? '||' : 'other', ...tests)));
    [tests, isDefault, fallsThrough] = [[], false, !leaves];
  }
  return [
    subject,
    draft<Block>({ kind: 'branch', arms: fallback ? [...arms, fallback] : arms, breakable: true }),
  ];
}
