import type { Call, Expr, Node, Property } from '../../facts/syntax.js';
import { isModule } from '../../program/nodes.js';
import { matchesAny } from '../../program/wildcards.js';
import { derive } from '../../support/tracking/derive.js';
import type { CallServices } from '../services.js';

/** The nodes that make a larger value out of a smaller one, as in `[effect.pipe(retry)]`. */
const COMBINES = /^(?:call|member|array|object|spread|cast|await|choice|operation)$/;

/**
 * Values that hold functions for later, as `const list = Effect.gen(fn)` does. Making one runs nothing, so `fn` is
 * charged to every function that mentions `list`.
 */
export class Deferred {
  constructor(private readonly services: CallServices) {}

  isDeferred(call: Call): boolean {
    const { adapters, flow } = this.services;
    return adapters.deferred.some(
      ({ from, calls }) =>
        (calls?.includes(call.name) ?? true) &&
        flow.packagesOf(call.callee).some((name) => matchesAny(from, name)),
    );
  }

  /** The call itself, then the mentions of its result by other functions. */
  readonly usesOf = derive((call: Call): Expr[] => {
    const uses = new Set<Expr>([call]);
    for (const use of uses) {
      if (use === call || isModule(use.owner)) for (const mention of this.#mentionsOf(use)) uses.add(mention);
    }
    return [...uses].filter((use) => use === call || use.owner !== call.owner);
  });

  #mentionsOf(start: Expr): Expr[] {
    const mentions: Expr[] = [];
    let node: Node = start.parent;
    for (; COMBINES.test(node.kind) || node.kind === 'property'; node = node.parent) {
      if (node.kind === 'property' && !mentions.length) mentions.push(...this.#readsOf(node));
    }
    if (node.kind === 'assign' && node.target.kind === 'ref')
      return [...mentions, ...node.target.variable.reads];
    return node.kind === 'export' ? [...mentions, ...this.#importsOf(node.name, node.value)] : mentions;
  }

  #readsOf({ name, parent: holder }: Property): Expr[] {
    const { program, flow } = this.services;
    return program
      .reads(name)
      .filter(({ object }) => flow.values({ expr: object }).some(({ node }) => node === holder));
  }

  #importsOf(name: string, value: Expr): Expr[] {
    const { program, definitions } = this.services;
    const defined = definitions.of(value);
    return program.reads(name).filter((read) => definitions.of(read) === defined);
  }
}
