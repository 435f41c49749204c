import type { Node, Variable } from '../facts/syntax.js';
import { remember } from '../support/collections.js';
import { derive } from '../support/tracking/derive.js';
import type { Frame } from '../calls/flow/frame.js';
import { unitOf } from '../program/nodes.js';
import type { Located } from './locate.js';

const ofNode = derive((node: Node): ReadonlySet<Node> => enclosing([node]), { weak: true });
const ofVariable = derive(({ reads }: Variable): ReadonlySet<Node> => enclosing(reads), { weak: true });

/** These nodes and all that is written around them, then the same for each variable that one is assigned to. */
function enclosing(nodes: readonly Node[]): Set<Node> {
  const found = new Set<Node>();
  const queue = [...nodes];
  for (const start of queue) {
    let isValue = true;
    for (let at = start; !found.has(at); at = at.parent) {
      found.add(at);
      if (at.kind === 'function' && at.name) isValue = false;
      if (isValue && at.kind === 'assign' && at.target.kind === 'ref')
        queue.push(...at.target.variable.reads);
    }
  }
  return found;
}

/** Tells the code that has to do with one value from the rest, which a search can then skip. */
export class Mentions {
  readonly #own: ReadonlySet<Node>;
  readonly #byFrame = new Map<Frame | undefined, ReadonlySet<Node>[]>();

  constructor({ root, path }: Located) {
    if (root.kind === 'ref') this.#own = ofVariable(root.variable);
    else if (root.kind === 'this') this.#own = enclosing(unitOf(root).reads.get(path[0] ?? '') ?? []);
    else this.#own = ofNode(root);
  }

  has(node: Node, frame: Frame | undefined): boolean {
    return this.#setsIn(frame).some((set) => set.has(node));
  }

  /** In a call, the parameters that were given the value have to do with it too. */
  #setsIn(frame: Frame | undefined): ReadonlySet<Node>[] {
    return remember(this.#byFrame, frame, () => {
      if (!frame) return [this.#own];
      const { fn, args = [], caller, outer } = frame;
      const given = fn.parameters.flatMap(({ slot }, position) => {
        const [variable, arg] = [fn.unit.variable(slot), args[position]];
        return variable && arg && this.has(arg, caller) ? [ofVariable(variable)] : [];
      });
      return [...given, ...this.#setsIn(outer)];
    });
  }
}
