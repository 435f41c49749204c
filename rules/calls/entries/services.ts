import type { Node } from '../../facts/syntax.js';
import type { GapKind } from '../../model/gaps.js';
import type { ProgramServices } from '../../program/services.js';
import type { Feedback } from '../feedback.js';
import type { Flow } from '../flow/flow.js';

/** What finding entries needs. The call graph is built on entries, so it is not among them. */
export interface FlowServices extends ProgramServices {
  readonly flow: Flow;
  readonly feedback: Feedback;
  gap(node: Node, kind: GapKind, reason: string): void;
}
