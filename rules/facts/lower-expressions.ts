import { Kind, ts, type TS } from './compiler.js';
import { Mention, Trait } from './keys.js';
import { lowerAssignment } from './lower-bindings.js';
import { lowerClass, lowerFunction, lowerObject } from './lower-declarations.js';
import { lowerJsx } from './lower-jsx.js';
import { lowerType } from './lower-types.js';
import { literal, operation, type Lowering } from './lowering.js';
import type {
  ArrayLiteral,
  Call,
  Cast,
  Choice,
  Exit,
  Expr,
  Index,
  Operation,
  Template,
  This,
  Wrapper,
} from './syntax.js';
import { keptParts, keptText } from './kept-text.js';
import { draft } from './syntax.js';

/** `name` is the name that a function or class in this position would be known by. */
export function lowerExpression(file: Lowering, node: TS.Expression, name?: TS.Node): Expr {
  file.descend(node);
  const expr = lowerNode(file, node, name);
  file.ascend();
  return expr;
}

/** What a member is read from, or what is called. */
function lowerLink(file: Lowering, node: TS.Expression): Expr {
  file.descend(node, true);
  const expr = lowerNode(file, node, undefined);
  file.ascend(true);
  return expr;
}

function lowerNode(file: Lowering, node: TS.Expression, name: TS.Node | undefined): Expr {
  switch (node.kind) {
    case Kind.Identifier: {
      const { text } = node as TS.Identifier;
      return text === 'undefined' ? literal() : file.lookup(text);
    }
    case Kind.StringLiteral:
    case Kind.NoSubstitutionTemplateLiteral:
      return literal(keptText((node as TS.StringLiteral).text));
    case Kind.PropertyAccessExpression: {
      const access = node as TS.PropertyAccessExpression;
      const object = lowerLink(file, access.expression);
      return file.member(object, access.name.text, node.end, access.questionDotToken && true);
    }
    case Kind.CallExpression:
    case Kind.NewExpression:
    case Kind.TaggedTemplateExpression:
      return lowerCall(file, node as TS.CallExpression, name);
    case Kind.ObjectLiteralExpression:
      return lowerObject(file, node as TS.ObjectLiteralExpression);
    case Kind.BinaryExpression:
      return lowerBinary(file, node as TS.BinaryExpression);
    case Kind.ThisKeyword:
      return draft<This>({ kind: 'this' });
    case Kind.TrueKeyword:
    case Kind.FalseKeyword:
      return literal(node.kind === Kind.TrueKeyword);
    case Kind.NullKeyword:
      return literal(null);
    case Kind.RegularExpressionLiteral:
      return operation('other', literal(keptText((node as TS.RegularExpressionLiteral).text)));
    case Kind.NumericLiteral:
      return literal(Number((node as TS.NumericLiteral).text));
    case Kind.ArrowFunction:
    case Kind.FunctionExpression:
      return lowerFunction(file, node as TS.ArrowFunction, name);
    case Kind.ArrayLiteralExpression: {
      const items = (node as TS.ArrayLiteralExpression).elements.map((item) => lowerExpression(file, item));
      return draft<ArrayLiteral>({ kind: 'array', items });
    }
    case Kind.ParenthesizedExpression:
    case Kind.ExpressionWithTypeArguments:
      return lowerExpression(file, (node as TS.ParenthesizedExpression).expression, name);
    case Kind.NonNullExpression: {
      const value = lowerExpression(file, (node as TS.NonNullExpression).expression, name);
      return draft<Cast>({ kind: 'cast', value, type: { kind: 'name', name: 'NonNullable' } });
    }
    case Kind.AsExpression:
    case Kind.SatisfiesExpression:
    case Kind.TypeAssertionExpression: {
      const { expression, type } = node as TS.AsExpression;
      const value = lowerExpression(file, expression, name);
      return ts.isConstTypeReference(type)
        ? value
        : draft<Cast>({ kind: 'cast', value, type: lowerType(file, type) });
    }
    case Kind.AwaitExpression:
    case Kind.SpreadElement: {
      const value = lowerExpression(file, (node as TS.AwaitExpression).expression);
      return draft<Wrapper>({ kind: node.kind === Kind.AwaitExpression ? 'await' : 'spread', value });
    }
    case Kind.TemplateExpression:
      return lowerTemplate(file, node as TS.TemplateExpression);
    case Kind.ConditionalExpression: {
      const { condition, whenTrue, whenFalse } = node as TS.ConditionalExpression;
      return draft<Choice>({
        kind: 'choice',
        test: lowerExpression(file, condition),
        then: lowerExpression(file, whenTrue, name),
        else: lowerExpression(file, whenFalse, name),
      });
    }
    case Kind.ElementAccessExpression:
      return lowerElementAccess(file, node as TS.ElementAccessExpression);
    case Kind.PrefixUnaryExpression:
    case Kind.PostfixUnaryExpression:
      return lowerUnary(file, node as TS.PrefixUnaryExpression);
    case Kind.VoidExpression:
      return operation(',', lowerExpression(file, (node as TS.VoidExpression).expression), literal());
    case Kind.DeleteExpression:
      return operation('delete', lowerExpression(file, (node as TS.DeleteExpression).expression));
    case Kind.TypeOfExpression:
      return other('typeof', lowerExpression(file, (node as TS.TypeOfExpression).expression));
    case Kind.YieldExpression: {
      const { expression } = node as TS.YieldExpression;
      const exit = draft<Exit>({ kind: 'yield', value: expression && lowerExpression(file, expression) });
      return operation('other', exit as unknown as Expr);
    }
    case Kind.SuperKeyword:
      return draft<This>({ kind: 'super' });
    case Kind.ClassExpression:
      return lowerClass(file, node as TS.ClassExpression, name);
    case Kind.JsxElement:
    case Kind.JsxSelfClosingElement:
    case Kind.JsxFragment:
      return lowerJsx(file, node as TS.JsxElement);
    default:
      return operation('other');
  }
}

