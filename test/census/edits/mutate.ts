import { ts } from 'ts-morph';
import { randomOf } from '../generated/generate.js';

type Pick = <Item>(items: readonly Item[]) => Item | undefined;
type Mutation = (nodes: ts.Node[], text: string, pick: Pick) => string | undefined;

export function seeded(seed: number): Pick {
  const random = randomOf(seed);
  return (items) => items[Math.floor(random() * items.length)];
}

const isListed = (node: ts.Node) =>
  (ts.isStatement(node) && 'statements' in node.parent) || ts.isClassElement(node) || ts.isTypeElement(node);
const isArgument = (node: ts.Node) =>
  (ts.isCallExpression(node.parent) && node.parent.expression !== node) ||
  ts.isObjectLiteralElement(node) ||
  ts.isParameter(node);

/** Rewrites one node that passes a test, perhaps with the help of another. */
const rewrite =
  (test: (node: ts.Node) => boolean, write: (own: string, other: string) => string): Mutation =>
  (nodes, text, pick) => {
    const [node, other] = [0, 1].map(() => pick(nodes.filter(test)));
    if (!node || !other) return undefined;
    return text.slice(0, node.getStart()) + write(node.getText(), other.getText()) + text.slice(node.end);
  };

const MUTATIONS: Mutation[] = [
  rewrite(isListed, () => ''),
  rewrite(isListed, () => ''),
  rewrite(isListed, (_, other) => other),
  rewrite(isListed, (own, other) => `${other}\n${own}`),
  rewrite(isListed, (own) => `// a remark\n\n${own}`),
  rewrite(isListed, (own) => `if (process.env.ON) { ${own} }`),
  rewrite(isListed, (own) => `\n// tenant-audit: sweep -- for all\n${own}`),
  rewrite(isListed, (own) => `\n// tenant-audit: entry request -- by hand\n${own}`),
  rewrite(ts.isIdentifier, (_, other) => other),
  rewrite(ts.isIdentifier, (_, other) => other),
  rewrite(ts.isStringLiteral, (_, other) => other),
  rewrite(ts.isCallExpression, (_, other) => other),
  rewrite(ts.isTypeNode, (_, other) => other),
  rewrite(ts.isTypeNode, () => 'any'),
  rewrite(isArgument, (_, other) => other),
  rewrite(isArgument, (own) => `extra, ${own}`),
];

/** Another text, as an edit might leave it. It need not parse. */
export function mutate(file: string, text: string, pick: Pick): string {
  const nodes: ts.Node[] = [];
  const visit = (node: ts.Node) => void (nodes.push(node), node.forEachChild(visit));
  ts.createSourceFile(file, text, ts.ScriptTarget.Latest, true).forEachChild(visit);
  return pick(MUTATIONS)!(nodes, text, pick) ?? text;
}
