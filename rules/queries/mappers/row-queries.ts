import type { MapperMethod } from '../../adapters/data/mapper.js';
import type { Frame, Term } from '../../calls/flow/frame.js';
import { descendants } from '../../facts/children.js';
import type { Assign, Call, Node } from '../../facts/syntax.js';
import { valuesAt } from '../calls/options.js';
import type { Context } from '../context.js';
import type { Query, Written } from '../query.js';
import { CallOptions } from './call-options.js';
import { changesBefore } from './changes.js';
import { byId } from './ids.js';
import { mapperQueries } from './mapper-query.js';
import type { Row } from './rows.js';
import { asColumns, updatedBy } from './stored.js';

/** A write through a row: `row.save()`, or `em.remove(row)`. `args` are those beside the row. */
export function rowQueries(
  context: Context,
  call: Call,
  method: MapperMethod,
  holder: Term,
  row: Row,
  args: Term[],
): Query[] {
  const { source, made, isDeferred } = row;
  if (isDeferred && method.action === 'save') return [];
  const given = method.changes ? valuesAt(context, args, method.changes) : [];
  const assigned = method.action === 'save' ? changesBefore(context, holder, call) : [];
  const parts = [...assigned, ...given.flatMap((found) => updatedBy(context, found))];
  if (made && method.action === 'save') {
    const insert: MapperMethod = { ...method, action: 'insert', rows: [args.length] };
    const all = [...madeWith(context, made.call, made.frame), ...parts];
    return mapperQueries(context, {
      name: call.name,
      method: insert,
      target: { source, args },
      assigned: all,
    });
  }
  const options = method.options === undefined ? undefined : args[method.options];
  const columns = options && new CallOptions(context, [options]).names('columns');
  const query = changeOf(context, call.name, holder, row, parts, columns);
  return [
    { ...query, ...(method.action === 'delete' && { action: 'delete', written: undefined }), options: args },
  ];
}

/** The update that stores changes to a loaded row. */
export function changeOf(
  context: Context,
  operation: string,
  holder: Term,
  { source, id }: Row,
  parts: Written[],
  columns?: string[],
): Query {
  const table = source.table ?? undefined;
  return {
    operation,
    action: 'update',
    outcome: 'throws',
    sources: [source],
    where: id ? byId(context, id, table) : { kind: 'entity', value: holder },
    written: asColumns(context, parts, table, columns),
  };
}

/** What a new row starts with: what its own constructor assigns, or else the first argument. */
function madeWith({ services }: Context, call: Call, frame: Frame | undefined): Written[] {
  const node = call.form === 'new' ? services.definitions.of(call.callee) : undefined;
  const fn = node?.kind === 'class' && node.construct.parameters.length > 0 ? node.construct : undefined;
  const isField = (one: Node): one is Assign =>
    one.kind === 'assign' && one.target.kind === 'member' && one.target.object.kind === 'this';
  const fields = fn ? descendants(fn, isField) : [];
  if (!fn || fields.length === 0)
    return call.args.slice(0, 1).map((expr) => ({ kind: 'object', value: { expr, frame } }));
  const inner = services.flow.frames.of({ fn, at: call, args: call.args }, frame, undefined);
  return fields.flatMap(({ target, value, parent }) =>
    target.kind === 'member'
      ? { kind: 'column', column: target.name, value: { expr: value, frame: inner }, optional: parent !== fn }
      : [],
  );
}
