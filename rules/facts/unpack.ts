import { Reader, type Template } from '../support/codec.js';
import { NO_ITEMS } from '../support/collections.js';
import { current } from '../support/tracking/dependency.js';
import type { PackedFacts } from './packed.js';
import type { Summary } from './summarise.js';
import type { Assign, Expr, Fn, Node, Ref, Variable } from './syntax.js';
import type { Parameter, TypeNode } from './type-syntax.js';

/**
 * An edit leaves a node as it is, or replaces it. The lists in this file are the exception: they change under
 * nodes that stay, so each read of one is reported to its unit. `link` and `graft` use the fields behind them.
 */

/** A function, an arm or a class. */
export class ListHolder {
  parent!: Node;
  owner!: Fn;
  /** Its statements, or its members. */
  list!: Node[];

  protected watchedList(): Node[] {
    if (current) this.owner.unit.watches.lists.observe(this);
    return this.list;
  }
}

class ArmNode extends ListHolder {
  get body(): Node[] {
    return this.watchedList();
  }

  set body(statements: Node[]) {
    this.list = statements;
  }
}

class ClassNode extends ListHolder {
  get properties(): Node[] {
    return this.watchedList();
  }

  set properties(members: Node[]) {
    this.list = members;
  }
}

export class FunctionNode extends ArmNode {
  unit!: Fn['unit'];
  results!: Expr[];

  get returned(): Expr[] {
    if (current) this.unit.watches.returned.observe(this);
    return this.results;
  }
}

export class Binding implements Variable {
  owner!: Fn;
  parameter: Parameter | undefined;
  self: Fn | undefined;
  uses: Ref[] = NO_ITEMS;
  assignments: Assign[] = NO_ITEMS;

  constructor(
    readonly name: string,
    public type: TypeNode | undefined,
  ) {}

  get reads(): Ref[] {
    if (current) this.owner.unit.watches.reads.observe(this);
    return this.uses;
  }

  get writes(): Assign[] {
    if (current) this.owner.unit.watches.writes.observe(this);
    return this.assignments;
  }
}

const LINKS = ['parent', 'owner'];

const TEMPLATES: Record<string, Template> = {
  function: { class: FunctionNode },
  arm: { class: ArmNode },
  class: { class: ClassNode },
  ref: { blanks: [...LINKS, 'variable'] },
  call: { blanks: [...LINKS, 'name'] },
};

/** A type is no node, and has no links. An array's type shares its kind with an array. */
const TYPE_KINDS = /^(?:keyword|text|name|typeof|shape|union|intersection|indexed|signature|other)$/;

const reader = new Reader((kind) => TEMPLATES[kind] ?? (TYPE_KINDS.test(kind) ? {} : { blanks: LINKS }));

/** Its nodes are not linked yet. */
export function unpack({ body }: PackedFacts): Summary {
  return reader.fromBytes(body) as Summary;
}

/** A node, a list or any other object in a summary, for code that walks them all alike. */
export type Part = Record<string, unknown>;

export function isPart(value: unknown): value is Part {
  return typeof value === 'object' && value !== null;
}
