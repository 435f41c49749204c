import type { Frame } from '../../calls/flow/frame.js';
import type { Call } from '../../facts/syntax.js';
import type { SourceUnit } from '../../facts/unit.js';
import { receiverOf } from '../../program/nodes.js';
import { locate } from '../../values/locate.js';
import type { Context } from '../context.js';
import { unread } from '../predicate.js';
import type { FoundCall, Query } from '../query.js';
import { fileQueries } from '../sql/sql-reader.js';

/** The calls that run a statement which has a file of its own, as `$queryRawTyped(dropDocument(id))` does. */
export function statementFileCalls(context: Context, unit: SourceUnit): FoundCall[] {
  const style = context.library.models?.statementFiles;
  if (!style) return [];
  return style.calls
    .flatMap((name) => unit.calls.get(name) ?? [])
    .map((call) => {
      const read = (frame?: Frame): Query[] => queriesOf(context, style.folder, call, frame);
      return {
        call,
        form: 'sql',
        client: receiverOf(call) ?? call.callee,
        results: [call],
        queries: read(),
        read,
      };
    });
}

function queriesOf(context: Context, folder: string, call: Call, outer: Frame | undefined): Query[] {
  const { root, frame } = locate({ expr: call.args[0] ?? call, frame: outer });
  const queries = [...context.services.project.schemas].flatMap(([file, text]) => {
    if (root.kind !== 'call' || !`/${file}`.endsWith(`/${folder}/${root.name}.sql`)) return [];
    const bindings = root.args.map((expr) => ({ expr, frame }));
    return fileQueries(context, text, { expr: call }, bindings);
  });
  if (queries.length > 0) return queries;
  const where = unread('the file of its statement could not be found');
  return [{ operation: call.name, action: 'update', outcome: 'many', sources: [{ table: null }], where }];
}
