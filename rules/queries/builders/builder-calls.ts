import type { Call, Expr, Node } from '../../facts/syntax.js';
import type { SourceUnit } from '../../facts/unit.js';
import { unique } from '../../support/collections.js';
import { derivePair } from '../../support/tracking/derive.js';
import { PROMISE_METHODS } from '../../program/built-ins.js';
import type { Frame, Term } from '../../calls/flow/frame.js';
import { receiverOf } from '../../program/nodes.js';
import type { Context } from '../context.js';
import { ANY_ROW, leavesOf } from '../predicate.js';
import type { FoundCall, Query } from '../query.js';
import { locate } from '../../values/locate.js';
import { attempted } from '../calls/attempt.js';
import { EMPTY_DRAFT, finish, type Draft } from './draft.js';
import { isRunElsewhere, preparedRun, preparedRunsIn } from './prepared.js';
import { BuilderWalk } from './walk.js';

/** One data call for each builder that starts in a file, and for each run of a prepared statement there. */
export function builderCalls(context: Context, unit: SourceUnit): FoundCall[] {
  const written = (start: Expr): FoundCall | [] => {
    const call = builderCall(context, start);
    return call && !isRunElsewhere(context, call) ? call : [];
  };
  const run = (call: Call): FoundCall | [] =>
    preparedRun(context, call, (start) => builderCall(context, start)) ?? [];
  return [
    ...context.starts.in(unit).flatMap(attempted(context, written)),
    ...preparedRunsIn(context, unit).flatMap(attempted(context, run)),
  ];
}

/** Each edit has a file's calls listed again, and changes few of them. */
const builderCall = derivePair(readBuilder, { weak: true });

function readBuilder(context: Context, start: Expr): FoundCall | undefined {
  const follow = (frame?: Frame): BuilderWalk => {
    const walk = new BuilderWalk(context, start);
    walk.follow(frame);
    return walk;
  };
  const finished = (drafts: Draft[]): Query[] =>
    unique(drafts).flatMap((draft) => withConflictKeys(context, finish(draft, context.library)));
  const { ends, values } = follow();
  const call = outermost(start, new Set(values));
  const queries = finished(ends);
  if (!call || queries.length === 0) return undefined;
  return {
    call,
    form: context.library.name,
    client:
      start.kind !== 'call'
        ? start
        : context.starts.kindOf(start) === 'step'
          ? receiverOf(start)!
          : start.callee,
    results: values.filter((value) => value.kind === 'call' && value.owner === start.owner),
    queries,
    read: (frame) => finished(follow(frame).ends),
  };
}

/** An upsert that names no columns may meet a row on any key that it gives a value. Each is a query of its own. */
function withConflictKeys({ services }: Context, query: Query): Query[] {
  if (query.conflict?.length !== 0) return [query];
  const schema = services.catalogue.schemaOf(query.sources[0]!.table);
  const columns = schema?.columns ?? [];
  const primary = columns.flatMap(({ name, primary }) => (primary ? name : []));
  const leaves = leavesOf(query.row ?? ANY_ROW);
  const given = columns.filter(
    (column) =>
      column.unique &&
      !column.primary &&
      leaves.some((leaf) => leaf.kind === 'equals' && schema!.column(leaf.column.name) === column),
  );
  const keys = [primary.length > 0 ? primary : ['id'], ...given.map(({ name }) => [name])];
  return keys.map((conflict) => ({ ...query, conflict }));
}

/** The last call of the expression that a builder starts in, helpers around it included. */
function outermost(start: Expr, values: Set<Node>): Call | undefined {
  let last: Call | undefined;
  for (let at: Node = start; values.has(at) || at.kind === 'member'; at = at.parent) {
    if (at.kind === 'call' && !PROMISE_METHODS.has(at.name)) last = at;
    else if (at.kind !== 'cast' && at.kind !== 'member') break;
  }
  if (last ?? start.kind !== 'member') return last;
  return [...values].find((value) => value.kind === 'call');
}

/** The query of a builder, or of a callback that is given one, where it stands inside another. */
export function subqueryOf(context: Context, term: Term): Query | undefined {
  const { root, frame, source } = locate(term);
  if (root.kind === 'function' && !context.starts.beneath(root.returned[0] ?? root)) {
    const draft = new BuilderWalk(context).apply(term, EMPTY_DRAFT);
    return draft && finish(draft, context.library);
  }
  const expr = root.kind === 'function' ? root.returned[0]! : source.expr;
  const start = context.starts.beneath(expr);
  const draft = start && new BuilderWalk(context, start).draftOf({ expr, frame });
  return draft && finish(draft, context.library);
}
