import type { Call, Expr, Node } from '../../facts/syntax.js';
import type { SourceUnit } from '../../facts/unit.js';
import { unique } from '../../support/collections.js';
import { PROMISE_METHODS } from '../../program/built-ins.js';
import type { Frame, Term } from '../../calls/flow/frame.js';
import { receiverOf } from '../../program/nodes.js';
import type { Context } from '../context.js';
import type { DataCall, Query } from '../query.js';
import { locate } from '../../values/place.js';
import { attempted } from '../calls/attempt.js';
import { EMPTY_DRAFT, finish, type Draft } from './draft.js';
import { BuilderWalk } from './walk.js';

/** One data call for each builder that starts in a file. */
export function builderCalls(context: Context, unit: SourceUnit): DataCall[] {
  const finished = (drafts: Draft[]): Query[] =>
    unique(drafts).map((draft) => finish(draft, context.library.results));
  return context.starts.in(unit).flatMap(
    attempted(context, (start) => {
      const follow = (frame?: Frame): BuilderWalk => {
        const walk = new BuilderWalk(context, start);
        walk.follow(frame);
        return walk;
      };
      const { ends, values } = follow();
      const call = outermost(start, new Set(values));
      const queries = finished(ends);
      if (!call || queries.length === 0) return [];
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
    }),
  );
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
    return draft && finish(draft, context.library.results);
  }
  const expr = root.kind === 'function' ? root.returned[0]! : source.expr;
  const start = context.starts.beneath(expr);
  const draft = start && new BuilderWalk(context, start).valueOf({ expr, frame });
  return draft && finish(draft, context.library.results);
}
