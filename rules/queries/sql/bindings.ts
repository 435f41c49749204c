import { BINDINGS_FIELD } from '../../adapters/data/vocabulary.js';
import type { Term } from '../../calls/flow/frame.js';
import type { Expr, Node } from '../../facts/syntax.js';
import { callOf, unwrap } from '../../program/nodes.js';
import { locate } from '../../values/locate.js';

/** A `?`, or a number that the code computes, as in `$${values.length}`. */
export interface Placeholder {
  /** The string that holds it. */
  written: Term;
  /** It is in a part of the text that may be absent. */
  optional: boolean;
}

interface Item {
  term: Term;
  /** It is a whole list, or is added only on some paths, so the positions after it are not fixed. */
  shifts: boolean;
  /** The block that adds it to a list that grows. */
  block?: Node | undefined;
  pushed?: boolean | undefined;
}

function blockOf(node: Node): Node {
  while (node.kind !== 'arm' && node.kind !== 'function') node = node.parent;
  return node;
}

/** A member of an object. Where the object is not spelt out, the value that it is a part of. */
export function memberOf(holder: Term, name: string): Term | undefined {
  const { root, path, frame } = locate(holder);
  if (root.kind !== 'object' || path.length > 0) return holder;
  const member = root.properties.findLast(
    (item) => item.kind !== 'property' || item.name.replace(/^[$:@]/, '') === name,
  );
  const own = root.properties.findLast((item) => item.kind === 'property' && item.name === name);
  const value = (own ?? member)?.value;
  return value && { expr: value, frame };
}

/** The values that a statement is run with: a list, an object of named values, or the arguments themselves. */
export class Bindings {
  readonly #holder: Term | undefined;
  #found: Item[] | undefined;

  constructor(private readonly args: Term[]) {
    const [first] = args;
    const { root, path, frame } = first ? locate(first) : {};
    const members = root?.kind === 'object' && path?.length === 0 ? root.properties : [];
    const inner = members.find((item) => item.kind === 'property' && BINDINGS_FIELD.test(item.name))?.value;
    this.#holder = inner ? { expr: inner, frame } : first;
  }

  named(name: string): Term | undefined {
    return this.#holder && memberOf(this.#holder, name);
  }

  /** The value of `$1`, counted from zero. */
  at(position: number): Term | undefined {
    const items = this.#items.slice(0, position + 1);
    const [last] = items.slice(position);
    return items.slice(0, position).some(({ shifts }) => shifts) ? undefined : last?.term;
  }

  /** The values of the `?`s of one statement. */
  inOrder(placeholders: Placeholder[]): (Term | undefined)[] {
    const items = this.#items;
    const isGrown = items.some(({ pushed }) => pushed);
    if (!isGrown && items.length === placeholders.length) return items.map(({ term }) => term);
    const firstOptional = placeholders.findIndex(({ optional }) => optional);
    return placeholders.map((placeholder, at) => {
      const isFixed = firstOptional < 0 || at < firstOptional;
      return (isFixed ? this.at(at) : undefined) ?? beside(placeholder, placeholders, items);
    });
  }

  /** The values of the placeholders whose numbers are computed. */
  computed(placeholders: Placeholder[]): (Term | undefined)[] {
    const pushed = this.#items.filter((item) => item.pushed);
    return placeholders.map((placeholder) => beside(placeholder, placeholders, pushed));
  }

  get #items(): Item[] {
    this.#found ??= (this.#holder && itemsOf(this.#holder)) ?? this.args.flatMap(spreadOut);
    return this.#found;
  }
}

/** `if (slug) { text += ' AND slug = ?'; values.push(slug); }` adds a placeholder and its value in one block. */
function beside(placeholder: Placeholder, all: Placeholder[], items: Item[]): Term | undefined {
  const { expr, frame } = placeholder.written;
  const block = blockOf(expr);
  const here = all.filter(({ written }) => written.frame === frame && blockOf(written.expr) === block);
  const values = items.filter((item) => item.block === block);
  if (values.length === here.length) return { expr: values[here.indexOf(placeholder)]!.term.expr, frame };
  return values.length === 1 && values[0]!.pushed ? { expr: values[0]!.term.expr, frame } : undefined;
}

function spreadOut({ expr, frame }: Term): Item[] {
  if (expr.kind !== 'spread') return [{ term: { expr, frame }, shifts: false }];
  const list = { expr: expr.value, frame };
  return itemsOf(list) ?? [{ term: list, shifts: true }];
}

function itemsOf(list: Term): Item[] | undefined {
  const { root, path, frame } = locate(list);
  const spread = (exprs: Expr[]): Item[] => exprs.flatMap((expr) => spreadOut({ expr, frame }));
  if (path.length > 0) return undefined;
  if (root.kind === 'array') return spread(root.items);
  const [write, ...others] = root.kind === 'ref' ? root.variable.writes : [];
  const first = write && unwrap(write.value);
  if (root.kind !== 'ref' || first?.kind !== 'array' || others.length > 0) return undefined;
  const pushes = root.variable.reads.flatMap(({ parent }) =>
    parent.kind === 'member' && parent.name === 'push' ? (callOf(parent) ?? []) : [],
  );
  const home = blockOf(first);
  return [
    ...spread(first.items).map((item) => ({ ...item, block: home })),
    ...pushes.flatMap((push) =>
      spread(push.args).map(({ term, shifts }) => {
        const block = blockOf(push);
        return { term, shifts: shifts || block !== home, block, pushed: true };
      }),
    ),
  ];
}
