import type { Call, Expr } from '../../facts/syntax.js';
import type { Context } from '../context.js';
import { unread } from '../predicate.js';
import type { FoundCall, Query } from '../query.js';

/** Makes reading each call a question of its own. One that fails stays a site: a write of unknown rows. */
export function attempted<Start extends Expr>(
  context: Context,
  read: (start: Start) => FoundCall | FoundCall[],
): (start: Start) => FoundCall | FoundCall[] {
  return (start) =>
    context.services.questions.ask(
      start,
      'reading this query',
      () => read(start),
      (reason) => (start.kind === 'call' ? unreadCall(context, start, reason) : []),
    );
}

function unreadCall({ library }: Context, call: Call, reason: string): FoundCall {
  const queries: Query[] = [
    {
      operation: call.name,
      action: 'update',
      outcome: 'many',
      sources: [{ table: null }],
      where: unread(reason),
    },
  ];
  return { call, form: library.name, client: call.callee, results: [call], queries, read: () => queries };
}
