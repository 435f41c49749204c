import { forEachChild } from '../facts/children.js';
import { digestedParts } from '../facts/kept-text.js';
import type { Node } from '../facts/syntax.js';
import { digest } from '../support/digest.js';
import { derive } from '../support/tracking/derive.js';

/** A digest of code that moving it, reformatting it and commenting it leave as it is. */
export function shapeOf(root: Node | string): string {
  return typeof root === 'string' ? shortDigest(root) : shapeOfNode(root);
}

const shapeOfNode = derive(
  (root: Node): string => {
    const parts: string[] = [];
    const visit = (node: Node): void => {
      if (node.kind === 'cast' || node.kind === 'await') return visit(node.value);
      parts.push(node.kind, ownText(node));
      // What a callback does is not part of the call that it is handed to.
      if (node.kind !== 'function' || node === root) forEachChild(node, visit);
      parts.push(')');
    };
    visit(root);
    return shortDigest(parts.join(' '));
  },
  { weak: true },
);

function shortDigest(text: string): string {
  return digest(text).slice(0, 12);
}

function ownText(node: Node): string {
  if (node.kind === 'literal') return digestedParts([String(node.value)])[0]!.replace(/\s+/g, ' ');
  if (node.kind === 'template') {
    // A tagged template with no holes is never cut short.
    const isWhole = node.values.length === 0;
    return (isWhole ? node.parts : digestedParts(node.parts)).join('$').replace(/\s+/g, ' ');
  }
  if (node.kind === 'operation') return node.operator;
  if (node.kind === 'ref') return node.variable.name;
  return node.kind === 'member' || node.kind === 'property' || node.kind === 'global' ? node.name : '';
}
