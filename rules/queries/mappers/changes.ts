import type { Frame, Term } from '../../calls/flow/frame.js';
import { descendants } from '../../facts/children.js';
import type { Call, Expr, Node, This, Variable } from '../../facts/syntax.js';
import { callGiven, callOf, offsetOf, receiverOf, rewrap, thisOwner, unwrap } from '../../program/nodes.js';
import { isWithin } from '../../values/reaching.js';
import { textsOf } from '../../values/texts.js';
import type { Context } from '../context.js';
import type { Written } from '../query.js';

/** Something that is put into a row after it was loaded or made. */
export interface Change {
  /** The assignment or the call, in the function that holds the row. */
  at: Node;
  /** The row, as it is written there. */
  row: Expr;
  written: Written;
}

/** The changes to a row that are written before a call, or with no call all of them. */
export function changesBefore(context: Context, { expr, frame }: Term, call?: Call): Written[] {
  const row = unwrap(expr);
  const uses =
    row.kind === 'ref'
      ? row.variable.reads
      : row.kind === 'this' || row.kind === 'super'
        ? descendants(thisOwner(row), (node): node is This => node.kind === 'this')
        : [];
  // In `row.set(values).save()` the change is a link of the chain itself.
  const chained =
    row.kind === 'call' && receiverOf(row)
      ? changesBefore(context, { expr: receiverOf(row)!, frame }, call)
      : [];
  const own = uses
    .flatMap((use) => changesAt(context, use, frame, true))
    .filter(({ at }) => !call || offsetOf(at) <= offsetOf(call))
    .map((change) => asOf(change, call ?? row));
  return [...chained, ...own];
}

export function changesTo(context: Context, { reads }: Variable, frame: Frame | undefined): Change[] {
  return reads.flatMap((read) => changesAt(context, read, frame, true));
}

/** A change in a branch that does not hold the store may not have been made. */
export function asOf({ at, written }: Change, store: Node): Written {
  let arm = at;
  while (arm.kind !== 'arm' && arm.kind !== 'function') arm = arm.parent;
  return written.optional || !isWithin(store, arm) ? { ...written, optional: true } : written;
}

function changesAt(context: Context, row: Expr, frame: Frame | undefined, entersHelpers: boolean): Change[] {
  const { services, library } = context;
  const { assigners = [] } = library.mapper!;
  const term = (expr: Expr): Term => ({ expr, frame });
  const wrapper = callGiven(row);
  const use = rewrap(wrapper?.name === 'wrap' ? wrapper : row);
  const { parent } = use;
  if ((parent.kind === 'member' || parent.kind === 'index') && parent.object === use) {
    const at = parent.parent;
    if (at.kind === 'assign' && at.target === parent) {
      const names = parent.kind === 'member' ? [parent.name] : textsOf(services, term(parent.key));
      return assigned(names, term(at.value)).map((written) => ({ at, row, written }));
    }
    const call = callOf(parent);
    if (!call?.args[0] || !assigners.includes(call.name)) return [];
    const [first, second] = call.args.map(term);
    const names = second && textsOf(services, first!);
    const parts: Written[] = names ? assigned(names, second) : [{ kind: 'object', value: first! }];
    return parts.map((written) => ({ at: call, row, written }));
  }
  const call = callGiven(use);
  if (!call) return [];
  const position = call.args.indexOf(use);
  const helper = services.definitions.functionOf(call.callee);
  if (!helper && position === 0 && (call.name === 'assign' || assigners.includes(call.name))) {
    // `Object.assign` takes any number of objects, and the library's own takes options second.
    const values = call.args.slice(1, receiverOf(call)?.kind === 'global' ? undefined : 2);
    return values.map((expr) => ({ at: call, row, written: { kind: 'object', value: term(expr) } }));
  }
  const parameter = entersHelpers ? helper?.unit.variable(helper.parameters[position]?.slot) : undefined;
  if (!helper || !parameter) return [];
  const inner = services.flow.frames.of({ fn: helper, at: call, args: call.args }, frame, frame);
  return parameter.reads
    .flatMap((read) => changesAt(context, read, inner, false))
    .map((change) => ({ at: call, row, written: asOf(change, helper) }));
}

/** `row[key] = values[key]`, for keys that are not known, copies the whole object. */
function assigned(names: string[] | undefined, value: Term): Written[] {
  if (names) return names.map((column) => ({ kind: 'column', column, value, optional: names.length > 1 }));
  const copied = unwrap(value.expr);
  return copied.kind === 'index'
    ? [{ kind: 'object', value: { ...value, expr: copied.object } }]
    : [{ kind: 'column', column: '', value }];
}