function lowerTemplate(file: Lowering, node: TS.TemplateLiteral): Template {
  if (!ts.isTemplateExpression(node))
    return draft<Template>({ kind: 'template', parts: [node.text], values: [] });
  const parts = [node.head.text, ...node.templateSpans.map((span) => span.literal.text)];
  return draft<Template>({
    kind: 'template',
    parts: keptParts(parts),
    values: node.templateSpans.map((span) => lowerExpression(file, span.expression)),
  });
}

function lowerElementAccess(file: Lowering, node: TS.ElementAccessExpression): Expr {
  const object = lowerExpression(file, node.expression);
  const key = node.argumentExpression;
  if (ts.isStringLiteralLike(key) || ts.isNumericLiteral(key)) {
    return file.member(object, key.text, node.end, node.questionDotToken && true);
  }
  return draft<Index>({ kind: 'index', object, key: lowerExpression(file, key) });
}

function lowerUnary(file: Lowering, node: TS.PrefixUnaryExpression): Expr {
  if (node.operator === Kind.PlusPlusToken || node.operator === Kind.MinusMinusToken) {
    return lowerAssignment(file, node.operand, operation('other'), node);
  }
  const operand = lowerExpression(file, node.operand);
  if (node.operator === Kind.PlusToken) return other('plus', operand);
  if (node.operator === Kind.MinusToken) return other('minus', operand);
  return operation(node.operator === Kind.ExclamationToken ? '!' : 'other', operand);
}

export function other(symbol: NonNullable<Operation['symbol']>, ...operands: Expr[]): Expr {
  return Object.assign(operation('other', ...operands), { symbol });
}

