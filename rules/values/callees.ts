import type { Call } from '../facts/syntax.js';
import type { ValueServices } from './services.js';
import type { Frame } from '../calls/flow/frame.js';
import { isModule, receiverOf } from '../program/nodes.js';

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
