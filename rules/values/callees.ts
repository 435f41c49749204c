import type { Assign, Call, Expr, Variable } from '../facts/syntax.js';
import type { ValueServices } from './services.js';
import type { Frame } from '../calls/flow/frame.js';
import { callGiven, isModule, receiverOf } from '../program/nodes.js';

/** The functions that a call runs. A plain function is found by its name, with no value flow. */
export function calleesOf(
  { definitions, flow }: ValueServices,
  call: Call,
  frame: Frame | undefined,
): Frame[] {
  const fn = receiverOf(call) || call.form ? undefined : definitions.functionOf(call.callee);
  if (!fn) return flow.callees({ expr: call, frame });
  return [flow.frames.of({ fn, at: call, args: call.args }, frame, isModule(fn.owner) ? undefined : frame)];
}

/** The variables in which helpers receive a value: as a parameter, or taken out of an object of options. */
export function receivers(
  services: ValueServices,
  use: Expr,
  frame: Frame | undefined,
): { variable: Variable; frame: Frame }[] {
  const property = use.parent.kind === 'property' ? use.parent : undefined;
  const argument = property ? (property.parent as Expr) : use;
  const call = callGiven(argument);
  return (call ? calleesOf(services, call, frame) : []).flatMap((callee) => {
    const parameter = callee.fn.unit.variable(callee.fn.parameters[call!.args.indexOf(argument)]?.slot);
    const taken = parameter?.reads.flatMap(({ parent }) => {
      const isTaken =
        parent.kind === 'member' && parent.name === property?.name && parent.parent.kind === 'assign';
      const target = isTaken ? (parent.parent as Assign).target : undefined;
      return target?.kind === 'ref' ? target.variable : [];
    });
    return (property ? (taken ?? []) : parameter ? [parameter] : []).map((variable) => ({
      variable,
      frame: callee,
    }));
  });
}