function lowerCall(
  file: Lowering,
  node: TS.CallExpression | TS.NewExpression | TS.TaggedTemplateExpression,
  name: TS.Node | undefined,
): Expr {
  const tagged = node.kind === Kind.TaggedTemplateExpression;
  const target = tagged ? node.tag : node.expression;
  const plainName = target.kind === Kind.Identifier ? (target as TS.Identifier).text : undefined;
  if (!tagged && (target.kind === Kind.ImportKeyword || plainName === 'require')) {
    const specifier = node.arguments?.[0];
    file.mention(Mention.trait, Trait.namespace);
    if (specifier && ts.isStringLiteralLike(specifier)) return file.module(specifier.text, node);
    return operation(
      ',',
      specifier ? lowerExpression(file, specifier) : literal(),
      file.module(undefined, node),
    );
  }
  if (plainName === 'eval' || plainName === 'Function') file.mention(Mention.trait, Trait.dynamic);

  const callee = lowerLink(file, target);
  let named = callee;
  while (named.kind === 'cast') named = named.value;
  file.noteCallee(named, plainName);
  // `Reflect.set(object, 'name', value)` names a member in a string.
  const key =
    named.kind === 'member' && /^(?:set|defineProperty)$/.test(named.name) && !tagged
      ? node.arguments?.[1]
      : undefined;
  if (key && node.kind === Kind.CallExpression && node.arguments.length === 3 && ts.isStringLiteralLike(key))
    file.mention(Mention.text, key.text);
  file.mention(Mention.call, named.kind === 'member' ? named.name : (plainName ?? ''));
  // `const handler = wrap(() => ...)` is known as `handler`; `const rows = list.map(() => ...)` is not.
  const argumentName = plainName && !tagged && node.arguments?.length === 1 ? name : undefined;
  return draft<Call>({
    kind: 'call',
    callee,
    args: tagged
      ? [lowerTemplate(file, node.template)]
      : (node.arguments?.map((arg) => lowerExpression(file, arg, argumentName)) ?? []),
    form: tagged ? 'tagged' : node.kind === Kind.NewExpression ? 'new' : undefined,
    typeArgs: node.typeArguments?.map((type) => lowerType(file, type)),
    start: file.start(node),
    end: node.end,
  });
}

function lowerBinary(file: Lowering, node: TS.BinaryExpression): Expr {
  const { left, right } = node;
  const token = node.operatorToken.kind;
  if (token === Kind.EqualsToken) {
    const name = ts.isPropertyAccessExpression(left) ? left.name : left;
    return lowerAssignment(file, left, lowerExpression(file, right, name), node);
  }
  if (token >= Kind.FirstCompoundAssignment && token <= Kind.LastCompoundAssignment) {
    const operands = [lowerExpression(file, left), lowerExpression(file, right)];
    return lowerAssignment(file, left, combine(token, operands), node);
  }
  // `a + b + c + ...` leans left and can be thousands long, so it is flattened without recursion.
  const operands = [right];
  let first = left;
  while (isAssociative(token) && ts.isBinaryExpression(first) && first.operatorToken.kind === token) {
    operands.push(first.right);
    first = first.left;
  }
  const lowered = [first, ...operands.reverse()].map((operand) => lowerExpression(file, operand));
  return combine(token, lowered);
}

function isAssociative(token: TS.SyntaxKind): boolean {
  return token < Kind.LessThanToken || token > Kind.ExclamationEqualsEqualsToken;
}

function combine(token: TS.SyntaxKind, operands: Expr[]): Expr {
  switch (token) {
    case Kind.PlusToken:
    case Kind.PlusEqualsToken:
      return draft<Template>({ kind: 'template', parts: ['', ...operands.map(() => '')], values: operands });
    case Kind.AmpersandAmpersandToken:
    case Kind.AmpersandAmpersandEqualsToken:
      return operation('&&', ...operands);
    case Kind.BarBarToken:
    case Kind.BarBarEqualsToken:
      return operation('||', ...operands);
    case Kind.QuestionQuestionToken:
    case Kind.QuestionQuestionEqualsToken:
      return operation('??', ...operands);
    case Kind.EqualsEqualsToken:
      return { ...operation('==', ...operands), loose: true };
    case Kind.EqualsEqualsEqualsToken:
      return operation('==', ...operands);
    case Kind.ExclamationEqualsToken:
      return { ...operation('!=', ...operands), loose: true };
    case Kind.ExclamationEqualsEqualsToken:
      return operation('!=', ...operands);
    case Kind.LessThanToken:
      return operation('<', ...operands);
    case Kind.GreaterThanToken:
      return operation('<', ...operands.reverse());
    case Kind.GreaterThanEqualsToken:
      return operation('!', operation('<', ...operands));
    case Kind.LessThanEqualsToken:
      return operation('!', operation('<', ...operands.reverse()));
    case Kind.InKeyword:
      return other('in', ...operands);
    case Kind.InstanceOfKeyword:
      return other('instanceof', ...operands);
    case Kind.CommaToken:
      return operation(',', ...operands);
    default:
      return operation('other', ...operands);
  }
}
