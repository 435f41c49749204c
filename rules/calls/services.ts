import type { Assign, Call, Node, ObjectLiteral } from '../facts/syntax.js';
import type { Gap } from '../model/report.js';
import type { ProgramServices } from '../program/services.js';
import type { GapKind } from '../model/gaps.js';
import type { Entries } from './entries/entries.js';
import type { Flow } from './flow/flow.js';
import type { Term } from './flow/frame.js';
import type { CallGraph } from './graph/call-graph.js';
import type { Reaches } from './graph/reach.js';

/** What the `calls` layer adds: value flow, entries, callers and reach. */
export interface CallServices extends ProgramServices {
  readonly flow: Flow;
  readonly entries: Entries;
  readonly graph: CallGraph;
  readonly reach: Reaches;
  readonly feedback: Feedback;
  /** What the questions so far could not read or follow. */
  readonly gaps: Gap[];
  gap(node: Node, kind: GapKind, reason: string): void;
}

/**
 * The few questions that an earlier layer must ask of a later one. A data hook, for example, is called by the writes
 * to its table, so the call graph needs to know what those are.
 */
export interface Feedback {
  /** The strings that an expression may be. */
  stringsOf(term: Term): string[];
  /** The strings that an option holds, alone or in a list. Nothing, unless all of them are known. */
  optionStrings(options: Term, name: string): string[] | undefined;
  isEngineCall(call: Call): boolean;
  engineCalls(operation: string): Call[];
  engineTables(call: Call): { names: string[]; open: boolean };
  /** Assignments in other functions that put a bypass flag on an object. */
  flagsSetOn(literal: ObjectLiteral): Assign[];
}
