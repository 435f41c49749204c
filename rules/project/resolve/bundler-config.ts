import { posix } from 'node:path';
import { ALIAS_OPTIONS } from '../../adapters/conventions.js';
import { loadCompiler, staticName, ts, type TS } from '../../facts/compiler.js';

type Alias = [name: string, target: string | undefined];

/**
 * The aliases that a bundler's config spells out, which is never run. A target is the strings in its expression, joined:
 * `path.resolve(__dirname, 'src', 'jobs')` and `new URL('./src/jobs', import.meta.url)` both give `src/jobs`.
 */
export function bundlerAliases(file: string, text: string): Alias[] {
  if (!ALIAS_OPTIONS.some((name) => text.includes(name))) return [];
  loadCompiler();
  const constants = new Map<string, TS.Expression>();
  const options: TS.Expression[] = [];
  const assigned: [string, TS.Expression][] = [];
  const pending: TS.Node[] = [ts.createSourceFile(file, text, ts.ScriptTarget.Latest)];
  for (const node of pending) {
    if (ts.isVariableDeclaration(node) && node.initializer)
      constants.set(staticName(node.name), node.initializer);
    if (ts.isPropertyAssignment(node) && isOption(node.name)) options.push(node.initializer);
    if (ts.isShorthandPropertyAssignment(node) && isOption(node.name)) options.push(node.name);
    if (ts.isCallExpression(node) && isOption(node.expression)) options.push(...node.arguments);
    if (ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.EqualsToken) {
      const { left, right } = node;
      if (isOption(left)) options.push(right);
      // `config.resolve.alias['@jobs'] = ...`
      if (
        ts.isElementAccessExpression(left) &&
        isOption(left.expression) &&
        ts.isStringLiteralLike(left.argumentExpression)
      )
        assigned.push([left.argumentExpression.text, right]);
    }
    ts.forEachChild(node, (child) => void pending.push(child));
  }
  return [...listedIn(options, constants), ...assigned].map(([name, value]) => [
    name,
    targetOf(value, constants),
  ]);
}

function isOption(node: TS.Node): boolean {
  const name = ts.isPropertyAccessExpression(node) ? node.name : node;
  return ALIAS_OPTIONS.includes(staticName(name as TS.Identifier));
}

/** `{ '@jobs': target }`, or a list of `{ find: '@jobs', replacement: target }`, which may be under `entries`. */
function listedIn(
  options: TS.Expression[],
  constants: Map<string, TS.Expression>,
): [string, TS.Expression][] {
  const found: [string, TS.Expression][] = [];
  const lists = new Set<TS.Node | undefined>(options);
  for (const node of lists) {
    if (!node) continue;
    if (ts.isIdentifier(node)) lists.add(constants.get(node.text));
    if (ts.isArrayLiteralExpression(node)) for (const item of node.elements) lists.add(item);
    if (!ts.isObjectLiteralExpression(node)) continue;
    for (const item of node.properties) if (ts.isSpreadAssignment(item)) lists.add(item.expression);
    const members = new Map(
      node.properties
        .filter(ts.isPropertyAssignment)
        .map((item) => [staticName(item.name), item.initializer]),
    );
    const [find, replacement] = [members.get('find'), members.get('replacement')];
    if (members.has('entries')) lists.add(members.get('entries'));
    else if (!find || !replacement) found.push(...[...members].filter(([name]) => name));
    else if (ts.isStringLiteralLike(find)) found.push([find.text, replacement]);
  }
  return found;
}

function targetOf(value: TS.Expression, constants: Map<string, TS.Expression>): string | undefined {
  if (ts.isStringLiteralLike(value)) return value.text;
  const parts: string[] = [];
  const seen = new Set<TS.Node>();
  const visit = (node: TS.Node | undefined): void => {
    if (!node || seen.has(node)) return;
    seen.add(node);
    if (ts.isStringLiteralLike(node) || ts.isTemplateLiteralToken(node)) parts.push(node.text);
    else if (ts.isIdentifier(node)) visit(constants.get(node.text));
    else if (ts.isCallExpression(node) || ts.isNewExpression(node)) node.arguments?.forEach(visit);
    else ts.forEachChild(node, visit);
  };
  visit(value);
  return parts.length > 0 ? `./${posix.join(...parts)}` : undefined;
}
