import type { MapperMethod } from '../../adapters/data/mapper.js';
import type { Term } from '../../calls/flow/frame.js';
import type { Context } from '../context.js';
import { all, type Predicate } from '../predicate.js';
import type { Query } from '../query.js';
import type { Association } from './associations.js';
import { byId } from './ids.js';
import { mapperQueries } from './mapper-query.js';
import { changeOf } from './row-queries.js';
import { rowsBehind, type Row } from './rows.js';

/** A read or an insert through an association is tied to the row that it starts from. A link changes that row. */
export function associationQueries(
  context: Context,
  name: string,
  holder: Term,
  row: Row,
  { verb, relation, table, isMany, args }: Association,
): Query[] {
  const tie: Predicate = {
    kind: 'related',
    table: row.source.table!,
    where: { kind: 'entity', value: holder },
  };
  const through = (method: MapperMethod): Query[] =>
    mapperQueries(context, { name, method, target: { source: { table }, args } });
  if (verb === 'insert') {
    const inserts = through({ action: 'insert', outcome: 'throws', rows: [0], options: 1 });
    return inserts.map((query) => ({ ...query, row: all([tie, query.row!]) }));
  }
  if (verb === 'read' || verb === 'count') {
    const outcome = isMany && verb === 'read' ? 'many' : 'one';
    const gives = verb === 'count' ? ({ shape: 'count' } as const) : undefined;
    const reads = through({ action: 'read', outcome, where: [0, 'where'], options: 0, gives });
    return reads.map((query) => ({ ...query, where: all([tie, query.where]) }));
  }
  const [value] = verb === 'link' ? args : [];
  if (!value) return [changeOf(context, name, holder, row, [])];
  if (relation.column)
    return [changeOf(context, name, holder, row, [{ kind: 'column', column: relation.column, value }])];
  const where: Predicate =
    rowsBehind(context, value).length > 0 ? { kind: 'entity', value } : byId(context, value, table);
  return [
    { ...changeOf(context, name, holder, row, []), references: [{ table, where, field: relation.name! }] },
  ];
}
