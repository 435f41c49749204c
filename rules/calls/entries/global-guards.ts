import { GLOBAL_GUARDS } from '../../adapters/http/vocabulary.js';
import { nameOf } from '../../facts/names.js';
import type { Expr, Node } from '../../facts/syntax.js';
import { compareNodes, unitOf, unwrap } from '../../program/nodes.js';
import { derive } from '../../support/tracking/derive.js';
import type { FlowServices } from './services.js';

/** The guards that an application puts before all its routes. A repository may hold several applications. */
export function globalGuardsOf(services: FlowServices, route: Node): Expr[] {
  return allGuards(services).filter((guard) => unitOf(route).file.startsWith(sourceRootOf(guard)));
}

const allGuards = derive(
  ({ program }: FlowServices): Expr[] => {
    const provided = program.properties('provide').flatMap(({ value, parent }) => {
      if (!value || parent.kind !== 'object' || nameOf(unwrap(value)) !== GLOBAL_GUARDS.token) return [];
      return parent.properties.flatMap((each) =>
        each.kind === 'property' && GLOBAL_GUARDS.values.includes(each.name) ? (each.value ?? []) : [],
      );
    });
    return [...provided, ...program.calls(GLOBAL_GUARDS.call).flatMap(({ args }) => args)].sort(compareNodes);
  },
  { weak: true },
);

/** The `src` folder that holds a node, or else its own folder. */
function sourceRootOf(node: Node): string {
  const { file } = unitOf(node);
  return /^(?:.*\/)?src\//.exec(file)?.[0] ?? file.slice(0, file.lastIndexOf('/') + 1);
}
