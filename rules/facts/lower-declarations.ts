import { hasModifier, Kind, staticName, ts, type TS } from './compiler.js';
import { Mention, Trait } from './keys.js';
import { lowerPattern } from './lower-bindings.js';
import { lowerExpression } from './lower-expressions.js';
import { lowerStatements } from './lower-statements.js';
import * as types from './lower-types.js';
import { literal, operation, ref, type Lowering } from './lowering.js';
import type {
  Call,
  Class,
  Exit,
  Expr,
  Fn,
  ObjectLiteral,
  Property,
  Statement,
  This,
  Wrapper,
} from './syntax.js';
import { draft } from './syntax.js';
import type { Parameter } from './type-syntax.js';

export function pragmaOf(file: Lowering, statements: readonly TS.Statement[]): string | undefined {
  for (const statement of statements) {
    if (!ts.isExpressionStatement(statement) || !ts.isStringLiteral(statement.expression)) break;
    if (statement.expression.text === 'use strict') continue;
    file.mention(Mention.trait, Trait.pragma);
    return statement.expression.text;
  }
  return undefined;
}

/** `siblings` are the declarations around it, among which its overloads stand. */
export function lowerFunction(
  file: Lowering,
  node: TS.FunctionLikeDeclaration,
  knownAs?: TS.Node,
  siblings?: readonly TS.Node[],
): Fn {
  const nameNode = (
    knownAs && staticName(knownAs as TS.PropertyName) ? knownAs : node.name
  ) as TS.PropertyName;
  const name = node.kind === Kind.Constructor ? 'constructor' : staticName(nameNode);
  if (name) file.mention(Mention.function, name);
  const start = file.start(node);

  file.openScope(true);
  const ownName = ts.isFunctionExpression(node) && node.name ? file.declare(node.name.text) : undefined;
  const fn = types.withTypeParameters(file, node.typeParameters, () => {
    const prologue: Statement[] = [];
    const parameters = types.valueParameters(node).map((item) => declareParameter(file, item, prologue));
    const block = node.body && ts.isBlock(node.body) ? node.body : undefined;
    const body = block
      ? lowerStatements(file, block.statements)
      : [
          draft<Exit>({
            kind: 'return',
            value: node.body && lowerExpression(file, node.body as TS.Expression),
          }),
        ];
    return draft<Fn>({
      kind: 'function',
      name,
      nameStart: nameNode ? file.start(nameNode) : start,
      start,
      end: node.end,
      parameters,
      parametersEnd: types.parametersEnd(node),
      returns: types.optionalType(file, node.type),
      body: prologue.length > 0 ? prologue.concat(body) : body,
      arrow: node.kind === Kind.ArrowFunction || undefined,
      async: hasModifier(node, Kind.AsyncKeyword) || undefined,
      bodiless: node.body ? undefined : true,
      pragma: block && pragmaOf(file, block.statements),
      overloads: siblings && overloadsOf(file, node, siblings),
      selfSlot: ownName,
    });
  });
  file.closeScope();
  return fn;
}

/** Whether a bodiless declaration is followed by another of the same name, which will list it. */
export function isOverload(node: TS.FunctionLikeDeclaration, next: TS.Node | undefined): boolean {
  return !node.body && next?.kind === node.kind && sameName(node, next);
}

function sameName(one: TS.Node, other: TS.Node): boolean {
  return staticName((one as TS.MethodDeclaration).name) === staticName((other as TS.MethodDeclaration).name);
}

function overloadsOf(file: Lowering, node: TS.Node, siblings: readonly TS.Node[]): Fn['overloads'] {
  const overloads: Fn['overloads'] = [];
  for (let at = siblings.indexOf(node) - 1; at >= 0; at--) {
    const earlier = siblings[at] as TS.FunctionLikeDeclaration;
    if (!isOverload(earlier, node)) break;
    overloads.unshift({
      ...types.lowerSignature(file, earlier),
      nameStart: file.start(earlier.name ?? earlier),
    });
  }
  return overloads.length > 0 ? overloads : undefined;
}

function declareParameter(file: Lowering, node: TS.ParameterDeclaration, prologue: Statement[]): Parameter {
  const parameter = types.lowerParameter(file, node);
  const slot = parameter.name ? file.declare(parameter.name) : file.temporary();
  parameter.slot = slot;
  parameter.default = node.initializer && lowerExpression(file, node.initializer);
  parameter.decorators = decoratorsOf(file, node);
  if (!ts.isIdentifier(node.name)) prologue.push(...lowerPattern(file, node.name, slot));
  if (isParameterProperty(node)) {
    file.mention(Mention.write, parameter.name);
    const field = file.member(draft<This>({ kind: 'this' }), parameter.name, node.name.end);
    prologue.push(file.assign(field, ref(slot), node));
  }
  return parameter;
}

function isParameterProperty(node: TS.ParameterDeclaration): boolean {
  return node.modifiers?.some(({ kind }) => kind !== Kind.Decorator) ?? false;
}

function decoratorsOf(file: Lowering, node: TS.Node): Expr[] | undefined {
  const decorators = (node as TS.MethodDeclaration).modifiers?.filter(ts.isDecorator);
  if (!decorators?.length) return undefined;
  return decorators.map(({ expression }) => {
    const callee = ts.isCallExpression(expression) ? expression.expression : expression;
    const name = ts.isPropertyAccessExpression(callee) ? callee.name : callee;
    file.mention(Mention.decorator, staticName(name as TS.Identifier));
    return lowerExpression(file, expression);
  });
}

