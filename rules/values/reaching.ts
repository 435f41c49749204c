import type { Assign, Node, Ref, Statement } from '../facts/syntax.js';
import { derive } from '../support/tracking/derive.js';

export function bodyOf(node: Node): Statement[] | undefined {
  return node.kind === 'arm' || node.kind === 'function' ? node.body : undefined;
}

export function isWithin(node: Node, outer: Node): boolean {
  while (node !== outer && node.parent !== node) node = node.parent;
  return node === outer;
}

const known = derive(search, { weak: true });

/** The assignments whose value a read may see. `undefined` stands for a parameter's own value. */
export function reachingWrites(read: Ref): (Assign | undefined)[] {
  const { writes, parameter } = read.variable;
  if (writes.length === 0) return [undefined];
  if (writes.length === 1 && !parameter) return writes;
  return known(read);
}

function search(read: Ref): (Assign | undefined)[] {
  const { writes, owner, parameter } = read.variable;
  const found = new Set<Assign | undefined>();
  const addWithin = (outer: Node): void =>
    writes.forEach((write) => isWithin(write, outer) && found.add(write));
  /** Whether no earlier value gets past a statement. */
  const settles = (statement: Statement): boolean => {
    if (statement.kind === 'return' || statement.kind === 'throw') return true;
    if (statement.kind !== 'branch' && statement.kind !== 'try') {
      addWithin(statement);
      return writes.includes(statement as Assign);
    }
    const arms = statement.arms.map(({ body }) => body.findLast(settles));
    return arms.every(Boolean) && !statement.arms.at(-1)?.test;
  };
  for (let at: Node = read; at !== owner && at.parent !== at; at = at.parent) {
    const body = bodyOf(at.parent);
    if (body?.slice(0, Math.max(0, body.indexOf(at as Statement))).findLast(settles)) return [...found];
    // A loop runs again, a handler runs after any part of its block, and a closure runs at any time.
    if (at.parent.kind === 'loop') addWithin(at.parent);
    if (at.parent.kind === 'try' && at !== at.parent.arms[0]) addWithin(at.parent.arms[0]!);
    if (at.parent.kind === 'function' && at.parent !== owner && at.parent.name) addWithin(owner);
  }
  return parameter ? [...found, undefined] : [...found];
}
