import type { Expr } from '../../facts/syntax.js';
import { append } from '../../support/collections.js';
import { derive, deriveOnce } from '../../support/tracking/derive.js';
import { globalName } from '../../program/nodes.js';
import type { FlowGraph } from './flow-graph.js';
import type { Value, ValueCell } from './value.js';

interface Mixin {
  target: Expr;
  member: Expr;
}

/** Functions that `Object.assign` or `Object.defineProperty` puts on an object that was made elsewhere. */
export class Mixins {
  constructor(private readonly graph: FlowGraph) {}

  into(cell: ValueCell, holder: Value, name: string): void {
    const { values } = this.graph;
    for (const { target, member } of holder.node ? this.#named(name) : []) {
      values.of(target).each(({ node }) => node === holder.node && values.of(member).into(cell));
    }
  }

  readonly #named = derive((name: string): Mixin[] => this.#all().get(name) ?? []);

  readonly #all = deriveOnce((): Map<string, Mixin[]> => {
    const { program, definitions, relevance } = this.graph;
    const found = new Map<string, Mixin[]>();
    for (const { callee, args, name } of [...program.calls('assign'), ...program.calls('defineProperty')]) {
      const [target, ...rest] = globalName(callee) ? args : [];
      const defined = name === 'assign' ? undefined : rest[0] && definitions.textOf(rest[0]);
      for (const source of rest.map((arg) => definitions.of(arg))) {
        for (const item of source.kind === 'object' ? source.properties : []) {
          if (item.kind !== 'property' || !relevance.isCode(item.value!)) continue;
          if (name === 'assign') append(found, item.name, { target: target!, member: item.value! });
          else if (defined && item.name === 'value')
            append(found, defined, { target: target!, member: item.value! });
        }
      }
    }
    return found;
  });
}