function lowerProperty(file: Lowering, node: TS.NamedDeclaration, siblings?: readonly TS.Node[]): Property {
  const nameNode = node.name as TS.PropertyName;
  const name = staticName(nameNode);
  file.mention(Mention.property, name);
  const { initializer, type, questionToken, modifiers } = node as TS.PropertyDeclaration;
  const property = draft<Property>({ kind: 'property', name, start: file.start(nameNode), end: node.end });
  if (!name && ts.isComputedPropertyName(nameNode)) property.key = lowerExpression(file, nameNode.expression);

  if (node.kind === Kind.PropertyAssignment || node.kind === Kind.PropertyDeclaration) {
    property.value = initializer && lowerExpression(file, initializer, nameNode);
    property.type = types.optionalType(file, type);
  } else if (node.kind === Kind.ShorthandPropertyAssignment) {
    property.value = file.lookup(name);
  } else if (node.kind === Kind.Parameter) {
    property.type = types.optionalType(file, type);
  } else {
    property.value = lowerFunction(file, node as TS.MethodDeclaration, undefined, siblings);
    if (node.kind !== Kind.MethodDeclaration)
      property.accessor = node.kind === Kind.GetAccessor ? 'get' : 'set';
  }
  if (questionToken) property.optional = true;
  if (modifiers) {
    if (hasModifier(node, Kind.StaticKeyword)) property.static = true;
    if (hasModifier(node, Kind.PrivateKeyword) || hasModifier(node, Kind.ProtectedKeyword))
      property.private = true;
    property.decorators = decoratorsOf(file, node);
  }
  if (name.startsWith('#')) property.private = true;
  return property;
}

export function lowerObject(file: Lowering, node: TS.ObjectLiteralExpression): ObjectLiteral {
  const properties = node.properties.map((property) =>
    property.kind === Kind.SpreadAssignment
      ? draft<Wrapper>({ kind: 'spread', value: lowerExpression(file, property.expression) })
      : lowerProperty(file, property),
  );
  return draft<ObjectLiteral>({ kind: 'object', properties, start: node.properties.pos - 1, end: node.end });
}

export function lowerEnum(file: Lowering, node: TS.EnumDeclaration): ObjectLiteral {
  const properties = node.members.map(({ name, initializer, end }) => {
    const value = initializer ? lowerExpression(file, initializer) : operation('other');
    return draft<Property>({ kind: 'property', name: staticName(name), value, start: file.start(name), end });
  });
  return draft<ObjectLiteral>({ kind: 'object', properties, start: file.start(node), end: node.end });
}

export function lowerClass(file: Lowering, node: TS.ClassLikeDeclaration, knownAs?: TS.Node): Class {
  return types.withTypeParameters(file, node.typeParameters, () => {
    const base = node.heritageClauses?.find(({ token }) => token === Kind.ExtendsKeyword)?.types[0];
    // In `extends Mixin(Base)`, the base is an argument.
    for (
      let call: TS.Node | undefined = base?.expression;
      call && ts.isCallExpression(call);
      call = call.arguments[0]
    ) {
      for (const argument of call.arguments)
        file.mention(Mention.heritage, staticName(argument as TS.Identifier));
    }
    const properties: Property[] = [];
    let construct: Fn | undefined;
    node.members.forEach((member, position) => {
      if (ts.isFunctionLike(member) && isOverload(member as TS.MethodDeclaration, node.members[position + 1]))
        return;
      if (ts.isConstructorDeclaration(member)) {
        construct = lowerFunction(file, member);
        properties.push(
          ...member.parameters.filter(isParameterProperty).map((item) => lowerProperty(file, item)),
        );
      } else if (ts.isClassStaticBlockDeclaration(member)) {
        properties.push(staticBlock(file, member));
      } else if (member.name) {
        properties.push(lowerProperty(file, member, node.members));
      }
    });
    const span = { start: file.start(node), end: node.end };
    return draft<Class>({
      kind: 'class',
      name: staticName((node.name ?? knownAs) as TS.Identifier | undefined),
      extends: base && lowerExpression(file, base.expression),
      heritage:
        node.heritageClauses?.flatMap((clause) => clause.types.map((t) => types.lowerType(file, t))) ?? [],
      construct: construct ?? implicitConstructor(file, span.start, base !== undefined),
      properties,
      decorators: decoratorsOf(file, node),
      ...span,
    });
  });
}

export function syntheticFunction(name: string, at: number, parameters: Parameter[], body: Statement[]): Fn {
  return draft<Fn>({
    kind: 'function',
    name,
    nameStart: at,
    start: at,
    end: at,
    parameters,
    parametersEnd: at,
    body,
  });
}

function implicitConstructor(file: Lowering, at: number, isDerived: boolean): Fn {
  if (!isDerived) return syntheticFunction('constructor', at, [], []);
  const span = { start: at, end: at };
  const slot = file.temporary();
  const args = [draft<Wrapper>({ kind: 'spread', value: ref(slot) })];
  const forward = draft<Call>({ kind: 'call', callee: draft<This>({ kind: 'super' }), args, ...span });
  return syntheticFunction('constructor', at, [{ name: 'args', rest: true, slot, ...span }], [forward]);
}

/** A static block runs as the class is defined, like a static field set by a function called on the spot. */
function staticBlock(file: Lowering, node: TS.ClassStaticBlockDeclaration): Property {
  const span = { start: file.start(node), end: node.end };
  file.openScope(true);
  const callee = syntheticFunction('', span.start, [], lowerStatements(file, node.body.statements));
  file.closeScope();
  callee.arrow = true;
  const value = operation(',', draft<Call>({ kind: 'call', callee, args: [], ...span }), literal());
  return draft<Property>({ kind: 'property', name: 'static', static: true, value, ...span });
}
