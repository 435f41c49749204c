import type { Frame } from '../../calls/flow/frame.js';
import { chainAfter } from '../builders/chains.js';
import type { Context } from '../context.js';
import { all, ANY_ROW } from '../predicate.js';
import type { FoundCall, Query } from '../query.js';
import { includedBy } from './included.js';
import { optionsFilter } from './method-query.js';

/** A call, then each relation that is called on its result: `user.findUnique(options).documents()` reads documents. */
export function withFluentCalls(context: Context, parent: FoundCall): FoundCall[] {
  const { services, library } = context;
  const [call] = library.models?.fluent ? chainAfter(parent.call) : [];
  const holder = parent.queries[0]!.sources[0]!.table;
  const relation = call && services.catalogue.schemaOf(holder)?.relation(call.name);
  if (!holder || !relation) return [parent];
  const table = relation.target;
  const read = (frame?: Frame): Query[] => {
    const { where } = (frame ? parent.read(frame) : parent.queries)[0]!;
    const options = call.args[0] && { expr: call.args[0], frame };
    const own = options ? optionsFilter(context, options, table) : ANY_ROW;
    const result = {
      missing: library.results?.missing,
      included: options && includedBy(context, options, table),
    };
    return [
      {
        operation: call.name,
        action: 'read',
        outcome: relation.column ? 'one' : 'many',
        sources: [{ table }],
        where: all([own, { kind: 'related', table: holder, where }]),
        result,
      },
    ];
  };
  return [parent, ...withFluentCalls(context, { ...parent, call, results: [call], queries: read(), read })];
}
