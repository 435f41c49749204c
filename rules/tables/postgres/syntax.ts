import type { Node } from 'libpg-query';

type Merged<Union> = (Union extends unknown ? (one: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;

/** A node of PostgreSQL's syntax tree is an object with one member, which is named after its kind. */
type Kinds = Merged<Node>;

/** Lets a node be taken apart by kind: `const { ColumnRef, ParamRef } = view(node)`. */
export function view(node: Node | undefined): Partial<Kinds> {
  return node ?? {};
}

/** The items of a list that are of one kind. */
export function ofKind<Kind extends keyof Kinds>(nodes: Node[] | undefined, kind: Kind): Kinds[Kind][] {
  return (nodes ?? []).map((node) => view(node)[kind]).filter((item) => item !== undefined);
}

/** The parts of a dotted name, or the names in a list. */
export function namesIn(nodes: Node[] | undefined): string[] {
  return (nodes ?? []).map((node) => view(node).String?.sval ?? '*');
}

/** Looks through casts and collations. */
export function bare(node: Node | undefined): Node | undefined {
  const { TypeCast, CollateClause } = view(node);
  const inner = TypeCast?.arg ?? CollateClause?.arg;
  return inner ? bare(inner) : node;
}

/** The name of the function that a node calls, without its schema. */
export function calledName(node: Node | undefined): string | undefined {
  return namesIn(view(node).FuncCall?.funcname).at(-1);
}

/** The outermost nodes of one kind inside a tree. Those inside a node of the kind `stop` are left out. */
export function within<Kind extends keyof Kinds>(
  tree: unknown,
  kind: Kind,
  stop?: keyof Kinds,
): Kinds[Kind][] {
  const found: Kinds[Kind][] = [];
  const visit = (node: unknown): void => {
    if (typeof node !== 'object' || node === null) return;
    if (kind in node) found.push((node as Kinds)[kind]);
    else if (!stop || !(stop in node)) Object.values(node).forEach(visit);
  };
  visit(tree);
  return found;
}
