import type { Frame } from '../../calls/flow/frame.js';
import { descendants } from '../../facts/children.js';
import type { Call, Fn, Node, Ref, Variable } from '../../facts/syntax.js';
import type { SourceUnit } from '../../facts/unit.js';
import { callGiven, isInside, isModule, offsetOf, receiverOf } from '../../program/nodes.js';
import { append, unique } from '../../support/collections.js';
import { meaningOf, type Context } from '../context.js';
import type { FoundCall, Query } from '../query.js';
import { asOf, changesTo, type Change } from './changes.js';
import { isClient } from './models.js';
import { changeOf } from './row-queries.js';
import { rowsBehind } from './rows.js';

/**
 * A unit of work stores every change to a loaded row at the next flush: `row.title = title; await em.flush()`.
 * So the first flush after a change is the data call that answers for it.
 */
export function flushCalls(context: Context, unit: SourceUnit): FoundCall[] {
  const flushes = flushesIn(context, unit);
  const variables = unique(
    unique(flushes.map(outermostFunction))
      .flatMap((fn) => descendants(fn, (node): node is Ref => node.kind === 'ref'))
      .map(({ variable }) => variable),
  ).filter((variable) => !isStoredByName(context, variable));
  const flushOf = (variable: Variable, { at }: Change): Call | undefined =>
    flushes.find(
      ({ owner, end }) =>
        end > offsetOf(at) && (isInside(owner, variable.owner) || isInside(at.owner, owner)),
    );
  const changed = new Map<Call, Variable[]>();
  for (const variable of variables) {
    for (const flush of unique(
      changesTo(context, variable, undefined).map((change) => flushOf(variable, change)),
    ))
      if (flush) append(changed, flush, variable);
  }
  return [...changed].flatMap(([call, held]): FoundCall | FoundCall[] => {
    const read = (frame?: Frame): Query[] =>
      held.flatMap((variable) => {
        const changes = changesTo(context, variable, frame).filter(
          (change) => flushOf(variable, change) === call,
        );
        const holder = { expr: changes.at(-1)!.row, frame };
        const parts = changes.map((change) => asOf(change, call));
        return rowsBehind(context, holder)
          .filter(({ made, isDeferred }) => !made && !isDeferred)
          .map((row) => changeOf(context, 'flush', holder, row, parts));
      });
    const queries = read();
    const client = receiverOf(call) ?? call.args[0] ?? call.callee;
    if (queries.length === 0) return [];
    return { call, form: context.library.name, isAfter: true, client, results: [], queries, read };
  });
}

/** The flushes in the order in which they end, with the calls of helpers that are given the client and flush it. */
function flushesIn(context: Context, unit: SourceUnit): Call[] {
  const { flushes } = context.library.mapper!.client ?? {};
  if (!flushes) return [];
  const isFlush = (node: Node): node is Call => {
    const receiver = node.kind === 'call' && flushes.includes(node.name) ? receiverOf(node) : undefined;
    return !!receiver && isClient(context, { expr: receiver });
  };
  const isHelper = ({ callee, args: [first] }: Call): boolean => {
    const fn = first?.kind === 'ref' ? context.services.definitions.functionOf(callee) : undefined;
    const uses = fn?.unit.variable(fn.parameters[0]?.slot)?.reads ?? [];
    return uses.some(({ parent }) => parent.kind === 'member' && isFlush(parent.parent));
  };
  return [...unit.calls.values()]
    .flatMap((calls) => calls.filter((call) => isFlush(call) || isHelper(call)))
    .sort((a, b) => a.end - b.end);
}

function outermostFunction({ owner }: Call): Fn {
  while (!isModule(owner) && !isModule(owner.owner)) owner = owner.owner;
  return owner;
}

/** A row that is handed to `persist` or `remove` is judged there. */
function isStoredByName({ library }: Context, { reads }: Variable): boolean {
  return reads.some((read) => {
    const call = callGiven(read.parent.kind === 'array' ? read.parent : read);
    return !!call && !!receiverOf(call) && !!meaningOf(library.mapper!.client!.rowMethods, call.name);
  });
}
